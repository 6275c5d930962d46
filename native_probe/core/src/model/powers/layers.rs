//! Settings that outrank others: a local file, and a file in a folder further down.

use foldhash::HashSet;

use super::power::{Decided, MergedSettings, Power, Powers};
use super::reader::Reader;
use crate::agents::settings::Format;
use crate::base::path::RepoPath;

impl Reader<'_> {
    /// Notes that this file has a value for `key`, in the place of any that was read before.
    pub fn outrank(&mut self, key: &str) {
        let file = &self.document.path;
        if !self.search.memory.is_own(file) {
            return;
        }
        if self.name.stem().ends_with(".local") {
            self.merged.powers.retain(|it| !it.is_guard || it.key != key || it.file == *file);
        }
        self.decide(key);
    }

    /// The same for a list, which a local file only adds to.
    pub fn decide(&mut self, key: &str) {
        let file = &self.document.path;
        if self.is_inherited && self.server.is_none() && self.search.memory.is_own(file) {
            self.merged.decided.push(Decided { key: Some(key.into()), file: file.clone() });
        }
    }

    /// Of the files of variables that it looks for, the agent reads only the nearest.
    pub fn hide_farther_variables(&mut self) {
        let file = &self.document.path;
        if self.is_inherited && self.format == Format::Env && self.search.memory.is_own(file) {
            let hidden = self.merged.decided.iter().filter(|it| it.key.is_none());
            let hidden = Vec::from_iter(hidden.map(|it| &it.file));
            self.merged.powers.retain(|it| !it.is_guard || !hidden.contains(&&it.file));
            self.merged.decided.push(Decided { key: None, file: file.clone() });
        }
    }
}

/// The guards that `place` had from the folders above it, and that the head's settings there outrank.
pub fn outranked(
    base: &Powers,
    place: &RepoPath,
    [old, new]: [Option<&MergedSettings>; 2],
) -> Vec<Power> {
    let Some(new) = new.filter(|_| !place.is_root()) else { return Vec::new() };
    let mut seen: HashSet<_> = old.iter().flat_map(|it| &it.decided).map(|it| &it.key).collect();
    let mut guards = Vec::new();
    for Decided { key, file } in new.decided.iter().filter(|it| seen.insert(&it.key)) {
        let nearest = place.ancestors().find_map(|folder| {
            let above = base.get(&(new.agent.name, RepoPath::from_escaped(folder)))?;
            Some((above, &above.decided.iter().rfind(|it| it.key == *key)?.file))
        });
        let Some((above, theirs)) = nearest else { continue };
        let own = above.powers.iter().filter(|it| {
            it.is_guard && it.file == *theirs && key.as_ref().is_none_or(|key| it.key == *key)
        });
        guards.extend(own.map(|guard| Power { file: file.clone(), ..guard.clone() }));
    }
    guards
}
