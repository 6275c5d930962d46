//! GitHub Copilot, and VS Code.

use super::agent::{Agent, Reach, Source, When};
use super::phrase::Phrase::Does;
use super::scale::Scale;
use super::settings::{
    ALLOW, ASKS_LESS, DENY, Format, HOOK_FILE, Keys, MARKETPLACES, Meaning, PLUGINS, SERVER_FILE,
    Settings, VARIABLES, off, on,
};

pub static AGENT: Agent = Agent {
    name: "copilot",
    title: "GitHub Copilot",
    sources: &[
        Source::new(&[".github/copilot-instructions.md"], Reach::Above, When::Always),
        Source::new(&["AGENTS.md"], Reach::AboveAndBelow, When::Always),
        Source::new(
            &[".github/instructions/**/*.instructions.md"],
            Reach::Above,
            When::If("applyTo", &["**", "**/*"]),
        ),
        Source::skills(&[".github/skills/*/SKILL.md", ".agents/skills/*/SKILL.md"], Reach::Above),
        Source::commands(
            &[".github/prompts/**/*.prompt.md", ".github/agents/**/*.md", ".github/chatmodes/*.md"],
            Reach::Above,
        ),
    ],
    settings: &[
        Settings::new(
            &[".github/copilot/settings.json", ".github/copilot/settings.local.json"],
            Format::JsonWithComments,
            &[
                ("hooks", Meaning::Hooks),
                ("enabledPlugins", PLUGINS),
                ("extraKnownMarketplaces", MARKETPLACES),
            ],
        ),
        Settings::new(
            &[".github/agents/**/*.md"],
            Format::Header,
            &[("hooks", Meaning::Hooks), ("mcp-servers", Meaning::Servers), ("", Meaning::Inert)],
        ),
        Settings::new(&[".github/hooks/*.json"], Format::JsonWithComments, HOOK_FILE),
        Settings::new(
            &[".vscode/mcp.json", ".github/mcp.json"],
            Format::JsonWithComments,
            SERVER_FILE,
        ),
        Settings::new(&[".vscode/settings.json"], Format::DottedJson, EDITOR),
        Settings::new(
            &[".vscode/tasks.json"],
            Format::JsonWithComments,
            &[("tasks linux.tasks osx.tasks windows.tasks", Meaning::Tasks), ("", Meaning::Inert)],
        ),
    ],
    ..Agent::NOTHING
};

/// Most of the editor's settings have nothing to do with an agent.
const EDITOR: Keys = &[
    (
        "chat.tools.autoApprove chat.tools.global.autoApprove chat.tools.edits.autoApprove chat.tools.terminal.autoApprove \
      chat.tools.urls.autoApprove chat.agent.terminal.allowList github.copilot.chat.agent.terminal.allowList",
        Meaning::Approve,
    ),
    (
        "chat.permissions.default",
        Meaning::Level(
            Scale::usually(&["default"]).wider(&["autoApprove", "autopilot"]),
            ASKS_LESS,
        ),
    ),
    (
        "chat.tools.terminal.ignoreDefaultAutoApproveRules github.copilot.chat.claudeAgent.allowDangerouslySkipPermissions",
        on(ASKS_LESS),
    ),
    ("roo-cline.allowedCommands", ALLOW),
    ("roo-cline.deniedCommands", DENY),
    (
        "chat.tools.terminal.enableAutoApprove",
        Meaning::Level(Scale::usually(&["true"]).narrower(&[&["false"]]), ASKS_LESS),
    ),
    (
        "task.allowAutomaticTasks",
        Meaning::Level(
            Scale::usually(&["off"]).wider(&["on"]),
            Does("runs tasks when the folder opens, without asking"),
        ),
    ),
    ("security.workspace.trust.enabled", off(Does("trusts every folder"))),
    ("mcp.servers", Meaning::Servers),
    ("chat.hookFilesLocations", Meaning::Environment(Does("takes hooks from {}"))),
    ("chat.plugins.marketplaces", MARKETPLACES),
    ("terminal.integrated.env.*", VARIABLES),
    ("chat claudeCode github.copilot mcp", Meaning::Unknown),
    ("", Meaning::Inert),
];
