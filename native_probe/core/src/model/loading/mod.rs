//! What agents load.
//!
//! | Modules | Job |
//! | --- | --- |
//! | [`agent_files`] | All that any agent could load, started anywhere |
//! | [`loads`], `opening`, `portion`, [`expansion`] | What one agent does load: which files, which part of each, and their imports |
//! | [`misnamed`], [`survey`] | What it passes over, and why |

pub mod agent_files;
pub mod expansion;
pub mod loads;
pub mod misnamed;
mod opening;
mod portion;
pub mod survey;
