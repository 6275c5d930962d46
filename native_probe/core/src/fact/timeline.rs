//! When each fact really holds, once supersession has been applied, and which facts collide.

use std::collections::HashMap;

use super::date::{Instant, Moment};
use super::{Fact, Form, Interval, fold};
use crate::document::Document;
use crate::location;
use crate::path::RepoPath;

/// A fact over the time that it holds, which a successor may have cut short.
#[derive(Clone, Copy, Debug)]
pub struct Span<'a> {
    pub path: &'a RepoPath,
    pub fact: &'a Fact,
    pub holds: Interval,
}

/// Every fact, in the order of the documents. One that never holds has an empty interval.
pub fn spans<'a>(documents: impl Iterator<Item = &'a Document>) -> Vec<Span<'a>> {
    let mut spans: Vec<Span> = documents
        .flat_map(|document| document.facts.iter().map(|fact| (&document.path, fact)))
        .map(|(path, fact)| Span { path, fact, holds: fact.validity })
        .collect();
    if spans
        .iter()
        .any(|span| !span.fact.supersedes.is_empty() || !span.fact.superseded_by.is_empty())
    {
        apply_supersession(&mut spans);
    }
    spans
}

fn apply_supersession(spans: &mut [Span]) {
    // By name: when the fact begins, and when its first successor does.
    let mut begins: HashMap<String, Moment> = HashMap::new();
    let mut replaced: HashMap<String, Moment> = HashMap::new();
    for span in spans.iter().filter(|span| !span.holds.is_empty()) {
        let (names, start) = (span.names(), span.holds.start.unwrap_or(Moment::EARLIEST));
        let earliest = |first: &mut Moment| *first = start.min(*first);
        for name in others(&span.fact.supersedes, &names) {
            replaced.entry(name).and_modify(earliest).or_insert(start);
        }
        for name in names {
            begins.entry(name).and_modify(earliest).or_insert(start);
        }
    }
    for span in spans.iter_mut().filter(|span| !span.holds.is_empty()) {
        let names = span.names();
        let named_by_successor = names.iter().filter_map(|name| replaced.get(name));
        let naming_successor =
            others(&span.fact.superseded_by, &names).filter_map(|name| begins.get(&name));
        if let Some(&cut) = named_by_successor.chain(naming_successor).min() {
            let cut = span.holds.start.map_or(cut, |start| cut.max(start));
            span.holds.end = Some(span.holds.end.map_or(cut, |end| end.min(cut)));
        }
    }
}

/// The names that `references` give, but for a fact's own: it cannot excuse itself.
fn others<'a>(references: &'a [String], own: &'a [String]) -> impl Iterator<Item = String> + 'a {
    references.iter().map(|reference| name_in(reference)).filter(|name| !own.contains(name))
}

/// The id or note name in `f1`, `old-plan|the old plan` or `../plans/old-plan.md`.
fn name_in(reference: &str) -> String {
    let path = RepoPath::from(reference.split('|').next().unwrap_or(reference));
    fold(if location::is_document(&path) { path.stem() } else { path.as_str() })
}

impl Span<'_> {
    /// What another fact may call this one: its id, and for a header also the note's name.
    fn names(&self) -> Vec<String> {
        let note = (self.fact.form == Form::Header).then(|| self.path.stem());
        self.fact.id.as_deref().into_iter().chain(note).map(fold).collect()
    }

    fn start(&self) -> Instant {
        self.holds.start.map_or(Instant::MIN, Moment::first)
    }

    fn end(&self) -> Instant {
        self.holds.end.map_or(Instant::MAX, Moment::first)
    }

    /// Whether this still holds when `later` begins. Ending at noon on the day that the other
    /// begins is a handover, so the two are compared at the coarser precision.
    fn outlasts_start_of(&self, later: &Self) -> bool {
        self.start() == later.start()
            || later.holds.start.zip(self.holds.end).is_none_or(|(start, end)| start.precedes(end))
    }
}

/// Pairs of facts that give one key two values at once, as (reported, other).
///
/// Each fact is paired with at most one that began before it, so the result is linear in size and
/// takes O(n log n). A pair is kept if `reportable` holds for either, and that one comes first.
pub fn contradictions<'a>(
    spans: &[Span<'a>],
    reportable: impl Fn(&RepoPath) -> bool,
) -> Vec<(Span<'a>, Span<'a>)> {
    let mut claims: Vec<Claim> = spans
        .iter()
        .filter(|span| !span.holds.is_empty())
        .filter_map(|&span| {
            Some(Claim {
                key: fold(span.fact.key.as_ref()?),
                value: fold(span.fact.value.as_ref()?),
                span,
            })
        })
        .collect();
    // Ties are broken by content, not place, so that moving a fact never changes its partner.
    claims.sort_by(|a, b| a.order().cmp(&b.order()));

    let mut pairs = Vec::new();
    for of_key in claims.chunk_by(|a, b| a.key == b.key).filter(|of_key| of_key.len() > 1) {
        let (mut anywhere, mut in_scope) = (Longest::default(), Longest::default());
        for claim in of_key {
            if reportable(claim.span.path) {
                pairs.extend(anywhere.rival_of(claim).map(|rival| (claim.span, rival)));
                in_scope.add(claim);
            } else {
                pairs.extend(in_scope.rival_of(claim).map(|rival| (rival, claim.span)));
            }
            anywhere.add(claim);
        }
    }
    pairs
}

struct Claim<'a> {
    key: String,
    value: String,
    span: Span<'a>,
}

impl Claim<'_> {
    fn order(&self) -> (&str, Instant, Instant, &str) {
        (&self.key, self.span.start(), self.span.end(), &self.value)
    }
}

/// The two claims so far that last longest and differ in value. Any new claim differs from one of
/// them, so no other needs to be kept.
#[derive(Default)]
struct Longest<'c, 'a>(Vec<&'c Claim<'a>>);

impl<'c, 'a> Longest<'c, 'a> {
    fn add(&mut self, claim: &'c Claim<'a>) {
        match self.0.iter_mut().find(|kept| kept.value == claim.value) {
            Some(kept) if kept.span.end() < claim.span.end() => *kept = claim,
            Some(_) => {}
            None => self.0.push(claim),
        }
        self.0.sort_by_key(|kept| std::cmp::Reverse(kept.span.end()));
        self.0.truncate(2);
    }

    fn rival_of(&self, claim: &Claim) -> Option<Span<'a>> {
        let rival = self.0.iter().find(|kept| kept.value != claim.value)?.span;
        rival.outlasts_start_of(&claim.span).then_some(rival)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn count(rows: &str) -> usize {
        let table = format!(
            "|id|key|value|valid_from|valid_to|supersedes|superseded_by|\n|-|-|-|-|-|-|-|\n{rows}"
        );
        let document = Document::parse("a.md".into(), table.into_bytes());
        assert_eq!(document.facts.len(), rows.lines().count());
        contradictions(&spans([&document].into_iter()), |_| true).len()
    }

    #[test]
    fn a_handover_is_judged_at_the_coarser_precision() {
        assert_eq!(count("||k|a|2030-01-01|2030-06-02T14:00|\n||k|b|2030-06-02||"), 0);
        assert_eq!(count("||k|a|2030-01-01|2030-06-03T00:00|\n||k|b|2030-06-02||"), 1);
        assert_eq!(count("||k|a|2030-06|2030-06-20|\n||k|b|2030-06|2030-06-25|"), 1);
    }

    #[test]
    fn supersession_works_from_either_side_but_not_on_oneself() {
        assert_eq!(count("|f1|k|a|2028||\n|f2|k|b|2030||F1|"), 0);
        assert_eq!(count("|f1|k|a|2028|||f2|\n|f2|k|b|2030||"), 0);
        assert_eq!(count("|f1|k|a|2028||f1|\n|f2|k|b|2030||"), 1);
        assert_eq!(count("|f1|k|a|2028||\n|f2|k|b|2030||f1|\n|f3|k|c|2029|2030|"), 1);
    }

    proptest::proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn the_sweep_agrees_with_comparing_every_pair(
            mut facts in proptest::collection::vec((1..9u8, 1..9u8, 0..3u8), 0..9)
        ) {
            let rows: String = facts.iter().map(|(from, to, value)| format!("||k|{value}|203{from}|203{to}|\n")).collect();
            facts.retain(|(from, to, _)| from < to);
            facts.sort_unstable();
            let collides = |&at: &usize| facts[..at].iter().any(|old| old.2 != facts[at].2 && old.1 > facts[at].0);
            proptest::prop_assert_eq!(count(&rows), (0..facts.len()).filter(collides).count());
        }
    }
}
