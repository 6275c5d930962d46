//! What a power is.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

use super::breadth::Breadth;
use super::reach::Reach;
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
    /// A key or a file of which nothing is known.
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Power {
    pub kind: Kind,
    /// What it is, apart from its breadth. Only powers with one key are compared.
    pub key: String,
    pub breadth: Breadth,
    /// Whether it holds the agent back, so that it is its loss that gives power.
    pub is_guard: bool,
    /// Whether the agent may pass over it where it is written: in a plugin, say, or in a file whose
    /// name is in another case. It then holds only another such power.
    pub is_doubtful: bool,
    /// Whether it gives nothing, and is only a part of its MCP server's fingerprint.
    pub is_harmless: bool,
    /// The key of the MCP server that it is a detail of.
    pub part_of: Option<String>,
    /// What the agent does with it, or without it if it is a guard. It follows the agent's name.
    pub says: Phrase<String>,
    pub reach: Reach,
    /// Its command with the code in the place of each script's path. It stays when a script moves.
    pub shape: Option<Digest>,
    /// The negated rules that follow it in its list.
    pub exceptions: Arc<Vec<Breadth>>,
    pub file: RepoPath,
    pub span: Span,
}

impl Power {
    pub fn new(kind: Kind, key: String, says: Phrase<String>, file: &RepoPath) -> Self {
        Self {
            kind,
            key,
            breadth: Breadth::Whole,
            is_guard: false,
            is_doubtful: false,
            is_harmless: false,
            part_of: None,
            says,
            reach: Reach::default(),
            shape: None,
            exceptions: Arc::default(),
            file: file.clone(),
            span: Span::default(),
        }
    }

    /// Makes it a guard that can hold another, and whose own loss is no gain: a detail of no power.
    pub(super) fn may_go(&mut self) {
        self.part_of = Some(String::new());
    }
}

/// The settings that an agent takes together: those of a project folder, or one skill's or command's.
#[derive(Clone, Debug)]
pub struct MergedSettings {
    pub agent: &'static Agent,
    pub powers: Vec<Power>,
    pub invalid: Vec<(RepoPath, Invalid)>,
    /// The plugins that its marketplace takes from the workspace.
    pub plugins: Vec<Listed>,
    pub decided: Vec<Decided>,
}

/// By the agent's name, and the project folder or the file.
pub type Powers = BTreeMap<(&'static str, RepoPath), MergedSettings>;

/// An entry of a marketplace whose source is a folder of the workspace.
#[derive(Clone, Debug)]
pub struct Listed {
    /// As settings name it: `plugin@marketplace`.
    pub id: String,
    pub folder: RepoPath,
    /// The marketplace's file, and the source in it.
    pub written: (RepoPath, Span),
    /// Whether the entry itself has a hook that can refuse.
    pub has_guard: bool,
}

/// What a file decides for its folder, whatever the folders above say.
#[derive(Clone, Debug)]
pub struct Decided {
    /// It is `None` if the agent then reads none of the like files above.
    pub key: Option<String>,
    pub file: RepoPath,
}

impl MergedSettings {
    pub fn new(agent: &'static Agent) -> Self {
        Self {
            agent,
            powers: Vec::new(),
            invalid: Vec::new(),
            plugins: Vec::new(),
            decided: Vec::new(),
        }
    }
}
