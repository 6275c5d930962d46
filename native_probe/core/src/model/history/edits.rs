//! What a source file or a manifest held when a line was written, and which commit changed that.

use super::origin::Origin;
use super::{Commit, Edit, History};
use crate::base::path::RepoPath;

/// How many of a file's edits are read one by one, where bisecting them fails.
const MAX_READ: usize = 64;

/// A file as a commit left it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Blob<'a> {
    pub path: &'a RepoPath,
    pub id: &'a str,
}

/// A commit by its place in the history. A later one is less.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Age(usize);

impl Edit {
    fn before<'a>(&'a self, path: &'a RepoPath) -> Option<Blob<'a>> {
        Some(Blob { path, id: self.old.as_deref()? })
    }

    fn after<'a>(&'a self, path: &'a RepoPath) -> Option<Blob<'a>> {
        Some(Blob { path, id: self.new.as_deref()? })
    }
}

impl Origin<'_> {
    pub fn age(&self) -> Age {
        Age(self.commit)
    }
}

impl History {
    pub fn commit_of(&self, age: Age) -> &Commit {
        self.commit(age.0)
    }

    /// The commit that first wrote a document, under any of its names.
    pub fn age_of(&self, document: &RepoPath) -> Option<Age> {
        let first = self.former_paths(document).last().unwrap_or(document);
        self.events(first.as_str()).last().map(|(commit, _)| Age(commit))
    }

    /// Whether all edits since a commit are known. In a very long history the oldest are not.
    pub fn reaches(&self, age: Age) -> bool {
        self.log().is_some_and(|log| log.edits_end.is_none_or(|end| age.0 <= end))
    }

    /// What each file that has changed since a commit held then.
    pub fn as_of(&self, age: Age) -> impl Iterator<Item = Blob<'_>> {
        self.edits_since(age).filter_map(|(path, edits)| edits.last()?.before(path))
    }

    /// Every version of the `wanted` files that a commit since then has replaced.
    pub fn replaced_since(
        &self,
        age: Age,
        wanted: impl Fn(&RepoPath) -> bool,
    ) -> impl Iterator<Item = Blob<'_>> {
        let files =
            self.edits_since(age).filter(move |(path, edits)| !edits.is_empty() && wanted(path));
        files.flat_map(|(path, edits)| edits.iter().filter_map(|it| it.before(path)))
    }

    /// What one commit wrote.
    pub fn written_by(&self, age: Age) -> impl Iterator<Item = Blob<'_>> {
        self.edits_since(Age(age.0 + 1)).filter_map(move |(path, edits)| {
            edits.last().filter(|edit| edit.commit == age.0)?.after(path)
        })
    }

    /// Gives `read` each of these, in any order.
    pub fn read<'a>(&self, blobs: &[Blob<'a>], read: impl Fn(Blob<'a>, &[u8]) + Sync) {
        let ids = Vec::from_iter(blobs.iter().map(|blob| blob.id));
        self.archive.blobs(&ids, &|at, bytes| read(blobs[at], bytes));
    }

    pub fn bytes(&self, blob: Blob) -> Option<Vec<u8>> {
        self.archive.blob(blob.id)
    }

    /// The commit since `age` before which something `holds` of a file, and after which it does not.
    /// There is none if only a merge changed that.
    pub fn ended<'a>(
        &'a self,
        path: &'a RepoPath,
        age: Age,
        holds: impl Fn(Blob<'a>) -> bool,
    ) -> Option<Age> {
        let edits = since(self.log()?.edits.get(path)?, age);
        let is_gone = |edit: &'a Edit| !edit.after(path).is_some_and(&holds);
        // Edits from other branches lie in between, so bisecting gives only a candidate.
        let candidate = edits[..Vec::from_iter(edits).partition_point(|edit| is_gone(edit))].last();
        let mut all = candidate.into_iter().chain(edits.iter().rev().take(MAX_READ));
        all.find(|it| is_gone(it) && it.before(path).is_some_and(&holds)).map(|it| Age(it.commit))
    }

    fn edits_since(&self, age: Age) -> impl Iterator<Item = (&RepoPath, &[Edit])> {
        let all = self.log().into_iter().flat_map(|log| &log.edits);
        all.map(move |(path, edits)| (path, since(edits, age)))
    }
}

fn since(edits: &[Edit], age: Age) -> &[Edit] {
    &edits[..edits.partition_point(|edit| edit.commit < age.0)]
}
