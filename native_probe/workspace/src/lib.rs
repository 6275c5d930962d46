//! Workspaces on disk. This crate does the I/O that `syn-core` leaves to its callers.
//!
//! Loading never writes, never follows a symlink and never blocks on a special file.

mod directory;
mod error;
pub mod git;
pub mod index;
mod judge;
mod load;
pub mod scratch;
mod snapshot;
pub mod transaction;

pub use error::Error;
pub use judge::{Examined, Inspection, read_input};
pub use load::Workspace;
