//! Loads a directory or a snapshot into the form that the rules see, parsing in parallel.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use syn_core::digest::Digest;
use syn_core::document::{Document, MAX_DOCUMENT_BYTES};
use syn_core::index::INDEX_PATH;
use syn_core::ledger::{self, Ledger, MAX_ENTRY_BYTES};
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
        Ok(Self { tree: directory.walk()?, source: Source::Directory(directory) })
    }

    pub fn snapshot(folder: &Path) -> Result<Self, Error> {
        let (snapshot, tree) = Snapshot::open(folder)?;
        Ok(Self { source: Source::Snapshot(snapshot), tree })
    }

    pub fn ledger(&self) -> Ledger {
        let read = |(path, node): (&RepoPath, &Node)| match node {
            Node::File => ledger::File::parse(
                path,
                self.read(path, MAX_ENTRY_BYTES).map_err(|error| error.to_string()),
            ),
            _ => ledger::File::parse(path, Err("it is not a regular file".into())),
        };
        Ledger::new(
            &self.tree,
            Ledger::paths(&self.tree).into_par_iter().map(read).collect::<Vec<_>>(),
        )
    }

    /// Reads and parses every document.
    ///
    /// `known` are paths that belong to the workspace even if they lie in a dependency folder.
    /// `base` is the other side of a comparison: documents that it has too are parsed only once.
    pub fn memory<'a>(
        &self,
        known: impl IntoIterator<Item = &'a RepoPath>,
        base: Option<&Memory>,
    ) -> Memory {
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
            let known: HashSet<_> =
                known.into_iter().filter(|path| location::in_dependency_folder(path)).collect();
            self.add(known.into_iter().filter_map(|path| directory.find(path)), &mut memory, base);
            self.borrow_imports(directory, &mut memory, base);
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

    fn add(
        &self,
        found: impl IntoIterator<Item = (RepoPath, Node)>,
        memory: &mut Memory,
        base: Option<&Memory>,
    ) {
        for (path, node) in found {
            if node == Node::File && location::is_document(&path) {
                memory.insert(path.clone(), self.document(&path, base));
            }
            memory.tree.insert(path, node);
        }
    }

    /// Adds the files in dependency folders that instructions import or symlinks lead to.
    fn borrow_imports(&self, directory: &Directory, memory: &mut Memory, base: Option<&Memory>) {
        loop {
            let instructions = memory.instructions(&memory.agent_files());
            let imports = instructions.into_iter().flat_map(|document| {
                document.body.mentions.iter().map(|mention| memory.import_target(document, mention))
            });
            let links = memory.tree.iter().filter(|(_, node)| matches!(node, Node::Symlink(_)));
            let targets = imports.chain(links.map(|(link, _)| memory.tree.resolve("", link)));
            let found = targets.filter_map(|target| match target {
                Target::Unlisted(path) => directory.find(&path),
                _ => None,
            });
            let new: BTreeMap<_, _> =
                found.filter(|(path, _)| memory.tree.get(path.as_str()).is_none()).collect();
            if new.is_empty() {
                return;
            }
            memory.borrowed.extend(new.keys().cloned());
            self.add(new, memory, base);
        }
    }

    pub fn read(&self, path: &RepoPath, limit: u64) -> io::Result<Vec<u8>> {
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
    pub fn root(&self) -> Option<&Path> {
        match &self.source {
            Source::Directory(directory) => Some(&directory.root),
            Source::Snapshot(_) => None,
        }
    }
}
