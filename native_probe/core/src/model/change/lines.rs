//! A document's lines as words alone, so that spacing and punctuation are no change.

use crate::base::fold::fold;
use crate::syntax::document::Document;

/// A line with any words on it.
#[derive(Debug)]
pub struct Line {
    pub number: u32,
    pub words: Vec<String>,
}

pub fn lines(document: &Document) -> impl Iterator<Item = Line> {
    let all = document.text.lines_from(1).map(|(number, text)| Line { number, words: words(text) });
    all.filter(|line| !line.words.is_empty())
}

/// In scripts that use no spaces, each character stands for a word.
pub(super) fn words(text: &str) -> Vec<String> {
    let is_unspaced =
        |c: char| ('\u{e00}'..'\u{f00}').contains(&c) || ('\u{2e80}'..'\u{a000}').contains(&c);
    let folded = fold(text);
    let words = folded
        .split(|c: char| !c.is_alphanumeric())
        .flat_map(|word| word.split_inclusive(is_unspaced));
    words.map(str::to_owned).collect()
}
