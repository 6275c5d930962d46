//! The code in the workspace that a power runs. Nothing is run to find it.
//!
//! A file counts if it is run, sourced or imported, and not if it is only tested for, shown or
//! used as data. Where the code does not say which, a file that looks like code counts. The files
//! are a part of a finding's fingerprint, so a change to what counts changes those.
//!
//! | Modules | Job |
//! | --- | --- |
//! | `search` | Goes from a command to all that it leads to, within the limits |
//! | `run`, `paths` | Hold what one command or script has run so far, and look up its paths |
//! | `shell`, `words` | Follow shell code, and expand its words |
//! | `programs`, `interpreters`, `variables` | Say what a program does with its arguments and its environment |
//! | `imports` | Follows programs in other languages |
//! | `packages`, `recipes` | Follow the scripts of a package.json, and the goals of make and just |
//! | `project` | Says where the project's own program begins, which is not followed |
//! | `handler` | Reads a command, with its arguments and its folder, from settings |

mod handler;
mod imports;
mod interpreters;
mod packages;
mod paths;
mod programs;
mod project;
mod recipes;
mod run;
mod search;
mod shell;
#[cfg(test)]
mod tests;
mod variables;
mod words;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use self::search::Search;
use self::words::Value;
use crate::base::digest::Digest;
use crate::base::path::RepoPath;
use crate::model::workspace::memory::Memory;
use crate::model::workspace::tree::{Listing, Target, Tree};
use crate::syntax::settings;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reach {
    /// By the file or the submodule that holds it. Powers that run the same code share this.
    pub code: Arc<BTreeMap<RepoPath, Code>>,
    /// The scripts that the command itself runs, and that the workspace lacks.
    pub missing: BTreeSet<RepoPath>,
    /// Whether the search stopped at a limit, so that there may be more.
    pub is_cut: bool,
    /// Whether it leads into the project's own program, whose source is then left out.
    pub runs_project: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Code {
    /// Of the part that runs. It is `None` if the file could not be read.
    pub digest: Option<Digest>,
    /// Whether the command names it, and does not only reach it through another file.
    pub is_named: bool,
    /// Whether it is started as a program, and can be. A file that an interpreter reads is not.
    pub is_executable: bool,
    /// Whether it has line ends that keep it from running, as CRLF does to a shell script.
    pub has_crlf: bool,
}

impl Code {
    /// All of a file that the power itself names.
    pub fn whole(memory: &Memory, file: &RepoPath) -> Self {
        let is_executable = memory.executable.contains(file);
        Self { digest: memory.digest(file), is_named: true, is_executable, has_crlf: false }
    }
}

impl Reach {
    /// The commit of the submodule that `path` leads to or into, if it does.
    pub fn of_submodule(tree: &Tree, path: &RepoPath) -> Option<Self> {
        let (Target::Folder(path) | Target::Unlisted(path)) = tree.resolve("", path) else {
            return None;
        };
        let (module, commit) = tree.submodule_at(&path)?;
        let code = Code {
            digest: digest_of_commit(commit),
            is_named: true,
            is_executable: false,
            has_crlf: false,
        };
        Some(Self::only(module, code))
    }

    pub fn only(path: &RepoPath, code: Code) -> Self {
        Self { code: Arc::new([(path.clone(), code)].into()), ..Self::default() }
    }
}

fn digest_of_commit(commit: &str) -> Option<Digest> {
    (!commit.is_empty()).then(|| Digest::of(commit.as_bytes()))
}

/// In each of these, `settings` is the name of the file that gives the power.
impl Search<'_> {
    /// `texts` are a line for a shell, and then any further arguments.
    pub fn of_command(&self, settings: &RepoPath, texts: &[&str]) -> Reach {
        self.start(settings, |run| run.line_with(texts))
    }

    /// A hook, a task or a server: a command, or a table that has one with its arguments.
    pub fn of_handler(&self, settings: &RepoPath, handler: &settings::Value) -> Reach {
        self.start(settings, |run| run.handler(handler))
    }

    /// What programs run because a variable has this value.
    pub fn of_variable(&self, settings: &RepoPath, name: &str, value: &str) -> Reach {
        self.start(settings, |run| run.environment(name, &Value::of(value)))
    }

    /// A file that the agent runs by itself.
    pub fn of_file(&self, file: &RepoPath) -> Reach {
        self.start(file, |run| run.cover(file.clone(), None))
    }
}
