//! The versions that a document's prose states, such as "Go 1.22+" or "| React | 18 |".

use super::words::{WORDS, runs};
use crate::base::slices::{end_of_line, start};
use crate::syntax::document::Document;
use crate::syntax::project::table::TABLE;
use crate::syntax::project::version::{Bound, Version};

/// How many characters on each side of a number are read.
const REACH: usize = 60;
/// A line of so few words is an entry of a list, and no sentence about something else.
const FEW_WORDS: usize = 5;
/// What may stand between a name and its version.
const MARKS: &str = " \t*_`|:()[]=>≥^~@-–—\u{a0}";

#[derive(Debug)]
pub struct Stated<'a> {
    /// The runtime or dependency, as it is written and as a manifest has it.
    pub name: &'a str,
    pub key: String,
    /// The version as it is written, which is a slice of the document.
    pub number: &'a str,
    pub version: Version,
    /// Whether its line says what the project needs.
    pub is_needed: bool,
}

/// Those whose key `is_known`, but for versions that tell when something came or went.
pub fn all<'a>(document: &'a Document, is_known: impl Fn(&str) -> bool) -> Vec<Stated<'a>> {
    let (source, mut all) = (document.text.as_str(), Vec::new());
    for (at, _) in runs(document, |byte| byte.is_ascii_digit() || byte == b'.') {
        let Some((mut version, after)) = Version::read(&source[at..], Bound::Exactly) else {
            continue;
        };
        let (before, number) =
            (end_of_line(&source[..at], REACH), &source[at..source.len() - after.len()]);
        let Some((name, key, lead)) = subject(before, &is_known) else { continue };
        let after = start(after.trim_start_matches(".x"), REACH).lines().next().unwrap_or_default();
        let significant = TABLE.runtimes.get(&key).copied().unwrap_or(1);
        let is_version = version.parts.len() >= significant
            && !after.starts_with(|c: char| c.is_alphanumeric() || c == '%');
        let (previous, mut next) = (words(lead).next_back().unwrap_or_default(), words(after));
        let next = [(); 2].map(|()| next.next().unwrap_or_default());
        let is_adjective = after.trim_start_matches(['+', '*', ' ']).starts_with(next[0]);
        if !is_version
            || document.body.outline.in_code_block(at)
            || WORDS.history.has_in_any_case(previous)
            || words(lead).any(|word| word.eq_ignore_ascii_case("introduced"))
            || (is_adjective && next.iter().any(|word| WORDS.kinds.has_in_any_case(word)))
            // "Prefer `synctest` (Go 1.24+)" says since when there has been such a thing.
            || (lead.ends_with('(') && !before[lead.len()..].contains(['>', '≥']))
        {
            continue;
        }
        let between = &before[lead.len()..];
        let or_later = matches!(next[0], "or" | "and").then_some(next[1]);
        let mut hints = words(between).chain([previous]).chain(or_later);
        if after.trim_start_matches(['*', '`']).starts_with('+')
            || between.contains(['>', '≥', '^'])
            || hints.any(|word| WORDS.minimums.has_in_any_case(word))
        {
            version.bound = Bound::AtLeast;
        }
        let is_needed = states_a_need(document, at);
        let ceiling = after.trim_start_matches([',', ' ']).strip_prefix('<').and_then(|rest| {
            let rest = rest.trim_start_matches(['=', ' ']);
            let (version, after) = Version::read(rest, Bound::Below)?;
            Some((version, &rest[..rest.len() - after.len()]))
        });
        all.extend([(version, number)].into_iter().chain(ceiling).map(|(version, number)| {
            Stated { name, version: version.of(&key), key: key.clone(), number, is_needed }
        }));
    }
    all
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty())
}

/// The name that `text` ends in, its key, and what stands before it. A name may have two words.
fn subject(text: &str, is_known: impl Fn(&str) -> bool) -> Option<(&str, String, &str)> {
    let is_part = |c: char| c.is_ascii_alphanumeric() || ".-/".contains(c);
    let mut rest = text;
    loop {
        let named = rest.trim_end_matches(|c| MARKS.contains(c));
        let lead = named.trim_end_matches(is_part);
        let word = &named[lead.len()..];
        if WORDS.fillers.has_in_any_case(word) {
            rest = lead;
            continue;
        }
        // `utf8` is one word, but `go1.22` is how Go writes its version.
        let is_apart = named.len() < text.len() || TABLE.runtimes.contains_key(word);
        let longer = lead.strip_suffix(' ').filter(|it| it.ends_with(char::is_alphanumeric));
        let longer = longer.map(|lead| lead.trim_end_matches(is_part));
        let leads = longer.into_iter().chain([lead]);
        let is_name = is_apart && word.ends_with(|c: char| c.is_ascii_alphanumeric());
        return leads.filter(|_| is_name).find_map(|lead| {
            let name = named[lead.len()..].trim_start();
            let key = TABLE.key(name);
            is_known(&key).then_some((name, key, lead))
        });
    }
}

fn states_a_need(document: &Document, at: usize) -> bool {
    let line = document.text.line_of(at);
    let heading = document.body.outline.heading_over(line).map_or("", |heading| &heading.text);
    let line = start(document.text.line(line), 10 * REACH);
    words(line).nth(FEW_WORDS).is_none()
        || words(line).chain(words(heading)).any(|word| WORDS.needs.has_in_any_case(word))
}
