//! Which commit removed a path, and where it went.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::likeness::Print;
use super::meaning;
use super::origin::Origin;
use super::{BlobChange, Commit, Event, History};
use crate::base::path::RepoPath;
use crate::model::workspace::tree::Tree;

/// How many renames of one file are followed, how many files of a folder, and with how many others
/// a file is compared.
const MAX_RENAMES: usize = 16;
const MAX_FILES: usize = 16;
const MAX_RIVALS: usize = 32;
/// In percent of their lines: as in Git, files this alike may be a rename.
const ALIKE: usize = 50;

pub struct Removal<'a> {
    pub commit: &'a Commit,
    pub moved: Option<Moved>,
}

pub struct Moved {
    pub to: RepoPath,
    /// Whether it is the same thing in a new place, and no other path could be the answer.
    pub is_sure: bool,
}

impl History {
    /// The files at or below `path` that a commit has removed.
    pub fn removed<'a>(&'a self, path: &'a RepoPath) -> impl Iterator<Item = &'a RepoPath> {
        self.removals(path.as_str()).map(|(_, change)| &change.path)
    }

    /// Every file that a commit has removed, once for each time.
    pub fn all_removed(&self) -> impl Iterator<Item = &RepoPath> {
        self.removals("").map(|(_, change)| &change.path)
    }

    /// Whether `other` was already there when `path` was removed.
    pub fn had_both(&self, path: &RepoPath, other: &RepoPath) -> bool {
        let mut removals = self.removals(path.as_str()).take(MAX_FILES);
        removals.any(|(commit, _)| self.archive.has(&self.commit(commit).parent, other))
    }

    /// What became of the file at `path`, or of the `wanted` files below it, since a line's origin.
    pub fn removal_of(
        &self,
        tree: &Tree,
        path: &RepoPath,
        wanted: impl Fn(&RepoPath) -> bool,
        since: Option<&Origin>,
    ) -> Option<Removal<'_>> {
        let mut removals: Vec<_> =
            self.removals(path.as_str()).filter(|(_, change)| wanted(&change.path)).collect();
        removals.sort_by_key(|&(commit, _)| commit);
        let last = removals.first()?.0;
        removals.retain(|&(commit, _)| {
            commit == last || since.is_none_or(|origin| commit < origin.commit)
        });
        let rest = |change: &BlobChange| change.path.as_str()[path.as_str().len()..].to_owned();

        // A sample of a folder's files is followed, and they vote on where it went.
        let sample = removals.iter().step_by(removals.len().div_ceil(MAX_FILES));
        let followed: Vec<_> =
            sample.map(|&removal| (removal, self.follow(tree, removal))).collect();
        let lost = followed
            .iter()
            .filter(|((commit, _), moved)| *commit == last && moved.is_none())
            .count();
        let mut votes = BTreeMap::<_, usize>::new();
        for ((_, change), moved) in &followed {
            let stem =
                moved.as_ref().and_then(|moved| moved.to.as_str().strip_suffix(&rest(change)));
            if let Some(stem) = stem.filter(|stem| !stem.is_empty()) {
                *votes.entry(RepoPath::from_escaped(stem)).or_default() += 1;
            }
        }
        let commit = self.commit(last);
        let winner = votes.into_iter().max_by_key(|&(_, votes)| votes);
        let moved = winner.filter(|(to, votes)| *votes > lost && to != path).map(|(to, _)| {
            let is_folder = removals[0].1.path != *path;
            let absent = removals.iter().filter(|(_, change)| {
                !is_folder || tree.get(&format!("{to}{}", rest(change))).is_none()
            });
            let absent: Vec<_> = absent.take(MAX_FILES + 1).collect();
            let none_elsewhere = absent.len() <= MAX_FILES
                && absent.into_iter().all(|&removal| {
                    self.follow(tree, removal).is_none_or(|moved| moved.to.is_within(to.as_str()))
                });
            let is_proven = followed
                .iter()
                .flat_map(|(_, moved)| moved)
                .any(|moved| moved.is_sure && moved.to.is_within(to.as_str()));
            // A folder that was emptied into another is not that other folder.
            let is_merged = is_folder && self.archive.has(&commit.parent, &to);
            let is_sure = is_proven && none_elsewhere && !is_merged;
            Moved { is_sure: is_sure && meaning::is_same_role(path, &to), to }
        });
        Some(Removal { commit, moved })
    }

    /// Where a removed file is today.
    fn follow(&self, tree: &Tree, (mut commit, mut change): Event) -> Option<Moved> {
        let mut is_sure = true;
        for _ in 0..MAX_RENAMES {
            let (added, is_only) = self.counterpart(commit, change)?;
            let (key, is_same) =
                ((commit, change.path.clone()), || self.is_same_file(commit, change, added));
            is_sure = is_sure && is_only && self.known.same_files.get(key, is_same);
            let later = self
                .events(added.path.as_str())
                .filter(|(at, change)| *at < commit && change.new.is_none());
            match (later.last(), tree.get(added.path.as_str())) {
                (None, None) => return None,
                (removal, Some(_)) => {
                    return Some(Moved {
                        to: added.path.clone(),
                        is_sure: is_sure && removal.is_none(),
                    });
                }
                (Some(removal), None) => (commit, change) = removal,
            }
        }
        None
    }

    /// The addition in a commit that goes with a removal, or the reverse, and whether it has no rival.
    pub(super) fn counterpart(
        &self,
        commit: usize,
        change: &BlobChange,
    ) -> Option<(&BlobChange, bool)> {
        let (key, changes) = ((commit, change.path.clone()), &self.commit(commit).changes);
        let (at, is_only) = self.known.counterparts.get(key, || self.pair(changes, change))?;
        Some((&changes[at], is_only))
    }

    fn pair(&self, changes: &[BlobChange], change: &BlobChange) -> Option<(usize, bool)> {
        let is_opposite = |(_, other): &(usize, &BlobChange)| {
            if change.new.is_none() { other.old.is_none() } else { other.new.is_none() }
        };
        let is_equal = |other: &BlobChange| other.old == change.new && other.new == change.old;
        let shared_tail = |other: &BlobChange| {
            let parts = other.path.parts().rev().zip(change.path.parts().rev());
            parts.take_while(|(a, b)| a == b).count()
        };
        let mut rivals: Vec<_> = changes.iter().enumerate().filter(is_opposite).collect();
        let has_equal = rivals.iter().any(|(_, other)| is_equal(other));
        rivals.retain(|(_, other)| {
            if has_equal {
                is_equal(other)
            } else {
                shared_tail(other) > 0 || other.path.extension() == change.path.extension()
            }
        });
        rivals.sort_by_cached_key(|(_, other)| {
            (Reverse(shared_tail(other)), other.path.parent() != change.path.parent())
        });

        let own = rivals.first().and_then(|_| self.print(change))?;
        let score = |&(at, other): &(usize, &BlobChange)| {
            let percent = if is_equal(other) { 100 } else { own.likeness(&*self.print(other)?) };
            // Empty files are all alike, so only their names can pair them.
            let is_pair = percent >= ALIKE && (shared_tail(other) > 0 || !own.is_blank);
            is_pair.then_some(((percent == 100, shared_tail(other)), percent, at))
        };
        // Files of other names are read only if no namesake will do.
        rivals.truncate(MAX_RIVALS);
        let (namesakes, others) =
            rivals.split_at(rivals.partition_point(|(_, other)| shared_tail(other) > 0));
        let groups = [namesakes, others].into_iter();
        let mut scored = groups
            .map(|group| Vec::from_iter(group.iter().filter_map(score)))
            .find(|scored| !scored.is_empty())?;
        scored.sort_by_key(|&(rank, percent, _)| Reverse((rank, percent)));
        let (rank, _, best) = scored[0];
        let is_alone = scored.get(1).is_none_or(|(next, ..)| *next < rank);
        Some((best, is_alone && !own.is_blank))
    }

    fn print(&self, change: &BlobChange) -> Option<Arc<Print>> {
        let blob = change.old.as_ref().or(change.new.as_ref())?;
        self.known.prints.get_sized(
            blob.clone(),
            || Some(Arc::new(Print::of(&self.text(change)?))),
            |print| print.as_ref().map_or(0, |print| print.bytes()),
        )
    }
}
