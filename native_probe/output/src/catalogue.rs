//! The one catalogue of all that `syn` names: findings' codes, checks, gaps and rejections.

use syn_core::audit;
use syn_core::base::near;
use syn_core::base::printable::quote;
use syn_core::report::finding::{Code, Severity};
use syn_core::report::gap::{self, Effect};
use syn_core::rules::RULES;
use syn_core::rules::rule::Rule;
use syn_ledger::admission::rejection::GUARDS;
use syn_ledger::state::{STATE_CHECKS, SURFACES};

/// Every code, with the check that reports it.
pub fn codes() -> impl Iterator<Item = (&'static str, &'static Code)> {
    let checks = RULES
        .iter()
        .map(|rule| (rule.id, rule.codes))
        .chain(SURFACES.iter().chain(STATE_CHECKS).copied())
        .chain([audit::report::CHECK]);
    checks.flat_map(|(check, codes)| codes.iter().map(move |&code| (check, code)))
}

/// The code of this name, or an error that offers the nearest.
pub fn code(name: &str) -> Result<&'static Code, String> {
    codes()
        .map(|(_, code)| code)
        .find(|code| code.name == name)
        .ok_or_else(|| unknown(name, codes().map(|(_, code)| code.name)))
}

fn unknown<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let hint = match near::miss(name, known) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => "`explain` without a code lists them".into(),
    };
    format!("there is no code {}; {hint}", quote(name))
}

/// One code, as `explain` lists it.
pub struct Entry {
    pub name: String,
    /// The check that reports it, or what else it is.
    pub group: &'static str,
    pub effect: &'static str,
    pub meaning: &'static str,
    pub help: &'static str,
}

pub fn entries() -> impl Iterator<Item = Entry> {
    let findings = codes().map(|(group, code)| Entry {
        name: code.name.into(),
        group,
        effect: code.severity.name(),
        meaning: code.meaning,
        help: code.help,
    });
    findings.chain(gaps()).chain(rejections())
}

pub(crate) fn gaps() -> impl Iterator<Item = Entry> {
    gap::ALL.iter().map(|gap| Entry {
        name: gap.name.into(),
        group: "not checked",
        effect: match gap.effect {
            Effect::Skip => "skip",
            Effect::Partial => "partial",
            Effect::Counted => "counted",
        },
        meaning: gap.meaning,
        help: gap.help,
    })
}

pub(crate) fn rejections() -> impl Iterator<Item = Entry> {
    GUARDS.iter().map(|&(guard, meaning, help)| Entry {
        name: guard.to_string(),
        group: "ledger write",
        effect: "rejected",
        meaning,
        help,
    })
}

/// Markdown on a code, or on all the codes of a check such as `INV-5` or `storage`.
pub fn explain(name: &str) -> Result<String, String> {
    if let Some(rule) = RULES.iter().find(|rule| rule.id.eq_ignore_ascii_case(name)) {
        return Ok(of_rule(rule));
    }
    if let Some((_, codes)) = SURFACES.iter().chain(STATE_CHECKS).find(|(check, _)| *check == name)
    {
        let codes: Vec<String> = codes.iter().map(|code| of_code(code, "")).collect();
        return Ok(format!("## {name}\n\nA check of the ledger.\n\n{}", codes.join("\n")));
    }
    if let Ok(code) = code(name) {
        let rule = RULES.iter().find(|rule| rule.codes.iter().any(|own| own.name == name));
        return Ok(rule.map_or_else(
            || of_code(code, ""),
            |rule| introduction(rule) + &of_code(code, section(rule, code)),
        ));
    }
    let all: Vec<Entry> = entries().collect();
    let Entry { name, group, effect, meaning, help } = all
        .iter()
        .find(|entry| entry.name.eq_ignore_ascii_case(name))
        .ok_or_else(|| unknown(name, all.iter().map(|entry| entry.name.as_str())))?;
    Ok(format!("### {name}\n\n**{group}, {effect}:** {meaning}\n\n**To fix:** {help}\n"))
}

pub(crate) fn of_rule(rule: &Rule) -> String {
    let codes: Vec<String> =
        rule.codes.iter().map(|code| of_code(code, section(rule, code))).collect();
    introduction(rule) + &codes.join("\n")
}

fn introduction(rule: &Rule) -> String {
    let text = rule.manual.split("### ").next().unwrap_or_default();
    format!("## {} {}\n\n{text}", rule.id, rule.title)
}

fn section(rule: &Rule, code: &Code) -> &'static str {
    let heading = format!("### {}\n\n", code.name);
    let below = rule.manual.split_once(&heading).map_or("", |(_, below)| below);
    below.split("\n### ").next().unwrap_or_default()
}

fn of_code(code: &Code, details: &str) -> String {
    let effect = match code.severity {
        Severity::Fail => "Fails",
        Severity::Warn if code.denied_when_new => "Warns, and denies when new",
        Severity::Warn => "Warns",
        Severity::Note => "A note for the reviewer",
    };
    let gap = if details.is_empty() { "" } else { "\n" };
    format!(
        "### {}\n\n**{effect}.** {}\n\n**To fix:** {}\n{gap}{details}",
        code.name, code.meaning, code.help
    )
}
