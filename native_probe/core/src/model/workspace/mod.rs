//! One state of a workspace, as the rules see it.
//!
//! | Modules | Job |
//! | --- | --- |
//! | [`tree`], `aliases` | Every path, and the further names that symlinks give to files |
//! | [`memory`] | Every file that was read |
//! | [`ignores`], [`attributes`] | What Git leaves out, and what it converts on checkout |
//! | [`scope`], [`vault`] | Where findings are reported |

pub(super) mod aliases;
pub mod attributes;
pub mod ignores;
pub mod memory;
pub mod scope;
pub mod tree;
pub mod vault;
