//! The bounded lists of which a change's summary is made.

use serde::Serialize;

use crate::base::path::RepoPath;

/// The most items of one list, and of them from one document.
pub const MAX_ITEMS: usize = 200;
pub(super) const MAX_PER_DOCUMENT: usize = 40;

/// The first of some items, and how many more there are.
#[derive(Debug, Serialize)]
pub struct Listed<T> {
    pub items: Vec<T>,
    pub omitted: usize,
}

impl<T> Default for Listed<T> {
    fn default() -> Self {
        Self { items: Vec::new(), omitted: 0 }
    }
}

impl<T> Listed<T> {
    /// Takes up to `most` more.
    pub fn add<I>(&mut self, items: Vec<I>, most: usize, show: impl FnMut(I) -> T) {
        let room = most.min(MAX_ITEMS - self.items.len());
        self.omitted += items.len().saturating_sub(room);
        self.items.extend(items.into_iter().take(room).map(show));
    }
}

/// Changed text, by file.
#[derive(Debug, Default, Serialize)]
pub struct Section {
    #[serde(flatten)]
    pub shown: Listed<Item>,
    pub files: Listed<File>,
}

#[derive(Debug, Serialize)]
pub struct File {
    pub path: RepoPath,
    /// How many items it has in the section, shown or not.
    pub total: usize,
    pub is_new: bool,
}

impl Section {
    /// Takes the first of one file's `items`, and puts those in the order of their lines.
    pub(super) fn add<I>(
        &mut self,
        path: &RepoPath,
        is_new: bool,
        items: Vec<I>,
        show: impl FnMut(I) -> Item,
    ) {
        let (total, first) = (items.len(), self.shown.items.len());
        let file = (total > 0).then(|| File { path: path.clone(), total, is_new });
        self.files.add(Vec::from_iter(file), 1, |file| file);
        self.shown.add(items, MAX_PER_DOCUMENT, show);
        self.shown.items[first..].sort_by_key(|item| item.line);
    }
}

#[derive(Debug, Serialize)]
pub struct Item {
    /// `added`, `removed`, `changed`, `moved`, `reversed`, `commented` or `uncommented`.
    pub change: &'static str,
    pub path: RepoPath,
    /// In the head, or in the base for what is removed.
    pub line: u32,
    pub before: Option<String>,
    pub after: Option<String>,
    /// The heading or label over it, and the one that it has left.
    pub heading: Option<String>,
    pub old_heading: Option<String>,
    /// The file that it has left, if that one is loaded more widely.
    pub old_path: Option<RepoPath>,
}
