//! A command as settings give it: a line, a list, or a table with arguments, a folder and variables.

use super::run::Run;
use super::words::Value;
use crate::base::slices::is_in;
use crate::syntax::settings::{self, Data};

/// The keys whose value is a command.
const COMMANDS: &str = "bash cmd command commandWindows command_windows headersHelper linux osx \
    path powershell run script windows";
/// The keys whose value is only read by people or by a model, or is dealt with first.
const OTHERS: &str = "args comment cwd description detail env environment if label matcher name \
    options prompt statusMessage type";

impl Run<'_> {
    pub fn handler(&mut self, handler: &settings::Value) {
        let Data::Table(table) = &handler.data else {
            return self.line_with(&handler.strings(&[]));
        };
        let strings = |key| handler.get(key).map(|it| it.strings(&["quoting"])).unwrap_or_default();
        for folder in ["cwd", "options.cwd", "working_directory"].into_iter().flat_map(strings) {
            let folder = self.expand_plain(folder);
            // Some agents pay no heed to it.
            self.is_conditional = true;
            self.change_folder(&folder);
            self.is_conditional = false;
        }
        for variables in
            ["env", "environment", "options.env"].iter().filter_map(|key| handler.get(key))
        {
            let Data::Table(variables) = &variables.data else { continue };
            for (name, value) in variables {
                self.environment(name, &Value::of(value.spelt()));
            }
        }
        for (key, value) in table.iter().filter(|(key, _)| !is_in(OTHERS, key)) {
            let words = [value.strings(&[]), strings("args")].concat();
            self.apart(|run| match (&**key, &value.data) {
                ("script", _) if strings("type") == ["npm"] => {
                    strings("path").into_iter().for_each(|it| run.change_folder(&Value::of(it)));
                    run.run_package_script(&value.spelt(), &["package.json"]);
                }
                ("path", _) if strings("type") == ["npm"] => {}
                ("powershell", _) => run.windows_line(&words.join(" ")),
                (_, Data::Table(_)) if is_in(COMMANDS, key) => run.handler(value),
                ("headersHelper", _) => run.line_with(&value.strings(&[])),
                _ if is_in(COMMANDS, key) => run.line_with(&words),
                _ => {
                    let words =
                        Vec::from_iter(value.strings(&[]).iter().map(|it| run.expand_plain(it)));
                    // A file of variables can make the program load anything.
                    if key == "envFile" { run.cover_all(&words) } else { run.given(&words) }
                }
            });
        }
        if !table.keys().any(|key| is_in(COMMANDS, key)) {
            let words = Vec::from_iter(strings("args").iter().map(|it| self.expand_plain(it)));
            self.given(&words);
        }
    }
}
