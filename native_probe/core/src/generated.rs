//! The files that are generated from the registries. These tests fail when one is out of date,
//! and `make generate` rewrites them.

use expect_test::expect_file;

use crate::finding::Code;
use crate::gap;
use crate::ledger::{admit::Verdict, entry::KINDS, proposal::Proposal};
use crate::location::{self, Kind, LOCATIONS, Place};
use crate::report::PROTOCOL_VERSION;
use crate::rules::RULES;
use crate::state::{STATE_CHECKS, SURFACES, State};
use crate::verify::Verification;

fn check(path: &str, content: &str) {
    expect_file![format!("{}/../../{path}", env!("CARGO_MANIFEST_DIR"))].assert_eq(content);
}

fn lines<T>(items: impl IntoIterator<Item = T>, line: impl Fn(T) -> String) -> String {
    items.into_iter().map(|item| line(item) + "\n").collect()
}

#[test]
fn python_registry() {
    let severities = |codes: &[&Code]| {
        lines(codes, |code| format!("        {:?}: {:?},", code.name, code.severity.name()))
    };
    let invariants = lines(RULES, |rule| {
        format!("    {:?}: ({:?}, {{\n{}    }}),", rule.id, rule.title, severities(rule.codes))
    });
    let checks = |checks: &[(&str, &[&Code])]| {
        lines(checks, |(name, codes)| format!("    {name:?}: {{\n{}    }},", severities(codes)))
    };
    let (surfaces, state_checks) = (checks(SURFACES), checks(STATE_CHECKS));
    let kinds = lines(KINDS, |kind| format!("    {kind:?},"));
    let gaps = lines(gap::ALL, |gap| format!("    {:?}: {:?},", gap.name, gap.meaning));
    let names = lines(
        [
            ("MARKDOWN_SUFFIXES", location::MARKDOWN_SUFFIXES),
            ("AGENT_FILE_NAMES", location::AGENT_FILE_NAMES),
            ("BUILD_FILE_NAMES", location::BUILD_FILE_NAMES),
            ("BUILD_FILE_SUFFIXES", location::BUILD_FILE_SUFFIXES),
            ("DEPENDENCY_FOLDERS", location::DEPENDENCY_FOLDERS),
        ],
        |(name, values)| {
            format!("{name} = (\n{})", lines(values, |value| format!("    {value:?},")))
        },
    );
    let module = format!(
        r#""""Names and codes shared with `syn`. Generated from the Rust registry by `make generate`."""

PROTOCOL_VERSION = {PROTOCOL_VERSION}

# Each invariant's title, and the severity of each code that it reports.
INVARIANTS: dict[str, tuple[str, dict[str, str]]] = {{
{invariants}}}

# The severity of each code that a surface reports.
SURFACES: dict[str, dict[str, str]] = {{
{surfaces}}}

# The same for the checks that run beside the surfaces.
STATE_CHECKS: dict[str, dict[str, str]] = {{
{state_checks}}}

ENTRY_KINDS = (
{kinds})

# Why an aggregate is `skip` or `partial`, or why something counts as unassessed.
GAPS: dict[str, str] = {{
{gaps}}}

# File names are compared in lower case; folder names exactly.
{names}"#
    );
    check("memory_ci/gate/registry.py", &module);
}

fn schema<T: schemars::JsonSchema>(name: &str) {
    let settings = schemars::generate::SchemaSettings::draft2020_12().for_serialize();
    let schema = settings.into_generator().into_root_schema_for::<T>();
    check(
        &format!("docs/schemas/{name}.schema.json"),
        &(serde_json::to_string_pretty(&schema).unwrap() + "\n"),
    );
}

#[test]
fn json_schemas() {
    schema::<Verification>("verification");
    schema::<State>("state");
    schema::<Proposal>("proposal");
    schema::<Verdict>("verdict");
}

fn code_table(codes: &[&Code]) -> String {
    let rows = lines(codes, |code| {
        let star = if code.denied_when_new { "\\*" } else { "" };
        format!(
            "| `{}` | {}{star} | {} | {} |",
            code.name,
            code.severity.name(),
            code.meaning,
            code.remedy
        )
    });
    format!("| Code | Severity | Meaning | Remedy |\n| --- | --- | --- | --- |\n{rows}")
}

#[test]
fn rule_reference() {
    let rules =
        lines(RULES, |rule| format!("## {} {}\n\n{}", rule.id, rule.title, code_table(rule.codes)));
    let surfaces = lines(SURFACES.iter().chain(STATE_CHECKS), |(name, codes)| {
        format!("### {name}\n\n{}", code_table(codes))
    });
    let gaps = lines(gap::ALL, |gap| {
        let effect = match gap.effect {
            gap::Effect::Skip => "the check is `skip`",
            gap::Effect::Partial => "the check is `partial`",
            gap::Effect::Counted => "counted",
        };
        format!("| `{}` | {} | {effect} |", gap.name, gap.meaning)
    });
    let page = format!(
        r"<!-- Generated from the Rust registry by `make generate`. -->

# Rules

A `fail` is never right, and always denies. A warning denies under `--strict`; one marked \* also denies in
`memory-ci check --base` when the change introduces it. A code never changes its meaning.

{rules}## Surfaces

These belong to a workspace with a [ledger](ledger.md).

{surfaces}## What is not assessed

| Reason | Meaning | Effect |
| --- | --- | --- |
{gaps}"
    );
    check("docs/rules.md", &page);
}

#[test]
fn scope_reference() {
    let list = |names: &[&str], suffix| {
        names.iter().map(|name| format!("`{name}{suffix}`")).collect::<Vec<_>>().join(", ")
    };
    let locations = lines(LOCATIONS, |(place, kind)| {
        let place = match place {
            Place::Named(names) => list(names, ""),
            Place::Under(folders) => list(folders, "/"),
            Place::NamedUnder(names, folder) => format!("{} in `{folder}/`", list(names, "")),
            Place::DatedUnder(folder) => format!("`YYYY-MM-DD*` in `{folder}/`"),
        };
        let kind = match kind {
            Kind::Instruction => "instruction",
            Kind::Log => "log",
            Kind::Decision => "decision",
            Kind::Volatile => "volatile state",
            Kind::Note => "note",
        };
        format!("| {place} | {kind} |")
    });
    let page = include_str!("scope.md.in")
        .replace("@SUFFIXES@", &list(location::MARKDOWN_SUFFIXES, ""))
        .replace("@DEPENDENCY_FOLDERS@", &list(location::DEPENDENCY_FOLDERS, "/"))
        .replace("@LOCATIONS@\n", &locations);
    check("docs/scope.md", &page);
}
