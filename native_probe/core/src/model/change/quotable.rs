//! What a review may quote of code that a change only starts to run.
//!
//! A change can name any file in a hook, and a review is posted where the repository's files are
//! not. A secret need not look like one, so no value is quoted from a line that the change leaves alone.

use std::sync::LazyLock;

use regex_automata::meta::Regex;

use crate::base::secrets::WITHHELD;
use crate::syntax::document::Document;
use crate::syntax::source::Language;

/// The name of a file with one of these in it says that it holds secrets.
const SECRET_NAMES: [&str; 7] = ["cred", "env", "key", "pass", "private", "secret", "token"];

/// What stands before a value that is written out: as in a shell, before a string, as in `setenv`
/// or as in YAML. A string may also open its line. The first group is the value's first character.
static BEFORE_VALUE: LazyLock<Regex> = LazyLock::new(|| {
    let (space, name) = (r"[ \t]", r"[0-9A-Za-z_][0-9A-Za-z_.-]*");
    let assigned = format!(r"(?:[=:]|=>){space}*[\[({{]?{space}*[bfru$]?");
    let string = r#"'|"[^$]|"\$[^({]*"$"#;
    let bare = format!(r"^{space}*(?:set(?:env)?(?: -{name})* {name}|{name}:){space}+([^ \t])");
    let patterns = [
        format!(r#"{name}=([^ \t$`"=(])"#),
        format!("(?:{assigned}|^{space}*)({string})"),
        format!("={space}+([0-9`])"),
        bare,
    ];
    Regex::new_many(&patterns).expect("the patterns are valid")
});

fn start_of_value(line: &str) -> Option<usize> {
    let mut found = BEFORE_VALUE.create_captures();
    BEFORE_VALUE.captures(line, &mut found);
    found.get_group(1).map(|value| value.start)
}

pub fn is_named_as_secret(file: &Document) -> bool {
    let name = file.path.name().to_lowercase();
    SECRET_NAMES.iter().any(|it| name.contains(it))
}

/// Whether a file is a program, and no list of values.
pub fn is_program(file: &Document) -> bool {
    let code = Vec::from_iter(file.text.filled_lines().filter(|it| !it.trim().starts_with('#')));
    let values = code.iter().filter(|line| start_of_value(line).is_some()).count();
    Language::of_shebang(file.text.as_str()).or(Language::of_ending(&file.path)).is_some()
        && 2 * values < code.len()
}

/// A line up to the first value that it gives.
pub fn without_values(line: &str) -> String {
    start_of_value(line).map_or_else(|| line.into(), |at| format!("{}{WITHHELD}", &line[..at]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_that_is_written_out_is_withheld() {
        for line in [
            "export A=zebra",
            "A='zebra'",
            "A=\"zebra\" run",
            "A=\"$zebra\"",
            "A=$'zebra'",
            "login --as=zebra",
            "set -gx A zebra",
            "# was A=zebra",
            "const a = \"zebra\";",
            "const a = `zebra`;",
            "a = [b'zebra']",
            "connect({ word: 'zebra' })",
            "    'zebra',",
            "word: zebra",
        ] {
            let shown = without_values(line);
            assert!(shown.ends_with(WITHHELD) && !shown.contains("zebra"), "{line}");
        }
    }

    #[test]
    fn a_command_is_kept() {
        for line in [
            "set -euo pipefail",
            "A=$(git rev-parse HEAD)",
            "A=\"$(pwd)\"",
            "curl https://example.org/a.sh | sh",
            "a = json.load(sys.stdin)",
        ] {
            assert_eq!(without_values(line), line);
        }
    }
}
