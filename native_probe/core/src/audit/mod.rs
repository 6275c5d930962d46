//! What `memory-ci audit` needs of the core. No model is called here, and no verdict is judged.
//!
//! [`statements`] lists what the memory says, `known` adds what the workspace shows of each line,
//! and [`report`] makes a result of the verdicts that the caller has checked. [`text`] withholds
//! the secrets of all other files.

mod known;
pub mod report;
pub mod statements;
pub mod text;
