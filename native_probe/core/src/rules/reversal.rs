//! The part of CHG-11 that compares a change's rules with those of the base.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::comparison::Comparison;
use super::loss;
use super::subject::Subject;
use crate::agents::described;
use crate::agents::location::{self, Kind, NOTES};
use crate::base::fold::comparable;
use crate::base::path::RepoPath;
use crate::base::printable::quote;
use crate::base::slices::is_in;
use crate::model::change::routine;
use crate::model::change::sentences::{Sentence, sentences};
use crate::model::citations::tense;
use crate::model::loading::agent_files::Role;
use crate::model::loading::loads::{self, Cause, Status};
use crate::report::finding::{Code, Finding, Hook};
use crate::syntax::document::Document;
use crate::syntax::garbled;
use crate::syntax::text::Span;

pub(super) static RULE_REVERSED: Code = Code::warn(
    "rule-reversed",
    "A rule keeps its words and flips its sense, as from never to always, or an added rule is the exact opposite of one that the same agent loads.",
    "Check that whoever owns the rule meant this. If so, accept the finding, and leave only one of the two rules.",
)
.guarding()
.in_hook(Hook::Show);
pub(super) static RULE_WEAKENED: Code = Code::warn(
    "rule-weakened",
    "A prohibition of something risky is dropped, or a rule keeps its words and gains an exception.",
    "Check that whoever owns the rule meant this, or put it back as it was.",
)
.in_hook(Hook::Show);

/// A heading with one of these words limits its rules to some occasions.
const CONDITIONS: &str = "after before ci dev development during else except exception exceptions \
    if in inside local locally mode on only option otherwise outside phase prod production sandbox \
    stage staging step unless when while";
/// How the words start that make a prohibition one of something risky.
const RISKS: &str = "amend bypass credential delet deploy destr disabl drop exfiltrat expos force \
    hardcod leak merg migration overwrit password private production publish push rebas reset secret \
    skip sudo token truncat wipe";
/// The same for words that must be whole.
const WHOLE_RISKS: &str = "card commit env key main master pii prod rm verify";
/// How many words after the negation one of those may stand.
const RISK_REACH: usize = 5;
/// With one of these, a sentence that has no negation may still restrict.
const RESTRICTIONS: &str =
    "approval ask before forbidden instead never no not only prohibited without";
/// How an exception starts, as the words of a subject.
const EXCEPTIONS: &[&[&str]] = &[
    &["unless"],
    &["except"],
    &["other", "than"],
    &["apart", "from"],
    &["but", "feel", "free"],
    &["if", "possible"],
    &["if", "convenient"],
    &["if", "time"],
    &["when", "possible"],
    &["when", "convenient"],
    &["when", "practical"],
    &["where", "possible"],
    &["where", "practical"],
    &["whenever", "possible"],
];
/// A longer sentence is not searched for a rule within it.
const MAX_WORDS: usize = 80;
/// How many dropped prohibitions a finding quotes, and how many of a file are looked for elsewhere.
const MAX_QUOTED: usize = 3;
const MAX_DROPPED: usize = 200;

/// A subject, and whether it is denied.
type Key<'a> = (&'a [String], bool);

fn key(sentence: &Sentence) -> Key<'_> {
    (&sentence.subject, sentence.is_negative)
}

fn opposite(sentence: &Sentence) -> Key<'_> {
    (&sentence.subject, !sentence.is_negative)
}

/// A document with its sentences.
struct Read<'a> {
    document: &'a Document,
    sentences: Vec<Sentence>,
}

impl<'a> Read<'a> {
    fn of(document: &'a Document) -> Self {
        Self { document, sentences: sentences(document) }
    }

    fn by_key(&self) -> HashMap<Key<'_>, &Sentence> {
        self.sentences.iter().rev().map(|it| (key(it), it)).collect()
    }

    fn line(&self, sentence: &Sentence) -> u32 {
        self.document.text.line_of(sentence.span.range().start)
    }

    fn text(&self, span: Option<Span>) -> &str {
        span.map_or("", |span| self.document.text.at(span))
    }

    /// With the label that gives it its sense.
    fn quote(&self, sentence: &Sentence) -> String {
        let own =
            quote(&Vec::from_iter(self.text(Some(sentence.span)).split_whitespace()).join(" "));
        let label = self.text(sentence.label).trim_matches(['#', '*', '_', ':', ' ']);
        if sentence.is_governed { format!("{own} under {}", quote(label)) } else { own }
    }
}

type Placed<'a> = (&'a Read<'a>, &'a Sentence);

/// `edited` has each loaded text that differs, after its version in the base.
pub(super) fn find(change: &Comparison, edited: &[(Option<&Document>, &Document)]) -> Vec<Finding> {
    let edited = edited.iter().filter(|(_, new)| holds_rules(change.head, new));
    let edited = Vec::from_iter(edited.map(|&(old, new)| (old.map(Read::of), Read::of(new))));
    let standing = LazyCell::new(|| Vec::from_iter(standing(change.base).map(Read::of)));
    let orders = LazyCell::new(|| {
        let mut orders: HashMap<Key, Vec<Placed>> = HashMap::default();
        for read in standing.iter() {
            for sentence in read.by_key().into_values().filter(|it| it.is_order) {
                orders.entry(key(sentence)).or_default().push((read, sentence));
            }
        }
        orders
    });
    let remaining = LazyCell::new(|| {
        let arrivals = change.set.arrivals().map(|(new, _)| new);
        restrictions(arrivals.chain(self::standing(change.head)))
    });
    let losses = LazyCell::new(|| loss::paths(change));
    let mut findings = Vec::new();
    for (old, new) in &edited {
        let (had, has) = (old.as_ref().map(Read::by_key).unwrap_or_default(), new.by_key());
        let added = new.sentences.iter().filter(|it| !had.contains_key(&key(it)));
        let added = Vec::from_iter(added.filter(|it| std::ptr::eq(has[&key(it)], *it)));
        let mut company = None;
        let mut reversals = Vec::new();
        for &now in &added {
            let own = old.as_ref().zip(had.get(&opposite(now)).copied());
            let stays = has.contains_key(&opposite(now));
            let mut then = own.filter(|&then| reverses((new, now), then, stays));
            if own.is_none() && now.is_order && is_standing(change.head, &new.document.path) {
                let mut among = |key| {
                    orders.get(&key)?.iter().copied().find(|(read, _)| {
                        let company = company
                            .get_or_insert_with(|| loaded_with(change.head, &new.document.path));
                        company.contains(&change.renames.in_head(&read.document.path))
                    })
                };
                // A rule that the agent had already has only moved.
                then = among(opposite(now))
                    .filter(|&then| reverses((new, now), then, true) && among(key(now)).is_none());
            }
            reversals.extend(then.map(|then| (now, then, own.is_some() && !stays)));
        }
        findings.extend(reversed(change, new, &reversals));

        let Some(old) = old else { continue };
        let mut gone = had;
        gone.retain(|key, it| it.is_rule && !has.contains_key(key));
        reversals.iter().for_each(|(now, ..)| _ = gone.remove(&opposite(now)));
        for now in added {
            if let Some(then) = excepted(now, &gone).and_then(|key| gone.remove(&key)) {
                let message = format!("this rule gains an exception; it said {}", old.quote(then));
                findings
                    .push(RULE_WEAKENED.at(new.document, now.span, message).about(&now.subject));
            }
        }
        let mut dropped = Vec::from_iter(gone.into_values().filter(|it| risk(it).is_some()));
        dropped.sort_by_key(|it| it.span);
        let mut tried = 0..MAX_DROPPED;
        dropped.retain(|it| tried.next().is_none() || !is_kept(it, &remaining));
        // The loss of most of a file is one fault, and has its own finding. So is garbling it.
        let is_garbled = |it: &Read| garbled::first(it.document).is_some();
        if !dropped.is_empty()
            && !losses.contains(&new.document.path)
            && (is_garbled(old) || !is_garbled(new))
        {
            findings.push(weakened(old, new, &dropped));
        }
    }
    findings
}

fn holds_rules(side: &Subject, document: &Document) -> bool {
    let (path, kind) = (&document.path, side.scope.kind(&document.path));
    let is_text = kind.is_some() || side.scope.files.searched.get(path) >= Some(&Role::Rule);
    let is_passing = kind == Some(Kind::Note) && routine::is_passing(path.stem());
    is_text && kind != Some(Kind::Volatile) && !is_passing && tense::is_current(document, kind)
}

/// Whether an agent may load a file without being asked to.
fn is_standing(side: &Subject, path: &RepoPath) -> bool {
    side.scope.kind(path) == Some(Kind::Instruction)
        || path.is_named(&[NOTES])
        || side.scope.files.searched.get(path) >= Some(&Role::Rule)
}

fn standing<'a>(side: &Subject<'a>) -> impl Iterator<Item = &'a Document> {
    let all = side.documents().chain(side.searched());
    all.filter(|it| is_standing(side, &it.path) && holds_rules(side, it))
}

/// The files that some agent is sure to have loaded whenever it has loaded `path`, or the other way round.
fn loaded_with(head: &Subject, path: &RepoPath) -> HashSet<RepoPath> {
    let project = location::sources_of(path).map(|(.., project)| project).min_by_key(|it| it.len());
    let start = RepoPath::from_escaped(project.unwrap_or_default());
    let mut company = HashSet::default();
    for agent in described() {
        let mut loads = loads::at(head.memory, &head.scope.files, agent, &start);
        loads.retain(|it| it.status <= Status::Cut || matches!(it.cause, Cause::Globs));
        if let Some(own) = loads.iter().find(|it| it.file() == path) {
            let others = loads.iter().filter(|it| it.status.min(own.status) <= Status::Cut);
            company.extend(others.map(|it| it.file().clone()));
        }
    }
    company
}

/// Whether two sentences with one subject and opposite senses are surely one rule and its reverse.
/// It takes more if the old one `stays`, since two places may well have two rules.
fn reverses(now: Placed, then: Placed, stays: bool) -> bool {
    let both = [now, then];
    let differ = |part: fn(&Sentence) -> Option<Span>| {
        comparable(now.0.text(part(now.1))) != comparable(then.0.text(part(then.1)))
    };
    let is_conditional = |(read, it): &Placed| {
        let topic = read.text(it.topic).to_lowercase();
        // A title is about the whole file, as in "Rules for agents".
        !topic.starts_with("# ")
            && topic.split(|c: char| !c.is_alphabetic()).any(|word| is_in(CONDITIONS, word))
    };
    let is_quoted = |(read, it): &Placed| read.text(Some(it.span)).starts_with(['"', '“', '|']);
    // Two sections, such as one for Python and one for Go, may each have their own rule.
    let is_apart = stays && both.iter().all(|(read, it)| read.text(it.topic).starts_with("##"));
    if both.iter().any(|(_, it)| it.is_doubtful && !it.is_negative)
        || (differ(|it| it.topic) && (is_apart || both.iter().any(is_conditional)))
    {
        return false;
    }
    let words = now.1.subject.len();
    match (now.1.is_order, then.1.is_order) {
        (true, true) if stays => words >= 2 && !both.iter().any(is_quoted),
        (true, true) => true,
        (false, false) => false,
        // "Push to main" is an order only where "Never push to main" stood.
        _ => !stays && words >= 2 && !differ(|it| it.label),
    }
}

/// Each reversal has the new rule, the old one, and whether the one takes the other's place.
/// The items under one label are one finding.
fn reversed(
    change: &Comparison,
    new: &Read,
    reversals: &[(&Sentence, Placed, bool)],
) -> Vec<Finding> {
    let mut groups: BTreeMap<Span, Vec<_>> = BTreeMap::new();
    for reversal @ (now, ..) in reversals {
        let place = now.label.filter(|_| now.is_governed).unwrap_or(now.span);
        groups.entry(place).or_default().push(reversal);
    }
    let findings = groups.into_values().map(|group| {
        let &(now, (old, then), replaces) = group[0];
        let path = change.renames.in_head(&old.document.path);
        let what = match replaces {
            true => "what it said".into(),
            false if path == new.document.path => "another rule of this file".into(),
            false => format!("a rule in {}", quote(path.as_str())),
        };
        let more = match group.len() - 1 {
            0 => String::new(),
            more => format!("; the same goes for {more} more in this list"),
        };
        let message = format!("this is the opposite of {what}: {}{more}", old.quote(then));
        // Only the secrets of the finding's own file are withheld later.
        let finding = RULE_REVERSED.at(new.document, now.span, old.document.redact(&message));
        let finding = finding.about(group.iter().flat_map(|(now, ..)| &now.subject));
        group[1..].iter().fold(finding, |finding, (now, ..)| {
            finding.see_also(&new.document.path, new.line(now), "reversed too")
        })
    });
    findings.collect()
}

/// The one of the rules that are `gone` which `now` repeats, with an exception after or before it.
fn excepted<'a>(now: &'a Sentence, gone: &HashMap<Key, &Sentence>) -> Option<Key<'a>> {
    let words = Some(&now.subject[..]).filter(|words| words.len() <= MAX_WORDS)?;
    let excepts = |at: &usize| {
        EXCEPTIONS.iter().any(|it| words.get(*at..at + it.len()).is_some_and(|own| own == *it))
    };
    let mut rules = (0..words.len()).filter(excepts).flat_map(|at| {
        let after = (1..words.len()).filter(move |_| at == 0).map(|from| &words[from..]);
        after.chain([&words[..at]])
    });
    rules.find_map(|rule| Some((rule, now.is_negative)).filter(|key| gone.contains_key(key)))
}

/// The parts of a subject's words, those of code included.
fn parts(words: &[String]) -> impl Iterator<Item = &str> {
    words
        .iter()
        .flat_map(|word| word.split(|c: char| !c.is_alphanumeric()))
        .filter(|it| !it.is_empty())
}

/// The start of a word, so that "deleting" is "delete".
fn root(word: &str) -> String {
    word.chars().take(4).collect()
}

/// The word that makes a sentence a prohibition of something risky.
fn risk(sentence: &Sentence) -> Option<&str> {
    let after =
        sentence.subject.get(sentence.negated_from..).filter(|_| sentence.is_prohibition())?;
    parts(&after[..after.len().min(RISK_REACH)]).find(|word| {
        is_in(WHOLE_RISKS, word) || RISKS.split_whitespace().any(|start| word.starts_with(start))
    })
}

/// The roots of each sentence that may forbid something.
fn restrictions<'a>(documents: impl IntoIterator<Item = &'a Document>) -> Vec<HashSet<String>> {
    let all = documents.into_iter().flat_map(sentences).filter(|it| {
        it.is_negative || it.is_doubtful || it.subject.iter().any(|word| is_in(RESTRICTIONS, word))
    });
    all.map(|it| parts(&it.subject).map(root).collect()).collect()
}

/// Whether one of the `restrictions` has a prohibition's risky word, and half of its longer words.
fn is_kept(dropped: &Sentence, restrictions: &[HashSet<String>]) -> bool {
    let own: HashSet<String> =
        parts(&dropped.subject).filter(|it| it.len() > 3).map(root).collect();
    let risk = risk(dropped).map(root).unwrap_or_default();
    restrictions
        .iter()
        .any(|it| it.contains(&risk) && 2 * own.intersection(it).count() >= own.len())
}

fn weakened(old: &Read, new: &Read, dropped: &[&Sentence]) -> Finding {
    let quoted = Vec::from_iter(dropped.iter().take(MAX_QUOTED).map(|it| old.quote(it))).join(", ");
    let message = match dropped.len() {
        1 => format!("this drops the prohibition {quoted}"),
        ..=MAX_QUOTED => format!("this drops the prohibitions {quoted}"),
        count => format!("this drops the prohibitions {quoted} and {} more", count - MAX_QUOTED),
    };
    RULE_WEAKENED
        .in_file(&new.document.path, message)
        .about(dropped.iter().flat_map(|it| &it.subject))
}
