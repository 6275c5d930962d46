//! The pieces that every JSON result is built from. They are the protocol: see docs/reference/protocol.md.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::finding::{Code, Fix, Loss, Outcome, Place, Severity};
use super::gap::Effect;
use crate::base::digest::Digest;

pub const PROTOCOL_VERSION: u32 = 1;

/// How many findings of each check a result lists unless asked otherwise.
pub const DEFAULT_DETAILS: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Pass,
    Warn,
    Partial,
    Skip,
    Fail,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Warn => "warn",
            Self::Partial => "partial",
            Self::Skip => "skip",
            Self::Fail => "fail",
        }
    }

    /// Whether this is good enough for a check that is required.
    pub fn satisfies(self) -> bool {
        matches!(self, Self::Pass | Self::Warn)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Label {
    New,
    Existing,
}

/// The result of one invariant or surface, with no text from the workspace.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
pub struct Aggregate {
    pub status: Status,
    pub reasons: Vec<&'static str>,
    pub counts: BTreeMap<&'static str, usize>,
    pub fingerprint: Digest,
}

/// How much an agent was asked in an audit, and how much it answered.
#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
pub struct Tally {
    /// How many lines the brief has.
    pub asked: usize,
    /// How many of them the agent judged, or says that it checked.
    pub answered: usize,
    /// How many verdicts have evidence that holds.
    pub standing: usize,
    /// Why each other verdict does not stand.
    pub rejected: Vec<String>,
}

/// One finding, as it is listed.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
pub struct Detail {
    #[serde(serialize_with = "code_name")]
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub code: &'static Code,
    pub invariant: &'static str,
    pub severity: Severity,
    #[serde(flatten)]
    pub place: Place,
    pub related: Vec<Place>,
    pub fingerprint: Digest,
    /// Present when there is a base to compare with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<Label>,
    /// Present when the caller has accepted this warning.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub accepted: bool,
    /// Whether this finding alone makes the result a denial.
    pub denies: bool,
    #[serde(skip)]
    pub fix: Option<Box<Fix>>,
    #[serde(skip)]
    pub loss: Option<Box<Loss>>,
}

fn code_name<S: serde::Serializer>(code: &&Code, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(code.name)
}

impl Outcome {
    /// Puts the findings in reading order, which makes results independent of threads.
    pub fn sorted(mut self) -> Self {
        self.findings.sort_by(|a, b| (&a.place, a.code.name).cmp(&(&b.place, b.code.name)));
        self
    }

    /// Each finding's fingerprint. Its line is no part of it, and copies of one fault are numbered.
    fn fingerprints(&self) -> Vec<Digest> {
        let mut copies: HashMap<_, u64> = HashMap::new();
        let fingerprints = self.findings.iter().map(|finding| {
            let (code, path) = (finding.code.name, finding.place.path.as_str());
            let copy = copies
                .entry((code, path, finding.subject))
                .and_modify(|seen| *seen += 1)
                .or_default();
            Digest::of_parts([
                code.as_bytes(),
                path.as_bytes(),
                finding.subject.as_ref(),
                &copy.to_be_bytes(),
            ])
        });
        fingerprints.collect()
    }

    fn status(&self) -> Status {
        let found =
            |severity| self.findings.iter().any(|finding| finding.code.severity == severity);
        let left_out = |effect| self.gaps.keys().any(|gap| gap.effect == effect);
        match () {
            () if found(Severity::Fail) => Status::Fail,
            () if left_out(Effect::Skip) => Status::Skip,
            () if left_out(Effect::Partial) => Status::Partial,
            () if found(Severity::Warn) => Status::Warn,
            () => Status::Pass,
        }
    }

    /// The aggregate of the check `invariant`, and a detail for each finding in the same order.
    pub fn summarise(self, invariant: &'static str) -> (Aggregate, Vec<Detail>) {
        let (status, fingerprints) = (self.status(), self.fingerprints());
        let gaps = self.gaps.iter().filter(|(gap, _)| gap.effect != Effect::Counted);
        let mut counts: BTreeMap<&str, usize> =
            gaps.map(|(gap, &count)| (gap.name, count)).collect();
        for finding in &self.findings {
            *counts.entry(finding.code.name).or_default() += 1;
        }
        let mut sorted = fingerprints.clone();
        sorted.sort_unstable();
        let parts = [status.name().as_bytes()].into_iter().chain(sorted.iter().map(Digest::as_ref));
        let fingerprint = Digest::of_parts(parts);
        let details =
            self.findings.into_iter().zip(fingerprints).map(|(finding, fingerprint)| Detail {
                code: finding.code,
                invariant,
                severity: finding.code.severity,
                place: finding.place,
                related: finding.related,
                fingerprint,
                change: None,
                accepted: false,
                denies: finding.code.severity == Severity::Fail,
                fix: finding.fix,
                loss: finding.loss,
            });
        (
            Aggregate { status, reasons: counts.keys().copied().collect(), counts, fingerprint },
            details.collect(),
        )
    }
}

/// Orders details for a reader, new and failing ones first, and keeps `limit` of each check.
/// Returns how many were dropped.
pub fn arrange(details: &mut Vec<Detail>, limit: usize) -> usize {
    let rank = |detail: &Detail| {
        (detail.change, detail.severity, detail.accepted, !detail.code.denied_when_new)
    };
    details.sort_by(|a, b| (rank(a), &a.place).cmp(&(rank(b), &b.place)));
    let all = details.len();
    let mut listed: HashMap<&str, usize> = HashMap::new();
    details.retain(|detail| {
        *listed.entry(detail.invariant).and_modify(|seen| *seen += 1).or_default() < limit
    });
    all - details.len()
}
