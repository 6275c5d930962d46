//! What an output format is, and what it is given.

use std::io::{self, Write};

use syn_core::base::path::RepoPath;
use syn_core::model::workspace::memory::Memory;
use syn_core::report::finding::Place;
use syn_core::verify::Verification;

pub struct Format {
    pub name: &'static str,
    pub about: &'static str,
    pub write: fn(&mut dyn Write, &Verification, View) -> io::Result<()>,
}

/// What showing a finding takes, besides the finding.
#[derive(Clone, Copy)]
pub struct View<'a> {
    /// The documents that findings point into.
    pub memory: &'a Memory,
    pub has_colour: bool,
    /// The workspace's folder in its repository.
    pub prefix: &'a str,
}

impl View<'_> {
    /// A service knows a file by its path from the repository's root.
    pub(crate) fn in_repository(&self, place: &Place) -> RepoPath {
        RepoPath::within(self.prefix, place.path.as_str())
    }
}
