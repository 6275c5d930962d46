//! Samples that hold fences of their own. Markdown ends one early, and reads the rest as prose.

use std::ops::Range;

use crate::syntax::document::Document;

/// The lines of each such sample as its writer meant it, in order. A fence with a language opens
/// one level and a bare one closes it. One that never closes so is none, nor is one of code.
pub fn samples(document: &Document) -> Vec<Range<u32>> {
    let (mut samples, mut open, mut is_prose) = (Vec::new(), None, false);
    let mut is_in_longer = false;
    for (line, text) in document.text.lines_from(document.header.body_line) {
        let Some(rest) = text.trim().strip_prefix("```") else { continue };
        is_in_longer ^= rest.starts_with('`');
        if is_in_longer || rest.contains('`') {
            continue;
        }
        open = match (open, rest.is_empty()) {
            (None, _) => {
                is_prose = matches!(rest, "" | "markdown" | "md" | "text");
                Some((line, 1, false))
            }
            (Some((start, depth, _)), false) => Some((start, depth + 1, true)),
            (Some((start, 1, is_nested)), true) => {
                samples.extend((is_nested && is_prose).then_some(start..line));
                None
            }
            (Some((start, depth, is_nested)), true) => Some((start, depth - 1, is_nested)),
        };
    }
    samples
}
