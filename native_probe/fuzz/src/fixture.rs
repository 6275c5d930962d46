//! The signed workspace in tests/fixtures/format-1.

use std::fs;
use std::path::{Path, PathBuf};

use syn_core::base::path::RepoPath;
use syn_core::model::workspace::memory::Memory;
use syn_ledger::store::{File, Ledger};
use syn_ledger::trust::{PinnedTrust, Trust};

pub fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/format-1").join(name)
}

pub fn read(name: &str) -> Vec<u8> {
    fs::read(path(name)).unwrap()
}

/// The workspace's files, with the documents under their real names.
pub fn files() -> Vec<(RepoPath, Vec<u8>)> {
    let root = path("workspace");
    let (mut files, mut ahead) = (Vec::new(), vec![root.clone()]);
    while let Some(path) = ahead.pop() {
        if path.is_dir() {
            ahead.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else {
            let name = path.strip_prefix(&root).unwrap().to_str().unwrap();
            files.push((name.trim_end_matches(".txt").into(), fs::read(&path).unwrap()));
        }
    }
    files
}

pub fn load() -> (Ledger, Memory) {
    let mut memory = Memory::default();
    for (path, bytes) in files() {
        crate::add_file(&mut memory, &path, bytes);
    }
    let files = Ledger::paths(&memory.tree)
        .into_iter()
        .map(|(path, _)| File::parse(path, Ok(read(&format!("workspace/{path}")))));
    (Ledger::new(&memory.tree, files), memory)
}

pub fn trust() -> PinnedTrust {
    let bytes = read("trust.json");
    PinnedTrust::new(&bytes, &Trust::parse(&bytes).unwrap().1.to_string())
}
