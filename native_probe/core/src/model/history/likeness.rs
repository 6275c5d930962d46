//! How alike two texts are, and what is kept of the comparisons that were made.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::HashSet;
use foldhash::quality::FixedState;

use crate::base::memo::Memo;
use crate::base::path::RepoPath;

/// What has been found out about moves. Many citations ask about the same few commits.
#[derive(Default)]
pub(super) struct Known {
    /// By a commit and a path that it changes: the place of the counterpart among its changes.
    pub counterparts: Memo<(usize, RepoPath), Option<(usize, bool)>>,
    pub same_files: Memo<(usize, RepoPath), bool>,
    pub prints: Memo<Box<str>, Option<Arc<Print>>>,
}

/// As much of a text as it takes to compare it with others.
pub(super) struct Print {
    whole: u64,
    /// The hash and the length of each of its [`lines`], sorted.
    lines: Vec<(u64, usize)>,
    pub is_blank: bool,
}

impl Print {
    pub fn of(text: &[u8]) -> Self {
        let hash = |bytes: &[u8]| FixedState::default().hash_one(bytes);
        let mut lines = Vec::from_iter(lines(text).into_iter().map(|it| (hash(it), it.len())));
        lines.sort_unstable();
        Self { whole: hash(text), lines, is_blank: text.trim_ascii().is_empty() }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.lines[..])
    }

    pub fn likeness(&self, other: &Self) -> usize {
        let size = |print: &Self| print.lines.iter().map(|(_, length)| length).sum::<usize>();
        let shared = self.lines.iter().filter(|line| other.lines.binary_search(line).is_ok());
        let shared: usize = shared.map(|(_, length)| length).sum();
        let if_blank = if self.whole == other.whole { 100 } else { 0 };
        (100 * shared).checked_div(size(self).max(size(other))).unwrap_or(if_blank)
    }
}

/// How much of the larger text, in percent, is lines that the other has too.
pub fn likeness(one: &[u8], other: &[u8]) -> usize {
    Print::of(one).likeness(&Print::of(other))
}

/// Without comments, since files that share only a licence are not alike.
pub(super) fn lines(text: &[u8]) -> HashSet<&[u8]> {
    let is_comment = |line: &[u8]| {
        [&b"# "[..], b"//", b"/*", b"* ", b"-- "].iter().any(|mark| line.starts_with(mark))
    };
    text.split(|&byte| byte == b'\n')
        .map(<[u8]>::trim_ascii)
        .filter(|line| !line.is_empty() && !is_comment(line))
        .collect()
}
