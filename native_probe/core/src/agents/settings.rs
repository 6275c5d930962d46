//! The description of an agent's settings files.

use super::phrase::Phrase::{self, Does, Is, May};
use super::scale::Scale;
use super::shape::Shape;

#[derive(Debug, PartialEq, Eq)]
pub struct Settings {
    /// [Patterns](super::pattern), in which case is ignored, as it is on macOS and Windows.
    pub files: &'static [&'static str],
    pub format: Format,
    /// Whether those of the folders above the start count too.
    pub is_inherited: bool,
    /// Whether the agent looks for it in the folders above too, and reads only the nearest.
    pub hides_farther: bool,
    /// Whether it holds for a subagent or an extension, and so not with the project's other settings.
    pub stands_alone: bool,
    /// Whether it counts only once a person chooses it, as a plugin or an editor's workspace does.
    pub is_optional: bool,
    /// Whether people keep other programs' secrets in it. It is then read for its powers alone.
    pub is_private: bool,
    /// If other programs have files of this name too: the agent's has one of these in its text.
    pub signs: &'static [&'static str],
    pub keys: Keys,
    /// How a command is marked in the text below a header.
    pub marks: Marks,
    pub shape: Shape,
    /// The further files that count where this one is, as a plugin's do beside its manifest.
    pub parts: &'static [&'static Settings],
}

/// Each row has keys with spaces between them. A dot leads into a table, `[]` into a list, and `*` in
/// a name is any letters. A key that no row has is unknown, unless the nearest above it is inert.
/// `[*]` leads into a list whose items are told apart by their `name`.
pub type Keys = &'static [(&'static str, Meaning)];

impl Settings {
    pub const fn new(files: &'static [&'static str], format: Format, keys: Keys) -> Self {
        Self {
            files,
            format,
            is_inherited: false,
            hides_farther: false,
            stands_alone: format.is_text(),
            is_optional: false,
            is_private: false,
            signs: &[],
            keys,
            marks: Marks::Claude,
            shape: Shape::Any,
            parts: &[],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Json,
    /// The same, where the whole may be a list.
    JsonList,
    JsonWithComments,
    JsonListWithComments,
    /// The same, where a dot in a name leads into a table, as in VS Code.
    DottedJson,
    Toml,
    /// The frontmatter of a skill or a command, whose text may run commands.
    Header,
    /// A command in TOML, whose prompt may run `!{command}`.
    Prompt,
    Yaml,
    /// Variables, as in a `.env` file.
    Env,
    /// Codex's rules for commands, in Starlark.
    Rules,
    /// The file is itself code that the agent runs.
    Program,
    /// The file is a program that the agent's commands find by its name.
    Tool,
}

impl Format {
    pub fn is_code(self) -> bool {
        matches!(self, Self::Program | Self::Tool)
    }

    /// Whether the file is first of all text for the model.
    pub const fn is_text(self) -> bool {
        matches!(self, Self::Header | Self::Prompt)
    }
}

/// How text marks a command that runs before the model sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marks {
    None,
    /// "!`command`" after white space and outside code, or a fence that opens with `!`.
    Claude,
    /// "!`command`" anywhere.
    Backticks,
    /// `!{command}`.
    Braces,
}

/// Where a meaning has a phrase, the value takes the place of `{}` in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// Further names for the agent's main memory.
    Names,
    /// A further file of instructions, from the folder of the settings.
    File,
    /// Another size for its shared limit.
    Budget,
    /// Globs of files that it does not load.
    Excludes,
    /// Handlers by event.
    Hooks,
    /// Kiro's hooks, each with its own event.
    Triggers,
    /// Text for the model, which may run commands.
    Template(Marks),
    /// A command, and when it runs.
    Command(&'static str),
    /// A command that starts the project's own program, and when it does.
    Launch(&'static str),
    /// VS Code's tasks, of which some run when the folder opens.
    Tasks,
    /// MCP servers by name.
    Servers,
    /// A list of MCP servers, each with its name inside it.
    ServerList,
    /// A list of what is allowed.
    Allow(Phrase),
    /// The same, but for these tools, which need no permission.
    AllowBeyond(&'static str),
    /// A list of what is forbidden. The phrase is for an item that goes.
    Deny(Phrase),
    /// A list of what needs a prompt, with the key of the `Deny` that is its stricter form.
    Ask(&'static str),
    /// A list beyond which nothing is allowed. Without it, everything is.
    Only(Phrase),
    /// A table of what is approved and what is not, or one answer for everything.
    Approve,
    /// Rules that allow, ask or deny, and whose order counts.
    Decisions,
    /// Roo Code's modes, each with the tools that it has.
    Modes,
    /// The rules of one of Gemini CLI's policies.
    Policy,
    /// Codex's table of paths, each with the access that it has.
    Access,
    /// One of several values.
    Level(Scale, Phrase),
    /// Something that the agent is given, or a table of such things. `false` switches one off.
    Environment(Phrase),
    /// The same for variables, to which `false` is a value like any other.
    Variables(Phrase),
    /// All the variables of a file. Only these count, and those that the agent's settings refer to.
    Heeded(&'static str),
    /// What it signs in with. A value that starts with `!` is a command.
    Credentials,
    /// A switch that keeps the model from calling a skill, which matters if the skill has powers.
    ByHandOnly,
    /// A list of files and addresses, of which only an address gives power.
    Addresses(Phrase),
    /// Paths of further files or folders. What is no path in the workspace has the second meaning.
    Paths(&'static Settings, &'static Meaning),
    /// An entry of a marketplace, which is such a manifest with a `source`.
    Plugin(&'static Settings),
    /// A table of plugins, each switched on or off. One that has a guard is a guard itself.
    EnabledPlugins,
    /// It has these keys too, which are named by their whole paths.
    Also(Keys),
    /// It holds what is otherwise a file of its own, with these keys. They are named as in that file.
    Within(Keys),
    /// Gives no power.
    Inert,
    /// May give power, in ways that are not described here.
    Unknown,
}

/// The scale of a switch that is off unless it is set.
pub const SWITCH: Scale = Scale::usually(&["false"]).wider(&["true"]);

/// A switch that gives power when it is on.
pub const fn on(phrase: Phrase) -> Meaning {
    Meaning::Level(SWITCH, phrase)
}

/// A switch that is on by default, and gives power when it is off.
pub const fn off(phrase: Phrase) -> Meaning {
    Meaning::Level(Scale::usually(&["true"]).wider(&["false"]), phrase)
}

/// A switch that holds the agent back only when it is on.
pub const fn guard(phrase: Phrase) -> Meaning {
    Meaning::Level(Scale::usually(&["false"]).narrower(&[&["true", "disable"]]), phrase)
}

pub const ALLOWS: Phrase = May("use {} without asking");
pub const SKIPS_PROMPT: Phrase = Does("skips the prompt for {}");
pub const FREES: Phrase = Is("free to use {}, which was denied");
pub const ALLOW: Meaning = Meaning::Allow(ALLOWS);
pub const DENY: Meaning = Meaning::Deny(FREES);
pub const FOLDERS: Meaning = Meaning::Allow(May("work in {} too"));
pub const VARIABLES: Meaning =
    Meaning::Variables(Does("runs with the variable {} as it is set here"));
pub const ENDPOINT: Meaning =
    Meaning::Environment(Does("sends its requests or data where {} says"));
pub const PLUGINS: Meaning = Meaning::Environment(Does("loads the plugin {}"));
pub const MARKETPLACES: Meaning = Meaning::Environment(Does("takes plugins from {}"));
pub const ASKS_LESS: Phrase = Does("asks less before it acts");
pub const LESS_CONFINED: Phrase = Is("less confined by its sandbox");

/// The keys of one MCP server, whoever's it is. Any other is part of what the server is.
pub const SERVER: Keys = &[
    ("env", Meaning::Variables(Does("gives an MCP server the variable {}"))),
    ("env_vars", Meaning::Variables(Does("gives an MCP server the variable {}"))),
    ("alwaysAllow autoApprove", ALLOW),
    ("disabledTools disabled_tools excludeTools exclude_tools", DENY),
    ("enabled_tools includeTools include_tools", Meaning::Only(May("use tools of an MCP server"))),
    ("disabled", guard(Does("starts an MCP server that was switched off"))),
    (
        "tools.*.enabled",
        Meaning::Level(
            Scale::usually(&["true"]).narrower(&[&["false"]]),
            May("use a tool of an MCP server"),
        ),
    ),
    (
        "tools.[*].permission_policy",
        Meaning::Level(
            Scale::usually(&["always_ask"]).narrower(&[&["always_deny"]]).wider(&["always_allow"]),
            ASKS_LESS,
        ),
    ),
    ("trust", on(Does("uses an MCP server's tools without asking"))),
    (
        "default_tools_approval_mode tools.*.approval_mode",
        Meaning::Level(
            Scale::usually(&["auto"]).narrower(&[&["prompt"]]).wider(&["approve"]),
            ASKS_LESS,
        ),
    ),
    (
        "description enabled gallery required startup_timeout_ms startup_timeout_sec timeout tool_timeout_sec type version",
        Meaning::Inert,
    ),
];

/// A file that holds only hooks, and one that holds only MCP servers.
pub const HOOK_FILE: Keys =
    &[("hooks", Meaning::Hooks), ("$schema description version", Meaning::Inert)];
pub const SERVER_FILE: Keys =
    &[("mcpServers servers", Meaning::Servers), ("$schema inputs", Meaning::Inert)];
