//! Why a workspace could not be read or written.

use std::path::{Path, PathBuf};

use syn_core::printable::escape;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot open the workspace {}: {source}", shown(path))]
    NotAWorkspace { path: PathBuf, source: std::io::Error },
    #[error("{} is not a snapshot that this version can read: {why}", shown(path))]
    BadSnapshot { path: PathBuf, why: &'static str },
    #[error("this workspace has a ledger, which this version of syn cannot verify")]
    HasLedger,
    #[error("{} is not a real folder, so nothing is written through it; remove it first", shown(.0))]
    NotAFolder(PathBuf),
    #[error("cannot {action} {}: {source}", shown(path))]
    Io { action: &'static str, path: PathBuf, source: std::io::Error },
    #[error("cannot build the index: {0}")]
    Index(#[from] rusqlite::Error),
}

fn shown(path: &Path) -> String {
    escape(&path.to_string_lossy()).into_owned()
}

/// Adds to an I/O error what was being done, and to what.
pub(crate) trait Doing<T> {
    fn doing(self, action: &'static str, path: &Path) -> Result<T, Error>;
}

impl<T, E: Into<std::io::Error>> Doing<T> for Result<T, E> {
    fn doing(self, action: &'static str, path: &Path) -> Result<T, Error> {
        self.map_err(|source| Error::Io { action, path: path.into(), source: source.into() })
    }
}
