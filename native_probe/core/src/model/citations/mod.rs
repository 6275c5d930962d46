//! What a document points to.
//!
//! | Modules | Job |
//! | --- | --- |
//! | [`links`], [`files`], [`notes`] | Where a link or a name leads |
//! | [`cited`], [`ends`], `commands`, [`variables`] | What a cited path or command means |
//! | [`tense`], `sentence`, `phrases` | Whether a document or a sentence speaks of today |
//! | [`passing`] | Which citations of what is gone are passed over |

pub mod cited;
pub(crate) mod commands;
pub mod ends;
pub mod files;
pub mod links;
pub mod notes;
pub mod passing;
mod phrases;
pub mod procedure;
pub mod purpose;
mod sentence;
pub mod tense;
pub mod variables;
