//! The six surfaces of a workspace's history, and the profiles that require them.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::digest::Digest;
use crate::finding::{Code, Outcome};
use crate::gap;
use crate::report::{self, Aggregate, DEFAULT_DETAILS, Detail, PROTOCOL_VERSION, Status};
use crate::tree::{Node, Tree};

/// Each surface, with the codes that it reports.
pub static SURFACES: &[(&str, &[&Code])] = &[
    ("storage", &[&PENDING_TRANSACTION]),
    ("transitions", &[]),
    ("receipts", &[]),
    ("trust_freshness", &[]),
    ("identity", &[]),
    ("witness", &[]),
];

static PENDING_TRANSACTION: Code = Code::fail(
    "pending-transaction",
    "A write was interrupted, so the workspace is between two states.",
    "Settle the write with the program that began it.",
);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Profile {
    Basic,
    StrictLocal,
    StrictTeam,
}

/// The result of `syn state verify`.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
pub struct State {
    pub version: u32,
    pub ok: bool,
    pub profile: Profile,
    pub status: Status,
    pub namespace: Option<String>,
    pub baseline: Baseline,
    pub surfaces: BTreeMap<&'static str, Aggregate>,
    pub findings: Vec<Detail>,
    pub omitted: usize,
}

/// The range of history that was verified.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
pub struct Baseline {
    pub entry: Option<Digest>,
    pub entries: usize,
    pub earlier_history: &'static str,
}

/// Whether a workspace has, or may hide, a ledger. This version cannot read one.
pub fn has_ledger(tree: &Tree) -> bool {
    matches!(tree.get(".syn"), Some(Node::Symlink(_) | Node::Submodule | Node::Unlisted(_)))
        || [".syn/ledger", ".syn/receipts"]
            .iter()
            .any(|folder| tree.get(folder).is_some() || tree.has_folder(folder))
}

/// The state of a workspace without a ledger.
pub fn legacy(tree: &Tree, profile: Profile) -> State {
    let mut storage = Outcome::default();
    if tree.get(".syn/pending").is_some() || tree.has_folder(".syn/pending") {
        storage.report(
            PENDING_TRANSACTION.in_file(&".syn/pending".into(), "a transaction is pending"),
        );
    }
    let outcomes = [storage]
        .into_iter()
        .chain(std::iter::repeat_with(|| Outcome::skipped(&gap::LEGACY_WORKSPACE)));
    let (mut surfaces, mut findings) = (BTreeMap::new(), Vec::new());
    for (&(name, _), outcome) in SURFACES.iter().zip(outcomes) {
        let (aggregate, details) = outcome.summarise(name);
        surfaces.insert(name, aggregate);
        findings.extend(details);
    }
    let status = if findings.is_empty() { Status::Partial } else { Status::Fail };
    State {
        version: PROTOCOL_VERSION,
        ok: status != Status::Fail && profile == Profile::Basic,
        profile,
        status,
        namespace: None,
        baseline: Baseline { entry: None, entries: 0, earlier_history: "unknown" },
        surfaces,
        omitted: report::arrange(&mut findings, DEFAULT_DETAILS),
        findings,
    }
}
