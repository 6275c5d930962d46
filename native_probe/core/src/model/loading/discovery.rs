//! Finds files as an agent does: by a pattern from one folder, through symlinks.

use foldhash::HashSet;

use crate::agents::agent::Agent;
use crate::agents::pattern;
use crate::agents::settings::Meaning;
use crate::base::globs::{Case, Globs};
use crate::base::path::{RepoPath, joined};
use crate::model::workspace::memory::Memory;
use crate::model::workspace::tree::{Listing, Target, Tree};
use crate::syntax::settings::Value;

/// The folders from the root down to `start`.
pub(super) fn chain(start: &RepoPath) -> Vec<&str> {
    let mut folders: Vec<&str> = [start.as_str()].into_iter().chain(start.ancestors()).collect();
    folders.dedup();
    folders.reverse();
    folders
}

/// Each name that `pattern` leads to from `project`, in order, with the file behind it.
pub(super) fn open(tree: &Tree, project: &str, pattern: &str) -> Vec<(RepoPath, RepoPath)> {
    if pattern.starts_with('/') && !project.is_empty() {
        return Vec::new();
    }
    let parts: Vec<&str> = pattern.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    let (mut found, mut entered) = (Vec::new(), HashSet::default());
    let start = RepoPath::from_escaped(project);
    let mut ahead = vec![(start.clone(), start, 0)];
    while let Some((name, folder, at)) = ahead.pop() {
        let Some(&part) = parts.get(at).filter(|_| entered.insert((folder.clone(), at))) else {
            continue;
        };
        let children = if part.contains('*') { tree.names_in(folder.as_str()) } else { vec![part] };
        let next = if part == "**" { at } else { at + 1 };
        ahead.extend((part == "**").then(|| (name.clone(), folder.clone(), at + 1)));
        for child in children.into_iter().filter(|child| part == "**" || pattern::fits(part, child))
        {
            let name = RepoPath::within(name.as_str(), child);
            match tree.resolve(folder.as_str(), &RepoPath::from_escaped(child)) {
                Target::File(file) if next == parts.len() => found.push((name, file)),
                Target::Folder(inner) => ahead.push((name, inner, next)),
                _ => {}
            }
        }
    }
    found.sort();
    found
}

/// What an agent's settings change about its loading.
#[derive(Default)]
pub(super) struct Configured {
    pub names: Vec<String>,
    /// A further file, as a pattern from the root.
    pub file: Option<String>,
    pub budget: Option<usize>,
    excluded: Vec<Globs>,
}

impl Configured {
    pub fn read(memory: &Memory, agent: &Agent, start: &RepoPath) -> Self {
        let mut configured = Self::default();
        for settings in agent.settings.iter().take(1) {
            let is_read = |folder: &str, pattern: &str| {
                settings.is_inherited || folder == start.as_str() || pattern.starts_with('/')
            };
            let files = chain(start).into_iter().flat_map(|folder| {
                let patterns =
                    settings.files.iter().filter(move |pattern| is_read(folder, pattern));
                patterns.flat_map(move |pattern| open(&memory.tree, folder, pattern))
            });
            for (name, file) in files {
                let parsed = memory
                    .text(&file)
                    .and_then(|file| Value::parse(&file.text, settings.format).ok());
                for &(key, meaning) in settings.keys {
                    let value = parsed.as_ref().and_then(|parsed| parsed.get(key));
                    value
                        .into_iter()
                        .for_each(|value| configured.set(meaning, value, name.parent()));
                }
            }
        }
        configured
    }

    fn set(&mut self, meaning: Meaning, value: &Value, folder: &str) {
        let items = value.items().iter().filter_map(Value::as_str);
        match meaning {
            Meaning::Names => {
                self.names = items
                    .filter(|name| !name.contains('*'))
                    .map(|name| name.trim().into())
                    .collect()
            }
            Meaning::File => self.file = value.as_str().and_then(|file| joined(folder, file)),
            Meaning::Budget => self.budget = value.as_str().and_then(|bytes| bytes.parse().ok()),
            // They are matched with absolute paths, so any other depends on where the checkout is.
            Meaning::Excludes => self.excluded.extend(
                items
                    .filter(|glob| glob.starts_with("**/"))
                    .flat_map(|glob| Globs::new([&glob.to_owned()], Case::Respected)),
            ),
            _ => {}
        }
    }

    pub fn excludes(&self, path: &RepoPath) -> bool {
        self.excluded.iter().any(|globs| globs.matches(path))
    }
}
