//! A base and a head of a few files, from one input.
//!
//! A line `==> +PATH` starts a file of the head, `==> -PATH` one of the base, and `==> =PATH` one
//! of both. A file that starts with `-> ` is a symlink. Nothing here touches the disk.

use std::collections::BTreeMap;

use syn_core::base::path::RepoPath;
use syn_core::model::code::projects::{Projects, is_project_file};
use syn_core::model::code::sources::Sources;
use syn_core::model::workspace::memory::Memory;
use syn_core::model::workspace::tree::Node;

use crate::add_file;

pub type Files = BTreeMap<RepoPath, Vec<u8>>;

/// The files of the side with this sign.
pub fn files(input: &[u8], sign: u8) -> Files {
    let (mut files, mut open) = (Files::new(), None);
    for line in input.split_inclusive(|&byte| byte == b'\n') {
        if let Some([side, name @ ..]) = line.strip_prefix(b"==> ") {
            let path = RepoPath::from_bytes(name.trim_ascii_end());
            let clashes =
                |other: &RepoPath| other.is_within(path.as_str()) || path.is_within(other.as_str());
            let is_wanted = [sign, b'='].contains(side) && path.is_plain();
            open =
                (is_wanted && !files.keys().any(clashes)).then(|| files.entry(path).or_default());
        } else if let Some(content) = &mut open {
            content.extend(line);
        }
    }
    files
}

pub fn memory(files: &Files, save: impl Fn(&[u8]) -> Option<Vec<u8>>) -> Memory {
    let mut memory = Memory::default();
    for (path, bytes) in files {
        if let Some(target) = bytes.strip_prefix(b"-> ") {
            let target = RepoPath::from_bytes(target.trim_ascii_end());
            memory.tree.insert(path.clone(), Node::Symlink(target));
        } else {
            add_file(&mut memory, path, save(bytes).unwrap_or_else(|| bytes.clone()));
        }
    }
    let saved = files.iter().map(|(path, it)| (path.clone(), save(it).unwrap_or(it.clone())));
    let saved = Files::from_iter(saved);
    let manifests = saved.iter().filter(|(path, _)| is_project_file(path));
    memory.projects = Projects::new(manifests.map(|(path, it)| (path.clone(), Some(it.clone()))));
    memory.sources = Some(Sources::new(move |wanted, read| {
        saved.iter().filter(|(path, _)| wanted(path)).for_each(|(path, bytes)| read(path, bytes));
        true
    }));
    memory
}
