//! Finds secrets in text, for the rule that reports them and for the redactor that withholds them.
//!
//! | Module | Finds a secret by |
//! | --- | --- |
//! | [`token`] | Its issuer's prefix |
//! | [`address`] | Its place in `scheme://user:password@host` |
//! | [`label`] | The name before it, as in `API_KEY=` or `--token` |
//! | [`armour`] | The markers of a private key |
//! | `settings` | Its place among variables or headers, whatever their names |
//! | [`shape`] | Looking random, and nothing else |
//!
//! [`credible`] says which labelled values are sure enough to report. The redactor is the two
//! functions here, and it withholds all that the rule reports and more.

pub mod address;
pub mod armour;
pub mod credible;
pub mod label;
pub mod pattern;
mod settings;
pub mod shape;
pub mod token;

use std::ops::Range;

pub const WITHHELD: &str = "[withheld]";

/// `text` without its tokens, passwords and labelled values. Digests and public keys stay, so this
/// suits text that is partly our own. Python's `redacted` does the same, with the same patterns.
pub fn redact(text: &str) -> String {
    replace(text, 0..text.len(), &merged(marked(text).collect()))
}

/// Where the text of a repository has those, or anything else that could be a secret. The ranges
/// are in order and apart.
pub fn suspects(text: &str) -> Vec<Range<usize>> {
    let keys = armour::keys(text).flat_map(|key| key.lines);
    merged(marked(text).chain(keys).chain(settings::find(text)).chain(shape::find(text)).collect())
}

fn marked(text: &str) -> impl Iterator<Item = Range<usize>> {
    let labelled = label::find(text).filter(label::Labelled::is_withheld).map(|it| it.range);
    token::anywhere(text).map(|(_, token)| token).chain(address::suspects(text)).chain(labelled)
}

/// Sorts ranges, and joins those that touch.
pub fn merged(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    ranges
}

/// A part of `text`, with [`WITHHELD`] for each of the merged `secrets` that reaches into it.
pub fn replace(text: &str, part: Range<usize>, secrets: &[Range<usize>]) -> String {
    let first = secrets.partition_point(|secret| secret.end <= part.start);
    let (mut shown, mut from) = (String::new(), part.start);
    for secret in secrets[first..].iter().take_while(|secret| secret.start < part.end) {
        shown.extend([&text[from..secret.start.max(from)], WITHHELD]);
        from = secret.end.min(part.end);
    }
    shown + &text[from..part.end]
}

/// Where a slice that was taken from `text` lies in it.
fn range_of(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

#[cfg(test)]
mod tests;
