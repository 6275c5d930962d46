//! What a power is.

use std::collections::BTreeSet;

use serde::Serialize;

use super::breadth::Breadth;
use crate::agents::agent::Agent;
use crate::agents::phrase::Phrase;
use crate::base::digest::Digest;
use crate::base::path::RepoPath;
use crate::syntax::settings::Invalid;
use crate::syntax::text::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Hook,
    Server,
    Permission,
    Environment,
}

#[derive(Clone, Debug)]
pub struct Power {
    pub kind: Kind,
    /// What it is, apart from its breadth. Only powers with one key are compared.
    pub key: String,
    pub breadth: Breadth,
    /// Whether it holds the agent back, so that it is its loss that gives power.
    pub is_guard: bool,
    /// The key of the MCP server that it is a detail of.
    pub part_of: Option<String>,
    /// What the agent does with it, or without it if it is a guard. It follows the agent's name.
    pub says: Phrase<String>,
    /// The files in the workspace that its command names.
    pub scripts: BTreeSet<RepoPath>,
    pub file: RepoPath,
    pub span: Span,
}

/// The settings that an agent takes together: those of a project folder, or one skill's or command's.
#[derive(Clone, Debug)]
pub struct MergedSettings {
    pub agent: &'static Agent,
    pub powers: Vec<Power>,
    /// The keys of which nothing is known, each with the digest of its value.
    pub unknown: BTreeSet<(String, Digest)>,
    pub invalid: Vec<(RepoPath, Invalid)>,
}
