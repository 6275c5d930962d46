//! The part of a file that an agent sends to its model, and where a limit falls in it.

use std::ops::Range;

use crate::syntax::document::Document;

pub(super) struct SentText<'a> {
    text: &'a str,
    kept: Vec<Range<usize>>,
}

impl<'a> SentText<'a> {
    pub fn of(document: &'a Document, strips_comments: bool) -> Self {
        let text = document.text.as_str();
        let (mut kept, mut start) = (Vec::new(), 0);
        if strips_comments {
            start = document.text.start_of(document.header.body_line);
            for comment in &document.body.outline.comments {
                kept.push(start..comment.start.max(start));
                start = comment.end + usize::from(text[comment.end..].starts_with('\n'));
            }
        }
        kept.push(start..text.len());
        Self { text, kept }
    }

    pub fn bytes(&self) -> usize {
        self.kept.iter().map(Range::len).sum()
    }

    /// Where the first character lies that does not fit, in the whole text.
    pub fn after_characters(&self, limit: usize) -> Option<usize> {
        self.after(limit, char::len_utf16)
    }

    pub fn after_lines_or_bytes(&self, lines: usize, bytes: usize) -> Option<usize> {
        let last_end = self.after(lines - 1, |c| usize::from(c == '\n'));
        last_end.map(|end| end + 1).into_iter().chain(self.after(bytes, char::len_utf8)).min()
    }

    fn after(&self, limit: usize, size: fn(char) -> usize) -> Option<usize> {
        let characters = self.kept.iter().flat_map(|range| {
            self.text[range.clone()].char_indices().map(|(at, c)| (range.start + at, c))
        });
        let (mut characters, mut total) = (characters.skip_while(|(_, c)| c.is_whitespace()), 0);
        let (at, _) = characters.find(|&(_, c)| {
            total += size(c);
            total > limit
        })?;
        Some(at)
    }
}
