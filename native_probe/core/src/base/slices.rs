//! Parts of a string.

use std::ops::Range;

/// Whether `word` is among the words of `list`, which have spaces between them.
pub fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// The first `length` characters.
pub fn start(text: &str, length: usize) -> &str {
    text.char_indices().nth(length).map_or(text, |(end, _)| &text[..end])
}

/// The last `length` characters of the last line.
pub fn end_of_line(text: &str, length: usize) -> &str {
    let near = text.char_indices().rev().take(length).take_while(|&(_, c)| c != '\n');
    near.last().map_or("", |(at, _)| &text[at..])
}

/// Where a slice that was taken from `text` lies in it.
pub fn range_of(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// Each run of ASCII characters that are `inside` a word, from the offset `at` on, with its offset.
pub fn runs(
    text: &str,
    mut at: usize,
    inside: impl Fn(u8) -> bool,
) -> impl Iterator<Item = (usize, &str)> {
    std::iter::from_fn(move || {
        let start = at + text.as_bytes()[at..].iter().position(|&byte| inside(byte))?;
        let length = text.as_bytes()[start..].iter().position(|&byte| !inside(byte));
        at = length.map_or(text.len(), |length| start + length);
        Some((start, &text[start..at]))
    })
}
