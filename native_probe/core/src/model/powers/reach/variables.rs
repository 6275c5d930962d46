//! The code that programs run because of a variable in their environment.

use super::paths::{name_of, rooted};
use super::run::Run;
use super::search::Entry;
use super::words::Value;
use crate::base::slices::is_in;
use crate::syntax::shell;
use crate::syntax::source::Language;

/// Its value is a file that a shell reads first.
const SOURCED: &str = "BASH_ENV CLAUDE_ENV_FILE ENV";
/// Its value is a list of files that are loaded, or that say what to run.
const LOADED: &str = "DOTNET_STARTUP_HOOKS DYLD_INSERT_LIBRARIES GIT_CONFIG GIT_CONFIG_GLOBAL \
    GIT_CONFIG_SYSTEM LD_AUDIT LD_PRELOAD MAKEFILES NPM_CONFIG_USERCONFIG PYTHONSTARTUP \
    RIPGREP_CONFIG_PATH";
/// Its value is a command. So is that of a name with one of the endings.
const COMMANDS: &str = "BROWSER CC CXX EDITOR GIT_EXTERNAL_DIFF GIT_SSH LESSOPEN MANPAGER PAGER \
    RUSTC SHELL VISUAL";
const COMMAND_ENDINGS: &str = "_ASKPASS _BIN _BINARY _CMD _COMMAND _EDITOR _EXECUTABLE _HELPER \
    _HOOK _PAGER _PROGRAM _RUNNER _SCRIPT _SHELL _SHELL_PREFIX _WRAPPER";
/// Its value is a list of folders, in which these files are run or loaded.
const FOLDERS: &[(&str, &str)] = &[
    ("PATH", "*"),
    ("ZDOTDIR", ".z{shenv,profile,shrc,login}"),
    ("PYTHONPATH", "{site,user}customize.py"),
    ("LD_LIBRARY_PATH", "*.so*"),
    ("DYLD_LIBRARY_PATH", "*.dylib"),
    ("GIT_EXEC_PATH", "*"),
    ("GIT_TEMPLATE_DIR", "hooks/*"),
];
/// Its value is a list of folders in which modules are looked for.
const LIBRARIES: &str = "NODE_PATH PERL5LIB PYTHONPATH RUBYLIB";
/// Its value is options for the interpreter of this language.
const OPTIONS: &[(&str, Language)] = &[
    ("NODE_OPTIONS", Language::JavaScript),
    ("BUN_OPTIONS", Language::JavaScript),
    ("RUBYOPT", Language::Ruby),
    ("PERL5OPT", Language::Perl),
];

/// Whether a program may run something because of it.
pub(super) fn runs_code(name: &str) -> bool {
    is_command(name)
        || is_in(SOURCED, name)
        || is_in(LOADED, name)
        || is_in(LIBRARIES, name)
        || FOLDERS.iter().any(|(known, _)| *known == name)
        || OPTIONS.iter().any(|(known, _)| *known == name)
}

fn is_command(name: &str) -> bool {
    is_in(COMMANDS, name) || COMMAND_ENDINGS.split(' ').any(|ending| name.ends_with(ending))
}

impl Run<'_> {
    pub fn environment(&mut self, name: &str, value: &Value) {
        let name = name.to_uppercase();
        for text in &value.texts {
            let value = self.expand_plain(text);
            self.unsure(|run| {
                run.apart(|run| run.nested(text.len(), |run| run.behind(&name, text, &value)))
            });
        }
    }

    /// The variables of a settings file hold for each of its commands.
    pub fn inherit_libraries(&mut self) {
        let is_json =
            self.file.has_suffix(&[".json"]) && self.search.memory.text(self.file).is_some();
        let Some(settings) = is_json.then(|| self.search.parsed(self.file)).flatten() else {
            return;
        };
        for value in LIBRARIES.split(' ').filter_map(|name| settings.get("env")?.get(name)) {
            let value = self.expand_plain(&value.spelt());
            self.add_libraries(&value);
        }
    }

    pub fn add_libraries(&mut self, list: &Value) {
        let folders = self.folders_in(list);
        self.step.libraries.extend(folders);
    }

    /// Those of a list such as `PATH`. The path of another machine names no folder here.
    fn folders_in(&mut self, list: &Value) -> Vec<String> {
        let items = list.texts.iter().flat_map(|it| it.split([':', ';']));
        items.filter(|it| !it.starts_with(['/', '~'])).flat_map(|it| self.folders_at(it)).collect()
    }

    /// `written` is the `value` before its variables are expanded.
    fn behind(&mut self, name: &str, written: &str, value: &Value) {
        if is_in(SOURCED, name) {
            self.run_file(value, &Entry::Sourced);
            // A shell expands the substitutions in it.
            self.shell(&format!(": {written}"), &Value::default());
        } else if is_in(LOADED, name) {
            let items = value.texts.iter().flat_map(|it| it.split([':', ';', ' ']));
            self.cover_all(&Vec::from_iter(items.map(Value::of).chain([value.clone()])));
        } else if is_command(name) {
            self.line_with(&[written.trim_start_matches(['|', '!'])]);
        } else if let Some(&(_, language)) = OPTIONS.iter().find(|(known, _)| *known == name) {
            let words = value.texts.iter().flat_map(|text| shell::words(text));
            let words = Vec::from_iter(words.map(Value::of));
            self.interpreter("", language, &words, &Value::default());
        } else if let Some((_, pattern)) = FOLDERS.iter().find(|(known, _)| *known == name) {
            for folder in self.folders_in(value) {
                self.cover_all(&[Value::of(rooted(&format!("{folder}/{pattern}")))]);
                self.roots.push(folder);
            }
        }
        if is_in(LIBRARIES, name) {
            self.add_libraries(value);
        }
        // Any program may take a script from a variable of its own.
        for item in value.texts.iter().flat_map(|it| it.split([':', ';', '=', ',', ' '])) {
            if Language::of_ending(&name_of(item).into()).is_some() && !is_command(name) {
                self.cover_possible(item);
            }
        }
    }
}
