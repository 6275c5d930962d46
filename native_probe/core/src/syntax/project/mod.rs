//! What a manifest says that a project uses: runtimes, dependencies and a package manager.
//!
//! [`table`] says where each kind of manifest has these, `formats` parses the file, and
//! [`version`] reads constraints. Nothing is evaluated or resolved.

mod formats;
pub mod table;
#[cfg(test)]
mod tests;
pub mod version;

use foldhash::{HashMap, HashSet};

use self::table::{Layout, Manager, TABLE};
use self::version::{Bound, Version};
use super::settings::{Data, Value};
use super::text::Text;
use crate::base::path::RepoPath;
use crate::base::slices::is_in;

/// A package of one of these names goes by its scope, as `@angular/core` does.
const MAIN_PACKAGES: &str = "cli core framework kit test";
/// Where manifests give their own package's name.
const OWN_NAMES: [&str; 3] = ["name", "package/name", "project/name"];

/// Each name is spelt as [`table::Table::key`] spells it.
#[derive(Debug, Default)]
pub struct Project {
    /// Its runtimes and dependencies, each with the versions that are asked for.
    pub declared: HashMap<String, Vec<Version>>,
    pub manager: Option<&'static Manager>,
    /// The other names that it uses, as in a script.
    mentioned: HashSet<String>,
    /// Whether it could not be parsed, and so may declare anything.
    pub is_unread: bool,
}

pub fn is_manifest(path: &RepoPath) -> bool {
    TABLE.layout(path).is_some()
}

impl Project {
    /// `bytes` is `None` if the file could not be read. A lock file is known by its name alone.
    pub fn parse(path: &RepoPath, bytes: Option<Vec<u8>>) -> Self {
        let mut project = Self { manager: TABLE.manager_of(path), ..Self::default() };
        if let Some(layout) = TABLE.layout(path) {
            let text = bytes.map(Text::decode);
            match text.as_ref().and_then(|text| layout.format.parse(text)) {
                Some(root) => project.read(layout, &root),
                None => {
                    project.is_unread = true;
                    text.iter().for_each(|text| project.mention(text.as_str()));
                }
            }
        }
        project
    }

    pub fn uses(&self, key: &str) -> bool {
        self.declared.contains_key(key) || self.mentioned.contains(key)
    }

    /// About how many bytes it takes.
    pub fn size(&self) -> usize {
        256 * self.declared.len() + 64 * self.mentioned.len()
    }

    fn read(&mut self, layout: &Layout, root: &Value) {
        let at = |keys: &[String]| Vec::from_iter(keys.iter().flat_map(|key| select(root, key)));
        for found in at(&layout.dependencies) {
            match (&found.data, &layout.item) {
                (Data::Scalar(requirement, _), _) => self.require(requirement),
                (_, Some([name, version])) => {
                    self.declare(first(found, name), first(found, version), Bound::Exactly);
                }
                (Data::Table(table), None) => table.iter().for_each(|(name, value)| {
                    let version = value.as_str().unwrap_or_else(|| first(value, "version"));
                    self.declare(name, version, Bound::Exactly);
                    self.mention(first(value, "package"));
                }),
                (Data::List(_), None) => {}
            }
        }
        for (runtimes, bound) in
            [(&layout.minimums, Bound::AtLeast), (&layout.pins, Bound::Exactly)]
        {
            for (runtime, keys) in runtimes {
                let versions = at(keys).into_iter().filter_map(Value::as_str);
                versions.for_each(|version| self.declare(runtime, version, bound));
            }
        }
        at(&layout.mentions).into_iter().for_each(|found| self.mention_all(found));
        // A package of this workspace is still here when no other depends on it.
        let own = OWN_NAMES.iter().map(|key| first(root, key)).filter(|name| !name.is_empty());
        self.mentioned.extend(own.map(|name| TABLE.key(name)));
        let named = layout.manager.as_ref().and_then(|key| first(root, key).split('@').next());
        self.manager = self.manager.or(named.and_then(|program| TABLE.manager(program)));
    }

    /// Such as `ruff[all]>=0.5; os_name == "nt"`, `pnpm@10.4.0` or `org.slf4j:slf4j-api:2.0.9`.
    fn require(&mut self, requirement: &str) {
        let requirement = requirement.split(';').next().unwrap_or_default();
        let is_coordinate = requirement.split(' ').next().is_some_and(|name| name.contains(':'));
        let rest = requirement.split_once(':').filter(|_| is_coordinate).unzip().1;
        let rest = rest.unwrap_or(requirement);
        let end = rest.find(|c: char| !c.is_alphanumeric() && !"-_./".contains(c));
        let (name, constraint) = rest.split_at(end.unwrap_or(rest.len()));
        // What starts otherwise is an option, a path or one of Gradle's own modules.
        if name.starts_with(char::is_alphanumeric) && !requirement.starts_with(':') {
            let constraint = constraint.rsplit(']').next().unwrap_or_default();
            self.declare(name, constraint.trim_start_matches([':', '@']), Bound::Exactly);
        }
    }

    fn declare(&mut self, name: &str, constraint: &str, usual: Bound) {
        let short = short_name(name).map(|short| TABLE.key(short));
        let short = short.filter(|short| !TABLE.runtimes.contains_key(short));
        for key in short.into_iter().chain([TABLE.key(name)]).filter(|key| !key.is_empty()) {
            let versions = Version::all_in(constraint, usual).into_iter().map(|it| it.of(&key));
            let versions = Vec::from_iter(versions);
            self.declared.entry(key).or_default().extend(versions);
        }
        // The types of a package often stay behind when it goes.
        if name.contains('/') && !name.starts_with("@types/") {
            self.mention(name);
        }
    }

    fn mention(&mut self, text: &str) {
        let words = text.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c));
        self.mentioned.extend(words.filter(|word| !word.is_empty()).map(|word| TABLE.key(word)));
    }

    fn mention_all(&mut self, value: &Value) {
        match &value.data {
            Data::Scalar(text, _) => self.mention(text),
            Data::List(items) => items.iter().for_each(|item| self.mention_all(item)),
            Data::Table(table) => table.iter().for_each(|(key, item)| {
                self.mention(key);
                self.mention_all(item);
            }),
        }
    }
}

/// What people call a package whose name has several parts, if that is not the whole name.
fn short_name(name: &str) -> Option<&str> {
    let is_major = |part: &&str| part.strip_prefix('v').is_some_and(|it| it.parse::<u32>().is_ok());
    let mut parts = name.trim_start_matches('@').rsplit('/').skip_while(is_major);
    let (last, scope) = (parts.next()?, parts.next()?);
    let is_go_module = name.split('/').next().is_some_and(|host| host.contains('.'));
    match is_in(MAIN_PACKAGES, last) {
        true => Some(scope).filter(|_| !is_go_module),
        false => (is_go_module || scope.starts_with(last)).then_some(last),
    }
}

/// The values at a key of the table, with each list taken apart.
fn select<'a>(root: &'a Value, key: &str) -> Vec<&'a Value> {
    key.split_terminator('/').fold(Vec::from_iter(root.items()), |values, part| {
        let entries = values.into_iter().filter_map(|value| match &value.data {
            Data::Table(table) => Some(table),
            _ => None,
        });
        let chosen = entries.flatten().filter(|(name, _)| part == "*" || part == *name);
        chosen.flat_map(|(_, value)| value.items()).collect()
    })
}

fn first<'a>(value: &'a Value, key: &str) -> &'a str {
    select(value, key).into_iter().find_map(Value::as_str).unwrap_or_default()
}
