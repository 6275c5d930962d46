//! Temporary files that are known to the whole process, so that a signal need not strand them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, io};

use tempfile::{Builder, TempDir};

static IN_USE: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

fn in_use() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    IN_USE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A private folder, removed when this is dropped.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new(parent: &Path, prefix: &str) -> io::Result<Self> {
        let mut in_use = in_use();
        let mut builder = Builder::new();
        builder.prefix(prefix).permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.tempdir_in(parent)?;
        in_use.insert(folder.path().into());
        Ok(Self(folder))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let mut in_use = in_use();
        let _ = fs::remove_dir_all(self.path());
        in_use.remove(self.path());
    }
}

/// Removes every scratch folder, and lets no other be made while `end` ends the process.
pub fn abandon(end: impl FnOnce()) {
    /// Another thread may be adding the last of a few files to a folder.
    const ATTEMPTS: usize = 8;
    let in_use = in_use();
    for folder in in_use.iter() {
        let _ = (0..ATTEMPTS).find(|_| fs::remove_dir_all(folder).is_ok());
    }
    end();
}
