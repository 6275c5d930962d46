//! What a document points to.
//!
//! | Modules | Job |
//! | --- | --- |
//! | [`links`], [`files`], [`notes`] | Where a link or a name leads |
//! | [`cited`], `commands`, [`variables`] | What a cited path or command means |
//! | [`tense`] | Whether a line speaks of today |

pub mod cited;
pub(crate) mod commands;
pub mod files;
pub mod links;
pub mod notes;
pub mod tense;
pub mod variables;
