//! Workspaces on disk. This crate does the I/O that `syn-core` leaves to its callers.
//!
//! Loading never writes, never follows a symlink and never blocks on a special file.

mod directory;
mod error;
pub mod index;
mod load;
mod snapshot;

pub use error::Error;
pub use load::Workspace;
