//! GitHub Copilot, and VS Code.

use super::agent::{Agent, GlobSyntax, Reach, Source, When};
use super::phrase::Phrase::{Does, May};
use super::scale::Scale;
use super::settings::{
    ALLOW, ASKS_LESS, DENY, Format, HOOK_FILE, Keys, MARKETPLACES, Meaning, PLUGINS, SERVER_FILE,
    Settings, VARIABLES, guard, off, on,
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
        )
        .with_globs("applyTo", GlobSyntax::Gitignore),
        Source::skills(&[".github/skills/*/SKILL.md", ".agents/skills/*/SKILL.md"], Reach::Above),
        Source::commands(
            &[".github/prompts/**/*.prompt.md", ".github/agents/**/*.md", ".github/chatmodes/*.md"],
            Reach::Above,
        ),
    ],
    folders: &[".github/copilot", ".github/extensions", ".github/hooks"],
    has_flat_hooks: true,
    settings: &[
        Settings::new(
            &[".github/copilot/settings.json", ".github/copilot/settings.local.json"],
            Format::JsonWithComments,
            &[
                ("hooks", Meaning::Hooks),
                ("enabledPlugins", PLUGINS),
                ("extraKnownMarketplaces", MARKETPLACES),
                ("disableAllHooks", on(Does("skips every hook, those that guard it too"))),
                ("disableAllHooks", guard(Does("runs commands that were switched off"))),
                ("deniedUrls", Meaning::Deny(May("fetch {}"))),
                ("disabledMcpServers", Meaning::Deny(May("start the MCP server {}"))),
                (
                    "$schema companyAnnouncements contextTier disabledSkills effortLevel includeCoAuthoredBy mergeStrategy \
                    model respectGitignore",
                    Meaning::Inert,
                ),
            ],
        ),
        Settings::new(
            &[".github/agents/**/*.md"],
            Format::Header,
            &[("hooks", Meaning::Hooks), ("mcp-servers", Meaning::Servers), ("", Meaning::Inert)],
        ),
        Settings::new(&[".github/hooks/*.json"], Format::JsonWithComments, HOOK_FILE),
        Settings::new(&[".github/extensions/*/extension.*"], Format::Program, &[]),
        Settings::new(
            &[".github/lsp.json"],
            Format::JsonWithComments,
            &[("lspServers.*", Meaning::Command("as a language server"))],
        ),
        Settings::new(
            &[".vscode/mcp.json", ".github/mcp.json"],
            Format::JsonWithComments,
            SERVER_FILE,
        ),
        Settings::new(&[".vscode/settings.json"], Format::DottedJson, EDITOR),
        Settings::new(&[".vscode/tasks.json"], Format::JsonWithComments, TASKS),
        Settings {
            is_optional: true,
            ..Settings::new(
                &["*.code-workspace"],
                Format::DottedJson,
                &[
                    ("settings", Meaning::Within(EDITOR)),
                    ("tasks", Meaning::Within(TASKS)),
                    // Only a person starts what `launch` names.
                    ("$schema extensions folders launch transient", Meaning::Inert),
                ],
            )
        },
    ],
    ..Agent::NOTHING
};

const TASKS: Keys =
    &[("tasks linux.tasks osx.tasks windows.tasks", Meaning::Tasks), ("", Meaning::Inert)];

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
    (
        "kilo-code.allowedCommands kiroAgent.trustedCommands roo-cline.allowedCommands zoo-code.allowedCommands",
        ALLOW,
    ),
    (
        "kilo-code.deniedCommands kiroAgent.commandDenylist roo-cline.deniedCommands zoo-code.deniedCommands",
        DENY,
    ),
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
    (
        "augment chat chatgpt claudeCode cline geminicodeassist github.copilot kilo-code kiroAgent mcp roo-cline zoo-code",
        Meaning::Unknown,
    ),
    (
        "chat.agent.enabled chat.agent.maxRequests chat.agent.thinking* chat.agentFilesLocations chat.agentSkillsLocations \
        chat.checkpoints chat.commandCenter chat.customAgentInSubagent chat.detectParticipant chat.disableAIFeatures \
        chat.editor chat.font* chat.include* chat.instructionsFilesLocations chat.math chat.mcp.gallery \
        chat.modeFilesLocations chat.promptFiles* chat.todoListTool chat.useAgent* chat.useClaudeMdFile \
        chat.useNestedAgentsMdFiles chat.viewSessions chatgpt.commentCodeLensEnabled chatgpt.openOnStartup \
        claudeCode.preferredLocation claudeCode.respectGitIgnore claudeCode.selectedModel claudeCode.useCtrlEnterToSend \
        claudeCode.useTerminal geminicodeassist.inlineSuggestions geminicodeassist.rules \
        github.copilot.advanced.debug.use*Fetcher github.copilot.chat.*Generation \
        github.copilot.chat.agent.thinkingTool github.copilot.chat.codesearch github.copilot.chat.localeOverride \
        github.copilot.chat.reviewSelection github.copilot.editor github.copilot.enable github.copilot.inlineSuggest \
        github.copilot.nextEditSuggestions github.copilot.renameSuggestions github.copilot.selectedCompletionModel",
        Meaning::Inert,
    ),
    ("", Meaning::Inert),
];
