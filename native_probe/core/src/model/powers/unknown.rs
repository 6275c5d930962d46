//! The keys of settings, and the files in agents' own folders, of which nothing is known.

use std::collections::BTreeSet;

use super::Powers;
use super::breadth::Breadth;
use super::power::{Kind, MergedSettings, Power};
use super::reach::{Code, Reach};
use super::reader::Reader;
use crate::agents::agent::Agent;
use crate::agents::location::{self, SKILL};
use crate::agents::phrase::Phrase::Does;
use crate::base::digest::Digest;
use crate::base::path::RepoPath;
use crate::base::printable::quote;
use crate::base::slices::is_in;
use crate::model::workspace::memory::Memory;
use crate::model::workspace::tree::{Listing, Target};
use crate::syntax::kind::{is_asset, is_markdown};
use crate::syntax::settings::Value;
use crate::syntax::text::Span;

/// The endings of text, records and pictures, and of copies that are kept for reference.
const DATA_ENDINGS: &str = "adoc bak csv diff dist drawio example excalidraw html jsonl license lock \
    log mdx mmd ndjson orig patch pid puml rst sample svg template tsv txt";
/// The endings of assets that are programs.
const PROGRAM_ENDINGS: &str = "bin class dll dylib exe jar pyc so wasm whl";
const DATA_NAMES: &[&str] = &[
    ".DS_Store",
    ".editorconfig",
    ".gitattributes",
    ".gitkeep",
    ".keep",
    "CODEOWNERS",
    "COPYING",
    "LICENCE",
    "LICENSE",
    "NOTICE",
    "README",
    "VERSION",
    "models.json",
];
/// What a service reads to word its reviews or to lay out its wiki, and an installer's record of skills.
const DATA_PATHS: &[&str] =
    &[".agents/.skill-lock.json", ".devin/wiki.json", ".gemini/config.yaml"];
/// The folders directly in an agent's own from which none is known to take settings or code.
const DATA_FOLDERS: &str = "agent-memory archive docs evals examples logs memories memory notes \
    plans reports research reviews schemas specs templates test tests";
/// The folders there in which people keep scripts. No agent that is tested looks into them.
const SCRIPT_FOLDERS: &str = "hooks lib scripts";
/// No agent runs one of these for where it lies, other than in the places that are described.
const SCRIPT_ENDINGS: &str = "bash ps1 py sh";

/// Lock files that decide which packages an agent installs for its plugins.
const PACKAGE_LOCKS: &[&str] = &["bun.lock", "yarn.lock"];
/// What shows that a key holds an agent back: when it is `false`, and when it is anything else.
const GRANTING: &str = "allow enable";
const LIMITING: &str =
    "block confirm denied deny disable disallow exclude forbid prevent read_only readonly restrict";
/// What shows that its value may be a secret, in whatever form.
const SECRET: &str = "api-key api_key apikey credential password secret";

impl Reader<'_> {
    /// A key whose name says that it holds the agent back is a guard as well.
    pub(super) fn unknown(&mut self, key: &str, value: &Value) {
        let (own, shown) = (format!("unknown {key}"), quote(key));
        let breadth = Breadth::Rule(Digest::of(value.canonical(&[]).as_bytes()).to_string(), 0);
        let name = key.to_ascii_lowercase();
        let has = |words: &str| words.split(' ').any(|word| name.contains(word));
        // A finding shows the line of its span.
        let span = if has(SECRET) { Span::default() } else { value.span };
        let says = Does(format!("has the setting {shown}, whose effect is not known"));
        self.add(Kind::Unknown, &own, breadth.clone(), span, says);

        let is_guard = match &*value.spelt() {
            "" | "[]" | "{}" | "null" => false,
            "false" => has(GRANTING) && !has(LIMITING),
            _ => has(LIMITING),
        };
        if is_guard {
            let says = Does(format!("lacks the setting {shown}, which may have held it back"));
            self.add(Kind::Unknown, &own, breadth, span, says).is_guard = true;
        }
    }

    /// A private file that cannot be read is no fault, but a change to it may hide a power.
    pub(super) fn unread(&mut self) {
        let says = Does(format!(
            "takes variables from {}, which cannot be read",
            quote(self.name.as_str())
        ));
        let digest =
            self.search.memory.digest(&self.document.path).map(|digest| digest.to_string());
        let key = format!("unread {}", digest.unwrap_or_default());
        self.add(Kind::Unknown, &key, Breadth::Whole, Span::default(), says);
    }
}

/// `files` has each name in an agent's folder, with the file behind it. Gives the unknown files.
pub fn add(
    memory: &Memory,
    files: &BTreeSet<(RepoPath, RepoPath)>,
    powers: &mut Powers,
) -> Vec<RepoPath> {
    let mut unknown = Vec::new();
    let mut add = |agent: &'static Agent, project: &str, power| {
        let merged = powers.entry((agent.name, RepoPath::from_escaped(project)));
        merged.or_insert_with(|| MergedSettings::new(agent)).powers.push(power);
    };
    for (name, file) in files {
        let Some((agent, project, inside)) = location::owner_of(name) else { continue };
        if !memory.is_own(file)
            || is_known(memory, name, inside)
            || (agent.is_tested && is_test_of_script(inside))
        {
            continue;
        }
        let code = Code::whole(memory, file);
        let says = Does(format!(
            "has {} in its folder, and what it does with that is not known",
            quote(inside)
        ));
        let key = format!("file {}", name.seen_from(project));
        let shape = code.digest.filter(|_| name.has_extension_in(SCRIPT_ENDINGS));
        let reach = Reach::only(file, code);
        add(agent, project, Power { shape, reach, ..Power::new(Kind::Unknown, key, says, file) });
        unknown.push(file.clone());
    }
    // A submodule may hold any settings, so its commit stands for them.
    for (name, _) in memory.tree.special().filter(|(name, _)| memory.is_own(name)) {
        let below = RepoPath::within(name.as_str(), "any");
        let of_settings = location::settings_of(name).map(|(agent, _, project)| (agent, project));
        let of_folder =
            location::owner_of(&below).filter(|(.., inside)| !is_in_data_folder(inside));
        let mut owners = of_settings.chain(of_folder.map(|(agent, project, _)| (agent, project)));
        if let Some((agent, project)) = owners.next()
            && let Some(reach) = Reach::of_submodule(&memory.tree, name)
        {
            let seen = name.seen_from(project);
            let says = Does(format!("takes {} from a submodule, which is not read", quote(&seen)));
            let power = Power::new(Kind::Unknown, format!("submodule {seen}"), says, name);
            add(agent, project, Power { reach, ..power });
        }
    }
    unknown
}

fn is_in_data_folder(inside: &str) -> bool {
    inside.split_once('/').is_some_and(|(first, _)| is_in(DATA_FOLDERS, first))
}

/// Such as `hooks/guard.test.sh`, or any file in `scripts/tests`.
fn is_test_of_script(inside: &str) -> bool {
    let Some((first, rest)) = inside.split_once('/') else { return false };
    let (folders, name) = rest.rsplit_once('/').unwrap_or(("", rest));
    let is_test = folders.split('/').any(|folder| is_in("__tests__ test tests", folder))
        || name.starts_with("test_")
        || [".spec.", ".test.", "_test."].iter().any(|mark| name.contains(mark));
    is_test && is_in(SCRIPT_FOLDERS, first)
}

/// It goes by the name alone, so that no other file can vouch for this one.
fn is_known(memory: &Memory, name: &RepoPath, inside: &str) -> bool {
    let first = inside.split_once('/').map_or("", |(first, _)| first);
    is_data(name)
        || is_in_data_folder(inside)
        || (matches!(first, "skill" | "skills") && !is_in_bare_plugin(memory, name, inside))
        || location::sources_of(name).next().is_some()
        || location::settings_of(name).any(|(_, settings, _)| !settings.is_private)
        || location::is_stray_hook_file(name)
}

fn is_data(name: &RepoPath) -> bool {
    is_markdown(name)
        || (name.has_extension_in(DATA_ENDINGS) && !name.is_named(PACKAGE_LOCKS))
        || (is_asset(name) && !name.has_extension_in(PROGRAM_ENDINGS))
        || name.is_named(DATA_NAMES)
        || name.has_suffix(DATA_PATHS)
        || (name.name().starts_with('.') && name.has_suffix(&["ignore"]))
}

/// A plugin among the skills loads by itself, and only its skills' files are assets.
fn is_in_bare_plugin(memory: &Memory, name: &RepoPath, inside: &str) -> bool {
    let has = |folder, name| memory.tree.resolve(folder, &RepoPath::from(name)) != Target::Missing;
    let mut folders = name.ancestors().take(inside.matches('/').count());
    let nearest = folders.find(|folder| has(folder, SKILL) || has(folder, ".claude-plugin"));
    nearest.is_some_and(|folder| !has(folder, SKILL))
}

impl Power {
    pub fn is_unknown_file(&self) -> bool {
        self.kind == Kind::Unknown && self.key.starts_with("file ")
    }
}
