//! Reads one settings file into powers, by the meanings of its keys.

use super::breadth::Breadth;
use super::further::Further;
use super::power::{Kind, MergedSettings, Power};
use super::reach::Search;
use super::types;
use crate::agents::pattern::fits;
use crate::agents::phrase::Phrase;
use crate::agents::settings::{Format, Keys, Marks, Meaning, SKIPS_PROMPT, Settings};
use crate::base::path::RepoPath;
use crate::syntax::document::Document;
use crate::syntax::settings::{Data, Invalid, Value};
use crate::syntax::text::Span;

/// The most powers that one project's settings may give one agent.
pub const MAX_POWERS: usize = 4096;
/// JSON has no comments, so people write them as keys.
const COMMENTS: &str = "//* #* $comment* _comment* __comment* _note* _description comment $schema";

/// The names that lead to a key, and what it means.
type Row = (Vec<&'static str>, Meaning);

pub(super) struct Reader<'a> {
    pub search: &'a Search<'a>,
    /// The name by which the file is opened.
    pub name: &'a RepoPath,
    /// The folder of its project or its plugin.
    pub root: &'a RepoPath,
    pub document: &'a Document,
    pub format: Format,
    pub merged: &'a mut MergedSettings,
    /// The files that it leads to.
    pub further: &'a mut Vec<Further>,
    /// Whether the types that its agent demands are described.
    pub is_typed: bool,
    /// Whether it holds in the folders below, unless a like file there outranks it.
    pub is_inherited: bool,
    /// Whether the agent may pass over the whole file.
    pub is_doubtful: bool,
    /// The MCP server whose keys are being read.
    pub server: Option<String>,
}

impl Reader<'_> {
    pub fn read(&mut self, settings: &Settings) {
        let parsed = match settings.format {
            Format::Program => return self.program(),
            Format::Tool => return self.tool(),
            Format::Rules => return self.prefix_rules(),
            Format::Header => return self.header(settings),
            format => Value::parse(&self.document.text, format),
        };
        match parsed {
            Ok(whole) => {
                let (agent, mut dropped) = (self.merged.agent, Vec::new());
                // Its powers still count, since another release of the agent may take the file.
                if let Err(misfit) = types::check(settings.shape, &whole, &mut dropped) {
                    self.refuse(misfit.span, misfit.why(agent.title));
                } else if self.is_typed
                    && agent.rejects_bom
                    && self.format == Format::Json
                    && self.document.text.has_bom
                {
                    let why = format!(
                        "it starts with a byte-order mark, so {} rejects the whole file",
                        agent.title
                    );
                    self.refuse(Span::default(), why);
                }
                self.walk(settings.keys, &[], &whole, &whole);
                self.forget_guards(dropped);
                if let Some(prompt) = whole.get("prompt").filter(|_| self.format == Format::Prompt)
                {
                    self.template(prompt, Marks::Braces);
                }
            }
            Err(_) if settings.is_private => self.unread(),
            Err(invalid) => self.merged.invalid.push((self.document.path.clone(), invalid)),
        }
    }

    /// A guard holds nothing back if the agent drops the value that it is written in.
    fn forget_guards(&mut self, mut dropped: Vec<Span>) {
        dropped.sort();
        // Where one lies in another, the outer one comes first.
        dropped.dedup_by(|inner, outer| inner.range().start < outer.range().end);
        self.merged.powers.retain(|power| {
            let before = &dropped
                [..dropped.partition_point(|it| it.range().start <= power.span.range().start)];
            let is_dropped =
                before.last().is_some_and(|it| power.span.range().start < it.range().end);
            !(is_dropped && power.is_guard && power.file == self.document.path)
        });
    }

    pub fn walk(&mut self, keys: Keys, path: &[&str], value: &Value, whole: &Value) {
        self.descend(&Vec::from_iter(&rows(keys)), path, value, whole);
    }

    fn descend(&mut self, rows: &[&Row], path: &[&str], value: &Value, whole: &Value) {
        let on_the_way =
            |(names, _): &&Row| names.iter().zip(path).all(|(wanted, name)| fits(wanted, name));
        let rows = Vec::from_iter(rows.iter().copied().filter(on_the_way));
        let next =
            Vec::from_iter(rows.iter().filter_map(|(names, _)| names.get(path.len()).copied()));
        match &value.data {
            Data::Table(table) if next.iter().any(|name| !name.starts_with('[')) => {
                for (name, inner) in table {
                    let names = name.split(|c| c == '.' && self.format == Format::DottedJson);
                    let path = Vec::from_iter(path.iter().copied().chain(names));
                    self.descend(&rows, &path, inner, whole);
                }
            }
            Data::List(items) if next.iter().any(|name| name.starts_with('[')) => {
                for item in items {
                    let name = item.get("name").filter(|_| next.contains(&"[*]")).map(Value::spelt);
                    let name = format!("[{}]", name.unwrap_or_default());
                    self.descend(&rows, &[path, &[&name]].concat(), item, whole);
                }
            }
            _ => {
                let key = path.join(".");
                let exact =
                    Vec::from_iter(rows.iter().filter(|(names, _)| names.len() == path.len()));
                exact.iter().for_each(|(_, meaning)| self.take(*meaning, &key, value, whole));
                let above = rows.iter().filter(|(names, _)| names.len() < path.len());
                let nearest = above.max_by_key(|(names, _)| names.len());
                let is_inert = nearest.is_some_and(|(_, meaning)| *meaning == Meaning::Inert);
                let is_comment = |name: &&str| COMMENTS.split(' ').any(|own| fits(own, name));
                if exact.is_empty()
                    && !is_inert
                    && self.server.is_none()
                    && !path.last().is_some_and(is_comment)
                {
                    self.unknown(&key, value);
                }
            }
        }
    }

    pub fn take(&mut self, meaning: Meaning, key: &str, value: &Value, whole: &Value) {
        match meaning {
            Meaning::Hooks => self.hooks(value),
            Meaning::Triggers => self.triggers(value),
            Meaning::Template(marks) => self.template(value, marks),
            Meaning::Command(when) => self.command(key, value, when),
            Meaning::Launch(when) => self.launch(key, value, when),
            Meaning::Tasks => self.tasks(value, whole),
            Meaning::Servers => self.servers(value),
            Meaning::ServerList => self.server_list(value),
            Meaning::Allow(phrase) => self.rules(key, value, phrase, None),
            Meaning::AllowBeyond(free) => self.allow_beyond(key, value, free),
            Meaning::Deny(phrase) => {
                self.decide(key);
                self.rules(key, value, phrase, Some(2))
            }
            Meaning::Ask(deny) => self.rules(deny, value, SKIPS_PROMPT, Some(1)),
            Meaning::Only(phrase) => self.only(key, value, phrase),
            Meaning::Approve => self.approvals(key, value),
            Meaning::Decisions => self.decisions(key, value),
            Meaning::Modes => self.modes(value),
            Meaning::Level(scale, phrase) => self.level(key, value, scale, phrase),
            Meaning::Policy => self.policy(value),
            Meaning::Access => self.access(key, value, whole),
            Meaning::Environment(phrase) => self.environment(key, value, phrase),
            Meaning::Variables(phrase) => self.variables(key, value, phrase),
            Meaning::Heeded(names) => self.heeded(value, names),
            Meaning::Credentials => self.credentials(key, value),
            Meaning::ByHandOnly => self.by_hand_only(key, value, whole),
            Meaning::Addresses(phrase) => self.addresses(key, value, phrase),
            Meaning::Within(keys) => self.walk(keys, &[], value, value),
            Meaning::Paths(settings, other) => self.paths(key, value, settings, *other),
            Meaning::Plugin(manifest) => self.plugin(value, manifest, whole),
            Meaning::EnabledPlugins => self.enabled_plugins(key, value),
            Meaning::Unknown => self.unknown(key, value),
            Meaning::Names
            | Meaning::File
            | Meaning::Budget
            | Meaning::Excludes
            | Meaning::Also(_)
            | Meaning::Inert => {}
        }
    }

    pub fn add(
        &mut self,
        kind: Kind,
        key: &str,
        breadth: Breadth,
        span: Span,
        says: Phrase<String>,
    ) -> &mut Power {
        if self.is_full() {
            self.merged.powers.pop();
            self.refuse(span, format!("it gives more than {MAX_POWERS} powers"));
        }
        let part_of = self.server.clone();
        let key = [part_of.as_deref().unwrap_or_default(), key].concat();
        let powers = &mut self.merged.powers;
        powers.push(Power {
            breadth,
            is_doubtful: self.is_doubtful,
            part_of,
            span,
            ..Power::new(kind, key, says, &self.document.path)
        });
        let last = powers.len() - 1;
        &mut powers[last]
    }

    pub fn is_full(&self) -> bool {
        self.merged.powers.len() >= MAX_POWERS
    }

    pub fn refuse(&mut self, span: Span, why: String) {
        let (path, line) =
            (&self.document.path, Some(self.document.text.line_of(span.range().start)));
        if self.merged.invalid.iter().all(|(other, _)| other != path) {
            self.merged.invalid.push((path.clone(), Invalid { line, why }));
        }
    }
}

pub(super) fn rows(keys: Keys) -> Vec<Row> {
    let named =
        keys.iter().flat_map(|&(row, meaning)| row.split(' ').map(move |key| (key, meaning)));
    let expanded = named.flat_map(|(key, meaning)| {
        let inner = if let Meaning::Also(keys) = meaning {
            rows(keys)
        } else {
            vec![(Vec::new(), meaning)]
        };
        let below = move |(names, meaning): Row| {
            (key.split_terminator('.').chain(names).collect(), meaning)
        };
        inner.into_iter().map(below)
    });
    expanded.collect()
}
