//! Results for people: each finding with its source line and remedy, then what was examined.

use std::io::{self, Write};

use syn_core::finding::{Place, Severity};
use syn_core::gap;
use syn_core::memory::Memory;
use syn_core::printable::shorten;
use syn_core::report::{Aggregate, Change, Detail, Status};
use syn_core::rules::RULES;
use syn_core::state::{SURFACES, State};
use syn_core::verify::{Options, Verification};

use super::{count, table};

/// How much of a source line is shown, in characters.
const LINE_LENGTH: usize = 160;

pub fn verification(
    out: &mut dyn Write,
    result: &Verification,
    memory: &Memory,
    options: &Options,
) -> io::Result<()> {
    findings(out, &result.findings, result.omitted, memory)?;
    let (documents, facts) =
        (count(result.coverage.documents, "document"), count(result.coverage.facts, "fact"));
    writeln!(out, "Examined {documents} and {facts} in {}.", result.scope)?;
    for rule in RULES {
        if let Some(check) = result.checks.get(rule.id).filter(|check| check.status == Status::Skip)
        {
            writeln!(out, "Not run: {} {} ({}).", rule.id, rule.title, reasons(check))?;
        }
    }
    for (name, number) in &result.not_assessed {
        writeln!(out, "Not assessed: {} ({number}).", meaning(name))?;
    }
    writeln!(out, "Not assessed: whether any statement is true.")?;

    let total = |severity| result.totals.get(&severity).copied().unwrap_or(0);
    let found = format!(
        "{}, {}",
        count(total(Severity::Fail), "failure"),
        count(total(Severity::Warn), "warning")
    );
    match (result.ok, total(Severity::Fail)) {
        (true, _) => writeln!(out, "Passed: {found}."),
        (false, 0) if options.strict => {
            writeln!(out, "Denied: {found}; with --strict, any warning denies.")
        }
        (false, 0) => {
            writeln!(out, "Denied: {found}; the change introduces a warning that denies when new.")
        }
        (false, _) => writeln!(out, "Denied: {found}."),
    }
}

pub fn state(out: &mut dyn Write, state: &State) -> io::Result<()> {
    findings(out, &state.findings, state.omitted, &Memory::default())?;
    let surfaces = SURFACES.iter().map(|&(name, _)| (name, state.surfaces.get(name)));
    let checks = surfaces
        .chain([("authority", state.authority.as_ref()), ("history", state.history.as_ref())]);
    let rows = checks.filter_map(|(name, check)| {
        Some([name.to_owned(), check?.status.name().into(), reasons(check?)])
    });
    table(out, &rows.collect::<Vec<_>>())?;
    if let Some(root) = state.baseline.entry {
        let (entries, earlier) =
            (count(state.baseline.entries, "entry"), state.baseline.earlier_history);
        writeln!(out, "Examined {entries} from {root:.12} on; earlier history is {earlier}.")?;
    }
    if let Some(witnessed) = state.witnessed {
        writeln!(
            out,
            "The witness covers {}, with {} after it.",
            count(witnessed.covered, "entry"),
            witnessed.following
        )?;
    }
    match (state.ok, state.findings.iter().any(|finding| finding.severity == Severity::Fail)) {
        (true, _) => writeln!(out, "Passed: the state is {}.", state.status.name()),
        (false, true) => writeln!(out, "Denied: a check fails."),
        (false, false) => writeln!(out, "Denied: this profile requires every surface to pass."),
    }
}

pub fn findings(
    out: &mut dyn Write,
    details: &[Detail],
    omitted: usize,
    memory: &Memory,
) -> io::Result<()> {
    for detail in details {
        let change = match detail.change {
            Some(Change::New) => " (new)",
            Some(Change::Existing) => " (existing)",
            None => "",
        };
        writeln!(
            out,
            "{}[{}]{change}: {}",
            detail.severity.name(),
            detail.code.name,
            detail.place.message
        )?;
        source(out, &detail.place, "", memory)?;
        for related in &detail.related {
            source(out, related, &format!(": {}", related.message), memory)?;
        }
        writeln!(out, "  help: {}\n", detail.code.remedy)?;
    }
    if omitted > 0 {
        writeln!(out, "{} not shown; use --details all.\n", count(omitted, "more finding"))?;
    }
    Ok(())
}

fn source(out: &mut dyn Write, place: &Place, label: &str, memory: &Memory) -> io::Result<()> {
    let Some(line) = place.line else {
        return writeln!(out, "  --> {}{label}", place.path);
    };
    writeln!(out, "  --> {}:{line}{label}", place.path)?;
    match memory.document(&place.path) {
        Some(document) => writeln!(
            out,
            "{line:>6} | {}",
            shorten(document.text.line(line), LINE_LENGTH).replace(r"\u{9}", "    ")
        ),
        None => Ok(()),
    }
}

fn reasons(aggregate: &Aggregate) -> String {
    aggregate.reasons.iter().map(|reason| meaning(reason)).collect::<Vec<_>>().join("; ")
}

/// A gap in words. A finding's code stands for itself.
fn meaning(reason: &str) -> &str {
    gap::ALL.iter().find(|gap| gap.name == reason).map_or(reason, |gap| gap.meaning)
}
