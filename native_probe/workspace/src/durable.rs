//! Single writes that outlast a power cut, and that follow no symlink in the workspace.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use syn_core::base::path::RepoPath;

use crate::directory::os_path;
use crate::error::{Doing, Error};
use crate::scratch;

/// Git's files for `.syn/`, which come with the first write to it.
pub const GITIGNORE: (&str, &str) = (
    ".syn/.gitignore",
    "/index.sqlite*\n/pending/\n!/ledger/\n!/ledger/*.json\n!/receipts/\n!/receipts/*.sig\n",
);
pub const GITATTRIBUTES: (&str, &str) = (".syn/.gitattributes", "* -text\n");
/// Where a [`LockedFile`]'s new text is staged. One name serves a folder, since writers take turns.
const DRAFT: &str = ".syn-staged";

/// Writes a file that must not exist yet, with the permissions of `like` if that is a file.
pub(crate) fn write_new(path: &Path, bytes: &[u8], like: Option<&Path>) -> Result<(), Error> {
    let mut file = File::create_new(path).doing("write", path)?;
    if let Some(old) =
        like.and_then(|like| like.symlink_metadata().ok()).filter(fs::Metadata::is_file)
    {
        file.set_permissions(old.permissions()).doing("write", path)?;
    }
    file.write_all(bytes).and_then(|()| file.sync_all()).doing("write", path)
}

/// A file is replaced by a rename, which would leave its other names with the old text.
pub(crate) fn refuse_hard_link(path: &Path) -> Result<(), Error> {
    match path.symlink_metadata() {
        Ok(found) if found.is_file() && found.nlink() > 1 => Err(Error::HardLinked(path.into())),
        _ => Ok(()),
    }
}

pub(crate) fn sync(folder: &Path) -> Result<(), Error> {
    File::open(folder).and_then(|folder| folder.sync_all()).doing("sync", folder)
}

/// The place of `folder`, if as much of it as exists is made of real folders.
pub(crate) fn real_folders(root: &Path, folder: &str) -> Result<PathBuf, Error> {
    os_path(&RepoPath::from_escaped(folder)).components().try_fold(
        root.to_owned(),
        |parent, name| match parent.join(name) {
            path if path.symlink_metadata().is_ok_and(|found| !found.is_dir()) => {
                Err(Error::NotAFolder(path))
            }
            path => Ok(path),
        },
    )
}

pub(crate) fn make_folders(root: &Path, folder: &str) -> Result<PathBuf, Error> {
    let path = real_folders(root, folder)?;
    let missing = path.ancestors().take_while(|folder| !folder.exists()).count();
    fs::create_dir_all(&path).doing("create", &path)?;
    // A new folder outlasts a power cut only once the folder that holds it is synced.
    path.ancestors().skip(1).take(missing).try_for_each(sync)?;
    Ok(path)
}

/// Holds a lock until `folder` is closed, and calls `waiting` first if another process has it.
pub(crate) fn lock(folder: &File, path: &Path, waiting: impl FnOnce()) -> Result<(), Error> {
    match folder.try_lock() {
        Ok(()) => Ok(()),
        Err(TryLockError::WouldBlock) => {
            waiting();
            folder.lock().doing("lock", path)
        }
        Err(TryLockError::Error(error)) => Err(error).doing("lock", path),
    }
}

/// The right to replace a file outside the workspace. Take it before reading the file, so that no
/// other writer's edit is lost.
pub struct LockedFile {
    path: PathBuf,
    /// The folder is what is locked, since the file may not exist yet and is replaced by another.
    folder: File,
}

impl LockedFile {
    pub fn acquire(path: &Path, waiting: impl FnOnce()) -> Result<Self, Error> {
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty());
        let folder = File::open(parent.unwrap_or(".".as_ref()).join("."))
            .map_err(|source| Error::Input { what: "the folder of", path: path.clone(), source })?;
        lock(&folder, &path, waiting)?;
        // No other writer is at work, so a draft is one that was killed before it counted.
        let _ = fs::remove_file(path.with_file_name(DRAFT));
        Ok(Self { path, folder })
    }

    /// Replaces the file in one step, keeping its permissions.
    pub fn replace(self, bytes: &[u8]) -> Result<(), Error> {
        let Self { path, folder } = &self;
        refuse_hard_link(path)?;
        let draft = path.with_file_name(DRAFT);
        scratch::indivisibly(|| {
            write_new(&draft, bytes, Some(path))
                .and_then(|()| fs::rename(&draft, path).doing("write", path))
                .inspect_err(|_| _ = fs::remove_file(&draft))
        })?;
        folder.sync_all().doing("sync", path)
    }
}
