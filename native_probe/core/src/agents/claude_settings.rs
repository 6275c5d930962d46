//! Claude Code's settings.

use super::claude_headers::{MODE, SKILL, SUBAGENT};
use super::claude_types::{self, HARMLESS_SWITCHES, HARMLESS_TEXTS};
use super::phrase::Phrase::{Does, May};
use super::plugins;
use super::scale::Scale;
use super::settings::Meaning::{self, Allow, Command, Deny, Environment, Inert, Level, Only};
use super::settings::{
    ALLOW, ASKS_LESS, DENY, ENDPOINT, FOLDERS, Format, Keys, LESS_CONFINED, MARKETPLACES, PLUGINS,
    Settings, VARIABLES, guard, on,
};

pub const SETTINGS: &[Settings] = &[
    Settings {
        shape: claude_types::SETTINGS,
        ..Settings::new(
            &[
                ".claude/settings.json",
                ".claude/settings.local.json",
                "/.claude/settings.local.json",
            ],
            Format::Json,
            KEYS,
        )
    },
    Settings::new(
        &[".claude/launch.json"],
        Format::JsonWithComments,
        &[
            ("configurations.[]", Meaning::Launch("to show a preview")),
            ("autoVerify version", Inert),
        ],
    ),
    // People who keep their home folder in Git commit this, and each refresh rewrites its dates.
    Settings::new(
        &[".claude/plugins/known_marketplaces.json"],
        Format::Json,
        &[
            ("*.source *.installLocation", Environment(Does("takes plugins from where {} says"))),
            ("*.lastUpdated", Inert),
        ],
    ),
    plugins::SERVERS,
    plugins::HOOKS,
    plugins::CLAUDE,
    plugins::CLAUDE_MARKETPLACE,
    Settings::new(&[".claude/agents/**/*.md"], Format::Header, SUBAGENT),
    Settings::new(&["SKILL.md", ".claude/commands/**/*.md"], Format::Header, SKILL),
];

const KEYS: Keys = &[
    ("claudeMdExcludes", Meaning::Excludes),
    ("hooks", Meaning::Hooks),
    ("mcpServers", Meaning::Servers),
    ("statusLine subagentStatusLine", Command("whenever it draws its status line")),
    ("fileSuggestion", Command("whenever it suggests a file")),
    (
        "apiKeyHelper awsAuthRefresh awsCredentialExport gcpAuthRefresh customHeadersHelper otelHeadersHelper proxyAuthHelper",
        Command("whenever it needs credentials"),
    ),
    (
        "policyHelper processWrapper sandbox.bwrapPath sandbox.ripgrep sandbox.socatPath",
        Command("as a part of itself"),
    ),
    ("permissions.allow allowedTools autoMode.allow", ALLOW),
    ("permissions.deny autoMode.hard_deny autoMode.soft_deny", DENY),
    ("permissions.ask", Meaning::Ask("permissions.deny")),
    ("permissions.defaultMode", MODE),
    (
        "permissions.additionalDirectories permissions.blockReadsExemptPaths permissions.workingDirectoriesAsGiven",
        FOLDERS,
    ),
    ("permissions.workingDirectoriesExclude", Deny(May("work in {} too"))),
    (
        "permissions.blockFileToolReadsOutsideWorkingDirectories permissions.blockReadsOutsideWorkingDirectories \
      permissions.blockWritesOutsideWorkingDirectories permissions.denyInsteadOfPrompting autoMode.classifyAllShell \
      disableArtifact disableClaudeAiConnectors disableDeepLinkRegistration disableRemoteControl disableWorkflows isolatePeerMachines",
        guard(Does("has one protection less")),
    ),
    (
        "autoUploadSessions enableArtifact enableWorkflows remoteControlAtStartup syncClaudeAiPlugins syncClaudeAiSkills",
        on(Does("has a further way to act or to share its work")),
    ),
    (
        "crossSessionInbound",
        Level(
            Scale::usually(&["hold"]).narrower(&[&["refuse"]]).wider(&["accept"]),
            Does("takes messages from other sessions"),
        ),
    ),
    (
        "permissions.disableBypassPermissionsMode permissions.disableAutoMode disableAutoMode",
        guard(May("be told to stop asking")),
    ),
    (
        "permissions.webFetchAllowRulesSkipAsk skipAutoPermissionPrompt skipDangerousModePermissionPrompt skipWebFetchPreflight \
      skipWorkflowUsageWarning useAutoModeDuringPlan",
        on(ASKS_LESS),
    ),
    (
        "enableAllProjectMcpServers",
        on(Does("starts every MCP server of the project without asking")),
    ),
    ("enabledMcpjsonServers", Allow(Does("starts the MCP server {} without asking"))),
    ("disabledMcpjsonServers deniedMcpServers", Deny(May("start the MCP server {}"))),
    ("allowedMcpServers", Only(May("start MCP servers"))),
    ("allowedHttpHookUrls httpHookAllowedEnvVars", Only(Does("lets its HTTP hooks use things"))),
    ("disableAllHooks", on(Does("skips every hook, those that guard it too"))),
    (
        "disableAllHooks disableSkillShellExecution",
        guard(Does("runs commands that were switched off")),
    ),
    (
        "sandbox.enabled",
        Level(Scale::usually(&[]).narrower(&[&["true"]]).wider(&["false"]), LESS_CONFINED),
    ),
    ("sandbox.failIfUnavailable sandbox.network.strictAllowlist", guard(LESS_CONFINED)),
    (
        "sandbox.allowUnsandboxedCommands sandbox.autoAllowBashIfSandboxed",
        Level(Scale::usually(&["true"]).narrower(&[&["false"]]), LESS_CONFINED),
    ),
    (
        "sandbox.allowAppleEvents sandbox.allowNestedUserNamespaces sandbox.allowNewRepositories \
      sandbox.enableWeakerNestedSandbox sandbox.enableWeakerNetworkIsolation sandbox.filesystem.disabled \
      sandbox.network.allowAllUnixSockets sandbox.network.allowLocalBinding",
        on(LESS_CONFINED),
    ),
    ("sandbox.excludedCommands", Allow(Does("runs {} outside its sandbox"))),
    (
        "sandbox.filesystem.allowRead sandbox.filesystem.allowWrite sandbox.network.allowMachLookup sandbox.network.allowUnixSockets \
      sandbox.network.allowedDomains sandbox.filesystem.allow sandbox.network.allow sandbox.network.allowLocalPorts sandbox.network.trustGitOverSsh",
        Allow(May("reach {} from its sandbox")),
    ),
    (
        "sandbox.filesystem.denyRead sandbox.filesystem.denyWrite sandbox.network.deniedDomains sandbox.filesystem.deny \
      sandbox.network.deny sandbox.credentials.envVars sandbox.credentials.files",
        Deny(May("reach {} from its sandbox")),
    ),
    ("sandbox.filesystem.ask", Meaning::Ask("sandbox.filesystem.deny")),
    ("sandbox.network.ask", Meaning::Ask("sandbox.network.deny")),
    (
        "sandbox.credentials.preset",
        Level(Scale::usually(&[]).narrower(&[&["standard"]]).wider(&["none"]), LESS_CONFINED),
    ),
    ("sandbox.limits", Level(Scale::usually(&["all"]).wider(&["network"]), LESS_CONFINED)),
    (
        "sandbox.network.covers",
        Level(Scale::usually(&["commands"]).narrower(&[&["everything"]]), LESS_CONFINED),
    ),
    ("agent", Environment(Does("runs as the subagent that {} names, with its powers"))),
    ("env", VARIABLES),
    (
        "autoMemoryDirectory remote sshConfigs forceLoginGatewayUrl forceLoginOrgUUID sandbox.network.httpProxyPort sandbox.network.socksProxyPort",
        ENDPOINT,
    ),
    ("enabledPlugins", PLUGINS),
    ("enabledPlugins", Meaning::EnabledPlugins),
    ("additionalMarketplaces extraKnownMarketplaces", MARKETPLACES),
    ("pluginConfigs", Environment(Does("gives new options to the plugin {}"))),
    (HARMLESS_SWITCHES, Inert),
    (HARMLESS_TEXTS, Inert),
    (
        "askUserQuestionTimeout attribution autoCompactRaisedForLoad autoCompactWindow autoUpdatesChannel availableModels bashOutputMaxChars \
      breakReminder cleanupPeriodDays companyAnnouncements daemonColdStart defaultShell defaultView editorMode effortLevel fallbackModel \
      feedbackDrafts feedbackSurveyRate forceLoginMethod keybindingFlavor maxEffortLevel maxProseWidth modelOverrides modelSettings \
      preferredNotifChannel promptCacheTtl quietHours skillListingBudgetFraction skillListingMaxDescChars skillOverrides spinnerTipsOverride \
      spinnerVerbs subagentPromptCacheTtl taskOutputMaxChars teammateMode theme totalTokensReminder totalTokensReminderBudget tui ultracode \
      viewMode vimInsertModeRemaps voice workflowSizeGuideline worktree.baseRef worktree.sparsePaths worktree.symlinkDirectories",
        Inert,
    ),
    // People write these, and Claude Code has no use for them.
    ("contextFiles description ignorePatterns name notes version", Inert),
];
