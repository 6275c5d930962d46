//! Where findings are reported, and what the caller makes of warnings. Nothing here can excuse a `fail`.
//!
//! A policy file of any schema becomes this one value, in memory_ci/policy/policy.py. It reaches
//! `syn` and the probe as JSON, and `syn`'s flags build the same value.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::finding::{Code, Finding, Outcome, Severity};
use super::gap;
use super::result::{Detail, Label};
use crate::base::digest::Digest;
use crate::base::globs::Globs;
use crate::model::change::acceptances::Acceptances;
use crate::model::workspace::scope::Extent;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    pub scope: Extent,
    pub include: Globs,
    pub exclude: Globs,
    /// Whether any warning denies.
    pub strict: bool,
    /// The warnings that deny when a change introduces them; `None` for the built-in ones.
    pub deny_new: Option<Vec<String>>,
    pub ignore: Vec<Ignore>,
    /// The fingerprints of deliberate warnings.
    pub accept: BTreeSet<Digest>,
    /// Whether the acceptance files that a change adds count too. The gate never sets this.
    pub acceptance_files: bool,
    /// The invariants that deny unless they were checked in full.
    pub require: Vec<String>,
    /// Whether every symlink fails, wherever it lies.
    pub no_symlinks: bool,
    /// The same for every private key file that is not excluded.
    pub no_key_files: bool,
}

/// It is written `CODE` or `CODE:GLOB`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Ignore {
    pub code: String,
    /// `None` is everywhere.
    paths: Option<Globs>,
}

impl TryFrom<String> for Ignore {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Ok(match text.split_once(':') {
            Some((code, glob)) => {
                Self { code: code.into(), paths: Some(vec![glob.to_owned()].try_into()?) }
            }
            None => Self { code: text, paths: None },
        })
    }
}

impl Policy {
    /// Says whether a finding is accepted, and whether it alone makes the result a denial.
    pub(crate) fn judge(&self, detail: &mut Detail, files: &Acceptances) {
        let Detail { fingerprint, code, place, .. } = &*detail;
        let is_in_file = self.acceptance_files && files.has(fingerprint, code.name, &place.path);
        detail.accepted =
            detail.severity == Severity::Warn && (self.accept.contains(fingerprint) || is_in_file);
        detail.denies = match detail.severity {
            Severity::Fail => true,
            Severity::Warn if !detail.accepted => {
                self.strict || (detail.change == Some(Label::New) && self.denies_new(detail.code))
            }
            Severity::Warn | Severity::Note => false,
        };
    }

    fn denies_new(&self, code: &Code) -> bool {
        let is_listed = |names: &Vec<String>| names.iter().any(|name| name == code.name);
        code.is_gated && self.deny_new.as_ref().map_or(code.denied_when_new, is_listed)
    }

    /// Takes out what the caller ignores, and counts that.
    pub(crate) fn filter(&self, mut outcome: Outcome) -> Outcome {
        let all = outcome.findings.len();
        outcome.findings.retain(|finding| !self.ignores(finding));
        outcome.leave_out(&gap::IGNORED, all - outcome.findings.len());
        outcome
    }

    fn ignores(&self, finding: &Finding) -> bool {
        finding.code.severity != Severity::Fail
            && self.ignore.iter().any(|ignore| {
                ignore.code == finding.code.name
                    && ignore.paths.as_ref().is_none_or(|paths| paths.matches(&finding.place.path))
            })
    }
}
