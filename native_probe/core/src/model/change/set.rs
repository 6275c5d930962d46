//! All that a change does to the documents.

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use super::decisions::{self, Rewrite};
use super::edit::Edit;
use super::renames::Renames;
use crate::base::path::RepoPath;
use crate::model::workspace::memory::Memory;
use crate::model::workspace::scope::Scope;
use crate::syntax::document::Document;

pub(super) static EMPTY: LazyLock<Document> =
    LazyLock::new(|| Document::parse(RepoPath::default(), Vec::new()));

#[derive(Debug)]
pub struct ChangeSet<'a> {
    all: Vec<Edit<'a>>,
    /// These two hold places in `all`.
    in_scope: Vec<usize>,
    by_new_path: BTreeMap<&'a RepoPath, usize>,
    rewrites: OnceLock<Vec<Rewrite<'a>>>,
}

impl<'a> ChangeSet<'a> {
    /// `scope` is the base's. A document that only moves is no part of the change.
    pub fn new(base: &'a Memory, head: &'a Memory, renames: &Renames, scope: &Scope) -> Self {
        let (mut all, mut in_scope) = (Vec::new(), Vec::new());
        for old in base.documents() {
            let path = renames.in_head(&old.path);
            let new = head.document(&path);
            let differs = match new {
                Some(new) => !std::ptr::eq(old, new) && old.text.as_str() != new.text.as_str(),
                // What cannot be seen is not known to be gone. INV-2 and CHG-6 report it.
                None => !head.unreadable.contains_key(&path) && !head.tree.is_opaque_at(&path),
            };
            if differs && !head.converted.contains_key(&path) {
                in_scope.extend(scope.covers(&old.path).then_some(all.len()));
                all.push(Edit::new(old, new));
            }
        }
        let added = head.documents_at(|path| base.document(&renames.in_base(path)).is_none());
        all.extend(added.map(|new| Edit::new(&EMPTY, Some(new))));
        let by_new_path =
            all.iter().enumerate().filter_map(|(at, edit)| Some((&edit.new?.path, at))).collect();
        Self { all, in_scope, by_new_path, rewrites: OnceLock::new() }
    }

    /// The base's documents in scope that are edited or deleted.
    pub fn edits(&self) -> impl Iterator<Item = &Edit<'a>> {
        self.in_scope.iter().map(|&at| &self.all[at])
    }

    /// The head's documents, in scope or not, that are edited or added.
    pub fn arrivals(&self) -> impl Iterator<Item = (&'a Document, &Edit<'a>)> {
        self.by_new_path.values().filter_map(|&at| Some((self.all[at].new?, &self.all[at])))
    }

    /// The one of those at `path`.
    pub fn arrival(&self, path: &RepoPath) -> Option<&Edit<'a>> {
        self.by_new_path.get(path).map(|&at| &self.all[at])
    }

    pub fn rewrites(&self) -> &[Rewrite<'a>] {
        self.rewrites.get_or_init(|| {
            decisions::rewrites(self.edits(), self.arrivals().map(|(_, edit)| edit))
        })
    }
}
