//! From one file's bytes to what it says. Nothing here looks at a second file.
//!
//! | Modules | Job |
//! | --- | --- |
//! | [`kind`] | Says which syntax a file has |
//! | [`text`], [`garbled`] | Decode bytes, locate lines and spans, and find text that was decoded wrongly before |
//! | [`document`], [`markdown`] | Parse Markdown |
//! | [`field`], [`fact`], [`record`] | Read dated facts, and the status of a decision |
//! | [`destination`], [`citation`] | Read what a document points to |
//! | [`claim`] | Reads the names, tools and versions that a document cites |
//! | [`code`], [`project`] | Read what a line of code defines, and what a manifest declares |
//! | [`shell`], [`download`] | Parse shell code, and find downloads that are run |
//! | [`key`], [`secrets`] | Recognise a private key file, and what a document must not show |
//! | [`settings`], [`acceptance`] | Parse an agent's settings, and a change's acceptance file |
//! | [`manifest`] | Reads what a Makefile or a package.json can run |
//! | [`source`] | Reads what a program in Python, JavaScript and the like imports and starts |

pub mod acceptance;
pub mod citation;
pub mod claim;
pub mod code;
pub mod destination;
pub mod document;
pub mod download;
pub mod fact;
pub mod field;
pub mod garbled;
pub mod key;
pub mod kind;
pub mod manifest;
pub mod markdown;
pub mod project;
pub mod record;
pub mod secrets;
pub mod settings;
mod settings_env;
pub mod settings_header;
mod settings_starlark;
mod settings_yaml;
pub mod shell;
pub mod source;
pub mod text;
