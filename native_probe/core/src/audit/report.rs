//! The verdicts whose evidence holds, as a result that every format can show.

use serde::Deserialize;

use super::text::Shown;
use crate::base::path::RepoPath;
use crate::base::printable::shorten;
use crate::base::secrets::WITHHELD;
use crate::model::facts::index::Index;
use crate::model::workspace::memory::Memory;
use crate::model::workspace::scope::Scope;
use crate::report::finding::{Code, Finding, Outcome};
use crate::report::gap;
use crate::report::result::Tally;
use crate::rules::subject::Subject;
use crate::verify::{self, Options, Verification};

/// How many characters of a quote are shown.
const QUOTED: usize = 160;

pub static CHECK: (&str, &[&Code]) = ("audit", &[&WRONG_STATEMENT]);

static WRONG_STATEMENT: Code = Code::warn(
    "wrong-statement",
    "An agent judged a statement wrong, and its evidence holds. Only `memory-ci audit` reports this.",
    "The evidence is checked, but the judgement is an agent's. If you agree, correct the line.",
)
.beyond_the_gate();

#[derive(Deserialize)]
pub struct Verdict {
    path: RepoPath,
    line: u32,
    why: String,
    evidence: Vec<Evidence>,
}

#[derive(Deserialize)]
struct Evidence {
    says: String,
    /// The text that `says` ends in. It is shown unless it may be a secret.
    found: Option<Found>,
}

#[derive(Deserialize)]
struct Found {
    path: RepoPath,
    first: u32,
    last: u32,
    text: String,
}

/// Gives the bytes of any file.
pub type Read<'a> = &'a dyn Fn(&RepoPath) -> Option<Vec<u8>>;

impl Verdict {
    fn finding(&self, memory: &Memory, read: Read) -> Option<Finding> {
        let document = memory.text(&self.path)?;
        let (mut why, mut related) = (document.redact(&self.why), Vec::new());
        for Evidence { says, found } in &self.evidence {
            let Some(Found { path, first, last, text }) = found else {
                related.push((&self.path, None, document.redact(says)));
                continue;
            };
            let file = read(path).and_then(|bytes| Shown::new(memory, path, bytes));
            if file.is_some_and(|file| !file.has_secret_in(*first..=*last)) {
                related.push((path, Some(*first), format!("{says} \"{}\"", shorten(text, QUOTED))));
            } else {
                // With its number as the place, a format would show the line.
                why = why.replace(text, WITHHELD);
                related.push((path, None, format!("{says} what may be a secret, on line {first}")));
            }
        }
        let message = format!("an agent judges this wrong: {why}");
        let finding = WRONG_STATEMENT.on_line(&self.path, self.line, message);
        // An agent words its reason anew on each run, so only the line identifies the finding.
        let finding = finding.about([document.text.lines_from(self.line).next()?.1.trim()]);
        Some(related.into_iter().fold(finding, |finding, (path, line, says)| {
            finding.see_also(path, line, format!("evidence: {says}"))
        }))
    }
}

/// `None` if a verdict is about a line that is not there.
pub fn of(
    memory: &Memory,
    verdicts: &[Verdict],
    tally: Tally,
    read: Read,
    options: &Options,
) -> Option<Verification> {
    let mut outcome: Outcome =
        verdicts.iter().map(|it| it.finding(memory, read)).collect::<Option<_>>()?;
    outcome.leave_out(&gap::UNANSWERED, tally.asked.saturating_sub(tally.answered));
    let scope = Scope::new(memory, &options.selection);
    let subject = Subject::new(memory, &Index::Absent, &scope, options);
    let outcomes = [(CHECK.0, options.policy.filter(outcome).sorted())].into();
    let mut result = verify::conclude(&subject, outcomes, None, &Default::default(), options);
    result.checks.retain(|&check, _| check == CHECK.0);
    Some(Verification { audit: Some(tally), ..result })
}
