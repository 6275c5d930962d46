//! The powers that run something: hooks, tasks, MCP servers, and commands in a skill's text.

use std::collections::BTreeSet;

use super::breadth::Breadth;
use super::power::{Kind, Power};
use super::reader::{MAX_POWERS, Reader};
use super::scripts;
use crate::agents::phrase::Phrase::{self, Does};
use crate::agents::settings::{Format, SERVER};
use crate::base::digest::Digest;
use crate::base::printable::quote;
use crate::syntax::settings::{Data, Value};
use crate::syntax::text::Span;

/// Keys that change nothing about what runs, or that are compared by themselves.
const INCIDENTAL: &[&str] = &[
    "async",
    "comment",
    "description",
    "detail",
    "failClosed",
    "group",
    "hideVimModeIndicator",
    "if",
    "label",
    "matcher",
    "name",
    "once",
    "padding",
    "presentation",
    "problemMatcher",
    "refreshInterval",
    "show_output",
    "statusMessage",
    "timeout",
    "timeoutSec",
    "type",
];
/// A longer matcher is not taken apart, in bytes.
const MAX_LIST: usize = 256;
/// Where a command is written, and then its arguments.
const PROGRAMS: &[&str] = &[
    "command",
    "bash",
    "powershell",
    "script",
    "path",
    "url",
    "httpUrl",
    "serverUrl",
    "prompt",
    "tool",
];
/// The events that agents share, by their names in lower case.
const EVENTS: &[(&str, &str)] = &[
    ("sessionstart", "when a session starts"),
    ("sessionend", "when a session ends"),
    ("userpromptsubmit userpromptsubmitted beforeagent beforesubmitprompt", "at each prompt"),
    ("pretooluse beforetool", "before it uses a tool"),
    ("posttooluse aftertool", "after it uses a tool"),
    ("stop afteragent agentstop", "at the end of each turn"),
];

impl Reader<'_> {
    pub fn hooks(&mut self, value: &Value) {
        let Data::Table(events) = &value.data else {
            // This is the path of a file of hooks, a list in an older form, or YAML that is not valid.
            return value.items().iter().for_each(|item| self.command("hooks", item, "as a hook"));
        };
        for (event, groups) in events {
            // A plugin may wrap its events once more, and Gemini CLI once kept switches beside them.
            match &**event {
                "hooks" => self.hooks(groups),
                "disabled" | "enabled" | "notifications" => {}
                _ => groups.items().iter().for_each(|group| self.group(event, group)),
            }
        }
    }

    /// Some agents give an event groups of handlers, and some the handlers themselves.
    fn group(&mut self, event: &str, group: &Value) {
        let known = EVENTS
            .iter()
            .find(|(names, _)| names.split(' ').any(|name| name.eq_ignore_ascii_case(event)));
        let when = known
            .map_or_else(|| format!("at the event {}", quote(event)), |(_, when)| (*when).into());
        let inner = group.get("hooks").map(Value::items);
        let itself = (inner.is_none() || has_program(group)).then_some(group);
        for handler in inner.into_iter().flatten().chain(itself) {
            let limit = |key| {
                handler
                    .get(key)
                    .or(group.get(key))
                    .map(Value::spelt)
                    .filter(|it| !matches!(&**it, "*" | ".*" | "null"))
            };
            let (matcher, condition) =
                (limit("matcher").unwrap_or_default(), limit("if").unwrap_or_default());
            let when = if matcher.is_empty() {
                when.clone()
            } else {
                format!("{when} ({})", quote(&matcher))
            };
            let first = self.merged.powers.len();
            self.command(&format!("hooks.{event}"), handler, &when);
            // It is one power for each tool, so that the same tools may be grouped in any way.
            let is_list = matcher.len() <= MAX_LIST
                && matcher.chars().all(|c| c.is_alphanumeric() || "_|".contains(c));
            let whole = self.merged.powers.split_off(first);
            self.merged.powers.extend(whole.iter().flat_map(|power| {
                let limits = matcher
                    .split(|c| is_list && c == '|')
                    .map(|tool| [tool.into(), condition.clone()]);
                limits.map(|limits| Power { breadth: Breadth::Limits(limits), ..power.clone() })
            }));
        }
    }

    pub fn command(&mut self, key: &str, value: &Value, when: &str) {
        let (line, span) = command_line(value);
        let (verb, kind) = match value.get("type").and_then(Value::as_str) {
            Some("http") => ("calls", "http"),
            Some("prompt" | "agent") => ("gives a model the prompt", "prompt"),
            _ => ("runs", "command"),
        };
        if !value.strings(INCIDENTAL).iter().all(|text| text.is_empty()) {
            let says = Does(format!("{verb} {} unasked, {when}", quote(&line)));
            let key =
                format!("{key} {kind} {}", Digest::of(value.canonical(INCIDENTAL).as_bytes()));
            self.run(Kind::Hook, &key, span, says, &value.strings(&["prompt"]));
        }
    }

    fn run(&mut self, kind: Kind, key: &str, span: Span, says: Phrase<String>, texts: &[&str]) {
        let scripts = if self.is_full() {
            BTreeSet::new()
        } else {
            scripts::named(self.tree, self.name, texts)
        };
        self.add(kind, key, Breadth::Whole, span, says).scripts = scripts;
    }

    /// Those that run when the folder opens, and those that they depend on.
    pub fn tasks(&mut self, tasks: &Value, whole: &Value) {
        let starts = |task: &&Value| {
            task.get("runOptions.runOn")
                .is_some_and(|on| on.spelt().eq_ignore_ascii_case("folderOpen"))
        };
        let (mut ahead, mut seen): (Vec<_>, _) =
            (tasks.items().iter().filter(starts).collect(), BTreeSet::new());
        // What stands beside the tasks holds for each of them.
        let shared =
            whole.canonical(&["tasks", "version", "$schema", "presentation", "problemMatcher"]);
        let shared = Digest::of(shared.as_bytes());
        while let Some(task) = ahead.pop().filter(|_| !self.is_full()) {
            if seen.insert(task.span) {
                self.command(&format!("tasks {shared}"), task, "when the folder opens");
                let needed: BTreeSet<_> = task
                    .get("dependsOn")
                    .into_iter()
                    .flat_map(Value::items)
                    .map(Value::spelt)
                    .collect();
                ahead.extend(tasks.items().iter().filter(|other| {
                    other.get("label").is_some_and(|label| needed.contains(&label.spelt()))
                }));
            }
        }
    }

    pub fn servers(&mut self, value: &Value) {
        let table = match &value.data {
            Data::Table(table) => table,
            Data::List(items) => return items.iter().for_each(|item| self.servers(item)),
            Data::Scalar(name) => {
                let says = Does(format!("uses the MCP servers of {}", quote(name)));
                return self.run(
                    Kind::Server,
                    &format!("servers {name}"),
                    value.span,
                    says,
                    &[name],
                );
            }
        };
        let details: Vec<_> = SERVER
            .iter()
            .flat_map(|(keys, _)| keys.split(' '))
            .filter_map(|key| key.split('.').next())
            .collect();
        for (name, server) in
            table.iter().filter(|(_, server)| matches!(server.data, Data::Table(_)))
        {
            // Only Codex is known to heed a switch, so no other keeps a server from starting.
            let is_off = self.format == Format::Toml
                && server.get("enabled").and_then(Value::as_str) == Some("false");
            if name == "mcpServers" {
                self.servers(server);
            }
            if !is_off && (name != "mcpServers" || has_program(server)) {
                let (line, span) = command_line(server);
                let verb = if server.get("command").is_some() { "starts" } else { "connects to" };
                let says = Does(format!(
                    "{verb} {} as the MCP server {}, in every session",
                    quote(&line),
                    quote(name)
                ));
                let key = format!("server {} {name} {}", name.len(), server.canonical(&details));
                self.run(Kind::Server, &key, span, says, &server.strings(&["description"]));
                self.server = Some(key);
                self.walk(SERVER, &[], server, server);
                self.server = None;
            }
        }
    }

    /// What a skill or a command runs before the model sees its text.
    pub fn inline_commands(&mut self, whole: &Value) {
        let (text, outline) = (&self.document.text, &self.document.body.outline);
        let mut found: Vec<(&str, Span)> = Vec::new();
        if self.format == Format::Header {
            // In "`a !` b`", the mark is the end of a code span.
            let ends_code = |span: Span| {
                let start = span.range().start;
                [start, start - 1].iter().any(|end| {
                    outline.code_spans.binary_search_by_key(end, |code| code.end).is_ok()
                })
            };
            // The agent parses no Markdown for these, so they run from inside a fence too.
            for (opening, closing) in [("!`", "`"), ("```!", "```")] {
                let starts = text.as_str().match_indices(opening).filter(|&(at, _)| {
                    closing != "`"
                        || text.as_str()[..at].chars().next_back().is_none_or(char::is_whitespace)
                });
                let commands = starts.filter_map(|(at, _)| {
                    Some(text.as_str()[at + opening.len()..].split_once(closing)?.0.trim())
                });
                found.extend(
                    commands
                        .map(|command| (command, text.span_of(command)))
                        .filter(|(command, span)| !command.is_empty() && !ends_code(*span))
                        .take(MAX_POWERS + 1),
                );
            }
        } else if let Some(prompt) = whole.get("prompt").filter(|_| self.format == Format::Prompt) {
            let commands = prompt.as_str().unwrap_or_default().split("!{").skip(1).map(|rest| {
                let mut depth = 1;
                rest.split(|c| {
                    depth += i32::from(c == '{') - i32::from(c == '}');
                    depth == 0
                })
                .next()
                .unwrap_or(rest)
            });
            found.extend(commands.map(|command| (command, text.narrow(prompt.span, command))));
        }
        for (command, span) in found.into_iter().filter(|(command, _)| !command.is_empty()) {
            let says = Does(format!(
                "runs {} whenever this is called, before the model sees it",
                quote(command)
            ));
            self.run(Kind::Hook, &format!("inline {command}"), span, says, &[command]);
        }
    }
}

fn has_program(value: &Value) -> bool {
    PROGRAMS.iter().any(|key| value.get(key).is_some_and(|it| !matches!(it.data, Data::Table(_))))
}

/// What a person would call the command, and where it is written.
fn command_line(value: &Value) -> (String, Span) {
    let program = PROGRAMS.iter().find_map(|key| value.get(key)).unwrap_or(value);
    let arguments = value.get("args").into_iter().flat_map(|arguments| arguments.strings(&[]));
    (
        Vec::from_iter(program.strings(INCIDENTAL).into_iter().chain(arguments)).join(" "),
        program.span,
    )
}
