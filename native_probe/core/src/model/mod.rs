//! A whole workspace, and the change between two.
//!
//! | Folder | Subject |
//! | --- | --- |
//! | [`workspace`] | Every path, every file that was read, and where findings are reported |
//! | [`loading`] | What agents load, and why not the rest |
//! | [`powers`] | What settings let agents do |
//! | [`citations`] | Where a link, a name or a cited command leads |
//! | [`code`] | What the code and the manifests hold |
//! | [`facts`] | Which facts hold when |
//! | [`history`] | When a line was written, and where a path went |
//! | [`change`] | What differs between a base and a head |

pub mod change;
pub mod citations;
pub mod code;
pub mod facts;
pub mod history;
pub mod loading;
pub mod powers;
pub mod workspace;
