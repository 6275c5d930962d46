//! A workspace's manifests and lock files, and which of them a document speaks of.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use crate::base::path::RepoPath;
use crate::base::slices::end_of_line;
use crate::syntax::code::foreign_tree;
use crate::syntax::document::Document;
use crate::syntax::project::table::TABLE;
use crate::syntax::project::{Project, is_manifest};

/// How many lines above a statement may name the folder that it is about.
const MAX_LINES: u32 = 30;

#[derive(Clone, Debug, Default)]
pub struct Projects(BTreeMap<RepoPath, Arc<File>>);

/// It is parsed when it is first asked about. Most changes ask about none.
#[derive(Debug)]
struct File {
    bytes: Option<Vec<u8>>,
    parsed: OnceLock<Project>,
}

pub type Entry<'a> = (&'a RepoPath, &'a Project);

/// Whether a file is a manifest, or shows by its name which package manager is in use.
pub fn is_project_file(path: &RepoPath) -> bool {
    is_manifest(path) || TABLE.manager_of(path).is_some()
}

/// A vendored or example project is evidence only for the documents that lie in it, and it is
/// the only evidence for them.
pub fn is_evidence(manifest: &RepoPath, document: &RepoPath) -> bool {
    document.is_within(manifest.parent())
        || foreign_tree(manifest).or(foreign_tree(document)).is_none()
}

impl Projects {
    /// Each file with its bytes, or with `None` if they were not read.
    pub fn new(files: impl IntoIterator<Item = (RepoPath, Option<Vec<u8>>)>) -> Self {
        let file = |bytes| Arc::new(File { bytes, parsed: OnceLock::new() });
        Self(files.into_iter().map(|(path, bytes)| (path, file(bytes))).collect())
    }

    pub fn get(&self, path: &RepoPath) -> Option<&Project> {
        let file = self.0.get(path)?;
        Some(file.parsed.get_or_init(|| Project::parse(path, file.bytes.clone())))
    }

    pub fn iter(&self) -> impl Iterator<Item = Entry<'_>> {
        self.at(|_| true)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Those that `other` lacks, or has with other bytes.
    pub fn beyond<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Entry<'a>> {
        self.at(|path| other.0.get(path).is_none_or(|it| it.bytes != self.0[path].bytes))
    }

    fn at(&self, wanted: impl Fn(&RepoPath) -> bool) -> impl Iterator<Item = Entry<'_>> {
        self.0.keys().filter(move |path| wanted(path)).filter_map(|it| Some((it, self.get(it)?)))
    }

    /// Of those that are `relevant`: the ones in the nearest folder at or above a document, or
    /// else all below the nearest folder that has any.
    pub fn nearest(
        &self,
        document: &RepoPath,
        relevant: impl Fn(&Project) -> bool,
    ) -> Vec<Entry<'_>> {
        let found = |wanted: &dyn Fn(&RepoPath) -> bool| {
            let found = self.at(|path| wanted(path) && is_evidence(path, document));
            Some(Vec::from_iter(found.filter(|(_, it)| relevant(it)))).filter(|it| !it.is_empty())
        };
        let above = document.ancestors().find_map(|folder| found(&|path| path.parent() == folder));
        let below =
            || document.ancestors().find_map(|folder| found(&|path| path.is_within(folder)));
        above.or_else(below).unwrap_or_default()
    }

    /// Those whose folder a line names, or the lines above it in its section, as in `cd website`.
    pub fn named_at<'a>(
        &'a self,
        document: &'a Document,
        line: u32,
    ) -> impl Iterator<Item = Entry<'a>> {
        let heading = document.body.outline.heading_over(line).map_or(1, |heading| heading.line);
        let lines = heading.max(line.saturating_sub(MAX_LINES))..=line;
        let section = lines.map(|line| end_of_line(document.text.line(line), 1000).to_lowercase());
        let section = Vec::from_iter(section).join("\n");
        self.at(move |path| {
            let folder =
                path.folders().next_back().filter(|_| !document.path.is_within(path.parent()));
            folder.is_some_and(|name| section.contains(&name.to_lowercase()))
        })
    }
}
