//! The word lists of `data/claims.toml`, and the words of a document.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::base::slices;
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
    pub system: Words,
    pub imports: Words,
    pub valued: Words,
    pub shells: Words,
}

/// Each run of ASCII characters that are `inside` a word, below the header, with its offset.
pub(super) fn runs(
    document: &Document,
    inside: impl Fn(u8) -> bool,
) -> impl Iterator<Item = (usize, &str)> {
    slices::runs(document.text.as_str(), document.text.start_of(document.header.body_line), inside)
}
