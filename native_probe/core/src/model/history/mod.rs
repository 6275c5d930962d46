//! What Git's history says of a path that is gone, and of the line that cites it.
//!
//! The caller supplies an [`Archive`]. It is asked for its commits once, and only when a rule has a
//! question. [`origin`] finds when a line was written, and [`removal`] where a path went,
//! by the [`likeness`] of texts.
//! `identity` tells a moved file from a similar one, and [`meaning`] whether a new path or
//! heading still says what the old one said. [`edits`] gives code and manifests as they once were.

pub mod edits;
mod identity;
pub mod likeness;
pub mod meaning;
pub mod origin;
pub mod removal;

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Bound;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;

use crate::base::path::RepoPath;
use crate::model::code::projects::is_project_file;
use crate::syntax::code::is_source;
use crate::syntax::document::Document;
use crate::syntax::kind::is_markdown;

/// The most removals, additions beside them, and edits of documents that are kept.
pub const MAX_CHANGES: usize = 1_000_000;
/// The most edits of code and manifests that are kept. The newest are.
const MAX_EDITS: usize = 500_000;
/// How many bytes of earlier documents are kept at a time.
const MAX_CACHED: usize = 16 << 20;

pub trait Archive: Send + Sync {
    /// Gives what is not yet committed, and then each commit, none before its children.
    /// Returns whether that was the whole history.
    fn commits(&self, each: &mut dyn FnMut(Commit)) -> bool;

    fn blob(&self, id: &str) -> Option<Vec<u8>>;

    /// Gives `read` each blob that can be read, with its place in `ids`, in any order.
    fn blobs(&self, ids: &[&str], read: &(dyn Fn(usize, &[u8]) + Sync)) {
        for (at, id) in ids.iter().enumerate() {
            self.blob(id).inspect(|bytes| read(at, bytes));
        }
    }

    /// Whether a commit has a file or folder at `path`.
    fn has(&self, commit: &str, path: &RepoPath) -> bool;
}

#[derive(Debug, Default)]
pub struct Commit {
    /// Empty for what is not yet committed.
    pub id: String,
    pub parent: String,
    pub date: String,
    pub changes: Vec<BlobChange>,
}

/// A file's blobs before and after a commit.
#[derive(Debug)]
pub struct BlobChange {
    pub path: RepoPath,
    pub old: Option<Box<str>>,
    pub new: Option<Box<str>>,
}

impl fmt::Display for Commit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &*self.id {
            "" => f.write_str("a change that is not yet committed"),
            id => write!(f, "{id:.12} ({})", self.date),
        }
    }
}

pub struct History {
    archive: Box<dyn Archive>,
    /// `None` once it is known to be incomplete.
    log: OnceLock<Option<Log>>,
    documents: Mutex<Cache>,
    known: likeness::Known,
}

#[derive(Default)]
struct Cache {
    by_blob: HashMap<Box<str>, Arc<Document>>,
    bytes: usize,
}

#[derive(Default)]
struct Log {
    commits: Vec<Commit>,
    /// The numbers of the commit and the change that removed a path or edited a document, newest first.
    by_path: BTreeMap<RepoPath, Vec<(usize, usize)>>,
    /// Of each source file and manifest, newest first.
    edits: HashMap<RepoPath, Vec<Edit>>,
    edit_count: usize,
    /// The first commit whose edits were not kept.
    edits_end: Option<usize>,
}

struct Edit {
    commit: usize,
    old: Option<Box<str>>,
    new: Option<Box<str>>,
}

impl Log {
    /// Notes the edits of the commit that comes next, and says whether it has any.
    fn note_edits(&mut self, changes: &[BlobChange]) -> bool {
        let (commit, before) = (self.commits.len(), self.edit_count);
        if before > MAX_EDITS {
            self.edits_end.get_or_insert(commit);
            return false;
        }
        for BlobChange { path, old, new } in changes {
            let edit = || Edit { commit, old: old.clone(), new: new.clone() };
            match self.edits.get_mut(path) {
                Some(edits) => edits.push(edit()),
                None if is_source(path) || is_project_file(path) => {
                    self.edits.insert(path.clone(), vec![edit()]);
                }
                None => continue,
            }
            self.edit_count += 1;
        }
        self.edit_count > before
    }
}

/// A change, with the number of its commit. Newer commits have lower numbers.
type Event<'a> = (usize, &'a BlobChange);

impl fmt::Debug for History {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("History")
    }
}

impl History {
    pub fn new(archive: impl Archive + 'static) -> Self {
        let (log, documents, known) = Default::default();
        Self { archive: Box::new(archive), log, documents, known }
    }

    /// Whether a question can be answered. The first call reads the history.
    pub fn is_whole(&self) -> bool {
        self.log().is_some()
    }

    fn log(&self) -> Option<&Log> {
        let read = || {
            let (mut log, mut kept) = (Log::default(), 0);
            let is_whole = self.archive.commits(&mut |mut commit| {
                let has_edits = log.note_edits(&commit.changes);
                let removes = commit.changes.iter().any(|change| change.new.is_none());
                let is_asked_for =
                    |change: &BlobChange| change.new.is_none() || is_markdown(&change.path);
                commit
                    .changes
                    .retain(|change| is_asked_for(change) || (removes && change.old.is_none()));
                kept += commit.changes.len();
                if (has_edits || !commit.changes.is_empty()) && kept <= MAX_CHANGES {
                    commit.changes.shrink_to_fit();
                    for (at, change) in
                        commit.changes.iter().enumerate().filter(|(_, it)| is_asked_for(it))
                    {
                        log.by_path
                            .entry(change.path.clone())
                            .or_default()
                            .push((log.commits.len(), at));
                    }
                    log.commits.push(commit);
                }
            });
            (is_whole && kept <= MAX_CHANGES).then_some(log)
        };
        self.log.get_or_init(read).as_ref()
    }

    fn commit(&self, number: usize) -> &Commit {
        &self.log().map_or(&[][..], |log| &log.commits)[number]
    }

    /// Of one path, newest first.
    fn events<'a>(&'a self, path: &str) -> impl Iterator<Item = Event<'a>> + use<'a> {
        let places = self.log().and_then(|log| log.by_path.get(path));
        places.into_iter().flatten().map(|&(commit, at)| (commit, &self.commit(commit).changes[at]))
    }

    /// The removals of each file at or below `path`.
    fn removals<'a>(&'a self, path: &'a str) -> impl Iterator<Item = Event<'a>> {
        let prefix = if path.is_empty() { String::new() } else { format!("{path}/") };
        let below = self
            .log()
            .map(|log| log.by_path.range::<str, _>((Bound::Included(&*prefix), Bound::Unbounded)));
        let below = below.into_iter().flatten().map(|(path, _)| path.as_str());
        let paths =
            std::iter::once(path).chain(below.take_while(move |path| path.starts_with(&prefix)));
        paths.flat_map(|path| self.events(path).filter(|(_, change)| change.new.is_none()))
    }

    fn document(&self, path: &RepoPath, blob: Option<&str>) -> Option<Arc<Document>> {
        let (blob, mut cache) =
            (blob?, self.documents.lock().unwrap_or_else(PoisonError::into_inner));
        if let Some(known) = cache.by_blob.get(blob) {
            return Some(known.clone());
        } else if cache.bytes > MAX_CACHED {
            *cache = Cache::default();
        }
        let document = Arc::new(Document::parse(path.clone(), self.archive.blob(blob)?));
        cache.bytes += document.text.size;
        cache.by_blob.insert(blob.into(), document.clone());
        Some(document)
    }
}
