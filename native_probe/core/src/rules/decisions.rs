//! CHG-2: an accepted decision keeps its words.

use super::comparison::Comparison;
use super::rule::{Rule, Run};
use crate::base::printable::quote;
use crate::model::change::decisions::Rewrite;
use crate::report::finding::{Code, Finding, Hook, Outcome};

pub static RULE: Rule = Rule {
    id: "CHG-2",
    title: "decisions",
    codes: &[&DECISION_REWRITTEN],
    manual: include_str!("decisions.md"),
    run: Run::Change(run),
};

static DECISION_REWRITTEN: Code = Code::warn(
    "decision-rewritten",
    "An accepted decision is deleted, or the words of one of its paragraphs change.",
    "Restore the record, and write a new one that supersedes it.",
)
.in_hook(Hook::Ask);

fn run(change: &Comparison) -> Outcome {
    change.set.rewrites().iter().map(finding).collect()
}

fn finding(Rewrite { path, old, gone, added }: &Rewrite) -> Finding {
    let finding = match (added, &gone[..]) {
        (Some(added), [first, more @ ..]) => {
            let line =
                added.iter().map(|new| new.line).min_by_key(|line| line.abs_diff(first.line));
            let others = match more.len() {
                0 => String::new(),
                more => format!(", and {more} more"),
            };
            let was = quote(old.text.line(first.line).trim());
            let message =
                format!("this accepted decision no longer has the paragraph {was}{others}");
            DECISION_REWRITTEN.on_line(path, line, message)
        }
        _ => DECISION_REWRITTEN.in_file(path, "this accepted decision is deleted"),
    };
    finding.about(gone.iter().map(|paragraph| &paragraph.words))
}
