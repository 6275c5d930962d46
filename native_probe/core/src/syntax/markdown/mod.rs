//! The parts of the Markdown reader. [`header`] and [`yaml`] read the top of a file. [`body`] makes
//! one pass over the rest, and feeds [`outline`], [`inline`] and [`statements`]. [`prose`] makes a
//! second, only to compare two versions of a decision, and [`blocks`] one to find what is said
//! around a citation.

pub mod anchor;
pub mod blocks;
pub mod body;
pub mod excess;
pub mod header;
pub mod html;
pub mod inline;
pub mod mention;
pub mod outline;
pub mod prose;
pub mod statements;
pub mod wikilink;
pub mod yaml;
