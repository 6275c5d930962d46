//! The names that symlinks give to files, through any number of links.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::tree::{Listing, Node, Target, Tree};
use crate::agents::location::{self, Kind};
use crate::base::path::RepoPath;

pub(in crate::model) struct Aliases<'a> {
    tree: &'a Tree,
    /// A folder is listed once for each way in which agents would treat its files. That ends every
    /// loop, and keeps many links to one folder from costing their product.
    listed: HashSet<(RepoPath, Option<Kind>, Vec<&'static str>)>,
    /// The symlinks that were met.
    pub links: BTreeSet<RepoPath>,
}

impl<'a> Aliases<'a> {
    pub fn new(tree: &'a Tree) -> Self {
        Self { tree, listed: HashSet::default(), links: BTreeSet::new() }
    }

    /// The files at or behind `path`, each after the name that it has there.
    pub fn through(&mut self, path: &RepoPath) -> Vec<(RepoPath, RepoPath)> {
        let (mut found, mut ahead) = (Vec::new(), vec![(path.clone(), path.clone())]);
        while let Some((alias, real)) = ahead.pop() {
            match self.tree.get(real.as_str()) {
                Some(Node::Symlink(_)) => self.links.insert(real.clone()),
                Some(Node::File) => false,
                _ => continue,
            };
            match self.tree.resolve("", &real) {
                Target::File(file) => found.push((alias, file)),
                Target::Folder(folder) if !real.is_within(folder.as_str()) => {
                    let kind = location::kind(&RepoPath::within(alias.as_str(), "any.md"));
                    if self.listed.insert((folder.clone(), kind, location::approaches(&alias))) {
                        ahead.extend(self.tree.below(folder.as_str()).map(|(file, _)| {
                            let below = &file.as_str()[folder.as_str().len() + 1..];
                            (RepoPath::within(alias.as_str(), below), file.clone())
                        }));
                    }
                }
                _ => {}
            }
        }
        found
    }
}
