//! Why a workspace could not be read or written.

use std::path::{Path, PathBuf};

use syn_core::base::printable::escape;
use syn_core::model::workspace::tree::MAX_FILES;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot open the workspace {}: {source}", shown(path))]
    NotAWorkspace { path: PathBuf, source: std::io::Error },
    #[error("{} is not a snapshot that this version can read: {why}", shown(path))]
    BadSnapshot { path: PathBuf, why: &'static str },
    #[error("the workspace is over the limit of {MAX_FILES} files, so nothing was read")]
    TooManyFiles,
    #[error("cannot read {what} {}: {source}", shown(path))]
    Input { what: &'static str, path: PathBuf, source: std::io::Error },
    #[error("a snapshot cannot be written to")]
    ReadOnly,
    #[error("git {command} failed: {why}")]
    Git { command: &'static str, why: String },
    #[error("Git is not on PATH; install Git 2.30 or later")]
    NoGit,
    #[error("{} was edited during the write, and is left as it is; move it aside and run `memory-ci ledger recover`", shown(.0))]
    Conflict(PathBuf),
    #[error(
        "the pending write cannot be completed: {0}; delete .syn/pending, then see `memory-ci ledger status`"
    )]
    BadPlan(String),
    #[error("{} is not a real folder, so nothing is written through it; remove it first", shown(.0))]
    NotAFolder(PathBuf),
    #[error("{} has another hard link, which a write would split from it; make one of them a symlink or a copy", shown(.0))]
    HardLinked(PathBuf),
    #[error("a file changed while it was being checked, so nothing was fixed; run this again")]
    Changed,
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
