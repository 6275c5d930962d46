//! Where findings are reported. Only the caller and fixed tables decide it, never a file in the
//! workspace, and with a base it can only grow.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::memory::Memory;
use super::tree::Listing;
use super::vault::Vaults;
use crate::agents::location::{self, Kind};
use crate::base::globs::Globs;
use crate::base::path::RepoPath;
use crate::base::slices::is_in;
use crate::model::loading::agent_files::{AgentFiles, Role};
use crate::syntax::kind::is_markdown;

/// The folders that mark a workspace as a vault of notes.
const VAULT_FOLDERS: [&str; 2] = [".obsidian", "logseq"];

/// The folders that hold nothing but the input of tests. `tests` itself may have real instructions.
const TEST_DATA: &str =
    "__fixtures__ fixtures test-data test-fixtures test_data test_fixtures testdata";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Extent {
    /// Every document.
    #[default]
    All,
    /// The places where agents keep memory.
    Agents,
    /// `All` in a vault or where `Agents` matches nothing, and `Agents` otherwise.
    Auto,
}

/// What the caller asks to have checked.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub extent: Extent,
    /// If there are any, the scope is every document at or below them.
    pub paths: Vec<RepoPath>,
    /// Further documents, besides those of `extent`.
    pub include: Globs,
    /// Documents that take part in no rule, except as the target of a link.
    pub exclude: Globs,
}

#[derive(Clone, Debug)]
pub struct Scope<'a> {
    selection: &'a Selection,
    everything: bool,
    /// This side's own. The next two also hold what the other side of a comparison has.
    pub(crate) files: AgentFiles,
    pub(crate) kinds: BTreeMap<RepoPath, Kind>,
    searched: BTreeSet<RepoPath>,
    /// The folders of test data into which an import or a symlink leads an agent from outside.
    entered: BTreeSet<String>,
    pub(crate) vaults: Vaults,
}

impl<'a> Scope<'a> {
    pub fn new(memory: &Memory, selection: &'a Selection) -> Self {
        Self::with(AgentFiles::find(memory), memory, selection)
    }

    /// For a caller that has found the `files` of `memory` already.
    pub fn with(files: AgentFiles, memory: &Memory, selection: &'a Selection) -> Self {
        let searched = files.searched.iter().filter(|(_, role)| **role != Role::Reached);
        let (kinds, searched) = (files.kinds.clone(), searched.map(|it| it.0.clone()).collect());
        let everything = match selection.extent {
            Extent::All => true,
            Extent::Agents => false,
            Extent::Auto => {
                kinds.is_empty()
                    || VAULT_FOLDERS.iter().any(|folder| memory.tree.has_folder(folder))
            }
        };
        let entered = files.edges.iter().filter_map(|edge| {
            test_data(&edge.to).filter(|folder| !edge.from.is_within(folder)).map(String::from)
        });
        let entered = entered.collect();
        Self {
            selection,
            everything,
            files,
            kinds,
            searched,
            entered,
            vaults: Vaults::find(&memory.tree),
        }
    }

    /// Adds what `other` covers. `here` gives the path that one of its files has on this side.
    pub fn widen(&mut self, other: &Self, here: impl Fn(&RepoPath) -> RepoPath) {
        self.everything |= other.everything;
        for (path, &kind) in &other.kinds {
            self.kinds.entry(here(path)).or_insert(kind);
        }
        self.searched.extend(other.searched.iter().map(here));
    }

    pub fn paths(&self) -> &[RepoPath] {
        &self.selection.paths
    }

    pub fn covers(&self, path: &RepoPath) -> bool {
        self.chooses(path) && !self.excludes(path)
    }

    /// Whether a document would be in scope if nothing were excluded.
    pub fn chooses(&self, path: &RepoPath) -> bool {
        if self.selection.paths.is_empty() {
            self.everything || self.kinds.contains_key(path) || self.selection.include.matches(path)
        } else {
            self.selection.paths.iter().any(|chosen| path.is_within(chosen.as_str()))
        }
    }

    /// The files that are no memory and are still searched, because an agent may load them.
    pub fn searched(&self) -> impl Iterator<Item = &RepoPath> {
        self.searched.iter().filter(|path| self.admits(path))
    }

    /// Those of them that an agent takes for instructions.
    pub fn loaded_texts(&self) -> impl Iterator<Item = &RepoPath> {
        self.searched().filter(|path| self.files.searched.get(*path) >= Some(&Role::Rule))
    }

    /// Whether a document is a template or a test's input. What it cites need not be here, but it
    /// is searched and its powers are compared as any other file's are.
    pub fn is_sample(&self, path: &RepoPath) -> bool {
        let is_by_kind = match self.kind(path) {
            Some(Kind::Instruction) => location::is_in_starter(path),
            Some(_) => location::is_template(path),
            None => location::is_template(path) || location::is_fixture(path),
        };
        // A file that is memory only because a setting names it is loaded from there.
        let is_data =
            |folder| !self.entered.contains(folder) && self.kind(path) == location::kind(path);
        is_by_kind || test_data(path).is_some_and(is_data)
    }

    pub fn excludes(&self, path: &RepoPath) -> bool {
        self.selection.exclude.matches(path)
    }

    pub fn kind(&self, path: &RepoPath) -> Option<Kind> {
        self.kinds.get(path).copied()
    }

    /// Whether a document in scope could lie below `folder`, whose contents are not known.
    pub fn reaches_into(&self, folder: &RepoPath) -> bool {
        let paths = &self.selection.paths;
        paths.is_empty()
            || paths
                .iter()
                .any(|path| folder.is_within(path.as_str()) || path.is_within(folder.as_str()))
    }

    /// Whether findings at `path` are reported, whatever kind of file it is.
    pub fn admits(&self, path: &RepoPath) -> bool {
        self.reaches_into(path) && !self.excludes(path)
    }

    /// Whether a symlink stands where documents in scope would.
    pub fn covers_link(&self, link: &RepoPath) -> bool {
        let inside = RepoPath::from_escaped(&format!("{}/any.md", link.as_str()));
        let is_followed = self.files.links.contains(link);
        if !is_followed && (is_markdown(link) || self.kinds.contains_key(link)) {
            return self.covers(link);
        }
        let is_chosen = is_followed
            || self.everything
            || location::holds_memory(link)
            || self.selection.include.matches(&inside);
        is_chosen && self.admits(link) && !self.excludes(&inside)
    }

    /// The scope in words.
    pub fn describe(&self) -> &'static str {
        match (self.selection.paths.is_empty(), self.everything) {
            (false, _) => "the given paths",
            (true, true) => "all Markdown",
            (true, false) => "agent memory",
        }
    }
}

/// The folder of one test's input that a file lies in, such as `tests/fixtures/shop`. A file right in
/// `fixtures` tells an agent about the fixtures, and a skill may be called `fixtures`.
fn test_data(path: &RepoPath) -> Option<&str> {
    let plain = path.folders().take_while(|folder| !folder.starts_with('.') && *folder != "skills");
    let depth = Vec::from_iter(plain).iter().position(|folder| is_in(TEST_DATA, folder))?;
    let (end, _) = path.as_str().match_indices('/').nth(depth + 1)?;
    let is_own = path.folders().nth(depth + 1).is_some_and(|folder| folder.starts_with('.'));
    (!is_own).then(|| &path.as_str()[..end])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn covered(files: &[(&str, &str)]) -> Vec<String> {
        let (memory, selection) =
            (Memory::of(files), Selection { extent: Extent::Auto, ..Selection::default() });
        let scope = Scope::new(&memory, &selection);
        memory.documents.keys().filter(|path| scope.covers(path)).map(RepoPath::to_string).collect()
    }

    #[test]
    fn imports_symlinks_and_dated_headers_bring_documents_in() {
        let files = [
            ("CLAUDE.md", "-> docs/rules.md"),
            (".claude/skills", "-> ../skills"),
            ("README.md", "@docs/other.md"),
            ("docs/dated.md", "---\nvalid_from: 2030\n---\n"),
            ("docs/deep.md", "@rules.md"),
            ("docs/other.md", ""),
            ("docs/rules.md", "@deep.md#top"),
            ("skills/x/usage.md", ""),
        ];
        assert_eq!(
            covered(&files),
            ["docs/dated.md", "docs/deep.md", "docs/rules.md", "skills/x/usage.md"]
        );
    }

    #[test]
    fn a_vault_or_a_workspace_without_agent_files_is_taken_whole() {
        assert_eq!(covered(&[("a.md", "")]), ["a.md"]);
        assert_eq!(covered(&[("AGENTS.md", ""), ("a.md", "")]), ["AGENTS.md"]);
        assert_eq!(
            covered(&[("AGENTS.md", ""), ("a.md", ""), (".obsidian/app.json", "")]),
            ["AGENTS.md", "a.md"]
        );
    }
}
