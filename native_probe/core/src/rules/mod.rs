//! The registry of rules. A rule is one module here, one line in [`RULES`] and one page in `manual/`.

mod changes;
pub(crate) mod facts;
mod freshness;
mod headers;
pub(crate) mod hidden;
mod identity;
mod imports;
mod index;
mod links;
mod loading;
mod paths;
pub(crate) mod secrets;
mod supersession;
mod text;

use rayon::prelude::*;

pub(crate) use changes::Comparison;

use crate::document::Document;
use crate::fact::date::Moment;
use crate::files::Files;
use crate::finding::{Code, Outcome};
use crate::index::Index;
use crate::memory::Memory;
use crate::notes::Notes;
use crate::path::RepoPath;
use crate::scope::Scope;

pub static RULES: &[&Rule] = &[
    &index::RULE,
    &text::RULE,
    &headers::RULE,
    &paths::RULE,
    &links::RULE,
    &imports::RULE,
    &identity::RULE,
    &supersession::RULE,
    &hidden::RULE,
    &secrets::RULE,
    &loading::RULE,
    &freshness::RULE,
    &facts::RULE,
    &changes::loss::RULE,
    &changes::decisions::RULE,
    &changes::facts::RULE,
    &changes::references::RULE,
    &changes::instructions::RULE,
    &changes::coverage::RULE,
];

pub struct Rule {
    pub id: &'static str,
    pub title: &'static str,
    pub codes: &'static [&'static Code],
    /// Markdown, with a `###` section for each code. Tests run its examples.
    pub(crate) manual: &'static str,
    pub(crate) run: Run,
}

pub(crate) enum Run {
    Invariant(fn(&Subject) -> Outcome),
    Change(fn(&Comparison) -> Outcome),
}

impl Rule {
    /// Whether it needs a base to compare with.
    pub fn is_about_change(&self) -> bool {
        matches!(self.run, Run::Change(_))
    }
}

/// All that a rule may look at.
pub(crate) struct Subject<'a> {
    pub memory: &'a Memory,
    pub index: &'a Index,
    pub scope: &'a Scope<'a>,
    pub deep: bool,
    pub now: Moment,
    pub notes: Notes<'a>,
    pub files: Files<'a>,
    in_scope: Vec<&'a Document>,
}

impl<'a> Subject<'a> {
    pub fn new(
        memory: &'a Memory,
        index: &'a Index,
        scope: &'a Scope,
        deep: bool,
        now: Moment,
    ) -> Self {
        let in_scope = memory.documents_at(|path| scope.covers(path)).collect();
        let (notes, files) = (Notes::new(memory.documents()), Files::new(&memory.tree));
        Self { memory, index, scope, deep, now, notes, files, in_scope }
    }

    /// The documents in scope.
    pub fn documents(&self) -> impl Iterator<Item = &'a Document> {
        self.in_scope.iter().copied()
    }

    /// The documents that one in scope can conflict with: all but the excluded.
    pub fn peers(&self) -> impl Iterator<Item = &'a Document> {
        self.memory.documents_at(|path| !self.scope.excludes(path))
    }

    /// What could not be read. Any such document might belong to the scope by its header.
    pub fn unreadable(&self) -> impl Iterator<Item = (&RepoPath, &String)> {
        self.memory
            .unread()
            .filter(|(path, _)| self.scope.reaches_into(path) && !self.scope.excludes(path))
    }

    /// Runs `check` on each document in scope, in parallel.
    fn each_document(&self, check: impl Fn(&'a Document, &mut Outcome) + Sync) -> Outcome {
        let outcomes = self.in_scope.par_iter().fold(Outcome::default, |mut outcome, document| {
            check(document, &mut outcome);
            outcome
        });
        outcomes.reduce(Outcome::default, Outcome::merge)
    }
}
