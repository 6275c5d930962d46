//! What a change tells agents that it did not, or no longer does. Text that is rewrapped is neither,
//! and nor is text that moves and keeps its heading, unless it is a rule that is then loaded less widely.

use std::collections::VecDeque;
use std::hash::Hash;

use foldhash::{HashMap, HashSet};

use super::audience::Audience;
use super::edit::Edit;
use super::matching::{self, Pool};
use super::sentences::{Sentence, sentences};
use crate::base::path::RepoPath;
use crate::syntax::document::Document;
use crate::syntax::text::Span;

/// How many later removals an addition is compared with, in search of its old wording.
const MAX_COMPARED: usize = 32;

/// A sentence, or a line of the header or of a code block.
pub struct Passage<'a> {
    document: &'a Document,
    pub line: u32,
    span: Span,
    /// With single spaces and with its secrets, so that a changed one is a difference.
    text: String,
    /// The heading or label over it, and the same as it is compared.
    label: Option<Span>,
    under: String,
    sentence: Option<Sentence>,
    /// Whether it stands in an HTML comment, which some agents are not sent.
    is_comment: bool,
}

impl Passage<'_> {
    /// Its text without secrets.
    pub fn shown(&self) -> String {
        single_spaced(&self.document.redacted(self.span))
    }

    pub fn shown_label(&self) -> Option<String> {
        self.label.map(|span| bare(&self.document.redacted(span)))
    }

    pub fn path(&self) -> &RepoPath {
        &self.document.path
    }

    /// Without the marks of a heading, whose level does not count, and those of a comment.
    fn words(&self) -> String {
        let opened =
            self.text.strip_prefix("<!--").map(|it| it.trim_start_matches([' ', '-', '*']));
        let text = opened.unwrap_or(&self.text).trim_end_matches("-->");
        text.trim_start_matches(['#', ' ']).trim_end().to_owned()
    }

    fn is_opposite(&self, other: &Self) -> bool {
        let both = self.sentence.as_ref().zip(other.sentence.as_ref());
        both.is_some_and(|(a, b)| a.subject == b.subject && a.is_negative != b.is_negative)
    }
}

fn bare(label: &str) -> String {
    single_spaced(label).trim_matches(['#', '*', '_', ':', ' ']).to_owned()
}

fn single_spaced(text: &str) -> String {
    let words =
        text.lines().flat_map(|line| line.trim_start_matches([' ', '>']).split_whitespace());
    Vec::from_iter(words).join(" ")
}

/// One of the two is there, or both if the one takes the other's place.
pub struct Difference<'a> {
    pub old: Option<Passage<'a>>,
    pub new: Option<Passage<'a>>,
    pub is_reversed: bool,
    /// Whether it moves to a file that fewer agents load, or for fewer paths.
    pub is_narrowed: bool,
}

impl<'a> Difference<'a> {
    fn of(old: Option<Passage<'a>>, new: Option<Passage<'a>>) -> Self {
        let is_reversed = old.as_ref().zip(new.as_ref()).is_some_and(|(a, b)| a.is_opposite(b));
        Self { old, new, is_reversed, is_narrowed: false }
    }

    /// Whether it now stands in a comment, if that has changed.
    pub fn is_commented(&self) -> Option<bool> {
        let (old, new) = self.old.as_ref().zip(self.new.as_ref())?;
        (old.is_comment != new.is_comment).then_some(new.is_comment)
    }

    /// Whether it keeps its words, in another place.
    pub fn is_moved(&self) -> bool {
        self.old.as_ref().zip(self.new.as_ref()).is_some_and(|(a, b)| a.words() == b.words())
    }

    pub fn drops_prohibition(&self) -> bool {
        let [old, new] = [&self.old, &self.new].map(|it| it.as_ref()?.sentence.as_ref());
        old.is_some_and(Sentence::is_prohibition)
            && (!new.is_some_and(|it| it.is_negative) || self.is_commented() == Some(true))
            && !self.is_reversed
    }
}

fn passages(document: &Document) -> Vec<Passage<'_>> {
    let (text, outline) = (&document.text, &document.body.outline);
    let lines = text.lines_from(1).filter(|&(number, line)| {
        let is_verbatim = number < document.header.body_line
            || outline.in_code_block(text.span_of(line.trim_start()).range().start);
        // A fence may name a language. An agent reads whatever else stands on its line.
        let is_fence = line.trim_start().starts_with("```") && !line.trim().contains(' ');
        is_verbatim && line.contains(char::is_alphanumeric) && !is_fence
    });
    let lines = lines.map(|(_, line)| (text.span_of(line), None));
    let mut all: Vec<_> =
        sentences(document).into_iter().map(|it| (it.span, Some(it))).chain(lines).collect();
    all.sort_by_key(|&(span, _)| span);
    let passages = all.into_iter().map(|(span, sentence)| {
        let line = text.line_of(span.range().start);
        let heading = || outline.heading_over(line).map(|it| text.span_of(text.line(it.line)));
        let label = sentence.as_ref().map_or_else(heading, |it| it.label);
        let under = label.map(|label| bare(text.at(label))).unwrap_or_default();
        let comments = &outline.comments;
        let next = comments.get(comments.partition_point(|it| it.end <= span.range().start));
        let is_comment = next.is_some_and(|it| it.start < span.range().end);
        let text = single_spaced(text.at(span));
        Passage { document, line, span, text, label, under, sentence, is_comment }
    });
    passages.collect()
}

/// For each edit. What one adds and another removes has moved, unless
/// that makes a rule of a note, or a note of a rule.
pub(super) fn differences<'a>(
    edits: &[&Edit<'a>],
    holds_rules: impl Fn(&Edit) -> bool,
    audience: &Audience,
) -> Vec<Vec<Difference<'a>>> {
    let placed = |it: &Passage| (it.words(), it.under.clone(), it.is_comment);
    let own = edits.iter().map(|edit| {
        let is_rule = holds_rules(edit);
        // No passage of a file keeps its place if the whole file moves out of an agent's sight.
        let is_narrowed = is_rule && audience.narrows(&edit.old.path, edit.path());
        let key = |it: &Passage<'a>| (placed(it), is_narrowed.then(|| it.path().clone()));
        (is_rule, edit.compare(passages, key))
    });
    let mut own = Vec::from_iter(own);
    let labels =
        |side: for<'d> fn(&'d matching::Difference<Passage<'a>>) -> &'d Vec<Passage<'a>>| {
            HashSet::from_iter(own.iter().flat_map(|(_, it)| side(it)).map(|it| bare(&it.text)))
        };
    let (gone, come) = (labels(|it| &it.removed), labels(|it| &it.added));
    // A heading that is reworded is one difference, and not one for each line below it.
    let is_retitled = |old: &Passage, new: &Passage| {
        (old.under.is_empty() || gone.contains(&old.under))
            && (new.under.is_empty() || come.contains(&new.under))
            && !old.is_opposite(new)
    };
    let in_place = moves(&mut own, placed);
    let elsewhere = moves(&mut own, Passage::words);
    let moved =
        in_place.into_iter().zip(elsewhere).map(|(one, other)| one.into_iter().chain(other));
    let each = own.into_iter().zip(moved).map(|((is_rule, rest), moved)| {
        let moved = moved.filter_map(|(old, new)| {
            let is_narrowed = is_rule && audience.narrows(old.path(), new.path());
            let is_same = old.is_comment == new.is_comment
                && (old.under == new.under || is_retitled(&old, &new));
            (is_narrowed || !is_same)
                .then(|| Difference { is_narrowed, ..Difference::of(Some(old), Some(new)) })
        });
        moved.chain(paired(rest.removed, rest.added)).collect()
    });
    each.collect()
}

/// Takes out what is both removed and added with one `key`. Each edit gets the pairs that end in it.
fn moves<'a, K: Eq + Hash>(
    own: &mut [(bool, matching::Difference<Passage<'a>>)],
    key: impl Fn(&Passage<'a>) -> K,
) -> Vec<Vec<(Passage<'a>, Passage<'a>)>> {
    let new = own.iter().flat_map(|(is_rule, it)| it.added.iter().map(|it| (*is_rule, key(it))));
    let (mut wanted, mut leaving) = (Pool::from_iter(new), HashMap::<_, VecDeque<_>>::default());
    for (is_rule, difference) in own.iter_mut() {
        for old in difference.removed.extract_if(.., |it| wanted.take(&(*is_rule, key(it)))) {
            leaving.entry((*is_rule, key(&old))).or_default().push_back(old);
        }
    }
    let each = own.iter_mut().map(|(is_rule, difference)| {
        let mut pairs = Vec::new();
        for new in std::mem::take(&mut difference.added) {
            match leaving.get_mut(&(*is_rule, key(&new))).and_then(VecDeque::pop_front) {
                Some(old) => pairs.push((old, new)),
                None => difference.added.push(new),
            }
        }
        pairs
    });
    each.collect()
}

fn paired<'a>(removed: Vec<Passage<'a>>, added: Vec<Passage<'a>>) -> Vec<Difference<'a>> {
    let mut removed = VecDeque::from(removed);
    let mut all = Vec::new();
    for new in added {
        let near = || removed.iter().take(MAX_COMPARED);
        let opposite = near().position(|old| old.is_opposite(&new));
        let old = opposite.or_else(|| near().position(|old| is_reworded(old, &new)));
        all.push(Difference::of(old.and_then(|at| removed.remove(at)), Some(new)));
    }
    all.extend(removed.into_iter().map(|old| Difference::of(Some(old), None)));
    all
}

/// Whether they have half their words in common.
fn is_reworded(old: &Passage, new: &Passage) -> bool {
    let [old, new] = [old, new].map(|it| {
        it.text
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .take(200)
            .collect::<HashSet<_>>()
    });
    2 * old.intersection(&new).count() >= old.len().max(new.len())
}
