//! Runs the rules on one workspace, or on a base and a head, and gives the result.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde::Serialize;

use crate::base::digest::Digest;
use crate::base::path::RepoPath;
use crate::model::change::acceptances::Acceptances;
use crate::model::change::renames::Renames;
use crate::model::change::set::ChangeSet;
use crate::model::change::summary::Summary;
use crate::model::facts::index::Index;
use crate::model::loading::agent_files::AgentFiles;
use crate::model::workspace::memory::Memory;
use crate::model::workspace::scope::Scope;
use crate::model::workspace::tree::{Listing, Node, Target};
use crate::report::finding::{Finding, Outcome, Severity};
use crate::report::gap::{self, Effect};
use crate::report::labels;
use crate::report::result::{self, Aggregate, Detail, Label, PROTOCOL_VERSION, Status, Tally};
use crate::rules::comparison::Comparison;
pub use crate::rules::options::{IndexUse, Options};
use crate::rules::rule::Run;
use crate::rules::subject::Subject;
use crate::rules::{RULES, text, unreadable};
use crate::syntax::acceptance::Acceptance;
use crate::syntax::document::Document;
use crate::syntax::kind::is_markdown;

/// A workspace, with what the checks of its ledger found.
pub struct Side<'a> {
    pub memory: &'a Memory,
    pub files: AgentFiles,
    pub index: &'a Index,
    pub ledger: Vec<(&'static str, Outcome)>,
}

impl Side<'_> {
    fn scope<'o>(&mut self, options: &'o Options) -> Scope<'o> {
        Scope::with(std::mem::take(&mut self.files), self.memory, &options.selection)
    }
}

/// The result of `syn verify` and `syn diff`.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
pub struct Verification {
    pub version: u32,
    pub ok: bool,
    pub findings: Vec<Detail>,
    /// How many findings are counted in `checks` and not listed.
    pub omitted: usize,
    pub checks: BTreeMap<&'static str, Aggregate>,
    pub coverage: Coverage,
    /// `coverage.unassessed` by cause.
    #[serde(rename = "not_assessed")]
    pub not_checked: BTreeMap<&'static str, usize>,
    /// With a base: how many warnings of each code are new and not accepted.
    pub new: Option<BTreeMap<&'static str, usize>>,
    /// The fingerprints of the warnings that are accepted.
    pub accepted: BTreeSet<Digest>,
    /// Present in the result of `memory-ci audit`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub audit: Option<Tally>,
    /// The scope in words.
    #[serde(skip)]
    pub scope: &'static str,
    /// How many findings there are of each severity, listed or not.
    #[serde(skip)]
    pub totals: BTreeMap<Severity, usize>,
    /// How many of the warnings among them deny.
    #[serde(skip)]
    pub denying_warnings: usize,
    /// The required invariants that were not checked in full.
    #[serde(skip)]
    pub unmet: Vec<String>,
    /// Whether the caller asked for only the new findings.
    #[serde(skip)]
    pub only_new: bool,
    /// Whether any warning denies.
    #[serde(skip)]
    pub is_strict: bool,
    #[serde(skip)]
    pub summary: Option<Summary>,
    /// The acceptance files that the change adds, with no secret in their reasons.
    #[serde(skip)]
    pub acceptances: Vec<(RepoPath, Acceptance)>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
pub struct Coverage {
    pub documents: usize,
    pub facts: usize,
    #[serde(rename = "unassessed")]
    pub not_checked: usize,
}

/// The outcome of each check, by its name.
type Outcomes = BTreeMap<&'static str, Outcome>;
/// Whether each of a check's findings is new. A check that is left out has only new ones.
type Labels = BTreeMap<&'static str, Vec<Label>>;

pub fn verify(mut side: Side, options: &Options) -> Verification {
    let scope = side.scope(options);
    let subject = Subject::new(side.memory, side.index, &scope, options);
    let mut outcomes = invariants(&subject, side.ledger, options, |_| true);
    outcomes.par_extend(RULES.par_iter().filter_map(|rule| match rule.run {
        Run::Past(run) if side.memory.history.is_some() => {
            Some((rule.id, options.policy.filter(run(&subject, None)).sorted()))
        }
        _ => None,
    }));
    conclude(&subject, outcomes, None, &Acceptances::default(), options)
}

/// Verifies the head, labels each finding by whether the base had it, and runs the change rules.
pub fn diff(mut base: Side, mut head: Side, options: &Options) -> Verification {
    let renames = Renames::find(base.memory, head.memory);
    let (mut base_scope, mut head_scope) =
        rayon::join(|| base.scope(options), || head.scope(options));
    head_scope.widen(&base_scope, |path| renames.in_head(path));
    // A file that is renamed into the scope was not checked before, so its faults are new.
    base_scope.widen(&head_scope, RepoPath::clone);
    head_scope.vaults.confirm(&base_scope.vaults, base.memory);
    base_scope.vaults = head_scope.vaults.clone();
    let of_base = Subject::new(base.memory, base.index, &base_scope, options);
    let mut of_head = Subject::new(head.memory, head.index, &head_scope, options);
    of_head.ignoring = base.memory;

    let set = ChangeSet::new(base.memory, head.memory, &renames, &base_scope);
    let acceptances = Acceptances::between(base.memory, head.memory);
    let comparison =
        Comparison { base: &of_base, head: &of_head, renames: &renames, set, acceptances };
    let changes = || {
        let rules = RULES.par_iter().filter_map(|rule| {
            let outcome = match rule.run {
                Run::Change(run) => run(&comparison),
                Run::Past(run) => run(&of_head, Some(&comparison)),
                Run::Invariant(_) => return None,
            };
            Some((rule.id, options.policy.filter(outcome).sorted()))
        });
        rules.collect::<Outcomes>()
    };
    let (mut after, changes) =
        rayon::join(|| invariants(&of_head, head.ledger, options, |_| true), changes);

    // The base is asked only about what the head has.
    let before = invariants(&of_base, base.ledger, options, |id| !after[id].findings.is_empty());
    let labels = before.iter().filter_map(|(&check, old)| {
        let new = (head.memory, &after.get(check)?.findings[..]);
        Some((check, labels::label((base.memory, &old.findings), new, &renames)))
    });
    let mut labels: Labels = labels.collect();
    labels.extend(changes.iter().map(|(&check, outcome)| {
        let label = |finding: &Finding| if finding.is_old { Label::Existing } else { Label::New };
        (check, outcome.findings.iter().map(label).collect())
    }));
    after.extend(changes);
    let summary = || {
        Summary::of(
            (base.memory, &base_scope),
            (head.memory, &head_scope),
            &comparison.set,
            &renames,
        )
    };
    let mut result = conclude(&of_head, after, Some(labels), &comparison.acceptances, options);
    redact(&mut result.findings, |path| base.memory.text(&renames.in_base(path)));
    for loss in result.findings.iter_mut().filter_map(|detail| detail.loss.as_mut()) {
        if let Some(document) = base.memory.text(&loss.from) {
            loss.lines.iter_mut().for_each(|line| *line = document.redact(line));
        }
    }
    let mut acceptances = comparison.acceptances.added.clone();
    for (path, Acceptance { reason, .. }) in &mut acceptances {
        *reason = head.memory.text(path).map(|file| file.redact(reason)).unwrap_or_default();
    }
    Verification { summary: options.summarises.then(summary), acceptances, ..result }
}

/// Takes the secrets of the documents that a finding points to out of its messages.
fn redact<'a>(
    findings: &mut [Detail],
    document: impl Fn(&RepoPath) -> Option<&'a Document> + Sync,
) {
    findings.par_iter_mut().for_each(|Detail { place, related, .. }| {
        let places = || related.iter().chain([&*place]);
        if places().any(|place| place.message.contains('"')) {
            for document in Vec::from_iter(places().filter_map(|place| document(&place.path))) {
                for place in related.iter_mut().chain([&mut *place]) {
                    place.message = document.redact(&place.message);
                }
            }
        }
    });
}

/// The same when only the base's ledger could be read: every finding is new.
pub fn diff_without_base(mut head: Side, options: &Options) -> Verification {
    let (scope, nothing) = (head.scope(options), Memory::default());
    let mut subject = Subject::new(head.memory, head.index, &scope, options);
    (subject.ignoring, subject.refused.key_files) = (&nothing, true);
    let mut outcomes = invariants(&subject, head.ledger, options, |_| true);

    // The repair of a base must not get past what guards an agent, so each such finding is taken for new.
    let empty_scope = Scope::new(&nothing, &options.selection);
    let empty = Subject::new(&nothing, &Index::Absent, &empty_scope, options);
    let renames = Renames::find(&nothing, head.memory);
    let set = ChangeSet::new(&nothing, head.memory, &renames, &empty_scope);
    // It is not known which acceptance files are new, so none counts.
    let acceptances = Acceptances::default();
    let comparison =
        Comparison { base: &empty, head: &subject, renames: &renames, set, acceptances };
    outcomes.par_extend(RULES.par_iter().filter(|rule| rule.is_about_change()).map(|rule| {
        let mut outcome = match rule.run {
            Run::Change(run) if rule.guards() => options.policy.filter(run(&comparison)).sorted(),
            _ => Outcome::default(),
        };
        outcome.leave_out(&gap::NO_BASE, 1);
        (rule.id, outcome)
    }));
    conclude(&subject, outcomes, Some(Labels::new()), &comparison.acceptances, options)
}

/// The outcomes of the invariants that are `wanted`, and those of the `ledger` within the scope.
fn invariants(
    subject: &Subject,
    mut ledger: Vec<(&'static str, Outcome)>,
    options: &Options,
    wanted: impl Fn(&str) -> bool + Sync,
) -> Outcomes {
    let is_in_scope = |path: &RepoPath| !is_markdown(path) || subject.scope.reaches_into(path);
    for (_, outcome) in &mut ledger {
        outcome.findings.retain(|finding| is_in_scope(&finding.place.path));
    }
    let rules = RULES.par_iter().filter_map(|rule| match rule.run {
        Run::Invariant(run) if wanted(rule.id) => Some((rule.id, run(subject))),
        _ => None,
    });
    rules.chain(ledger).map(|(id, outcome)| (id, options.policy.filter(outcome).sorted())).collect()
}

pub(crate) fn conclude(
    subject: &Subject,
    mut outcomes: Outcomes,
    labels: Option<Labels>,
    acceptances: &Acceptances,
    options: &Options,
) -> Verification {
    // A new finding could hide among those that were dropped, so such a file fails.
    let flooded: BTreeSet<_> =
        outcomes.values().flat_map(|outcome| outcome.flooded.clone()).collect();
    outcomes
        .entry(text::RULE.id)
        .or_default()
        .findings
        .extend(flooded.iter().map(unreadable::flooded));
    let mut left_out = beyond_the_workspace(subject);
    let (mut checks, mut findings) = (BTreeMap::new(), Vec::new());
    for (check, outcome) in outcomes {
        for (gap, &count) in outcome.gaps.iter().filter(|(gap, _)| gap.effect != Effect::Skip) {
            left_out.leave_out(gap, count);
        }
        let (aggregate, mut details) = outcome.summarise(check);
        for (at, detail) in details.iter_mut().enumerate() {
            detail.change = labels.as_ref().map(|labels| {
                labels.get(check).and_then(|labels| labels.get(at)).copied().unwrap_or(Label::New)
            });
            options.policy.judge(detail, acceptances);
        }
        checks.insert(check, aggregate);
        findings.extend(details);
    }
    let (mut totals, mut new, mut accepted) = (BTreeMap::new(), BTreeMap::new(), BTreeSet::new());
    for detail in &findings {
        *totals.entry(detail.severity).or_default() += 1;
        if detail.accepted {
            accepted.insert(detail.fingerprint);
        } else if detail.severity == Severity::Warn && detail.change == Some(Label::New) {
            *new.entry(detail.code.name).or_default() += 1;
        }
    }
    let mut unmet = options.policy.require.clone();
    unmet.retain(|id| {
        checks
            .get(id.as_str())
            .is_none_or(|check| matches!(check.status, Status::Skip | Status::Partial))
    });
    let denying = || findings.iter().filter(|detail| detail.denies);
    let (ok, denying_warnings) = (
        denying().next().is_none() && unmet.is_empty(),
        denying().filter(|detail| detail.severity == Severity::Warn).count(),
    );
    let all = findings.len();
    findings.retain(|detail| {
        !options.only_new || detail.change != Some(Label::Existing) || detail.denies
    });
    let omitted = (all - findings.len()) + result::arrange(&mut findings, options.details);
    redact(&mut findings, |path| subject.memory.text(path));
    let coverage = Coverage {
        documents: subject.documents().count(),
        facts: subject.documents().map(|document| document.facts.len()).sum(),
        not_checked: left_out.gaps.values().sum(),
    };
    Verification {
        version: PROTOCOL_VERSION,
        ok,
        findings,
        omitted,
        checks,
        coverage,
        not_checked: left_out.gaps.into_iter().map(|(gap, count)| (gap.name, count)).collect(),
        new: labels.map(|_| new),
        accepted,
        audit: None,
        scope: subject.scope.describe(),
        totals,
        denying_warnings,
        unmet,
        only_new: options.only_new,
        is_strict: options.policy.strict,
        summary: None,
        acceptances: Vec::new(),
    }
}

/// Counts what agents may read and no rule can: it is not in the workspace, or not a document.
fn beyond_the_workspace(subject: &Subject) -> Outcome {
    let (memory, scope) = (subject.memory, subject.scope);
    let mut outcome = Outcome::default();
    let holds_documents = |chosen: &RepoPath| {
        let (tree, at) = (&memory.tree, chosen.as_str());
        tree.entry(at).into_iter().chain(tree.below(at)).any(|(path, _)| is_markdown(path))
    };
    outcome.leave_out(
        &gap::NO_DOCUMENT,
        scope.paths().iter().filter(|path| !holds_documents(path)).count(),
    );
    let excluded =
        memory.documents.keys().filter(|path| scope.excludes(path) && scope.chooses(path));
    outcome.leave_out(&gap::EXCLUDED, excluded.count());
    for (path, node) in memory.tree.special() {
        match node {
            Node::Submodule(_) if scope.reaches_into(path) => outcome.leave_out(&gap::SUBMODULE, 1),
            Node::Symlink(_) if scope.covers_link(path) => match memory.tree.resolve("", path) {
                Target::File(file) if is_markdown(&file) || !is_markdown(path) => {}
                Target::Folder(folder)
                    if path.is_within(folder.as_str()) && scope.files.links.contains(path) =>
                {
                    outcome.leave_out(&gap::FOREIGN_SYMLINK, 1)
                }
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
                Target::File(file) if is_markdown(&file) || memory.others.contains_key(&file) => {}
                Target::File(_) | Target::Outside | Target::Unlisted(_) => {
                    outcome.leave_out(&gap::FOREIGN_IMPORT, 1)
                }
                Target::Missing
                    if subject
                        .ignored(document.path.parent(), &mention.path().into())
                        .is_some() =>
                {
                    outcome.leave_out(&gap::FOREIGN_IMPORT, 1)
                }
                Target::Folder(_) | Target::Missing | Target::Loop => {}
            }
        }
    }
    outcome
}
