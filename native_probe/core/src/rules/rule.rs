//! What a rule is.

use super::comparison::Comparison;
use super::subject::Subject;
use crate::report::finding::{Code, Outcome};

pub struct Rule {
    pub id: &'static str,
    pub title: &'static str,
    pub codes: &'static [&'static Code],
    /// Markdown, with a `###` section for each code. Tests run its examples.
    pub manual: &'static str,
    pub(crate) run: Run,
}

pub(crate) enum Run {
    Invariant(fn(&Subject) -> Outcome),
    Change(fn(&Comparison) -> Outcome),
    /// About a change, or without a base, about those in the history.
    Past(fn(&Subject, Option<&Comparison>) -> Outcome),
}

impl Rule {
    /// Whether it reports anything that guards an agent.
    pub fn guards(&self) -> bool {
        self.codes.iter().any(|code| code.guards)
    }

    /// Whether it needs a base to compare with.
    pub fn is_about_change(&self) -> bool {
        !matches!(self.run, Run::Invariant(_))
    }
}
