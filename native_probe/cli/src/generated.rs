//! The ledger's commands as Python data, for the help and completions of `memory-ci ledger`. This
//! test fails when that file is out of date, and `make generate` rewrites it.

use clap::{Command, CommandFactory};
use expect_test::expect_file;

use crate::commands::Arguments;

const NOT_OF_THE_LEDGER: &[&str] =
    &["verify", "diff", "loads", "index", "facts", "explain", "completions"];

fn rows(path: &str, command: &Command) -> String {
    let flags =
        command.get_arguments().filter_map(|argument| Some(format!("--{}", argument.get_long()?)));
    let flags = flags.collect::<Vec<_>>().join(" ");
    let about = command.get_about().map(ToString::to_string).unwrap_or_default();
    let below =
        command.get_subcommands().map(|sub| rows(&format!("{path} {}", sub.get_name()), sub));
    format!("    {path:?}: ({about:?}, {flags:?}),\n{}", below.collect::<String>())
}

#[test]
fn ledger_commands() {
    let program = Arguments::command();
    let commands = program.get_subcommands().filter(|command| {
        !command.is_hide_set() && !NOT_OF_THE_LEDGER.contains(&command.get_name())
    });
    let rows: String = commands.map(|command| rows(command.get_name(), command)).collect();
    let module = format!(
        "\"\"\"Each ledger command's summary and flags. Generated from `syn` by `make generate`.\"\"\"\n\nCOMMANDS = {{\n{rows}}}\n"
    );
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../memory_ci/commands/ledger/usage.py");
    expect_file![path].assert_eq(&module);
}
