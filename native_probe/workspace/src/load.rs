//! Loads a directory or a snapshot into the form that the rules see, parsing in parallel.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use syn_core::digest::Digest;
use syn_core::document::{Document, MAX_DOCUMENT_BYTES};
use syn_core::index::INDEX_PATH;
use syn_core::location;
use syn_core::memory::Memory;
use syn_core::path::RepoPath;
use syn_core::tree::{Node, Target, Tree};

use crate::Error;
use crate::directory::Directory;
use crate::snapshot::Snapshot;

pub struct Workspace {
    source: Source,
    tree: Tree,
}

enum Source {
    Directory(Directory),
    Snapshot(Snapshot),
}

impl Workspace {
    pub fn directory(root: &Path) -> Result<Self, Error> {
        let directory = Directory { root: root.into() };
        let tree = directory.walk()?;
        Self::new(Source::Directory(directory), tree)
    }

    pub fn snapshot(folder: &Path) -> Result<Self, Error> {
        let (snapshot, tree) = Snapshot::open(folder)?;
        Self::new(Source::Snapshot(snapshot), tree)
    }

    fn new(source: Source, tree: Tree) -> Result<Self, Error> {
        if syn_core::state::has_ledger(&tree) {
            Err(Error::HasLedger)
        } else {
            Ok(Self { source, tree })
        }
    }

    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// Reads and parses every document.
    ///
    /// `base` is the other side of a comparison. Documents that it has too are parsed only once,
    /// and those of its files that lie in dependency folders are looked for here as well.
    pub fn memory(&self, base: Option<&Memory>) -> Memory {
        let mut memory = Memory { tree: self.tree.clone(), ..Memory::default() };
        let files = self
            .tree
            .iter()
            .filter(|&(path, node)| *node == Node::File && location::is_document(path));
        let paths: Vec<&RepoPath> = files.map(|(path, _)| path).collect();
        let documents: Vec<_> = paths.par_iter().map(|path| self.document(path, base)).collect();
        for (path, document) in paths.into_iter().zip(documents) {
            memory.insert(path.clone(), document);
        }
        if let Source::Directory(directory) = &self.source {
            self.enter_dependencies(directory, &mut memory, base);
        }
        memory
    }

    fn document(&self, path: &RepoPath, base: Option<&Memory>) -> Result<Arc<Document>, String> {
        let bytes = self.read(path, MAX_DOCUMENT_BYTES).map_err(|error| error.to_string())?;
        // Only in UTF-8 does an equal digest, which passes over CRLF, mean equal text.
        let known = base.and_then(|base| base.documents.get(path));
        Ok(match known.filter(|known| known.text.foreign_encoding.is_none()) {
            Some(same) if same.digest == Digest::of_document(&bytes) => same.clone(),
            _ => Document::parse(path.clone(), bytes).into(),
        })
    }

    /// Adds the files in dependency folders that the base has or that instructions import.
    fn enter_dependencies(
        &self,
        directory: &Directory,
        memory: &mut Memory,
        base: Option<&Memory>,
    ) {
        let of_base = base.iter().flat_map(|base| base.tree.iter()).map(|(path, _)| path.clone());
        let mut wanted: Vec<RepoPath> = of_base.filter(location::in_dependency_folder).collect();
        let mut asked = HashSet::new();
        loop {
            let instructions = memory.instructions(&memory.agent_files());
            let imports = instructions.into_iter().flat_map(|document| {
                document.body.mentions.iter().map(|mention| memory.import_target(document, mention))
            });
            let links = memory.tree.iter().filter(|(_, node)| matches!(node, Node::Symlink(_)));
            for target in imports.chain(links.map(|(link, _)| memory.tree.resolve("", link))) {
                if let Target::Unlisted(path) = target {
                    wanted.push(path);
                }
            }
            let new = wanted.drain(..).filter(|path| asked.insert(path.clone()));
            let found: Vec<_> = new.filter_map(|path| directory.find(&path)).collect();
            if found.is_empty() {
                return;
            }
            for (path, node) in found {
                if node == Node::File && location::is_document(&path) {
                    memory.insert(path.clone(), self.document(&path, base));
                }
                memory.tree.insert(path, node);
            }
        }
    }

    fn read(&self, path: &RepoPath, limit: u64) -> io::Result<Vec<u8>> {
        match &self.source {
            Source::Directory(directory) => directory.read(path, limit),
            Source::Snapshot(snapshot) => snapshot.read(path, limit),
        }
    }

    /// Where the index is kept.
    pub(crate) fn index_path(&self) -> PathBuf {
        match &self.source {
            Source::Directory(directory) => directory.root.join(INDEX_PATH),
            Source::Snapshot(snapshot) => snapshot.folder.join("index.sqlite"),
        }
    }

    /// The workspace's own folder; `None` for a snapshot.
    pub(crate) fn root(&self) -> Option<&Path> {
        match &self.source {
            Source::Directory(directory) => Some(&directory.root),
            Source::Snapshot(_) => None,
        }
    }
}
