//! The registry of rules. A rule is one module here and one line in [`RULES`].

pub(crate) mod facts;
mod headers;
pub(crate) mod hidden;
mod index;
pub(crate) mod secrets;
mod text;

use rayon::prelude::*;

use crate::document::Document;
use crate::finding::{Code, Outcome};
use crate::index::Index;
use crate::memory::Memory;
use crate::path::RepoPath;
use crate::scope::Scope;

pub static RULES: &[&Rule] =
    &[&index::RULE, &text::RULE, &headers::RULE, &hidden::RULE, &secrets::RULE, &facts::RULE];

pub struct Rule {
    pub id: &'static str,
    pub title: &'static str,
    pub codes: &'static [&'static Code],
    pub(crate) run: fn(&Subject) -> Outcome,
}

/// All that a rule may look at.
pub(crate) struct Subject<'a> {
    pub memory: &'a Memory,
    pub index: &'a Index,
    pub scope: &'a Scope<'a>,
    pub deep: bool,
}

impl Subject<'_> {
    /// The documents in scope.
    pub fn documents(&self) -> impl Iterator<Item = &Document> {
        self.memory.documents().filter(|document| self.scope.covers(&document.path))
    }

    /// What could not be read. Any such document might belong to the scope by its header.
    pub fn unreadable(&self) -> impl Iterator<Item = (&RepoPath, &String)> {
        self.memory.unread().filter(|(path, _)| self.scope.reaches_into(path))
    }

    /// Runs `check` on each document in scope, in parallel.
    fn each_document(&self, check: impl Fn(&Document, &mut Outcome) + Sync) -> Outcome {
        let documents: Vec<&Document> = self.documents().collect();
        let outcomes = documents.into_par_iter().fold(Outcome::default, |mut outcome, document| {
            check(document, &mut outcome);
            outcome
        });
        outcomes.reduce(Outcome::default, Outcome::merge)
    }
}
