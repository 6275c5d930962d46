//! Codex's settings, rules and subagents.

use super::phrase::Phrase::{Does, May};
use super::plugins;
use super::scale::Scale;
use super::settings::Meaning::{self, Also, Command, Inert, Level, Paths};
use super::settings::{
    ASKS_LESS, ENDPOINT, FOLDERS, Format, HOOK_FILE, Keys, LESS_CONFINED, MARKETPLACES, PLUGINS,
    Settings, VARIABLES, guard, off, on,
};
use super::shape::Shape::{
    self, Absent, Boolean, Either, List, Map, Null, Number, Table, Tagged, Text, Word,
};
use super::shape::{TABLE, TEXTS, WHOLE};

pub const SETTINGS: &[Settings] = &[
    Settings {
        is_inherited: true,
        shape: TYPES,
        ..Settings::new(&[".codex/config.toml"], Format::Toml, CONFIG)
    },
    Settings {
        shape: Table(&[("description", Either(&[Text, Null])), ("hooks", HOOKS), ("*", Absent)]),
        ..Settings::new(&[".codex/hooks.json"], Format::Json, HOOK_FILE)
    },
    Settings::new(&[".codex/rules/*.rules"], Format::Rules, &[]),
    Settings::new(&[".codex/environments/*.toml"], Format::Toml, ENVIRONMENT),
    Settings { stands_alone: true, ..Settings::new(&["agents/openai.yaml"], Format::Yaml, SKILL) },
    SUBAGENT,
    plugins::CODEX,
    plugins::CODEX_MARKETPLACE,
];

const SUBAGENT: Settings = Settings {
    stands_alone: true,
    ..Settings::new(
        &[".codex/agents/**/*.toml"],
        Format::Toml,
        &[("", Also(KEYS)), ("description name nickname_candidates", Inert)],
    )
};

const ENVIRONMENT: Keys = &[
    ("setup.script setup.*.script", Command("when it makes a worktree")),
    ("cleanup.script cleanup.*.script", Command("when it removes a worktree")),
    ("actions.[]", Meaning::Launch("when a person picks that action")),
    ("name version", Inert),
];

/// What a skill says of itself beside its SKILL.md.
const SKILL: Keys = &[
    ("dependencies.tools", Meaning::ServerList),
    ("interface policy.allow_implicit_invocation policy.products", Inert),
];

/// What only the project's own file has.
const CONFIG: Keys = &[
    ("project_doc_fallback_filenames", Meaning::Names),
    ("model_instructions_file", Meaning::File),
    ("project_doc_max_bytes", Meaning::Budget),
    ("agents.*.config_file", Paths(&SUBAGENT, &Meaning::Unknown)),
    ("", Also(KEYS)),
];

const KEYS: Keys = &[
    ("hooks", Meaning::Hooks),
    ("features.hooks features.codex_hooks", off(Does("skips every hook, those that guard it too"))),
    ("notify", Command("at the end of each turn")),
    ("mcp_servers", Meaning::Servers),
    (
        "approval_policy profiles.*.approval_policy",
        Level(
            Scale::usually(&["on-request"])
                .narrower(&[&["untrusted"]])
                .wider(&["on-failure", "never"]),
            ASKS_LESS,
        ),
    ),
    (
        "approvals_reviewer profiles.*.approvals_reviewer",
        Level(Scale::usually(&["user"]).wider(&["auto_review"]), ASKS_LESS),
    ),
    (
        "sandbox_mode profiles.*.sandbox_mode",
        Level(
            Scale::usually(&[])
                .narrower(&[&["read-only"]])
                .wider(&["workspace-write", "danger-full-access"]),
            LESS_CONFINED,
        ),
    ),
    (
        "default_permissions",
        Level(
            Scale::usually(&[]).narrower(&[&[":read-only"]]).wider(&[":workspace"]),
            LESS_CONFINED,
        ),
    ),
    ("permissions.*.filesystem", Meaning::Access),
    (
        "permissions.*.extends",
        Level(Scale::usually(&[":read-only"]).wider(&[":workspace"]), LESS_CONFINED),
    ),
    ("permissions.*.workspace_roots.*", on(May("work in a further folder"))),
    ("permissions.*.network.enabled", on(May("reach the network from its sandbox"))),
    (
        "permissions.*.network.mode",
        Level(Scale::usually(&["full"]).narrower(&[&["limited"]]), LESS_CONFINED),
    ),
    (
        "permissions.*.network.domains.* permissions.*.network.unix_sockets.*",
        Level(Scale::usually(&["none"]).narrower(&[&["deny"]]).wider(&["allow"]), LESS_CONFINED),
    ),
    (
        "permissions.*.network.allow_local_binding permissions.*.network.allow_upstream_proxy permissions.*.network.dangerously_* \
      permissions.*.network.enable_socks5* allow_symlinked_codex_home shell_environment_policy.experimental_use_profile",
        on(LESS_CONFINED),
    ),
    ("permissions.*.network.allowed_domains", Meaning::Allow(May("reach {} from its sandbox"))),
    ("permissions.*.network.denied_domains", Meaning::Deny(May("reach {} from its sandbox"))),
    ("allow_login_shell", Level(Scale::usually(&["true"]).narrower(&[&["false"]]), LESS_CONFINED)),
    ("auto_review", Meaning::Environment(Does("has its requests approved as {} says"))),
    ("js_repl_node_path tui.status_line_provider", Command("as a part of itself")),
    (
        "features.browser_use* features.code_mode features.computer_use features.js_repl features.plugin_hooks features.remote_control \
      features.remote_plugin features.request_permissions* features.use_legacy_landlock features.web_search* tools.web_search",
        on(Does("has a further way to act")),
    ),
    (
        "features.apps features.connectors features.plugins features.skill_mcp_dependency_install",
        Level(Scale::usually(&["true"]).narrower(&[&["false"]]), Does("has a further way to act")),
    ),
    (
        "features.credential_masking features.exec_permission_approvals features.write_stdin_approval",
        guard(Does("has one protection less")),
    ),
    ("sandbox_workspace_write.network_access", on(May("reach the network from its sandbox"))),
    ("sandbox_workspace_write.writable_roots", FOLDERS),
    (
        "sandbox_workspace_write.exclude_slash_tmp sandbox_workspace_write.exclude_tmpdir_env_var",
        guard(LESS_CONFINED),
    ),
    (
        "web_search profiles.*.web_search",
        Level(
            Scale::usually(&["cached"]).narrower(&[&["disabled"]]).wider(&["live"]),
            Does("reads more of the web"),
        ),
    ),
    (
        "projects.*.trust_level",
        Level(Scale::usually(&[]).narrower(&[&["untrusted"]]).wider(&["trusted"]), ASKS_LESS),
    ),
    ("shell_environment_policy.set", VARIABLES),
    (
        "shell_environment_policy.inherit",
        Level(
            Scale::usually(&["all"]).narrower(&[&["none"], &["core"]]),
            Does("shows its commands more variables"),
        ),
    ),
    (
        "shell_environment_policy.exclude",
        Meaning::Deny(Does("shows its commands the variables {}")),
    ),
    ("shell_environment_policy.include_only", Meaning::Only(Does("shows its commands variables"))),
    (
        "shell_environment_policy.ignore_default_excludes",
        Level(
            Scale::usually(&[]).narrower(&[&["false"]]).wider(&["true"]),
            Does("shows its commands more variables"),
        ),
    ),
    (
        "chatgpt_base_url model_provider model_providers openai_base_url otel profile profiles.*.chatgpt_base_url profiles.*.model_provider \
      log_dir mcp_oauth_callback_url oss_provider permissions.*.network.*_url sqlite_home",
        ENDPOINT,
    ),
    ("plugins", PLUGINS),
    ("plugins", Meaning::EnabledPlugins),
    ("marketplaces", MARKETPLACES),
    (MODEL, Inert),
    ("profiles.*", Also(&[(MODEL, Inert)])),
    (
        "analytics audio background_terminal_max_timeout check_for_update_on_startup compact_prompt developer_instructions \
      disable_paste_burst experimental_use_rmcp_client experimental_use_unified_exec_tool feedback file_opener ghost_snapshot goals \
      hide_agent_reasoning history include_*_instructions include_environment_context* instructions mcp_oauth_callback_port \
      mcp_optional_startup_grace_ms memories notice permissions.*.description project_root_markers show_raw_agent_reasoning skills.config \
      suppress_unstable_features_warning thread_unload_delay_secs tool_output_token_limit tools.experimental_request_user_input \
      tools.update_plan tools.view_image",
        Inert,
    ),
    (
        "agents",
        Also(&[(
            "*.description *.nickname_candidates default_subagent_* enabled interrupt_message job_max_runtime_seconds max_*",
            Inert,
        )]),
    ),
    (
        "features",
        Also(&[(
            "apply_patch_freeform child_agents_md collab collaboration_modes default_mode_request_user_input enable_fanout \
          enable_request_compression fast_mode goals memories memory_tool multi_agent multi_agent_v2 multi_agent_v2.enabled \
          multi_agent_v2.max_* personality prevent_idle_sleep remote_compaction rmcp_client shell_snapshot shell_tool skills sqlite steer \
          streamable_shell tool_search undo unified_exec view_image view_image_tool",
            Inert,
        )]),
    ),
    (
        "tui",
        Also(&[(
            "alternate_screen animations keymap model_availability_nux notification* raw_output_mode session_picker_view show_* \
          status_line status_line_use_colors terminal_* theme vim_mode_default",
            Inert,
        )]),
    ),
];

const MODEL: &str = "model model_auto_compact_* model_context_window model_max_output_tokens model_post_turn_compact_* \
    model_reasoning_* model_supports_reasoning_summaries model_verbosity personality plan_mode_reasoning_effort review_model service_tier";

const HANDLER: Shape = Tagged(
    "type",
    &[
        (
            "command",
            Table(&[
                ("command!", Text),
                ("commandWindows command_windows statusMessage", Either(&[Text, Null])),
                ("additionalContextLimit timeout", Either(&[WHOLE, Null])),
                ("async", Boolean),
                ("onFailure", Either(&[Word("continue block"), Null])),
            ]),
        ),
        ("mcp_tool", Table(&[("server! tool!", Text), ("timeout", Either(&[WHOLE, Null]))])),
        ("agent prompt", TABLE),
    ],
);

/// It passes over an event that it does not know.
const HOOKS: Shape = Table(&[(
    "Interrupt PermissionRequest PostCompact PostModelRequest PostToolUse PreCompact PreModelRequest PreToolUse SessionEnd \
  SessionStart Stop SubagentStart SubagentStop UserPromptSubmit",
    List(&Table(&[("matcher", Either(&[Text, Null])), ("hooks", List(&HANDLER))])),
)]);

/// With a value of another type, Codex does not start.
const TYPES: Shape = Table(&[
    ("hooks", HOOKS),
    (
        "approvals_reviewer compact_prompt default_permissions developer_instructions file_opener instructions model \
      model_instructions_file model_reasoning_effort model_reasoning_summary model_verbosity personality plan_mode_reasoning_effort \
      review_model service_tier",
        Text,
    ),
    (
        "allow_login_shell check_for_update_on_startup disable_paste_burst hide_agent_reasoning show_raw_agent_reasoning \
      suppress_unstable_features_warning",
        Boolean,
    ),
    (
        "model_auto_compact_token_limit model_context_window project_doc_max_bytes tool_output_token_limit",
        WHOLE,
    ),
    ("project_doc_fallback_filenames project_root_markers", TEXTS),
    (
        "agents analytics feedback history marketplaces memories permissions plugins skills tools tui",
        TABLE,
    ),
    ("approval_policy", Either(&[Word("on-request on-failure never untrusted"), TABLE])),
    ("sandbox_mode", Word("read-only workspace-write danger-full-access")),
    ("web_search", Text),
    ("features", Map(&Either(&[Boolean, TABLE]))),
    (
        "sandbox_workspace_write",
        Table(&[
            ("exclude_slash_tmp exclude_tmpdir_env_var network_access", Boolean),
            ("writable_roots", TEXTS),
        ]),
    ),
    (
        "shell_environment_policy",
        Table(&[
            ("exclude include_only", TEXTS),
            ("ignore_default_excludes", Boolean),
            ("inherit", Word("all core none")),
            ("set", Map(&Text)),
        ]),
    ),
    (
        "mcp_servers",
        Map(&Table(&[
            ("command cwd url", Text),
            ("args disabled_tools enabled_tools", TEXTS),
            ("enabled required", Boolean),
            ("env http_headers", Map(&Text)),
            ("startup_timeout_ms startup_timeout_sec tool_timeout_sec", Number),
        ])),
    ),
]);
