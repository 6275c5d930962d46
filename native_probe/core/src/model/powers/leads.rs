//! Reads the settings that name further files.

use super::breadth::Breadth;
use super::further::{Further, resolve};
use super::plugins::is_guarding_hook;
use super::power::{Kind, Listed};
use super::reach::Reach;
use super::reader::Reader;
use crate::agents::phrase::Phrase::Does;
use crate::agents::settings::{Format, Meaning, Settings};
use crate::base::digest::Digest;
use crate::base::path::{RepoPath, joined};
use crate::base::printable::quote;
use crate::model::workspace::tree::Target;
use crate::syntax::settings::Value;

impl Reader<'_> {
    /// Where a written path leads from `folder`, unless it is to where nothing can be read.
    fn inside(&self, folder: &str, written: &str) -> Option<RepoPath> {
        let written = written.replace('\\', "/");
        // The only variable that stands at the start of such a path is that for the root.
        let plain = written.strip_prefix("${").and_then(|rest| rest.split_once("_ROOT}/"));
        let plain = plain.map_or(&*written, |(_, rest)| rest);
        let is_plain = !plain.starts_with(['/', '~']) && !plain.contains([':', '$', '*']);
        let path = joined(folder, RepoPath::from(plain).as_str()).filter(|_| is_plain)?;
        let (path, tree) = (RepoPath::from_escaped(&path), &self.search.memory.tree);
        let is_readable = match resolve(tree, &path) {
            Target::File(file) => !file.has_extension_in("dxt mcpb"),
            Target::Folder(folder) => tree.submodule_at(&folder).is_none(),
            other => other == Target::Missing,
        };
        is_readable.then_some(path)
    }

    pub fn paths(&mut self, key: &str, value: &Value, settings: &'static Settings, other: Meaning) {
        // Codex, which alone has TOML that leads on, starts from the folder of the settings.
        let from =
            if self.format == Format::Toml { self.name.parent() } else { self.root.as_str() };
        for item in value.items() {
            match item.as_str().and_then(|written| self.inside(from, written)) {
                Some(path) => {
                    let (root, is_doubtful) = (self.root.clone(), self.is_doubtful);
                    self.further.push(Further { settings, root, path, is_doubtful })
                }
                None => self.take(other, key, item, item),
            }
        }
    }

    /// An entry of a marketplace, which is a manifest with a `source`.
    pub fn plugin(&mut self, entry: &Value, manifest: &'static Settings, marketplace: &Value) {
        let name = entry.get("name").map(Value::spelt).unwrap_or_default();
        let source = entry.get("source").unwrap_or(entry);
        let is_local = source.get("source").and_then(Value::as_str) == Some("local");
        let written = source.get("path").filter(|_| is_local).unwrap_or(source).as_str();
        let above = marketplace.get("metadata.pluginRoot").and_then(Value::as_str).unwrap_or(".");
        // Agents differ in which sources they look for below `pluginRoot`, so both places count.
        let folders: Option<Vec<_>> = written.and_then(|written| {
            [written, &format!("{above}/{written}")]
                .iter()
                .map(|path| self.inside(self.root.as_str(), path))
                .collect()
        });
        let mut roots = Vec::new();
        for folder in folders.iter().flatten() {
            if let Target::Folder(root) = resolve(&self.search.memory.tree, folder) {
                roots.push(root);
            }
        }
        roots.dedup();

        let from = match &folders {
            Some(folders) => roots.first().unwrap_or(&folders[0]).to_string(),
            None => source.spelt(),
        };
        let shown =
            Vec::from_iter(written.map_or_else(|| source.strings(&["source"]), |it| vec![it]));
        let says =
            Does(format!("takes the plugin {} from {}", quote(&name), quote(&shown.join(" "))));
        let breadth = Breadth::Rule(Digest::of(from.as_bytes()).to_string(), 0);
        let reach = written.filter(|_| folders.is_none()).map(|path| self.submodule(path));
        let power =
            self.add(Kind::Environment, &format!("plugin {name}"), breadth, source.span, says);
        power.reach = reach.unwrap_or_default();
        // A folder's own files are judged, so it counts only for a plugin that had another source.
        power.part_of = folders.is_some().then(|| power.key.clone());

        let first = self.merged.powers.len();
        if roots.is_empty() {
            // Its paths lead to no file here, and neither does any path below a file.
            roots.push(self.document.path.clone());
        }
        for root in roots {
            self.further.extend(Further::parts(manifest, &root));
            let name = RepoPath::within(root.as_str(), manifest.files[0]);
            let further = &mut *self.further;
            let mut reader = Reader {
                name: &name,
                root: &root,
                merged: self.merged,
                further,
                server: None,
                ..*self
            };
            reader.walk(manifest.keys, &[], entry, entry);
        }
        if folders.is_some() {
            let marketplace = marketplace.get("name").map(Value::spelt).unwrap_or_default();
            self.merged.plugins.push(Listed {
                id: format!("{name}@{marketplace}"),
                folder: RepoPath::from_escaped(&from),
                written: (self.document.path.clone(), source.span),
                has_guard: self.merged.powers.iter().skip(first).any(is_guarding_hook),
            });
        }
    }

    /// The commit of the submodule that a written path leads into, if it does.
    pub fn submodule(&self, written: &str) -> Reach {
        let path = RepoPath::from_escaped(&joined(self.root.as_str(), written).unwrap_or_default());
        Reach::of_submodule(&self.search.memory.tree, &path).unwrap_or_default()
    }
}
