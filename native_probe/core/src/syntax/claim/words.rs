//! The word lists of `data/claims.toml`, and the words of a document.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::syntax::code::Words;
use crate::syntax::document::Document;

pub(super) static WORDS: LazyLock<Lists> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../data/claims.toml")).expect("a test reads this file")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Lists {
    pub fillers: Words,
    pub history: Words,
    pub kinds: Words,
    pub needs: Words,
    pub minimums: Words,
    pub runners: Words,
    pub valued: Words,
    pub shells: Words,
}

/// Each run of ASCII characters that are `inside` a word, below the header, with its offset.
pub(super) fn runs(
    document: &Document,
    inside: impl Fn(u8) -> bool,
) -> impl Iterator<Item = (usize, &str)> {
    let (text, mut at) =
        (document.text.as_str(), document.text.start_of(document.header.body_line));
    std::iter::from_fn(move || {
        let start = at + text.as_bytes()[at..].iter().position(|&byte| inside(byte))?;
        at = start + text.as_bytes()[start..].iter().take_while(|&&byte| inside(byte)).count();
        Some((start, &text[start..at]))
    })
}
