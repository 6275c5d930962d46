//! What a change does to memory, for its reviewer. Its text is safe to show, and its size is bounded.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::audience::Audience;
use super::edit::Edit;
use super::matching::Pool;
use super::passages::{self, Difference, Passage};
use super::renames::Renames;
use super::section::{Item, Listed, MAX_ITEMS, MAX_PER_DOCUMENT, Section};
use super::set::{ChangeSet, EMPTY};
use super::tooling::{self, Scoped, Script};
use crate::agents::described;
use crate::agents::location::Kind;
use crate::base::fold::comparable;
use crate::base::path::RepoPath;
use crate::base::printable::{cut, excerpt, shorten};
use crate::model::facts::timeline::{self, Period};
use crate::model::loading::loads::{self, Status};
use crate::model::workspace::scope::Scope;
use crate::syntax::document::Document;
use crate::syntax::fact::Fact;
use crate::syntax::kind::is_markdown;
use crate::syntax::record;

/// The most characters of one item and of its heading, and the most timelines.
const MAX_CHARACTERS: usize = 400;
const MAX_HEADING: usize = 80;
const MAX_TIMELINES: usize = 12;

#[derive(Debug, Default, Serialize)]
pub struct Summary {
    /// How many of the files that agents load it edits, adds or deletes.
    pub files: usize,
    /// In instructions: the prohibitions that are gone, and all else.
    pub prohibitions: Section,
    pub rules: Section,
    /// In notes: what is gone, and what is new or reworded.
    pub lost: Section,
    pub notes: Section,
    pub decisions: Section,
    pub facts: Section,
    pub removed_powers: Section,
    pub scripts: Listed<Script>,
    /// The other files of agents that it touches, such as settings, pictures and excluded documents.
    pub others: Listed<RepoPath>,
    /// Those that no rule reads. The caller compares their bytes, and adds them to `others`.
    #[serde(skip)]
    pub unread: BTreeSet<RepoPath>,
    pub timelines: Vec<Timeline>,
    pub loads: Vec<Load>,
}

/// The values of a key that has two at once.
#[derive(Debug, Serialize)]
pub struct Timeline {
    pub key: String,
    pub values: Vec<Value>,
}

#[derive(Debug, Serialize)]
pub struct Value {
    pub value: String,
    pub path: RepoPath,
    pub line: u32,
    /// In words, and in seconds since 1970.
    pub holds: String,
    pub start: Option<i64>,
    pub end: Option<i64>,
    pub conflicts: bool,
}

/// What an agent loads in every session that starts at the root, in tokens before and after.
#[derive(Debug, Serialize)]
pub struct Load {
    pub agent: &'static str,
    pub tokens: [usize; 2],
    /// Those of its files that differ. `None` is not being loaded.
    pub files: Listed<(RepoPath, [Option<usize>; 2])>,
}

impl Summary {
    pub fn of<'a>(
        base: Scoped<'a, '_>,
        head: Scoped<'a, '_>,
        set: &ChangeSet<'a>,
        renames: &Renames,
    ) -> Self {
        let audience = Audience::new(base, head);
        let mut others = other_texts(base, head);
        // A document that only moves is no edit, but its rules may now reach fewer agents.
        others.extend(base.0.documents().filter_map(|old| {
            let new = head.0.document(&renames.in_head(&old.path))?;
            let holds_rules = base.1.kind(&old.path) == Some(Kind::Instruction);
            (holds_rules && audience.narrows(&old.path, &new.path))
                .then(|| Edit::new(old, Some(new)))
        }));
        let added = set.arrivals().filter(|(new, _)| head.1.covers(&new.path));
        let mut edits: Vec<&Edit> =
            set.edits().chain(added.map(|(_, edit)| edit)).chain(&others).collect();
        edits.sort_by_key(|edit| edit.path());
        edits.dedup_by_key(|edit| edit.path());
        let mut summary = Self { files: edits.len(), loads: loaded(base, head), ..Self::default() };

        let kind = |edit: &Edit| head.1.kind(edit.path()).or(base.1.kind(edit.path()));
        let holds_rules = |edit: &Edit| {
            [kind(edit), base.1.kind(&edit.old.path)].contains(&Some(Kind::Instruction))
                || !is_markdown(edit.path())
        };
        let mut all: Vec<_> =
            edits.iter().zip(passages::differences(&edits, holds_rules, &audience)).collect();
        // What is cut off should be what matters least.
        all.sort_by_key(|(_, differences)| !differences.iter().any(|it| it.is_reversed));
        for (edit, mut differences) in all {
            let document = edit.new.unwrap_or(edit.old);
            let facts = edit.facts();
            let [old_facts, new_facts] = [&facts.removed, &facts.added]
                .map(|facts| BTreeSet::from_iter(facts.iter().map(|(fact, _)| fact.line)));
            let is_fact = |passage: &Option<Passage>, lines: &BTreeSet<u32>| {
                passage.as_ref().is_none_or(|it| lines.contains(&it.line))
            };
            differences
                .retain(|it| !(is_fact(&it.old, &old_facts) && is_fact(&it.new, &new_facts)));
            differences.sort_by_key(|it| (!it.is_reversed, it.old.is_none()));
            let (path, is_new) = (edit.path(), edit.old.path.is_root());
            let show = |difference| item(path, difference);
            if kind(edit) == Some(Kind::Decision) || record::is_decision(document) {
                summary.decisions.add(path, is_new, differences, show);
            } else if holds_rules(edit) {
                let (dropped, others) =
                    differences.into_iter().partition(Difference::drops_prohibition);
                summary.prohibitions.add(path, is_new, dropped, show);
                summary.rules.add(path, is_new, others, show);
            } else {
                let (lost, kept) = differences.into_iter().partition(|it| it.new.is_none());
                summary.lost.add(path, is_new, lost, show);
                summary.notes.add(path, is_new, kept, show);
            }
        }
        summary.add_facts(&edits);
        summary.timelines = timelines(head, &edits);
        summary.add_tooling(base, head, &edits, renames);
        summary
    }

    fn add_tooling(&mut self, base: Scoped, head: Scoped, edits: &[&Edit], renames: &Renames) {
        let (removed, run) = tooling::powers(base, head, renames);
        (self.removed_powers, self.scripts) = (removed, tooling::scripts(base, head, &run));
        let [mut others, unread] = tooling::touched(base, head);
        let told = edits.iter().flat_map(|edit| [edit.path(), &edit.old.path]);
        told.chain(self.scripts.items.iter().map(|it| &it.path))
            .for_each(|it| _ = others.remove(it));
        self.others.add(Vec::from_iter(others), MAX_ITEMS, |path| path);
        self.unread = unread;
    }

    fn add_facts(&mut self, edits: &[&Edit]) {
        let mut removed: Pool<_> =
            edits.iter().flat_map(|edit| &edit.facts().removed).map(|(_, it)| it).collect();
        let mut added: Pool<_> =
            edits.iter().flat_map(|edit| &edit.facts().added).map(|(_, it)| it).collect();
        for edit in edits {
            let facts = edit.facts();
            let gone = facts.removed.iter().filter(|(_, it)| !added.take(&it));
            let mut gone: Vec<_> = gone.map(|(fact, _)| *fact).collect();
            let new =
                facts.added.iter().filter(|(_, it)| !removed.take(&it)).map(|(fact, _)| *fact);
            let mut pairs = Vec::new();
            for new in new {
                let old = gone.iter().take(MAX_ITEMS).position(|old| {
                    old.key == new.key && (old.value == new.value || old.validity == new.validity)
                });
                pairs.push((old.map(|at| gone.remove(at)), Some(new)));
            }
            pairs.extend(gone.into_iter().map(|old| (Some(old), None)));
            self.facts.add(edit.path(), edit.old.path.is_root(), pairs, |(old, new)| {
                let line = new.or(old).map_or(0, |fact| fact.line);
                let after = new.zip(edit.new).map(|(fact, document)| stated(document, fact));
                Item::new(edit.path(), line, old.map(|fact| stated(edit.old, fact)), after)
            });
        }
    }
}

impl Item {
    /// The texts must be without secrets already.
    pub(super) fn new(
        path: &RepoPath,
        line: u32,
        before: Option<String>,
        after: Option<String>,
    ) -> Self {
        let change = match (&before, &after) {
            (None, _) => "added",
            (_, None) => "removed",
            _ => "changed",
        };
        // Of two long texts, it is where they part that is shown.
        let pairs =
            before.iter().zip(&after).flat_map(|(old, new)| old.char_indices().zip(new.chars()));
        let parting =
            pairs.take_while(|((_, old), new)| old == new).last().map_or(0, |((at, _), _)| at);
        let shown = |text: Option<String>| {
            text.map(|text| match parting {
                at if at > MAX_CHARACTERS / 2 => {
                    let all = 0..text.len();
                    excerpt(&text, all.clone(), &[], at..all.end, MAX_CHARACTERS).0
                }
                _ => cut(&text, 0..text.len(), &[], MAX_CHARACTERS),
            })
        };
        let (before, after) = (shown(before), shown(after));
        Self {
            change,
            path: path.clone(),
            line,
            before,
            after,
            heading: None,
            old_heading: None,
            old_path: None,
        }
    }
}

fn item(path: &RepoPath, difference: Difference) -> Item {
    let (is_moved, is_commented) = (difference.is_moved(), difference.is_commented());
    let Difference { old, new, is_reversed, is_narrowed } = difference;
    let heading = |it: &Passage| it.shown_label().map(|text| shorten(&text, MAX_HEADING));
    let here = new.as_ref().or(old.as_ref());
    let before = old.as_ref().filter(|_| !is_moved).map(Passage::shown);
    let item =
        Item::new(path, here.map_or(0, |it| it.line), before, new.as_ref().map(Passage::shown));
    let change = match () {
        () if is_reversed => "reversed",
        () if is_commented == Some(true) => "commented",
        () if is_commented == Some(false) => "uncommented",
        () if is_moved => "moved",
        () => item.change,
    };
    let (heading, old_heading) = (here.and_then(heading), old.as_ref().and_then(heading));
    Item {
        change,
        old_heading: old_heading.filter(|it| Some(it) != heading.as_ref()),
        heading,
        old_path: old.filter(|_| is_narrowed).map(|it| it.path().clone()),
        ..item
    }
}

fn stated(document: &Document, fact: &Fact) -> String {
    match (&fact.key, fact.quotable_value()) {
        (Some(key), Some(value)) => {
            document.redact(&format!("{key} is {value}, {}", fact.validity))
        }
        _ => document.redacted(document.text.span_of(document.text.line(fact.line).trim())),
    }
}

/// The rules and imports that are not Markdown, which are no part of the change set.
fn other_texts<'a>(base: Scoped<'a, '_>, head: Scoped<'a, '_>) -> Vec<Edit<'a>> {
    let paths: BTreeSet<_> = [base.1, head.1].into_iter().flat_map(Scope::loaded_texts).collect();
    let edits = paths.into_iter().filter_map(|path| {
        let [old, new] = [base.0, head.0].map(|memory| memory.text(path));
        // An old file that is only now imported is not new text, and may hold secrets.
        let is_known = [(base.0, old), (head.0, new)]
            .iter()
            .all(|(memory, text)| text.is_some() || memory.tree.get(path.as_str()).is_none());
        (is_known && old.map(Document::digest) != new.map(Document::digest))
            .then(|| Edit::new(old.unwrap_or(&EMPTY), new))
    });
    edits.collect()
}

fn timelines((head, scope): Scoped, edits: &[&Edit]) -> Vec<Timeline> {
    let key = |fact: &Fact| fact.key.as_deref().map(comparable);
    let changed: BTreeSet<_> = edits
        .iter()
        .flat_map(|edit| &edit.facts().added)
        .filter_map(|(fact, _)| key(fact))
        .collect();
    if changed.is_empty() {
        return Vec::new();
    }
    let periods = timeline::periods(head.documents_at(|path| !scope.excludes(path)));
    let mut conflicting = BTreeMap::<_, BTreeSet<_>>::new();
    for (one, other) in timeline::contradictions(&periods, |path| scope.covers(path)) {
        if let Some(key) = key(one.fact).filter(|key| changed.contains(key)) {
            conflicting
                .entry(key)
                .or_default()
                .extend([one, other].map(|it| (it.path, it.fact.line)));
        }
    }
    let timelines = conflicting.into_iter().take(MAX_TIMELINES).map(|(wanted, places)| {
        let value = |period: &Period| Value {
            value: shorten(&period.fact.quotable_value().unwrap_or_default(), 80),
            path: period.path.clone(),
            line: period.fact.line,
            holds: period.holds.to_string(),
            start: period.holds.start.map(|it| it.first().as_secs()),
            end: period.holds.end.map(|it| it.first().as_secs()),
            conflicts: places.contains(&(period.path, period.fact.line)),
        };
        let mut values: Vec<_> =
            periods.iter().filter(|it| key(it.fact).as_ref() == Some(&wanted)).map(value).collect();
        values.sort_by_key(|value| !value.conflicts);
        values.truncate(MAX_TIMELINES);
        values.sort_by_key(|value| value.start);
        Timeline { key: shorten(&wanted, 80), values }
    });
    timelines.collect()
}

fn loaded(base: Scoped, head: Scoped) -> Vec<Load> {
    let loads = described().filter_map(|agent| {
        let mut files = BTreeMap::<_, [Option<usize>; 2]>::new();
        for (at, (memory, scope)) in [base, head].into_iter().enumerate() {
            let loads = loads::at(memory, &scope.files, agent, &RepoPath::default());
            for load in loads.into_iter().filter(|load| load.status <= Status::Cut) {
                files.entry(load.path).or_default()[at] = Some(load.tokens);
            }
        }
        let tokens = [0, 1].map(|at| files.values().filter_map(|tokens| tokens[at]).sum());
        let mut changed = Listed::default();
        let is_idle = files.is_empty();
        files.retain(|_, [old, new]| old != new);
        changed.add(files.into_iter().collect(), MAX_PER_DOCUMENT, |file| file);
        (!is_idle).then_some(Load { agent: agent.title, tokens, files: changed })
    });
    loads.collect()
}
