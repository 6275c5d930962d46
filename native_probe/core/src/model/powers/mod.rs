//! What settings let agents do: run commands unasked, use MCP servers, act without a prompt, and
//! work in another environment.
//!
//! | Modules | Job |
//! | --- | --- |
//! | [`power`], [`breadth`], `rule` | Say what a power is, and whether one goes as far as another |
//! | `reader`, `header`, `inline` | Walk a file of settings, a header and the text below it, by the agent's description |
//! | `types` | Finds what makes an agent drop a file or a value |
//! | `commands`, `hooks`, `servers`, `environment` | Read what an agent runs, and what it is given |
//! | `permissions`, `exceptions` | Read lists and levels of permissions, and negated rules |
//! | `decisions`, `policies` | Read the rules of OpenCode and Amp, and those of Codex and Gemini CLI |
//! | `further` | Follows settings to further files, such as a plugin's |
//! | [`layers`] | Finds the guards that nearer settings outrank |
//! | [`plugins`] | Finds the guards of enabled plugins, and the plugins that are only renamed |
//! | [`unknown`] | Makes a power of each key and file of which nothing is known |
//! | [`reach`] | Finds the code that a power runs |
//! | [`gains`], `holders` | Compare the powers of two commits |

pub mod breadth;
mod commands;
mod decisions;
mod environment;
mod exceptions;
mod further;
pub mod gains;
mod header;
mod holders;
mod hooks;
mod inline;
pub mod layers;
mod leads;
mod permissions;
pub mod plugins;
mod policies;
pub mod power;
pub mod reach;
mod reader;
mod rule;
mod servers;
mod types;
pub mod unknown;

use std::collections::BTreeSet;

use self::further::Further;
use self::power::MergedSettings;
pub use self::power::Powers;
use self::reach::Search;
use self::reader::Reader;
use super::workspace::memory::Content;
use crate::agents::agent::Agent;
use crate::agents::settings::Settings;
use crate::agents::shape::Shape;
use crate::agents::{location, pattern};
use crate::base::path::RepoPath;
use crate::syntax::document::Document;

/// `opened` has each name by which a file is opened, with the file behind it. Also gives the further
/// settings that those lead to, whether or not they could be read.
pub fn read(
    search: &Search,
    opened: &BTreeSet<(RepoPath, RepoPath)>,
) -> (Powers, BTreeSet<RepoPath>) {
    let mut files =
        Files { search, powers: Powers::new(), seen: BTreeSet::new(), ahead: Vec::new() };
    // Such a skill is read below if a plugin leads to it.
    let opened = BTreeSet::from_iter(opened.iter().filter(|it| !location::is_stray_skill(&it.0)));
    for (name, file) in &opened {
        let mut fitting = Vec::from_iter(location::settings_of(name));
        // An agent's first description of a file is the one that counts.
        fitting.dedup_by_key(|(agent, ..)| agent.name);
        for (agent, settings, project) in fitting {
            let is_exact = settings.files.iter().any(|it| pattern::project(it, name).is_some());
            files.read(agent, settings, &RepoPath::from_escaped(project), (name, file), !is_exact);
        }
    }
    let (mut led_to, mut listed) = (BTreeSet::new(), BTreeSet::new());
    while let Some((agent, further)) = files.ahead.pop() {
        let Further { settings, root, path, is_doubtful } = &further;
        if !listed.insert((agent.name, settings.files, root.clone(), path.clone())) {
            continue;
        }
        for (name, file) in further.files(&search.memory.tree) {
            // One line gives one finding, though the plugins of several agents may share it.
            let is_read = location::settings_of(&name).any(|(_, own, project)| {
                own.keys == settings.keys && (own.stands_alone || project == root.as_str())
            });
            if !(is_read && opened.contains(&(name.clone(), file.clone()))) {
                let is_other_case =
                    name != file && name.as_str().eq_ignore_ascii_case(file.as_str());
                files.read(agent, settings, root, (&name, &file), *is_doubtful || is_other_case);
                led_to.extend((!settings.format.is_code()).then_some(file));
            }
        }
    }
    files.powers.values_mut().for_each(exceptions::apply);
    plugins::keep_guards(&mut files.powers);
    (files.powers, led_to)
}

struct Files<'a> {
    search: &'a Search<'a>,
    powers: Powers,
    /// Each agent with a place, a file, and the patterns of what it was read as.
    seen: BTreeSet<(&'static str, RepoPath, RepoPath, &'static [&'static str])>,
    ahead: Vec<(&'static Agent, Further)>,
}

impl Files<'_> {
    fn read(
        &mut self,
        agent: &'static Agent,
        settings: &'static Settings,
        root: &RepoPath,
        (name, file): (&RepoPath, &RepoPath),
        is_doubtful: bool,
    ) {
        let (memory, format) = (self.search.memory, settings.format);
        let place = if settings.stands_alone { file } else { root };
        let is_opaque =
            matches!(memory.others.get(file), Some(Content::Binary(_) | Content::Unreadable(_)));
        let is_code = format.is_code();
        let is_hidden = settings.is_private && is_opaque;
        let document = match memory.text(file) {
            Some(document) => document,
            None if is_hidden || is_code => &Document::parse(file.clone(), Vec::new()),
            None => return,
        };
        let has_sign = |sign: &&str| document.text.as_str().contains(sign);
        if !(settings.signs.is_empty() || settings.signs.iter().any(has_sign))
            || !self.seen.insert((agent.name, place.clone(), file.clone(), settings.files))
        {
            return;
        }
        let empty = || MergedSettings::new(agent);
        let merged = self.powers.entry((agent.name, place.clone())).or_insert_with(empty);
        let further = &mut Vec::from_iter(Further::parts(settings, root));
        let mut reader = Reader {
            search: self.search,
            name,
            root,
            document,
            format,
            merged,
            further,
            is_typed: settings.shape != Shape::Any,
            is_inherited: settings.is_inherited || settings.hides_farther,
            is_doubtful: (is_doubtful || settings.is_optional) && !settings.stands_alone,
            server: None,
        };
        reader.hide_farther_variables();
        if is_hidden {
            reader.unread()
        } else {
            reader.read(settings)
        }
        self.ahead.extend(further.drain(..).map(|further| (agent, further)));
    }
}
