//! From a word to the files that it may name.

use std::collections::BTreeSet;

use super::digest_of_commit;
use super::run::Run;
use super::search::{Entry, Part, STEP, Search};
use super::words::{OVERFLOW, ROOT, Value};
use crate::base::dependencies::in_dependency_folder;
use crate::base::globs::{Case, Globs};
use crate::base::path::{RepoPath, joined};
use crate::base::slices::is_in;
use crate::model::workspace::tree::{Listing, Target, Tree};
use crate::syntax::source::{Language, UNKNOWN};

/// How many folders may be the current one, and how many tails of an absolute path are tried.
pub const MAX_FOLDERS: usize = 32;
const MAX_PATH_BYTES: usize = 1 << 12;
const MARKETPLACES: &str = ".agents/plugins .claude-plugin .cursor-plugin";
const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

/// The folders that an agent gives to the commands of one settings file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Home {
    /// A plugin or a published skill has none, since it runs in somebody else's project.
    pub project: Option<String>,
    pub plugin: Option<String>,
}

impl Home {
    pub fn of(search: &Search, settings: &RepoPath) -> Self {
        let marketplaces = settings.ancestors().flat_map(|folder| {
            MARKETPLACES.split(' ').filter_map(move |place| {
                let file = RepoPath::within(folder, &format!("{place}/marketplace.json"));
                let Target::File(read) = search.memory.tree.resolve("", &file) else { return None };
                search.memory.text(&read)?;
                Some(search.plugins.get(&file, || plugins_of(search, folder, &read).into()))
            })
        });
        let listed = Vec::from_iter(marketplaces);
        // An entry of a marketplace is read as if it lay in its plugin's manifest.
        let has = |folder: &str, name| {
            let manifests = RepoPath::within(folder, name);
            search.memory.tree.has_folder(manifests.as_str())
                || settings.parent() == manifests.as_str()
        };
        let plugin = settings.ancestors().find(|folder| {
            [".claude-plugin", ".codex-plugin", ".cursor-plugin"].iter().any(|it| has(folder, *it))
                || listed.iter().any(|plugins| plugins.contains(*folder))
        });
        let parts = Vec::from_iter(settings.parts());
        let project = match parts.iter().position(|part| part.starts_with('.')) {
            Some(at) if parts[at].ends_with("-plugin") => None,
            Some(at) => Some(parts[..at].join("/")),
            None => (parts.len() == 1 && settings.extension() != Some("md")).then(String::new),
        };
        // A plugin may lie in a project's folder, and a project may be a plugin as well.
        let project = project.filter(|project| plugin.is_none_or(|it| it.len() <= project.len()));
        Self { project, plugin: plugin.map(String::from) }
    }
}

/// The folders of the plugins that the marketplace of `folder` lists. They need no manifest.
fn plugins_of(search: &Search, folder: &str, file: &RepoPath) -> BTreeSet<String> {
    let Some(marketplace) = search.parsed(file) else { return BTreeSet::new() };
    let above = marketplace.get("metadata.pluginRoot").and_then(|it| it.as_str()).unwrap_or(".");
    let entries = marketplace.get("plugins").into_iter().flat_map(|it| it.items());
    let sources = entries.filter_map(|it| it.get("source.path").or(it.get("source"))?.as_str());
    let paths = sources.flat_map(|source| [source.into(), format!("{above}/{source}")]);
    paths.filter_map(|path| joined(folder, &path)).collect()
}

/// The word for a file or a folder of the workspace, wherever it is used.
pub(super) fn rooted(path: &str) -> String {
    format!("{ROOT}/{path}")
}

/// The last part of a path.
pub(super) fn name_of(text: &str) -> &str {
    text.rsplit(['/', '\\']).next().unwrap_or(text)
}

fn is_absolute(text: &str) -> bool {
    text.starts_with(['/', '~']) || text.get(1..3) == Some(":/")
}

impl Run<'_> {
    /// The folders in which a path may lie whose start is not known.
    pub fn nearby(&self) -> Vec<String> {
        let own = self.file.ancestors().map(String::from);
        let all = own.chain(self.folders.iter().chain(&self.roots).cloned());
        distinct(all.chain(self.home.plugin.clone()))
    }

    /// The paths from the root that `text` may stand for. They may hold dots and wildcards.
    fn spellings(&self, text: &str) -> Vec<String> {
        let text = text.trim_start_matches("file://").replace('\\', "/");
        let from = |folders: &[String], rest: &str| {
            Vec::from_iter(folders.iter().map(|folder| format!("{folder}/{rest}")))
        };
        let tails = text.match_indices('/').map(|(at, _)| &text[at + 1..]);
        if text.is_empty() || text.contains("://") || text.len() > MAX_PATH_BYTES {
            Vec::new()
        } else if let Some((_, rest)) = text.rsplit_once(ROOT) {
            vec![rest.into()]
        } else if text.starts_with([UNKNOWN, '%']) {
            let glued = text.strip_prefix(UNKNOWN).filter(|it| it.starts_with(char::is_alphabetic));
            tails.take(1).chain(glued).flat_map(|rest| from(&self.nearby(), rest)).collect()
        } else if is_absolute(&text) {
            // It may be the path of somebody's checkout.
            let tails = tails.filter(|tail| !tail.is_empty() && !tail.starts_with(['*', UNKNOWN]));
            tails.take(MAX_FOLDERS).flat_map(|rest| from(&self.nearby(), rest)).collect()
        } else {
            from(&self.folders, &text)
        }
    }

    /// All that `text` may name, of which nothing is `Missing`.
    pub fn targets(&mut self, text: &str) -> Vec<Target> {
        let (tree, mut found) = (&self.search.memory.tree, Vec::new());
        for path in self.spellings(text) {
            let path = path.trim_start_matches('/');
            match tree.follow("", &RepoPath::from_escaped(path)) {
                _ if !self.spend(STEP) => break,
                Target::Missing if path.contains(WILDCARDS) => found.extend(self.matching(path)),
                Target::Missing | Target::Loop | Target::Outside => {}
                target => found.push(target),
            }
        }
        found
    }

    /// Expands a pattern one folder at a time, so that it passes through symlinks and submodules.
    fn matching(&mut self, pattern: &str) -> Vec<Target> {
        let (tree, mut found) =
            (&self.search.memory.tree, vec![Target::Folder(RepoPath::default())]);
        for part in pattern.split('/').filter(|part| !part.is_empty()) {
            let is_wild = part.contains(WILDCARDS) && self.spend(16 * STEP);
            let glob = is_wild.then(|| Globs::new([&part.to_owned()], Case::Respected).ok());
            let mut inner = Vec::new();
            for target in found {
                let folder = match target {
                    Target::Folder(it) if tree.submodule_at(&it).is_none() => it,
                    Target::Folder(it) | Target::Unlisted(it) => {
                        inner.push(Target::Unlisted(RepoPath::within(it.as_str(), part)));
                        continue;
                    }
                    _ => continue,
                };
                let at = folder.as_str();
                let mut names = match &glob {
                    None => vec![part],
                    Some(_) if part == "**" && !self.spend(8 * tree.below(at).count()) => break,
                    Some(_) if part == "**" => folders_below(tree, at),
                    Some(_) => tree.names_in(at),
                };
                if !self.spend(STEP * names.len()) {
                    break;
                }
                if let Some(glob) = glob.as_ref().filter(|_| part != "**") {
                    names
                        .retain(|name| glob.as_ref().is_some_and(|it| it.matches(&(*name).into())));
                }
                inner.extend(names.iter().map(|it| tree.resolve(at, &RepoPath::from_escaped(it))));
            }
            found = inner;
        }
        found.retain(|it| matches!(it, Target::File(_) | Target::Folder(_) | Target::Unlisted(_)));
        found
    }

    /// The files that `text` may name. A submodule that it leads into is covered.
    pub fn files(&mut self, text: &str) -> Vec<RepoPath> {
        let targets = self.targets(text).into_iter();
        let files = targets.filter_map(|target| match target {
            Target::File(file) => Some(file),
            Target::Unlisted(path) => self.cover_submodule(&path).and(None),
            _ => None,
        });
        files.collect()
    }

    pub fn folders_at(&mut self, text: &str) -> Vec<String> {
        let folders = self.targets(text).into_iter().filter_map(|target| match target {
            Target::Folder(path) | Target::Unlisted(path) => Some(path.as_str().to_owned()),
            _ => None,
        });
        distinct(folders)
    }

    /// Covers the submodule in which `path` lies, if it lies in one.
    fn cover_submodule(&mut self, path: &RepoPath) -> Option<()> {
        let (module, commit) = self.search.memory.tree.submodule_at(path)?;
        // A commit that is not known counts as a file that cannot be read.
        let part = digest_of_commit(commit).map_or(Part::Whole, Part::Some);
        self.step.parts.insert((module.clone(), part));
        Some(())
    }

    /// The nearest file of one of these names, at or above each folder that may be the current one.
    pub fn nearest(&mut self, names: &[&str]) -> Vec<RepoPath> {
        let mut found = Vec::new();
        for folder in self.folders.clone() {
            for above in RepoPath::within(&folder, "-").ancestors() {
                let paths = names.iter().map(|name| rooted(RepoPath::within(above, name).as_str()));
                let Some(path) = paths.into_iter().find(|it| !self.targets(it).is_empty()) else {
                    continue;
                };
                found.extend(self.files(&path));
                break;
            }
        }
        distinct(found)
    }

    pub fn change_folder(&mut self, to: &Value) {
        let entered: Vec<_> = to.texts.iter().flat_map(|text| self.folders_at(text)).collect();
        let is_known = |text: &String| !text.contains([UNKNOWN, '%']) && !is_absolute(text);
        let is_exact = !entered.is_empty() && to.texts.iter().all(is_known);
        self.is_sure &= is_exact;
        let kept = match (is_exact, self.is_conditional) {
            (true, false) => Vec::new(),
            (true, true) => self.folders.clone(),
            (false, _) => self.nearby(),
        };
        self.folders = distinct(entered.into_iter().chain(kept));
        self.step.is_cut |= self.folders.len() > MAX_FOLDERS;
        self.folders.truncate(MAX_FOLDERS);
    }

    /// Covers what a word names that is surely run, and says whether it names anything.
    pub fn run_file(&mut self, word: &Value, entry: &Entry) -> bool {
        let mut is_found = false;
        let copied = word.texts.iter().filter_map(|text| self.written.get(text));
        let shown = Vec::from_iter(copied.chain([word]).flat_map(|it| it.shown.clone()));
        for text in word.texts.iter().chain(&shown) {
            self.step.is_cut |= text == OVERFLOW;
            // A backslash may also be an escape.
            let plain = text.contains('\\').then(|| text.replace('\\', ""));
            for text in [text].into_iter().chain(&plain) {
                is_found |= !self.targets(text).is_empty();
                // `*.txt` means what it says, and the name that matched may be a symlink's.
                let is_pattern = text.contains('*')
                    && !name_of(text).rsplit('*').next().is_some_and(|end| end.contains('.'));
                for file in self.files(text) {
                    if !is_pattern || !is_data(&file) || !self.links_to(&file).is_empty() {
                        self.cover_as(file, entry.clone());
                    }
                }
            }
            self.ran_unknown |= name_of(text).contains(UNKNOWN);
            is_found |= self.run_any_of(text);
        }
        is_found
    }

    /// A path with an unknown part, such as `hooks/$name.sh`, may name any code that it fits.
    pub fn run_any_of(&mut self, text: &str) -> bool {
        let Some((start, rest)) = text.split_once('/') else { return false };
        // `$ROOT/$file` says too little.
        if !text.contains(char::is_alphabetic) || text.contains(char::is_whitespace) {
            return false;
        }
        if rest.contains(UNKNOWN) {
            let rest = rest.split(UNKNOWN).collect::<Vec<_>>().join("*").replace("**", "*");
            return self.cover_code(&format!("{start}/{rest}"));
        }
        // In `$LIB/a.sh`, another file may have set the folder. It is most likely the script's own.
        if !start.starts_with(UNKNOWN) || !self.targets(text).is_empty() {
            return false;
        }
        let rest = rest.trim_start_matches("../");
        let below = self.own_folder().map(|folder| rooted(&format!("{folder}/**/{rest}")));
        self.cover_code(&format!("{UNKNOWN}/{rest}"))
            || below.is_some_and(|it| self.cover_code(&it))
    }

    pub fn links_to(&self, file: &RepoPath) -> Vec<&RepoPath> {
        let (tree, target) = (&self.search.memory.tree, Target::File(file.clone()));
        let links = tree.symlinks().take_while(|_| self.search.spend(STEP));
        links.filter(|link| tree.resolve("", link) == target).collect()
    }

    /// The folder of the script that is being read, unless that is the whole workspace.
    fn own_folder(&self) -> Option<&str> {
        let is_script = matches!(self.entry, Some(Entry::Script(_) | Entry::Sourced));
        Some(self.file.parent()).filter(|folder| is_script && !folder.is_empty())
    }

    /// Covers what `text` names, if that looks like code.
    pub fn cover_code(&mut self, text: &str) -> bool {
        self.cover_code_if(text, |_, _| true)
    }

    /// The same for a word that may as well be data. A pattern such as `src/*.py` is most often for
    /// a linter, so of its files only shell scripts and those among the hooks count.
    pub fn cover_possible(&mut self, text: &str) -> bool {
        self.cover_code_if(text, |run, file| {
            !text.contains('*')
                || Language::of_ending(file).is_none_or(|it| it == Language::Shell)
                || file.as_str().starts_with('.')
                || run.own_folder().is_some_and(|folder| file.is_within(folder))
        })
    }

    fn cover_code_if(&mut self, text: &str, counts: impl Fn(&Self, &RepoPath) -> bool) -> bool {
        let name = RepoPath::from(name_of(text));
        if name.extension().is_some_and(|it| !it.contains(WILDCARDS))
            && Language::of_ending(&name).is_none()
        {
            return false;
        }
        let mut files = self.files(text);
        files.retain(|file| counts(self, file) && self.looks_like_code(file));
        files.iter().for_each(|file| self.cover(file.clone(), None));
        !files.is_empty()
    }

    /// Notes a script that was not found, if it is sure to be looked for in the workspace.
    pub fn lack(&mut self, word: &Value) {
        let ([text], true) = (&word.texts[..], self.is_sure) else { return };
        let is_plain = !text.contains([UNKNOWN, '%', '$', '=', ':', '@', '<', '>', '\n'])
            && !text.contains(WILDCARDS)
            && !is_absolute(&text.replace('\\', "/"))
            && (text.starts_with(ROOT) || self.home.project.is_some());
        let path = self.spellings(text).first().and_then(|path| joined("", path));
        let path = path.filter(|_| is_plain).map(|path| RepoPath::from_escaped(&path));
        self.missing.extend(path.filter(|path| path.is_plain() && !is_built(path)));
    }
}

/// Whether a build or an installation may make it, though Git does not ignore it.
fn is_built(path: &RepoPath) -> bool {
    in_dependency_folder(path) || path.folders().any(|it| is_in(".git build dist out vendor", it))
}

/// From `folder`, and with itself.
fn folders_below<'a>(tree: &'a Tree, folder: &str) -> Vec<&'a str> {
    let holders = tree.below(folder).flat_map(|(path, _)| path.ancestors());
    let inner = holders.filter_map(|it| Some(it.get(folder.len()..)?.trim_start_matches('/')));
    Vec::from_iter(BTreeSet::from_iter(inner))
}

/// What neither a loop over all the files of a folder nor an import is meant to run.
pub(super) fn is_data(file: &RepoPath) -> bool {
    file.has_extension_in("css html json jsonl log md png scss svg toml txt yaml yml")
        || file.name().starts_with(".git")
}

/// In their order, each once.
pub(super) fn distinct<T: Clone + Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = BTreeSet::new();
    items.into_iter().filter(|item| seen.insert(item.clone())).collect()
}
