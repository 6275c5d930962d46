//! Plugins that lie in the workspace: the guards that they hold, and a folder that is renamed.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::breadth::Breadth;
use super::power::{Kind, Listed, MergedSettings, Power, Powers};
use super::reader::Reader;
use crate::agents::phrase::Phrase::May;
use crate::base::digest::Digest;
use crate::base::path::RepoPath;
use crate::base::printable::quote;
use crate::model::workspace::tree::{Listing, Target, Tree};
use crate::syntax::settings::{Data, Value};
use crate::syntax::text::Span;

/// What follows the settings' key, and comes before the plugin's name, in the key of its guard.
const GUARD_OF: &str = " guard of the plugin ";
/// What shows that a folder is a plugin, if no marketplace lists it.
const MARKS: &[&str] = &[".claude-plugin", ".codex-plugin", ".cursor-plugin", "hooks/hooks.json"];

impl Reader<'_> {
    /// Each plugin that is switched on is a guard, until `keep_guards` finds that it holds none.
    pub fn enabled_plugins(&mut self, key: &str, value: &Value) {
        let Data::Table(plugins) = &value.data else { return };
        for (id, entry) in plugins {
            let key = format!("{key}{GUARD_OF}{id}");
            self.outrank(&key);
            if entry.get("enabled").unwrap_or(entry).as_str() != Some("false") {
                let says = May(format!(
                    "get past the hooks of the plugin {}, which could refuse",
                    quote(id)
                ));
                self.add(Kind::Permission, &key, Breadth::Whole, entry.span, says).is_guard = true;
            }
        }
    }
}

pub(super) fn is_guarding_hook(power: &Power) -> bool {
    power.is_guard && power.event().is_some()
}

/// Leaves a guard only for each enabled plugin that is seen to have a hook that can refuse.
pub(super) fn keep_guards(powers: &mut Powers) {
    let guarding = powers.iter().filter(|(_, it)| it.powers.iter().any(is_guarding_hook));
    let guarding: HashSet<_> = guarding.map(|(at, _)| at.clone()).collect();
    let mut marketplaces = HashMap::default();
    for ((agent, place), merged) in &*powers {
        for plugin in &merged.plugins {
            if plugin.has_guard || guarding.contains(&(*agent, plugin.folder.clone())) {
                let place = Digest::of(place.as_str().as_bytes());
                marketplaces.entry((*agent, plugin.id.clone())).or_insert(place);
            }
        }
    }
    for ((agent, _), merged) in powers {
        merged.powers.retain_mut(|power| {
            let own = power.key.split_once(GUARD_OF).filter(|(key, _)| !key.contains(' '));
            let Some((_, id)) = own.filter(|_| power.is_guard) else { return true };
            // Another marketplace of the same name does not stand in for this one.
            let place = marketplaces.get(&(*agent, id.to_owned()));
            place.map(|place| power.breadth = Breadth::Rule(place.to_string(), 0)).is_some()
        });
    }
}

/// The plugins whose folder a change renames.
#[derive(Default)]
pub struct Renamed<'a> {
    /// Each agent with the old and with the new folder of a plugin whose powers are all as they were.
    pub places: HashSet<(&'static str, &'a RepoPath)>,
    /// Where a marketplace has followed such a move, or has gone up to a folder above that holds no
    /// power. The files of the new folder are still judged.
    sources: HashSet<(&'a RepoPath, Span)>,
}

impl<'a> Renamed<'a> {
    pub fn find((base, before): (&'a Powers, &Tree), (head, after): (&'a Powers, &Tree)) -> Self {
        let has = |tree: &Tree, path: &RepoPath| {
            path.is_root() || tree.has_folder(path.as_str()) || tree.get(path.as_str()).is_some()
        };
        let is_move = |old: &RepoPath, new: &RepoPath| {
            !has(after, old) && !has(before, new) && is_alike(old, new)
        };
        let held = [(base, before), (head, after)].map(|it| LazyCell::new(move || holding(it)));
        let mut renamed = Self::default();
        // A plugin must not take over the name of another, which people may have switched on.
        let mut earlier = HashMap::<_, HashSet<_>>::default();
        for (at, merged) in head.iter().filter(|(_, it)| !it.plugins.is_empty()) {
            let old = base.get(at).into_iter().flat_map(|it| &it.plugins);
            let old: HashMap<_, _> = old.map(|it| (&it.id, &it.folder)).collect();
            for Listed { id, folder, written: (file, span), .. } in &merged.plugins {
                let old = old.get(id).copied();
                earlier.entry(folder).or_default().extend(old);
                let is_harmless = |old: &&RepoPath| {
                    is_move(old, folder)
                        || (old.ancestors().any(|it| it == folder.as_str())
                            && held.iter().all(|it| !it.contains(folder.as_str())))
                };
                renamed.sources.extend(old.filter(is_harmless).map(|_| (file, *span)));
            }
        }
        let mut gone = HashMap::<_, Vec<_>>::default();
        for ((agent, old), merged) in base.iter().filter(|((_, it), _)| !has(after, it)) {
            if let Some(powers) = seen_from(old, merged) {
                gone.entry((*agent, powers)).or_default().push(old);
            }
        }
        for ((agent, new), merged) in head.iter().filter(|((_, it), _)| !has(before, it)) {
            let has_mark = |mark: &&str| has(after, &RepoPath::within(new.as_str(), mark));
            let fits = |old: &&RepoPath| {
                is_move(old, new) && earlier.get(new).into_iter().flatten().all(|it| it == old)
            };
            if (earlier.contains_key(new) || MARKS.iter().any(has_mark))
                && let Some(olds) =
                    seen_from(new, merged).and_then(|it| gone.get_mut(&(*agent, it)))
                && let Some(at) = olds.iter().position(fits)
            {
                renamed.places.extend([(*agent, olds.swap_remove(at)), (*agent, new)]);
            }
        }
        renamed
    }

    pub fn is_followed_by(&self, power: &Power) -> bool {
        power.key.starts_with("plugin ") && self.sources.contains(&(&power.file, power.span))
    }
}

/// The folders in or below which lies a power, a guard, a submodule or a symlink that leads out.
fn holding<'a>((powers, tree): (&'a Powers, &'a Tree)) -> HashSet<&'a str> {
    let mut folders = HashSet::default();
    for ((_, place), merged) in powers {
        for power in merged.powers.iter().filter(|it| !it.key.starts_with("plugin ")) {
            folders.extend(place.ancestors().chain([place.as_str()]).chain(power.file.ancestors()));
        }
    }
    for (path, _) in tree.special() {
        let target = match tree.resolve("", path) {
            Target::File(it) | Target::Folder(it) if tree.submodule_at(&it).is_none() => Some(it),
            _ => None,
        };
        let stays_in =
            |folder| target.as_ref().is_some_and(|it| it.ancestors().any(|it| it == folder));
        folders.extend(path.ancestors().filter(|folder| !stays_in(*folder)));
    }
    folders
}

/// An agent may load a plugin by itself from a hidden folder, so a move to or from one is no rename.
fn is_alike(old: &RepoPath, new: &RepoPath) -> bool {
    let is_hidden = |name: &str| name.starts_with('.');
    match old.parent() == new.parent() {
        true => !is_hidden(old.name()) && !is_hidden(new.name()),
        false => !old.parts().chain(new.parts()).any(is_hidden),
    }
}

/// A digest of all the powers of a folder, without its name. There is none if some code is unread.
fn seen_from(folder: &RepoPath, merged: &MergedSettings) -> Option<Digest> {
    let (prefix, mut parts) = (format!("{folder}/"), BTreeSet::new());
    let inside = |path: &RepoPath| match path.as_str().strip_prefix(&prefix) {
        Some(rest) => rest.to_owned(),
        None => format!("/{path}"),
    };
    // Powers that run the same code share it, and it may be thousands of files.
    let mut digests = HashMap::default();
    for power in &merged.powers {
        let Power { breadth, is_guard, is_doubtful, exceptions, reach, .. } = power;
        let code = digests.entry(std::sync::Arc::as_ptr(&reach.code)).or_insert_with(|| {
            let files = reach
                .code
                .iter()
                .map(|(path, code)| code.digest.map(|_| format!("{} {code:?}", inside(path))));
            Some(Digest::of_parts(files.collect::<Option<BTreeSet<_>>>()?))
        });
        let code = code.filter(|_| !reach.is_cut)?;
        let key = power.key.strip_prefix("program ").and_then(|it| it.strip_prefix(&prefix));
        let key = (key.is_some(), key.unwrap_or(&power.key));
        let how = (is_guard, is_doubtful, reach.runs_project);
        parts.insert(format!("{:?}", (inside(&power.file), key, breadth, exceptions, how, code)));
    }
    Some(Digest::of_parts(parts))
}
