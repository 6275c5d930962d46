//! Any file of the workspace, as an agent or a finding may show it.

use std::ops::{Range, RangeInclusive};

use crate::base::path::RepoPath;
use crate::base::secrets::{self, WITHHELD};
use crate::model::workspace::memory::Memory;
use crate::syntax::text::{Text, is_binary};

pub struct Shown<'a> {
    memory: &'a Memory,
    path: &'a RepoPath,
    text: Text,
    secrets: Vec<Range<usize>>,
}

/// Whether a file is there to hold secrets, whatever they look like.
fn is_private(memory: &Memory, path: &RepoPath) -> bool {
    let name = path.name();
    let is_sample = ["example", "sample", "template"].iter().any(|word| name.contains(word));
    memory.keys.contains_key(path)
        || path.is_named(&[".netrc", ".npmrc", ".pypirc"])
        || ((name.starts_with(".env") || name.ends_with(".env")) && !is_sample)
}

impl<'a> Shown<'a> {
    /// `None` if nothing of it may be shown.
    pub fn new(memory: &'a Memory, path: &'a RepoPath, bytes: Vec<u8>) -> Option<Self> {
        let text =
            (!is_private(memory, path) && !is_binary(&bytes)).then(|| Text::decode(bytes))?;
        Some(Self { memory, path, secrets: secrets::suspects(text.as_str()), text })
    }

    /// Each line keeps its number.
    pub fn whole(&self) -> String {
        self.text.lines_from(1).map(|(number, _)| self.line(number) + "\n").collect()
    }

    pub fn has_secret_in(&self, lines: RangeInclusive<u32>) -> bool {
        let mut shown = self.text.lines_from(*lines.start()).take_while(|it| it.0 <= *lines.end());
        shown.any(|(number, _)| self.line(number).contains(WITHHELD))
    }

    fn line(&self, number: u32) -> String {
        let span = self.text.span_of(self.text.line(number));
        // A document also has secrets that only a table's heading or a fact's key marks.
        match self.memory.text(self.path).filter(|it| it.text.size == self.text.size) {
            Some(document) => document.redacted(span),
            None => secrets::replace(self.text.as_str(), span.range(), &self.secrets),
        }
    }
}
