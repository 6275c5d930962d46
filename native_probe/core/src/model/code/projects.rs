//! A workspace's manifests and lock files, and which of them a document speaks of.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use crate::base::path::RepoPath;
use crate::base::slices::end_of_line;
use crate::syntax::code::foreign_tree;
use crate::syntax::document::Document;
use crate::syntax::project::table::TABLE;
use crate::syntax::project::{Project, is_manifest};

/// How many lines above a statement may name the folder that it is about.
const MAX_LINES: u32 = 30;
/// A statement that could be about more manifests than this is about none in particular.
const MAX_MEANT: usize = 256;

#[derive(Clone, Debug, Default)]
pub struct Projects {
    files: BTreeMap<RepoPath, Arc<File>>,
    /// The paths by their folder, and by the last part of that in lower case.
    by_folder: OnceLock<[HashMap<String, Vec<RepoPath>>; 2]>,
}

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
        let files = files.into_iter().map(|(path, bytes)| (path, file(bytes))).collect();
        Self { files, by_folder: OnceLock::new() }
    }

    pub fn get(&self, path: &RepoPath) -> Option<&Project> {
        let file = self.files.get(path)?;
        Some(file.parsed.get_or_init(|| Project::parse(path, file.bytes.clone())))
    }

    pub fn iter(&self) -> impl Iterator<Item = Entry<'_>> {
        self.at(|_| true)
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// Those that `other` lacks, or has with other bytes.
    pub fn beyond<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Entry<'a>> {
        self.at(|path| other.files.get(path).is_none_or(|it| it.bytes != self.files[path].bytes))
    }

    fn at(&self, wanted: impl Fn(&RepoPath) -> bool) -> impl Iterator<Item = Entry<'_>> {
        self.files
            .keys()
            .filter(move |path| wanted(path))
            .filter_map(|it| Some((it, self.get(it)?)))
    }

    fn indexed(&self, index: usize, key: &str) -> impl Iterator<Item = Entry<'_>> + use<'_> {
        let indexes = self.by_folder.get_or_init(|| {
            let mut indexes: [HashMap<_, Vec<_>>; 2] = Default::default();
            for path in self.files.keys() {
                let name = path.folders().next_back().unwrap_or_default().to_lowercase();
                for (index, key) in indexes.iter_mut().zip([path.parent().into(), name]) {
                    index.entry(key).or_default().push(path.clone());
                }
            }
            indexes
        });
        let paths = indexes[index].get(key).into_iter().flatten().take(MAX_MEANT);
        paths.filter_map(|path| Some((path, self.get(path)?)))
    }

    /// Those in the folder of `document` and in each above it.
    pub fn above(&self, document: &RepoPath) -> Vec<Entry<'_>> {
        document.ancestors().flat_map(|folder| self.indexed(0, folder)).collect()
    }

    pub fn below(&self, folder: &str) -> impl Iterator<Item = Entry<'_>> + use<'_> {
        let start = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let paths = self.files.range(RepoPath::from_escaped(&start)..).map(|(path, _)| path);
        let paths = paths.take_while(move |path| path.as_str().starts_with(&start));
        paths.filter_map(|path| Some((path, self.get(path)?)))
    }

    /// Of those that are `relevant`: the ones in the nearest folder at or above a document, or
    /// else all below the nearest folder that has any.
    pub fn nearest(
        &self,
        document: &RepoPath,
        relevant: impl Fn(&Project) -> bool,
    ) -> Vec<Entry<'_>> {
        let counts = |(path, project): &Entry| is_evidence(path, document) && relevant(project);
        let above =
            document.ancestors().map(|it| Vec::from_iter(self.indexed(0, it).filter(counts)));
        let below = document.ancestors().map(|folder| {
            let all = Vec::from_iter(self.below(folder).take(MAX_MEANT + 1));
            Vec::from_iter(all.iter().copied().filter(|it| all.len() <= MAX_MEANT && counts(it)))
        });
        above.chain(below).find(|found| !found.is_empty()).unwrap_or_default()
    }

    /// Those whose folder a line names, or the lines above it in its section, as in `cd website`.
    pub fn named_at(&self, document: &Document, line: u32) -> Vec<Entry<'_>> {
        let heading = document.body.outline.heading_over(line).map_or(1, |heading| heading.line);
        let lines = heading.max(line.saturating_sub(MAX_LINES))..=line;
        let section = lines.map(|line| end_of_line(document.text.line(line), 1000).to_lowercase());
        let section = Vec::from_iter(section).join("\n");
        let words = section.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c));
        let words = BTreeSet::from_iter(words.map(|word| word.trim_end_matches('.')));
        let named = words.into_iter().flat_map(|word| self.indexed(1, word));
        named.filter(|(path, _)| !document.path.is_within(path.parent())).collect()
    }
}
