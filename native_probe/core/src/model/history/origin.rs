//! When a line was written, and what a document held before.

use std::sync::Arc;

use super::{BlobChange, Event, History};
use crate::base::path::RepoPath;
use crate::syntax::document::Document;
use crate::syntax::kind::is_markdown;

/// How many versions in a row are read in search of one line or heading.
const MAX_VERSIONS: usize = 100;
/// How many of a commit's other documents are searched for a line that moved.
const MAX_SOURCES: usize = 32;
/// Longer lines are not compared.
const MAX_LINE_BYTES: usize = 1 << 14;

/// The commit that wrote a line, and the document that it wrote it in.
pub struct Origin<'a> {
    history: &'a History,
    pub(super) commit: usize,
    pub document: &'a RepoPath,
}

impl Origin<'_> {
    /// Whether `path` was there once the line was committed.
    pub fn had(&self, path: &RepoPath) -> bool {
        let commit = &self.history.commit(self.commit).id;
        !commit.is_empty() && self.history.archive.has(commit, path)
    }

    /// Whether `path` was there just before. A squashed branch may have written the line while it
    /// was true, and moved the path afterwards.
    pub fn had_before(&self, path: &RepoPath) -> bool {
        let commit = self.history.commit(self.commit);
        !commit.id.is_empty() && self.history.archive.has(&commit.parent, path)
    }
}

impl History {
    /// Where a line that cites `name` comes from. It is the same line after a move to another
    /// document, and after edits of its layout or of other paths on it.
    pub fn origin(&self, document: &RepoPath, line: &str, name: &str) -> Option<Origin<'_>> {
        let wanted = words(line).filter(|_| line.len() <= MAX_LINE_BYTES).collect::<Vec<_>>();
        let holds = |change: &BlobChange, blob: &Option<Box<str>>| {
            self.document(&change.path, blob.as_deref()).is_some_and(|document| {
                let text = &document.text;
                let mut lines =
                    text.as_str().match_indices(name).map(|(at, _)| text.line(text.line_of(at)));
                lines.any(|line| {
                    line.len() <= MAX_LINE_BYTES && words(line).eq(wanted.iter().copied())
                })
            })
        };
        let mut versions: Vec<Event> = self.events(document.as_str()).collect();
        loop {
            // Versions from other branches lie in between, so bisecting gives only a candidate.
            let has_line = |(_, change): &Event| holds(change, &change.new);
            let first = versions.iter().take(MAX_VERSIONS).position(has_line)?;
            let last = first + versions[first + 1..].partition_point(has_line);
            let (commit, change) = versions[last];
            if holds(change, &change.old) {
                versions.drain(..=last);
            } else if let Some(source) = self.sources(commit, change).find(|it| holds(it, &it.old))
            {
                versions =
                    self.events(source.path.as_str()).filter(|(at, _)| *at > commit).collect();
            } else {
                return Some(Origin { history: self, commit, document: &change.path });
            }
        }
    }

    /// The other documents of a commit from which text may have moved, the likeliest first.
    fn sources(&self, commit: usize, to: &BlobChange) -> impl Iterator<Item = &BlobChange> {
        let changes = self.commit(commit).changes.iter();
        let mut sources: Vec<_> = changes
            .filter(|it| it.old.is_some() && it.path != to.path && is_markdown(&it.path))
            .collect();
        sources.sort_by_key(|it| {
            (it.old != to.new, it.new.is_some(), it.path.name() != to.path.name())
        });
        sources.into_iter().take(MAX_SOURCES)
    }

    /// The paths that a document had before it was renamed, newest first.
    pub fn former_paths<'a>(&'a self, path: &'a RepoPath) -> impl Iterator<Item = &'a RepoPath> {
        let renamed = |&(path, after): &(&RepoPath, usize)| {
            let (commit, added) = self
                .events(path.as_str())
                .find(|(at, change)| *at >= after && change.old.is_none())?;
            Some((&self.counterpart(commit, added)?.0.path, commit + 1))
        };
        std::iter::successors(Some((path, 0)), renamed)
            .skip(1)
            .map(|(path, _)| path)
            .take(MAX_SOURCES)
    }

    /// What a document held before each of its last edits, newest first and across renames.
    pub fn earlier(&self, path: &RepoPath) -> impl Iterator<Item = Arc<Document>> {
        let (mut path, mut after) = (path.clone(), 0);
        let versions = std::iter::from_fn(move || {
            let (commit, mut change) = self.events(path.as_str()).find(|(at, _)| *at >= after)?;
            if change.old.is_none() {
                change = self.counterpart(commit, change)?.0;
            }
            (path, after) = (change.path.clone(), commit + 1);
            self.document(&change.path, change.old.as_deref())
        });
        versions.take(MAX_VERSIONS)
    }
}

/// The words of a line, apart from its markup and from whatever may be a path.
pub fn words(line: &str) -> impl Iterator<Item = &str> {
    let parts = line.split(|c: char| !c.is_alphanumeric() && !"/._-#%".contains(c));
    let parts = parts.map(|word| word.trim_end_matches('.'));
    parts.filter(|word| word.contains(char::is_alphanumeric) && !word.contains(['/', '.', '#']))
}
