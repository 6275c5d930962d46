//! Whether a file that one commit adds is the very file that it removes, and not just a similar one.
//!
//! Generators and copying make many files that are alike, or even equal. So the more a path
//! changes, the more the text and the neighbouring files have to prove.

use super::likeness::{likeness, lines};
use super::{BlobChange, History, meaning};
use crate::base::path::RepoPath;

/// In percent of their lines: how alike two files have to be under one name, and under two.
const ALIKE: usize = 75;
const ALIKE_IF_RENAMED: usize = 90;
/// Fewer lines in common than this may all come from a template.
const MIN_OWN_LINES: usize = 12;
/// How many of a folder's files are followed to see whether the folder lived on.
const MAX_NEIGHBOURS: usize = 12;
/// How many lines at a file's top may announce that it is retired.
const BANNER_LINES: usize = 6;

impl History {
    pub(super) fn is_same_file(
        &self,
        commit: usize,
        removed: &BlobChange,
        added: &BlobChange,
    ) -> bool {
        let (from, to) = (&removed.path, &added.path);
        let swapped = swapped_folders(from, to);
        let is_same_text = removed.old == added.new || {
            let texts = self.text(removed).zip(self.text(added));
            texts.is_some_and(|(old, new)| is_edit(from, to, &old, &new, swapped.is_some()))
        };
        is_same_text && swapped.is_none_or(|(old, new)| self.lives_on(commit, &old, &new))
    }

    pub(super) fn text(&self, change: &BlobChange) -> Option<Vec<u8>> {
        self.archive.blob(change.old.as_ref().or(change.new.as_ref())?)
    }

    /// If a commit removes one module and starts another, only their boilerplate is found in both.
    /// If it renames the module, most of the text is.
    fn lives_on(&self, commit: usize, old: &RepoPath, new: &RepoPath) -> bool {
        if self.archive.has(&self.commit(commit).parent, new) {
            return true;
        }
        let changes = self.commit(commit).changes.iter();
        let removed: Vec<_> =
            changes.filter(|it| it.new.is_none() && it.path.is_within(old.as_str())).collect();
        let (mut kept, mut lost) = (0, 0);
        for change in removed.iter().step_by(removed.len().div_ceil(MAX_NEIGHBOURS).max(1)) {
            let size = self.text(change).map_or(0, |text| text.len());
            *if self.counterpart(commit, change).is_some() { &mut kept } else { &mut lost } += size;
        }
        kept >= lost
    }
}

/// The folders at which two paths differ, if one took the other's place: `app/billing` and
/// `app/chat` for their `apps.py`. A path that only gains or loses folders has none.
fn swapped_folders(from: &RepoPath, to: &RepoPath) -> Option<(RepoPath, RepoPath)> {
    let own = |path: &RepoPath, other: &RepoPath| {
        let folders: Vec<_> = path.folders().collect();
        let last = folders.iter().rposition(|&name| other.folders().all(|it| it != name))?;
        Some(RepoPath::from_escaped(&folders[..=last].join("/")))
    };
    own(from, to).zip(own(to, from))
}

/// Whether `new` is `old`, at most lightly edited on its way.
fn is_edit(from: &RepoPath, to: &RepoPath, old: &[u8], new: &[u8], swaps_folder: bool) -> bool {
    let banner = |text: &[u8]| {
        let top: Vec<_> = text.split(|&byte| byte == b'\n').take(BANNER_LINES).collect();
        meaning::says_retired(&String::from_utf8_lossy(&top.join(&b' ')))
    };
    if banner(new) && !banner(old) {
        return false;
    }
    let (percent, old, new) = (likeness(old, new), lines(old), lines(new));
    if old == new && !old.is_empty() {
        return true;
    }
    let is_own = old.intersection(&new).count() >= MIN_OWN_LINES;
    if from.stem() == to.stem() {
        return percent >= ALIKE && (is_own || !swaps_folder);
    }
    // A sibling that was made from a copy has its own name where the original had the old one.
    let (old_name, new_name) = (meaning::words(from.stem()), meaning::words(to.stem()));
    let is_renamed_inside = old.difference(&new).any(|line| {
        let words = meaning::words(&String::from_utf8_lossy(line));
        words.iter().any(|word| old_name.contains(word) && !new_name.contains(word))
    });
    percent >= ALIKE_IF_RENAMED && is_own && !is_renamed_inside
}
