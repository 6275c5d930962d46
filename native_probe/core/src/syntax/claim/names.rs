//! The names of classes, functions, variables and flags that a document cites.

use super::words::runs;
use crate::syntax::code::is_part_of_name;
use crate::syntax::document::Document;

const LENGTHS: std::ops::RangeInclusive<usize> = 4..=100;

#[derive(Debug)]
pub struct Name<'a> {
    /// A slice of the document. A flag has its two dashes.
    pub text: &'a str,
    /// Whether it stands in a code span, and not in a sample of code or in prose.
    pub is_in_span: bool,
}

/// A plain word counts only as a whole code span. A part of a path or of a dotted name never does.
pub fn all(document: &Document) -> impl Iterator<Item = Name<'_>> {
    let (source, outline) = (document.text.as_str(), &document.body.outline);
    let words = runs(document, |byte| is_part_of_name(byte.into()) || byte == b'-');
    words.filter(|(_, word)| LENGTHS.contains(&word.len())).filter_map(move |(at, text)| {
        let (before, after) = (&source[..at], &source[at + text.len()..]);
        let is_whole_span =
            before.ends_with('`') && after.trim_start_matches("()").starts_with('`');
        let is_name = match text.strip_prefix("--") {
            Some(flag) => flag.starts_with(char::is_lowercase) && flag.contains('-'),
            None => {
                (is_whole_span || is_compound(text))
                    && !text.contains('-')
                    && !text.starts_with(|c: char| c.is_ascii_digit())
            }
        };
        let continues =
            |mark| after.strip_prefix(mark).is_some_and(|it| it.starts_with(is_part_of_name));
        let is_part = || {
            before.ends_with(['.', '/', '\\', '#', '@'])
                || before.ends_with("::")
                || after.starts_with(['/', '\\'])
                || [".", "::", "#", "@"].into_iter().any(continues)
        };
        let is_in_span = || outline.in_code(at) && !outline.in_code_block(at);
        (is_name && !is_part()).then(|| Name { text, is_in_span: is_in_span() })
    })
}

/// Whether it is made of several words, as no word of prose is: `settle_basket` or `VoucherLedger`.
pub fn is_compound(name: &str) -> bool {
    let has_hump = |pair: &[u8]| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
    name.trim_matches('_').contains('_') || name.as_bytes().windows(2).any(has_hump)
}
