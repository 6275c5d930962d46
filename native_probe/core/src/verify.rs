//! Runs the rules on one workspace, or on a base and a head, and gives the result.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;

use crate::compare::{self, Renames};
use crate::finding::{Outcome, Severity};
use crate::gap::{self, Effect};
use crate::index::Index;
use crate::ledger::Ledger;
use crate::location;
use crate::memory::Memory;
use crate::path::RepoPath;
use crate::report::{self, Aggregate, Change, Detail, PROTOCOL_VERSION};
use crate::rules::{RULES, Subject};
use crate::scope::{Scope, Selection};
use crate::state;
use crate::tree::{Node, Target};

#[derive(Clone, Debug)]
pub struct Options {
    pub selection: Selection,
    pub deep: bool,
    /// Whether any warning denies.
    pub strict: bool,
    /// How many findings of each invariant to list.
    pub details: usize,
    /// Whether to read the index.
    pub index: bool,
    /// Whether to check that the ledger is consistent.
    pub ledger: bool,
}

/// The defaults of `syn verify`.
impl Default for Options {
    fn default() -> Self {
        Self {
            selection: Selection::default(),
            deep: false,
            strict: false,
            details: report::DEFAULT_DETAILS,
            index: true,
            ledger: false,
        }
    }
}

/// A workspace, with its ledger if that is to be checked too.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub memory: &'a Memory,
    pub index: &'a Index,
    pub ledger: Option<&'a Ledger>,
}

/// The result of `syn verify` and `syn diff`.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
pub struct Verification {
    pub version: u32,
    pub ok: bool,
    pub findings: Vec<Detail>,
    /// How many findings are counted in `checks` and not listed.
    pub omitted: usize,
    pub checks: BTreeMap<&'static str, Aggregate>,
    pub coverage: Coverage,
    /// `coverage.unassessed` by cause.
    pub not_assessed: BTreeMap<&'static str, usize>,
    /// The scope in words.
    #[serde(skip)]
    pub scope: &'static str,
    /// How many findings there are of each severity, listed or not.
    #[serde(skip)]
    pub totals: BTreeMap<Severity, usize>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
pub struct Coverage {
    pub documents: usize,
    pub facts: usize,
    pub unassessed: usize,
}

impl Options {
    /// Whether this finding alone makes the result a denial.
    pub fn denies(&self, detail: &Detail) -> bool {
        match detail.severity {
            Severity::Fail => true,
            Severity::Warn => {
                self.strict || (detail.code.denied_when_new && detail.change == Some(Change::New))
            }
            Severity::Note => false,
        }
    }
}

/// The outcome of each check, by its name.
type Outcomes = BTreeMap<&'static str, Outcome>;

pub fn verify(side: Side, options: &Options) -> Verification {
    let scope = Scope::new(side.memory, &options.selection);
    let subject = subject(side, &scope, options);
    conclude(&subject, run(&subject, side.ledger, None), options, |_, _| None)
}

/// Verifies the head, and labels each finding by whether the base had it.
pub fn diff(base: Side, head: Side, options: &Options) -> Verification {
    let renames = Renames::find(base.memory, head.memory);
    let mut base_scope = Scope::new(base.memory, &options.selection);
    let mut head_scope = Scope::new(head.memory, &options.selection);
    head_scope.widen(&base_scope, |path| renames.in_head(path));
    base_scope.widen(&head_scope, |path| renames.in_base(path));

    let (of_base, of_head) =
        (subject(base, &base_scope, options), subject(head, &head_scope, options));
    let (before, after) = rayon::join(
        || run(&of_base, base.ledger, None),
        || run(&of_head, head.ledger, base.ledger),
    );
    conclude(&of_head, after, options, |check, outcome| {
        let old = before.get(check).map_or(&[][..], |outcome| &outcome.findings);
        Some(compare::label((base.memory, old), (head.memory, &outcome.findings), &renames))
    })
}

fn subject<'a>(side: Side<'a>, scope: &'a Scope, options: &Options) -> Subject<'a> {
    Subject { memory: side.memory, index: side.index, scope, deep: options.deep }
}

fn run(subject: &Subject, ledger: Option<&Ledger>, base: Option<&Ledger>) -> Outcomes {
    let mut outcomes: Outcomes =
        RULES.par_iter().map(|rule| (rule.id, (rule.run)(subject).sorted())).collect();
    for (check, mut outcome) in
        ledger.into_iter().flat_map(|ledger| state::consistency(ledger, subject.memory, base))
    {
        outcome.findings.retain(|finding| {
            !location::is_document(&finding.place.path)
                || subject.scope.reaches_into(&finding.place.path)
        });
        outcomes.insert(check, outcome.sorted());
    }
    outcomes
}

fn conclude(
    subject: &Subject,
    outcomes: Outcomes,
    options: &Options,
    label: impl Fn(&str, &Outcome) -> Option<Vec<Change>>,
) -> Verification {
    let mut gaps = beyond_the_workspace(subject).gaps;
    let (mut checks, mut findings, mut totals) = (BTreeMap::new(), Vec::new(), BTreeMap::new());
    for (check, outcome) in outcomes {
        gaps.extend(outcome.gaps.iter().filter(|(gap, _)| gap.effect != Effect::Skip));
        let labels = label(check, &outcome).unwrap_or_default();
        let (aggregate, mut details) = outcome.summarise(check);
        for (detail, change) in details.iter_mut().zip(labels) {
            detail.change = Some(change);
        }
        checks.insert(check, aggregate);
        findings.extend(details);
    }
    findings.iter().for_each(|detail| *totals.entry(detail.severity).or_default() += 1);
    let ok = !findings.iter().any(|detail| options.denies(detail));
    let omitted = report::arrange(&mut findings, options.details);
    let coverage = Coverage {
        documents: subject.documents().count(),
        facts: subject.documents().map(|document| document.facts.len()).sum(),
        unassessed: gaps.values().sum(),
    };
    let not_assessed = gaps.into_iter().map(|(gap, count)| (gap.name, count)).collect();
    let scope = subject.scope.describe();
    Verification {
        version: PROTOCOL_VERSION,
        ok,
        findings,
        omitted,
        checks,
        coverage,
        not_assessed,
        scope,
        totals,
    }
}

/// Counts what agents may read and no rule can: it is not in the workspace, or not a document.
fn beyond_the_workspace(subject: &Subject) -> Outcome {
    let (memory, scope) = (subject.memory, subject.scope);
    let mut outcome = Outcome::default();
    let holds_documents = |chosen: &RepoPath| {
        let itself = memory.tree.get(chosen.as_str()).map(|node| (chosen, node));
        itself
            .into_iter()
            .chain(memory.tree.below(chosen.as_str()))
            .any(|(path, _)| location::is_document(path))
    };
    outcome.leave_out(
        &gap::NO_DOCUMENT,
        scope.paths().iter().filter(|path| !holds_documents(path)).count(),
    );
    for (path, node) in memory.tree.iter() {
        match node {
            Node::Submodule if scope.reaches_into(path) => outcome.leave_out(&gap::SUBMODULE, 1),
            Node::Symlink(_) if scope.covers_link(path) => match memory.tree.resolve("", path) {
                Target::File(file)
                    if location::is_document(&file) || !location::is_document(path) => {}
                Target::Folder(_) => {}
                _ => outcome.leave_out(&gap::FOREIGN_SYMLINK, 1),
            },
            _ => {}
        }
    }
    for document in memory
        .instructions(&scope.kinds)
        .into_iter()
        .filter(|document| scope.covers(&document.path))
    {
        for mention in &document.body.mentions {
            match memory.import_target(document, mention) {
                Target::File(file) if location::is_document(&file) => {}
                Target::File(_) | Target::Outside | Target::Unlisted(_) => {
                    outcome.leave_out(&gap::FOREIGN_IMPORT, 1)
                }
                Target::Folder(_) | Target::Missing | Target::Loop => {}
            }
        }
    }
    outcome
}
