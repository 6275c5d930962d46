//! The change between two states of a workspace: a [`set::ChangeSet`] of [`edit::Edit`]s.

pub mod acceptances;
mod audience;
pub mod decisions;
pub mod edit;
pub mod facts;
mod labels;
pub mod lines;
pub mod matching;
pub mod passages;
pub mod placeholder;
mod quotable;
pub mod renames;
pub mod routine;
pub mod section;
pub mod sentences;
pub mod set;
pub mod summary;
pub mod tooling;
