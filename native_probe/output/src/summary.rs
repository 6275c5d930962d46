//! The lines that close a result: what was checked, what was not, and the verdict.

use std::io::{self, Write};

use syn_core::report::finding::Severity;
use syn_core::report::gap;
use syn_core::report::result::{Aggregate, Detail, Status, Tally};
use syn_core::rules::RULES;
use syn_core::verify::Verification;

use crate::layout::count;

/// Facts and the index go unmentioned where there are none.
pub fn coverage(out: &mut dyn Write, result: &Verification) -> io::Result<()> {
    if result.audit.is_some() {
        return not_checked(result).try_for_each(|line| writeln!(out, "{line}"));
    }
    let facts = match result.coverage.facts {
        0 => String::new(),
        facts => format!(" and {}", count(facts, "fact")),
    };
    writeln!(
        out,
        "Checked {}{facts} in {}.",
        count(result.coverage.documents, "document"),
        result.scope
    )?;
    for rule in RULES {
        if let Some(check) = result.checks.get(rule.id)
            && check.status == Status::Skip
            && check.reasons != [gap::NO_INDEX.name]
        {
            writeln!(out, "Not run: {} {} ({}).", rule.id, rule.title, reasons(check))?;
        }
    }
    not_checked(result).try_for_each(|line| writeln!(out, "{line}"))?;
    writeln!(out, "Not checked: whether any statement is true.")
}

pub fn not_checked(result: &Verification) -> impl Iterator<Item = String> {
    result
        .not_checked
        .iter()
        .map(|(gap, number)| format!("Not checked: {} ({number}).", meaning(gap)))
}

/// A denial names its cause first, and then whatever else was found.
pub fn verdict(result: &Verification) -> String {
    let Some(Tally { asked, answered, standing, rejected }) = &result.audit else {
        return verdict_without(result, &[]);
    };
    let (asked, given) = (count(*asked, "line"), count(standing + rejected.len(), "verdict"));
    format!(
        "Asked about {asked}; the agent answered for {answered}. The evidence holds for {standing} of its {given}."
    )
}

/// The same for a reader who is not shown the findings that are `hidden`, of which none denies.
pub fn verdict_without(result: &Verification, hidden: &[&Detail]) -> String {
    let total = |severity| {
        let unseen = hidden.iter().filter(|it| it.severity == severity).count();
        result.totals.get(&severity).copied().unwrap_or(0) - unseen
    };
    let list = |counts: &[(usize, &str)]| {
        let found = counts.iter().filter(|&&(number, _)| number > 0);
        found.map(|&(number, noun)| count(number, noun)).collect::<Vec<_>>().join(", ")
    };
    let accepted = result.accepted.len() - hidden.iter().filter(|it| it.accepted).count();
    let denying = result.denying_warnings;
    let others = list(&[
        (total(Severity::Warn) - denying - accepted, "warning"),
        (accepted, "accepted warning"),
        (total(Severity::Note), "note"),
    ]);
    if result.ok {
        return if others.is_empty() { "Passed.".into() } else { format!("Passed: {others}.") };
    }
    let warning = if result.is_strict { "warning" } else { "new warning" };
    let found = list(&[(total(Severity::Fail), "failure"), (denying, warning)]);
    let unmet =
        result.unmet.iter().map(|id| format!("{id} is required and was not checked in full"));
    let causes = unmet.chain((!found.is_empty()).then_some(found)).collect::<Vec<_>>().join(", ");
    let strict = if result.is_strict && denying > 0 { ", under --strict" } else { "" };
    let also = if others.is_empty() { others } else { format!(" Also found: {others}.") };
    format!("Denied: {causes}{strict}.{also}")
}

pub fn omitted(number: usize) -> Option<String> {
    (number > 0).then(|| format!("{} not shown; use --details all.", count(number, "more finding")))
}

pub fn reasons(aggregate: &Aggregate) -> String {
    aggregate.reasons.iter().map(|reason| meaning(reason)).collect::<Vec<_>>().join("; ")
}

/// A gap in words. A finding's code stands for itself.
fn meaning(reason: &str) -> &str {
    gap::ALL.iter().find(|gap| gap.name == reason).map_or(reason, |gap| gap.meaning)
}
