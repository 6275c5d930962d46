//! Temporary files and children that are known to the whole process, so that a signal need not
//! strand them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, io};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::Builder;

struct InUse {
    folders: BTreeSet<PathBuf>,
    children: Vec<Pid>,
}

static IN_USE: Mutex<InUse> = Mutex::new(InUse { folders: BTreeSet::new(), children: Vec::new() });
/// Held by work that a signal waits for. It is always taken before `IN_USE`.
static INDIVISIBLE: Mutex<()> = Mutex::new(());

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A folder that is removed when this is dropped.
pub struct Scratch(PathBuf);

impl Scratch {
    /// A new folder that only this user can open.
    pub fn new(parent: &Path, prefix: &str) -> io::Result<Self> {
        let mut builder = Builder::new();
        builder.prefix(prefix).permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        Self::made_by(|| Ok(builder.tempdir_in(parent)?.keep()))
    }

    pub(crate) fn made_by<E>(make: impl FnOnce() -> Result<PathBuf, E>) -> Result<Self, E> {
        let mut in_use = lock(&IN_USE);
        let folder = make()?;
        in_use.folders.insert(folder.clone());
        Ok(Self(folder))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Leaves the folder in place, whatever happens.
    pub(crate) fn keep(self) -> PathBuf {
        lock(&IN_USE).folders.remove(&self.0);
        self.0.clone()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let mut in_use = lock(&IN_USE);
        if in_use.folders.remove(&self.0) {
            let _ = fs::remove_dir_all(&self.0);
        }
    }
}

/// Starts a child, and gives it to `wait`.
pub fn supervise<T>(
    command: &mut Command,
    wait: impl FnOnce(Child) -> io::Result<T>,
) -> io::Result<T> {
    let mut in_use = lock(&IN_USE);
    let child = command.spawn()?;
    let id = Pid::from_child(&child);
    in_use.children.push(id);
    drop(in_use);
    let result = wait(child);
    lock(&IN_USE).children.retain(|&other| other != id);
    result
}

/// Runs `work` to its end before any signal takes effect.
pub(crate) fn indivisibly<T>(work: impl FnOnce() -> T) -> T {
    let _held = lock(&INDIVISIBLE);
    work()
}

/// Ends every child and removes every scratch folder, and lets no other be made while `end` ends
/// the process.
pub fn abandon(end: impl FnOnce()) {
    /// Another thread may go on adding files to a folder for as long as it is there.
    const ATTEMPTS: usize = 1000;
    let (_held, in_use) = (lock(&INDIVISIBLE), lock(&IN_USE));
    for &child in &in_use.children {
        // Not SIGKILL: one that asks for a passphrase has to restore the terminal.
        let _ = kill_process(child, Signal::TERM);
    }
    for folder in &in_use.folders {
        let _ = (0..ATTEMPTS).find(|_| fs::remove_dir_all(folder).is_ok() || !folder.exists());
    }
    end();
}
