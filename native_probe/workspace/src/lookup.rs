//! Follows links in a directory without walking it: a folder is listed when a link first enters it.
//! Nothing is passed over, so dependency folders and submodules count as they are on disk.

use std::cell::Cell;
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use syn_core::base::path::RepoPath;
use syn_core::model::citations::links::{self, Mode};
use syn_core::model::workspace::tree::{Listing, Node, Target, Tree};

use crate::directory::repo_path;
use crate::error::{Doing, Error};

pub struct Lookup {
    root: PathBuf,
    /// Paths here are composed, so that an accent matches in either Unicode form.
    files: Tree,
    /// Each folder that is known, with its place on disk until it has been listed.
    folders: HashMap<RepoPath, Option<PathBuf>>,
    wanted: Cell<Option<RepoPath>>,
}

impl Lookup {
    pub fn new(root: &Path) -> Result<Self, Error> {
        let root = root
            .canonicalize()
            .map_err(|source| Error::NotAWorkspace { path: root.into(), source })?;
        let folders = [(RepoPath::default(), Some(root.clone()))].into();
        Ok(Self { root, files: Tree::default(), folders, wanted: Cell::new(None) })
    }

    /// Whether a link in `folder` leads to something in the workspace, in its exact case.
    pub fn exists(&mut self, folder: &RepoPath, to: &RepoPath) -> Result<bool, Error> {
        let (folder, to) = (folder.composed(), to.composed());
        loop {
            let target = links::resolve(self, folder.as_str(), &to, Mode::Exact);
            match self.wanted.take() {
                Some(folder) => self.list(&folder)?,
                None => return Ok(matches!(target, Target::File(_) | Target::Folder(_))),
            }
        }
    }

    fn list(&mut self, folder: &RepoPath) -> Result<(), Error> {
        let Some(place) = self.folders.insert(folder.clone(), None).flatten() else {
            return Ok(());
        };
        for entry in fs::read_dir(&place).doing("list", &place)? {
            let entry = entry.doing("list", &place)?;
            let (full, file_type) = (entry.path(), entry.file_type().doing("list", &place)?);
            let inside =
                |path: &Path| Some(repo_path(path.strip_prefix(&self.root).ok()?).composed());
            let Some(path) = inside(&full) else { continue };
            if file_type.is_dir() {
                self.folders.insert(path, Some(full));
            } else if !file_type.is_symlink() {
                self.files.insert(path, Node::File);
            } else if let Some(end) = full.canonicalize().ok().and_then(|end| inside(&end)) {
                let to = RepoPath::from_escaped(&end.seen_from(folder.as_str()));
                self.files.insert(path, Node::Symlink(to));
            }
        }
        Ok(())
    }
}

impl Listing for Lookup {
    fn entry(&self, path: &str) -> Option<(&RepoPath, &Node)> {
        self.files.entry(path)
    }

    fn has_folder(&self, folder: &str) -> bool {
        self.folders.contains_key(folder)
    }

    fn passes_over(&self, path: &str) -> bool {
        let parent = RepoPath::from_escaped(RepoPath::from_escaped(path).parent());
        let is_unlisted = matches!(self.folders.get(&parent), Some(Some(_)));
        self.wanted.set(is_unlisted.then_some(parent));
        is_unlisted
    }
}
