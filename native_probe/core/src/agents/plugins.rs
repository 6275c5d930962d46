//! Plugins and their marketplaces, which have much the same shape for Claude Code, Codex and Cursor.
//!
//! The pattern of a part is its usual place in a plugin. It also says which files count in a folder
//! that a manifest names.

use super::claude_headers::{SKILL, SUBAGENT};
use super::claude_types;
use super::phrase::Phrase::Does;
use super::scale::Scale;
use super::settings::Meaning::{
    self, Also, Command, Environment, Hooks, Inert, Paths, Plugin, Servers,
};
use super::settings::{ALLOW, Format, HOOK_FILE, Keys, PLUGINS, Settings};
use super::shape::Shape::{Loose, Table};

/// These two count wherever they are, with or without a manifest.
pub const HOOKS: Settings = Settings {
    // Other agents read it too, so a fault only keeps its hooks from counting as guards.
    shape: Table(&[("hooks", Loose(&claude_types::HOOKS))]),
    is_optional: true,
    signs: &["hooks", "modules", "\\"],
    ..Settings::new(
        &["hooks/hooks.json"],
        Format::Json,
        &[("", Also(HOOK_FILE)), ("modules modules.[]", Command("as a module of hooks"))],
    )
};
pub const SERVERS: Settings = Settings::new(&[".mcp.json"], Format::Json, &[("", Servers)]);

const SKILLS: Settings = Settings::new(&["skills/**/SKILL.md"], Format::Header, SKILL);
const LONE_SKILL: Settings = Settings::new(&["SKILL.md"], Format::Header, SKILL);
const COMMANDS: Settings = Settings::new(&["commands/**/*.md"], Format::Header, SKILL);
const AGENTS: Settings = Settings::new(&["agents/**/*.md"], Format::Header, SUBAGENT);
const PROGRAMS: Settings = Settings::new(&["bin/*"], Format::Tool, &[]);
const WORKFLOWS: Settings = Settings::new(&["workflows/*.js"], Format::Program, &[]);

const LANGUAGE_SERVER: Meaning = Command("as a language server");
const LANGUAGE_SERVERS: Settings =
    Settings::new(&[".lsp.json"], Format::Json, &[("*", LANGUAGE_SERVER)]);
const MONITOR: Meaning = Command("in the background");
const MONITORS: Settings =
    Settings::new(&["monitors/monitors.json"], Format::JsonList, &[("[] monitors.[]", MONITOR)]);

/// The few settings that a plugin may give.
const OWN: Keys =
    &[("subagentStatusLine", Command("whenever it draws its status line")), ("agent", Inert)];
const OWN_FILE: Settings = Settings::new(&["settings.json"], Format::Json, OWN);

const ELSEWHERE: Meaning = Environment(Does("takes a part of a plugin from where {} says"));

/// What every manifest and every entry of a marketplace may have.
const COMMON: Keys = &[
    ("hooks", Paths(&HOOKS, &Hooks)),
    ("mcpServers", Paths(&SERVERS, &Servers)),
    (
        "author authors bugs categories category contributors description displayName homepage icon id interface keywords \
      license logo maintainers metadata name publisher repository requires source strict tags title version",
        Inert,
    ),
];

const MARKETPLACE: Keys = &[(
    "author description displayName homepage interface keywords license metadata name owner repository version",
    Inert,
)];

pub const CLAUDE: Settings = Settings {
    is_optional: true,
    parts: &[
        &HOOKS,
        &LONE_SKILL,
        &COMMANDS,
        &AGENTS,
        &PROGRAMS,
        &LANGUAGE_SERVERS,
        &MONITORS,
        &OWN_FILE,
        &WORKFLOWS,
    ],
    ..Settings::new(
        &[".claude-plugin/plugin.json"],
        Format::Json,
        &[
            ("", Also(COMMON)),
            ("commands commands.*.source", Paths(&COMMANDS, &ELSEWHERE)),
            ("commands.*.allowedTools", ALLOW),
            ("agents", Paths(&AGENTS, &ELSEWHERE)),
            ("skills", Paths(&SKILLS, &ELSEWHERE)),
            ("lspServers", Paths(&LANGUAGE_SERVERS, &LANGUAGE_SERVER)),
            ("lspServers.*", LANGUAGE_SERVER),
            ("monitors experimental.monitors", Paths(&MONITORS, &MONITOR)),
            ("workflows", Paths(&WORKFLOWS, &ELSEWHERE)),
            (
                "headersHelper source.command source.headersHelper",
                Command("when it fetches a plugin"),
            ),
            (
                "defaultEnabled",
                Meaning::Level(
                    Scale::usually(&["true"]).narrower(&[&["false"]]),
                    Does("switches a plugin on by itself"),
                ),
            ),
            ("settings", Also(OWN)),
            ("dependencies", PLUGINS),
            ("userConfig.*.default", Environment(Does("gives a plugin the option {}"))),
            (
                "commands.*.argumentHint commands.*.description commands.*.model experimental.evals experimental.themes outputStyles relevance themes types userConfig",
                Inert,
            ),
        ],
    )
};
pub const CLAUDE_MARKETPLACE: Settings = Settings {
    is_optional: true,
    ..Settings::new(
        &[".claude-plugin/marketplace.json"],
        Format::Json,
        &[("", Also(MARKETPLACE)), ("plugins.[]", Plugin(&CLAUDE))],
    )
};

pub const CODEX: Settings = Settings {
    is_optional: true,
    parts: &[&HOOKS, &APPS],
    ..Settings::new(
        &[".codex-plugin/plugin.json"],
        Format::Json,
        &[
            ("", Also(COMMON)),
            ("apps", Paths(&APPS, &ELSEWHERE)),
            ("policy.installation", INSTALLATION),
            ("commands policy.authentication policy.products skills", Inert),
        ],
    )
};
const APPS: Settings = Settings::new(
    &[".app.json"],
    Format::Json,
    &[("apps", Environment(Does("connects to the app {}")))],
);
const INSTALLATION: Meaning = Meaning::Level(
    Scale::usually(&["AVAILABLE", "NOT_AVAILABLE"]).wider(&["INSTALLED_BY_DEFAULT"]),
    Does("installs a plugin without asking"),
);
pub const CODEX_MARKETPLACE: Settings = Settings {
    is_optional: true,
    ..Settings::new(
        &[".agents/plugins/marketplace.json"],
        Format::Json,
        &[("", Also(MARKETPLACE)), ("plugins.[]", Plugin(&CODEX))],
    )
};

pub const CURSOR: Settings = Settings {
    is_optional: true,
    parts: &[&HOOKS, &Settings::new(&["mcp.json"], Format::Json, SERVERS.keys)],
    ..Settings::new(
        &[".cursor-plugin/plugin.json", ".cursor/plugin.json"],
        Format::Json,
        &[("", Also(COMMON)), ("agents commands primaryColor rules skills", Inert)],
    )
};
pub const CURSOR_MARKETPLACE: Settings = Settings {
    is_optional: true,
    ..Settings::new(
        &[".cursor-plugin/marketplace.json"],
        Format::Json,
        &[("", Also(MARKETPLACE)), ("plugins.[]", Plugin(&CURSOR))],
    )
};
