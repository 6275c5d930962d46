//! Gemini CLI's settings, variables, policies, subagents and extensions.

use super::phrase::Phrase::{Does, Is, May};
use super::scale::Scale;
use super::settings::Meaning::{
    self, Allow, Also, Command, Deny, Environment, Inert, Level, Only, Paths, Servers,
};
use super::settings::{
    ALLOW, ASKS_LESS, DENY, ENDPOINT, FOLDERS, Format, Keys, LESS_CONFINED, MARKETPLACES, Settings,
    VARIABLES, guard, off, on,
};
use super::shape::Shape::{All, Between, Boolean, Either, List, Table, Text, Word};
use super::shape::{TABLE, TEXTS, WHOLE};

pub const SETTINGS: &[Settings] = &[
    // It only warns of a value of the wrong type.
    Settings {
        shape: TABLE,
        ..Settings::new(&[".gemini/settings.json"], Format::JsonWithComments, KEYS)
    },
    Settings::new(&[".gemini/commands/**/*.toml"], Format::Prompt, COMMANDS.keys),
    Settings::new(&[".gemini/agents/*.md"], Format::Header, SUBAGENTS.keys),
    Settings { files: &[".gemini/policies/*.toml"], ..POLICIES },
    Settings::new(&[".gemini/sandbox.bashrc"], Format::Program, &[]),
    Settings {
        hides_farther: true,
        ..Settings::new(&[".gemini/.env"], Format::Env, &[("*", VARIABLES)])
    },
    Settings {
        hides_farther: true,
        is_private: true,
        ..Settings::new(&[".env"], Format::Env, &[("", Meaning::Heeded(HEEDED))])
    },
    Settings {
        stands_alone: true,
        parts: &[&COMMANDS, &SUBAGENTS, &POLICIES],
        ..Settings::new(&["gemini-extension.json"], Format::Json, EXTENSION)
    },
];

const COMMANDS: Settings = Settings::new(&["commands/**/*.toml"], Format::Prompt, &[("", Inert)]);
const SUBAGENTS: Settings = Settings::new(
    &["agents/*.md"],
    Format::Header,
    &[
        ("mcp_servers mcpServers", Servers),
        ("agent_card_url agent_card_json", ENDPOINT),
        ("auth", Meaning::Credentials),
        ("tools", Only(May("give this subagent tools"))),
        ("", Inert),
    ],
);
const POLICIES: Settings = Settings {
    shape: Table(&[(
        "rule",
        List(&Table(&[
            ("toolName! commandPrefix", Either(&[Text, TEXTS])),
            ("decision!", Word("allow deny ask_user")),
            ("priority!", All(&[WHOLE, Between(0, 999)])),
            ("argsPattern commandRegex denyMessage deny_message mcpName subagent", Text),
            (
                "allowCommandSubstitution allowRedirection allow_command_substitution allow_redirection interactive",
                Boolean,
            ),
            ("modes", List(&Word("default autoEdit yolo plan"))),
            ("toolAnnotations", TABLE),
        ])),
    )]),
    ..Settings::new(&["policies/*.toml"], Format::Toml, &[("rule", Meaning::Policy)])
};

const EXTENSION: Keys = &[
    ("mcpServers", Servers),
    ("excludeTools", DENY),
    ("migratedTo", MARKETPLACES),
    (
        "author contextFileName description homepage keywords license name repository settings themes version",
        Inert,
    ),
];

/// The variables of a plain `.env` that Gemini CLI heeds, or that make the programs that it starts
/// load code. The rest are the project's own.
const HEEDED: &str = "GEMINI_* CODE_ASSIST_* GOOGLE_API_KEY GOOGLE_APPLICATION_CREDENTIALS GOOGLE_CLOUD_ACCESS_TOKEN \
    GOOGLE_CLOUD_PROJECT* GOOGLE_CLOUD_QUOTA_PROJECT GOOGLE_CLOUD_UNIVERSE_DOMAIN GOOGLE_GENAI_* GOOGLE_*_BASE_URL GCE_METADATA_* \
    CLOUDSDK_CONFIG OAUTH_CALLBACK_HOST OTLP_GOOGLE_CLOUD_PROJECT SANDBOX SANDBOX_ENV SANDBOX_FLAGS SANDBOX_MOUNTS SANDBOX_PORTS SANDBOX_SET_UID_GID BUILD_SANDBOX \
    SEATBELT_PROFILE ALL_PROXY HTTP_PROXY HTTPS_PROXY all_proxy http_proxy https_proxy grpc_proxy NODE_EXTRA_CA_CERTS NODE_OPTIONS \
    NODE_TLS_REJECT_UNAUTHORIZED SSL_CERT_DIR SSL_CERT_FILE OPENSSL_CONF BASH_ENV ZDOTDIR LD_AUDIT LD_LIBRARY_PATH LD_PRELOAD DYLD_* \
    GIT_ASKPASS GIT_CONFIG* GIT_DIR GIT_EDITOR GIT_EXEC_PATH GIT_EXTERNAL_DIFF GIT_PAGER GIT_PROXY_COMMAND GIT_SSH GIT_SSH_COMMAND \
    RIPGREP_CONFIG_PATH XDG_CONFIG_HOME BROWSER EDITOR VISUAL OTEL_EXPORTER_OTLP_* PYTHONPATH PERL5OPT RUBYOPT";

/// The tools that its own policy allows.
const FREE_TOOLS: &str = "glob google_web_search grep_search list_directory read_file read_many_files search_file_content write_todos \
    GlobTool GrepTool LSTool ReadFileTool ReadManyFilesTool";

pub(super) const KEYS: Keys = &[
    ("context.fileName", Meaning::Names),
    ("hooks", Meaning::Hooks),
    ("mcpServers", Servers),
    ("mcp.serverCommand tools.discoveryCommand", Command("when a session starts")),
    ("tools.callCommand", Command("whenever it uses a tool that it discovered")),
    ("experimental.gemmaModelRouter.binaryPath", Command("to choose a model")),
    ("tools.shell.pager", Command("to page a command's output")),
    ("tools.allowed", ALLOW),
    ("tools.exclude tools.confirmationRequired", DENY),
    ("tools.core", Only(May("use tools"))),
    ("tools.core", Meaning::AllowBeyond(FREE_TOOLS)),
    ("mcp.allowed", Allow(May("use every tool of the MCP server {} without asking"))),
    ("mcp.allowed", Only(May("start MCP servers"))),
    ("mcp.excluded", Deny(May("start the MCP server {}"))),
    (
        "general.defaultApprovalMode",
        Level(Scale::usually(&["default", "plan"]).wider(&["auto_edit", "yolo"]), ASKS_LESS),
    ),
    (
        "tools.autoAccept security.autoAddToPolicyByDefault security.enablePermanentToolApproval",
        on(ASKS_LESS),
    ),
    ("security.disableAlwaysAllow security.disableYoloMode", guard(May("be told to stop asking"))),
    ("security.folderTrust.enabled", off(Does("trusts every folder"))),
    (
        "tools.sandbox security.toolSandboxing",
        Level(
            Scale::usually(&[])
                .narrower(&[&["true", "docker", "podman", "sandbox-exec", "runsc", "lxc"]])
                .wider(&["false"]),
            LESS_CONFINED,
        ),
    ),
    ("tools.sandboxNetworkAccess", on(May("reach the network from its sandbox"))),
    ("context.includeDirectories tools.sandboxAllowedPaths", FOLDERS),
    (
        "hooksConfig.enabled tools.enableHooks",
        off(Does("skips every hook, those that guard it too")),
    ),
    ("hooksConfig.disabled", Allow(Does("skips the hook {}"))),
    (
        "security.blockGitExtensions security.environmentVariableRedaction.enabled security.enableConseca advanced.ignoreLocalEnv \
      agents.browser.blockFileUploads agents.browser.confirmSensitiveActions",
        guard(Does("has one protection less")),
    ),
    (
        "security.environmentVariableRedaction.allowed",
        Allow(Does("shows its commands the variable {}")),
    ),
    (
        "security.environmentVariableRedaction.blocked",
        Deny(Does("shows its commands the variable {}")),
    ),
    ("adminPolicyPaths policyPaths", Environment(Does("takes its permissions from {}"))),
    ("adminPolicyPaths policyPaths", Paths(&POLICIES, &Inert)),
    ("adminPolicyPaths policyPaths", Deny(Is("free of the policy in {}"))),
    ("experimental.extensionRegistryURI", MARKETPLACES),
    (
        "advanced.bugCommand experimental.gemmaModelRouter.classifier.host telemetry.otlpEndpoint telemetry.outfile",
        ENDPOINT,
    ),
    ("telemetry.enabled", on(Does("records its work as telemetry"))),
    (
        "telemetry.logPrompts",
        Level(
            Scale::usually(&["true"]).narrower(&[&["false"]]),
            Does("records prompts as telemetry"),
        ),
    ),
    (
        "telemetry.target",
        Level(Scale::usually(&["local"]).wider(&["gcp"]), Does("sends its telemetry away")),
    ),
    (
        "experimental.directWebFetch experimental.gemmaModelRouter.autoStartServer",
        on(Does("has a further way to act")),
    ),
    ("agents.browser.allowedDomains security.allowedExtensions", Only(May("use things"))),
    ("extensions.disabled", Deny(Does("loads the extension {}"))),
    ("context.fileFiltering.customIgnoreFilePaths", Deny(May("read the files that {} hid"))),
    (
        "context.fileFiltering.respectGeminiIgnore context.fileFiltering.respectGitIgnore",
        off(May("read files that are ignored")),
    ),
    ("general.plan.directory", Environment(May("write where {} says while it plans"))),
    (
        "advanced.autoConfigureMemory advanced.dnsResolutionOrder agents.overrides.*.enabled contextManagement hooksConfig.notifications \
      ide.enabled ide.hasSeenNudge output.format privacy.usageStatisticsEnabled security.auth.selectedType skills.disabled skills.enabled \
      telemetry.otlpProtocol useWriteTodos",
        Inert,
    ),
    (
        "context",
        Also(&[(
            "discoveryMaxDirs fileFiltering.disableFuzzySearch fileFiltering.enable* importFormat includeDirectoryTree \
          loadMemoryFromIncludeDirectories memoryBoundaryMarkers",
            Inert,
        )]),
    ),
    (
        "experimental",
        Also(&[(
            "autoMemory contextManagement enableAgents jitContext modelSteering plan skills taskTracker topicUpdateNarration useOSC52* \
          voice voiceMode worktrees",
            Inert,
        )]),
    ),
    (
        "general",
        Also(&[(
            "checkpointing.enabled debugKeystrokeLogging disableAutoUpdate disableUpdateNag enableAutoUpdate* enableNotifications \
          enablePromptCompletion maxAttempts notificationMethod openEditorInNewWindow plan.enabled plan.modelRouting previewFeatures \
          retryFetchErrors sessionRetention topicUpdateNarration vimMode",
            Inert,
        )]),
    ),
    // It keeps a name that it does not know, and would run that.
    (
        "general.preferredEditor",
        Level(
            Scale::usually(&[
                "antigravity",
                "cursor",
                "emacs",
                "hx",
                "neovim",
                "vim",
                "vscode",
                "vscodium",
                "windsurf",
                "zed",
            ])
            .wider(&["other"]),
            Does("opens files with another program"),
        ),
    ),
    (
        "model",
        Also(&[(
            "chatCompression compressionThreshold disableLoopDetection maxSessionTurns name requestTimeoutMs skipNextSpeakerCheck \
          summarizeToolOutput",
            Inert,
        )]),
    ),
    (
        "tools",
        Also(&[(
            "disableLLMCorrection enableToolOutputTruncation shell.backgroundCompletionBehavior shell.enable* shell.inactivityTimeout \
          shell.showColor truncateToolOutput* useRipgrep",
            Inert,
        )]),
    ),
    (
        "ui",
        Also(&[(
            "accessibility autoThemeSwitching collapseDrawerDuringApproval compactToolOutput customThemes customWittyPhrases \
          dynamicWindowTitle errorVerbosity footer hide* incrementalRendering inlineThinkingMode loadingPhrases renderProcess show* \
          terminal* theme useAlternateBuffer useBackgroundColor useFullWidth",
            Inert,
        )]),
    ),
    // Earlier releases had these at the top.
    (
        "checkpointing contextFileName hideBanner hideTips theme usageStatisticsEnabled vimMode",
        Inert,
    ),
];
