//! What every layer needs, and that knows nothing of agents or Markdown.
//!
//! | Modules | Job |
//! | --- | --- |
//! | [`path`], [`globs`], [`dependencies`] | Name files |
//! | [`digest`], [`json`], [`time`] | Read and write values in their one form |
//! | [`slices`], [`fold`], [`near`], [`cycles`] | Cut and compare text, and find near misses and cycles |
//! | [`printable`], [`secrets`] | Escape and redact what is shown |
//! | [`memo`] | Keep what was slow to find |

pub mod cycles;
pub mod dependencies;
pub mod digest;
pub mod fold;
pub mod globs;
pub mod json;
pub mod memo;
pub mod near;
pub mod path;
pub mod printable;
pub mod secrets;
pub mod slices;
pub mod time;
