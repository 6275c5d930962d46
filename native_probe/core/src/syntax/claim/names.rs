//! The names of classes, functions, variables and flags that a document cites.

use foldhash::HashSet;

use super::words::{WORDS, runs};
use crate::base::slices::{end_of_line, start};
use crate::syntax::code::{self, is_part_of_name};
use crate::syntax::document::Document;

/// How many bytes of a line are read on each side of a name.
const REACH: usize = 200;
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

/// Those that are surely the project's. A sample of code makes up its classes and variables, so
/// there a name counts only if it is called or imported, or the text around the sample cites it too.
pub fn cited(document: &Document) -> Vec<Name<'_>> {
    let (text, outline) = (&document.text, &document.body.outline);
    let around = |name: &Name| {
        let at = text.span_of(name.text).range();
        let after = start(&text.as_str()[at.end..], REACH).lines().next().unwrap_or_default();
        (end_of_line(&text.as_str()[..at.start], REACH), after)
    };
    let is_in_sample = |name: &Name| {
        let at = text.span_of(name.text).range().start;
        let mut from_here = outline.code_blocks
            [outline.code_blocks.partition_point(|it| it.range.end <= at)..]
            .iter();
        let language = from_here
            .next()
            .filter(|it| it.range.contains(&at))
            .and_then(|it| it.language.as_deref());
        language.is_some_and(|it| !it.is_empty() && !WORDS.shells.has_in_any_case(it))
    };
    let is_made_up = |name: &&Name| {
        let (before, after) = around(name);
        code::defines(&document.path, before, name.text, after)
    };
    let (in_samples, mut names): (Vec<_>, Vec<_>) = all(document).partition(is_in_sample);
    let in_text = HashSet::from_iter(names.iter().map(|name| name.text));
    let made_up = HashSet::from_iter(in_samples.iter().filter(is_made_up).map(|name| name.text));
    names.extend(in_samples.into_iter().filter(|name| {
        let (before, after) = around(name);
        let is_called =
            name.text.starts_with(char::is_lowercase) && after.starts_with(['(', '?', '!']);
        let is_imported = before.split_whitespace().next().is_some_and(|it| WORDS.imports.has(it));
        in_text.contains(name.text) || ((is_called || is_imported) && !made_up.contains(name.text))
    }));
    names
}

/// Whether it is made of several words, as no word of prose is: `settle_basket` or `VoucherLedger`.
pub fn is_compound(name: &str) -> bool {
    let has_hump = |pair: &[u8]| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
    name.trim_matches('_').contains('_') || name.as_bytes().windows(2).any(has_hump)
}
