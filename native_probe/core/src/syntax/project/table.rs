//! The table of manifests, package managers and runtimes in `data/manifests.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use foldhash::HashSet;
use serde::Deserialize;

use super::formats::Format;
use crate::base::path::RepoPath;

pub static TABLE: LazyLock<Table> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../data/manifests.toml")).expect("a test reads this file")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Table {
    pub runtimes: BTreeMap<String, usize>,
    aliases: BTreeMap<String, String>,
    manager: Vec<Manager>,
    manifest: Vec<Layout>,
}

#[derive(Debug, Deserialize, PartialEq, Eq)]
#[serde(deny_unknown_fields)]
pub struct Manager {
    pub program: String,
    pub family: String,
    #[serde(default)]
    files: Vec<String>,
    #[serde(default)]
    pub anywhere: String,
}

/// Where one kind of manifest says what.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Layout {
    files: Vec<String>,
    pub format: Format,
    pub dependencies: Vec<String>,
    pub item: Option<[String; 2]>,
    pub minimums: BTreeMap<String, Vec<String>>,
    pub pins: BTreeMap<String, Vec<String>>,
    pub manager: Option<String>,
    pub mentions: Vec<String>,
}

impl Table {
    /// The one spelling of a runtime's or a dependency's name.
    pub fn key(&self, name: &str) -> String {
        let mut key = name.to_ascii_lowercase();
        key.retain(|c| c.is_ascii_alphanumeric());
        self.aliases.get(&key).cloned().unwrap_or(key)
    }

    pub fn manager(&self, program: &str) -> Option<&Manager> {
        self.manager.iter().find(|manager| manager.program == program)
    }

    /// The package manager that a file of this name shows to be in use.
    pub fn manager_of(&self, path: &RepoPath) -> Option<&Manager> {
        let name = path.name();
        self.manager.iter().find(|manager| manager.files.iter().any(|file| file == name))
    }

    pub(super) fn layout(&self, path: &RepoPath) -> Option<&Layout> {
        // Every path of a workspace is asked about, so its ending rules most of them out first.
        static ENDINGS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
            TABLE.manifest.iter().flat_map(|layout| &layout.files).map(|it| ending(it)).collect()
        });
        let path = Some(path.as_str()).filter(|path| ENDINGS.contains(ending(path)))?;
        // Comparing the last letter is far quicker than finding a path's last parts.
        let is_named = |it: &String| it.bytes().last() == path.bytes().last() && fits(it, path);
        self.manifest.iter().find(|layout| layout.files.iter().any(is_named))
    }
}

fn ending(path: &str) -> &str {
    path.rsplit(['.', '/']).next().unwrap_or(path)
}

/// Whether the last parts of a path fit `pattern`, which has at most one `*`.
fn fits(pattern: &str, path: &str) -> bool {
    let slash = path.rmatch_indices('/').nth(pattern.matches('/').count());
    let tail = slash.map_or(path, |(at, _)| &path[at + 1..]);
    match pattern.split_once('*') {
        Some((start, end)) => tail.starts_with(start) && tail.ends_with(end),
        None => tail == pattern,
    }
}
