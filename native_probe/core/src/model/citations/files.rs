//! Finds a file of any type when its exact path is not given, or is wrong.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};

use super::notes::tails;
use crate::base::fold::fold;
use crate::base::near;
use crate::base::path::{RepoPath, joined};
use crate::model::workspace::tree::{Listing, Tree};

pub struct Files<'a> {
    tree: &'a Tree,
    /// By each folded tail of a path: the first file that has it, and whether no other does.
    by_tail: OnceLock<HashMap<String, (&'a RepoPath, bool)>>,
    /// Each tail of each folder.
    folders: OnceLock<HashSet<&'a str>>,
}

impl<'a> Files<'a> {
    pub fn new(tree: &'a Tree) -> Self {
        Self { tree, by_tail: OnceLock::new(), folders: OnceLock::new() }
    }

    fn get(&self, tail: &str) -> Option<(&'a RepoPath, bool)> {
        let by_tail = self.by_tail.get_or_init(|| {
            let mut by_tail: HashMap<_, (_, bool)> = HashMap::default();
            for (path, _) in self.tree.iter() {
                for tail in tails(&fold(path.as_str())) {
                    by_tail
                        .entry(tail.to_owned())
                        .and_modify(|found| found.1 = false)
                        .or_insert((path, true));
                }
            }
            by_tail
        });
        by_tail.get(&fold(tail)).copied()
    }

    /// A file whose path ends in `tail`, in any case.
    pub fn ending_in(&self, tail: &str) -> Option<&'a RepoPath> {
        self.get(tail.trim_start_matches("./").trim_start_matches('/')).map(|(path, _)| path)
    }

    /// Whether the path of a file or a folder ends in `tail`.
    pub fn has_tail(&self, tail: &str) -> bool {
        let folders = || {
            self.folders.get_or_init(|| {
                let all: HashSet<&str> = self.tree.iter().map(|(path, _)| path.parent()).collect();
                let above = |folder: &'a str| {
                    folder.match_indices('/').map(move |(at, _)| &folder[..at]).chain([folder])
                };
                all.into_iter().flat_map(above).flat_map(tails).collect()
            })
        };
        self.ending_in(tail).is_some()
            || (tail.contains('/')
                && folders().contains(tail.trim_start_matches("./").trim_end_matches('/')))
    }

    /// The one file or folder whose path differs from this one only in case.
    pub fn in_its_case(&self, folder: &str, written: &str) -> Option<RepoPath> {
        let wanted = joined(folder, written)?;
        wanted.split('/').try_fold(RepoPath::from(""), |above, part| {
            let exact = RepoPath::within(above.as_str(), part);
            if self.tree.get(exact.as_str()).is_some() || self.tree.has_folder(exact.as_str()) {
                return Some(exact);
            }
            // Listing a folder takes time, so the tails are asked first.
            let is_hopeless =
                exact.as_str() == wanted && part.contains('.') && self.get(&wanted).is_none();
            let names = if is_hopeless { Vec::new() } else { self.tree.names_in(above.as_str()) };
            let folded = fold(part);
            let mut names = names.into_iter().filter(|name| fold(name) == folded);
            names
                .next()
                .filter(|_| names.next().is_none())
                .map(|name| RepoPath::within(above.as_str(), name))
        })
    }

    /// What a document in `folder` probably meant by a path that leads nowhere: the same in another
    /// case or from the root, the only file of that name, or a sibling that is spelt nearly so.
    pub fn meant(&self, folder: &str, written: &str) -> Option<String> {
        let wanted = joined(if written.starts_with('/') { "" } else { folder }, written)?;
        let in_another_case =
            self.ending_in(&wanted).filter(|path| fold(path.as_str()) == fold(&wanted));
        let misspelt = || {
            let (parent, name) = wanted.rsplit_once('/').unwrap_or(("", &wanted));
            let siblings = || {
                self.tree.around(&wanted, near::NEIGHBOURS).filter(|path| path.parent() == parent)
            };
            let near = near::miss(name, siblings().map(RepoPath::name))?;
            siblings().find(|path| path.name() == near)
        };
        let elsewhere = || {
            let mut found = tails(&wanted).filter_map(|tail| self.get(tail));
            found.find_map(|(path, is_only)| is_only.then_some(path))
        };
        let from_root = || self.ending_in(written).filter(|path| path.as_str() == written);
        let meant = in_another_case.or_else(from_root).or_else(misspelt).or_else(elsewhere)?;
        Some(meant.seen_from(folder))
    }
}
