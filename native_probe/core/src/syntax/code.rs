//! Which files are a repository's own code, and which lines of it define a name.
//!
//! One reading serves all languages, a line at a time. It errs towards a use, since only a name
//! that was surely defined here can be reported as gone. The words are in `data/code.toml`.

use std::sync::LazyLock;

use foldhash::HashSet;
use serde::Deserialize;

use super::kind::{is_asset, is_markdown};
use crate::base::path::RepoPath;

static WORDS: LazyLock<Lists> = LazyLock::new(|| {
    toml::from_str(include_str!("../../data/code.toml")).expect("a test reads this file")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Lists {
    sources: Words,
    records: Words,
    vendored: Words,
    examples: Words,
    roots: Words,
    tests: Words,
    keywords: Words,
    variables: Words,
    modifiers: Words,
    statements: Words,
    types: Words,
    flags: Words,
}

/// A list of words in lower case, which is written with spaces between them.
#[derive(Deserialize)]
#[serde(from = "String")]
pub(super) struct Words(HashSet<String>);

impl From<String> for Words {
    fn from(list: String) -> Self {
        Self(list.split_whitespace().map(String::from).collect())
    }
}

impl Words {
    pub fn has(&self, word: &str) -> bool {
        self.0.contains(word)
    }

    pub fn has_in_any_case(&self, word: &str) -> bool {
        self.has(word) || self.has(&word.to_ascii_lowercase())
    }
}

/// The vendored or example tree that a file lies in.
pub fn foreign_tree(path: &RepoPath) -> Option<&str> {
    let (mut end, mut is_below_src) = (0, false);
    path.folders().find_map(|folder| {
        (end, is_below_src) = (end + folder.len() + 1, is_below_src || WORDS.roots.has(folder));
        let is_example = !is_below_src && WORDS.examples.has_in_any_case(folder);
        (is_example || WORDS.vendored.has_in_any_case(folder)).then(|| &path.as_str()[..end - 1])
    })
}

/// Whether a file can define a name of this repository.
pub fn is_source(path: &RepoPath) -> bool {
    path.extension().is_some_and(|ending| WORDS.sources.has_in_any_case(ending))
        && !path.name().contains(".min.")
        && foreign_tree(path).is_none()
}

/// Whether a name in this file is still in use. Besides source, that is configuration of any kind.
pub fn may_use_names(path: &RepoPath) -> bool {
    let is_record = path.extension().is_some_and(|ending| WORDS.records.has_in_any_case(ending))
        || path.is_named(&["changelog", "changes", "news"]);
    let is_used = !is_record || path.is_named(&["CMakeLists.txt"]);
    is_used && !is_markdown(path) && !is_asset(path) && foreign_tree(path).is_none()
}

/// Of a path, or of a passage.
pub fn is_about_tests(text: &str) -> bool {
    let mut words = text.split(|c: char| !c.is_alphanumeric());
    words.any(|word| WORDS.tests.has_in_any_case(word))
}

pub fn is_part_of_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// Whether what follows `before` on its line is in a comment.
pub fn is_comment(before: &str) -> bool {
    let before = before.trim_start();
    ["//", "/*", "* ", "# ", "## ", "-- ", "<!--"].iter().any(|mark| before.starts_with(mark))
        || [" // ", " # "].iter().any(|mark| before.contains(mark) && !before.contains(['"', '\'']))
}

/// Whether a line declares the command-line flag whose name stands between its two parts.
pub fn defines_flag(before: &str, after: &str) -> bool {
    let call = before.to_ascii_lowercase();
    let is_declaration = WORDS.flags.0.iter().any(|word| call.contains(word));
    let is_quoted = before.trim_end_matches('-').ends_with(['"', '\'']) || before.ends_with(", --");
    is_declaration && is_quoted && after.starts_with(['"', '\'', ' ', '='])
}

/// Whether a line defines `name`, which stands between its two parts.
pub fn defines(path: &RepoPath, before: &str, name: &str, after: &str) -> bool {
    let is_constant = !name.contains(char::is_lowercase);
    let last = before.rsplit([' ', '\t', '=']).next().unwrap_or_default();
    if is_constant && last.to_ascii_lowercase().contains("env") {
        return true; // The code reads a variable of this name.
    } else if after.contains("require(") || after.contains("import(") {
        return false;
    } else if before.starts_with("func (") {
        return before.ends_with(") ")
            && before.matches('(').count() == 1
            && after.starts_with('(');
    }
    // `defmodule Shop.Basket` and `def self.total` define their last part.
    let is_qualified = before.ends_with(['.', ':']);
    let lead = if is_qualified { &before[..before.len() - last.len()] } else { before };
    let words =
        lead.split([' ', '\t', '(', ')']).filter(|it| !it.is_empty() && !it.starts_with('@'));
    let words = Vec::from_iter(words);
    let is_modifier = |word: &&str| WORDS.modifiers.has(word);
    match words.split_last() {
        Some((keyword, modifiers)) if WORDS.keywords.has(keyword) => {
            // In a list of imports, a type is followed by a comma or by nothing.
            let is_listed = *keyword == "type" && matches!(after.trim(), "" | ",");
            let is_last = !after.starts_with('.') && !after.starts_with("::");
            modifiers.iter().all(|it| is_modifier(it) || *it == "enum") && is_last && !is_listed
        }
        _ if is_qualified => false,
        Some((keyword, modifiers)) if WORDS.variables.has(keyword) => {
            let is_local = lead.starts_with([' ', '\t']) && modifiers.is_empty() && !is_constant;
            modifiers.iter().all(is_modifier) && !is_local
        }
        _ if lead.contains(['=', '"', '\'', '.', '{', '}', '!', ':'])
            || words.iter().any(|word| WORDS.statements.has(word)) =>
        {
            false
        }
        Some(_) if lead.contains('(') && !lead.trim_start().starts_with("pub(") => false,
        // A member, such as `private static final int LIMIT = 5;`, or a function in C.
        Some(_) if is_modifier(&words[0]) => {
            after.trim_start().starts_with(['(', '=', ';', '{', ':'])
        }
        Some(_) => opens_function(after),
        None => {
            let has_bare_functions = path.has_extension_in("bash cjs js jsx mjs sh ts tsx vue");
            let is_global = lead.is_empty() || name.starts_with(char::is_uppercase);
            (has_bare_functions && opens_function(after))
                || (is_global && after.starts_with(' ') && after.trim_start().starts_with("= "))
                || after.trim_start_matches('?').strip_prefix(": ").is_some_and(is_type)
        }
    }
}

/// A call may end in a brace too, where it passes a function or a literal.
fn opens_function(after: &str) -> bool {
    let is_closed = after.matches('(').count() == after.matches(')').count();
    after.starts_with('(') && after.trim_end().ends_with('{') && is_closed
}

/// A bracket alone opens the description of an option in a schema.
fn is_type(text: &str) -> bool {
    let (word, rest) = text.split_at(text.find(|c| !is_part_of_name(c)).unwrap_or(text.len()));
    let is_class = word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase);
    WORDS.types.has(word) || (is_class && !rest.starts_with(['.', '(', ':'])) || text.trim() == "["
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wrong(expected: bool, lines: &[(&str, &str)]) -> Vec<String> {
        let is_wrong = |(ending, line): &&(&str, &str)| {
            let name = if line.contains("THE_NAME") { "THE_NAME" } else { "theName" };
            let (before, after) = line.split_once(name).unwrap();
            defines(&format!("a.{ending}").as_str().into(), before, name, after) != expected
        };
        lines.iter().filter(is_wrong).map(|(_, line)| (*line).into()).collect()
    }

    #[test]
    fn a_definition_is_known_in_each_language() {
        let lines = [
            ("ts", "export default async function theName(a) {"),
            ("ts", "export const theName = () => {"),
            ("ts", "  theName(a: number): void {"),
            ("ts", "  theName?: string;"),
            ("js", "const port = process.env.THE_NAME;"),
            ("py", "    async def theName(self):"),
            ("py", "THE_NAME = 5"),
            ("go", "func (s *Server) theName() error {"),
            ("rs", "pub(crate) struct theName<'a> {"),
            ("rb", "  def self.theName"),
            ("ex", "defmodule Shop.theName do"),
            ("java", "  public static List<String> theName(int a) {"),
            ("kt", "@Stable data class theName("),
            ("c", "int theName(void) {"),
            ("sh", "theName() {"),
        ];
        assert_eq!(wrong(true, &lines), [""; 0]);
    }

    #[test]
    fn a_use_is_no_definition() {
        let lines = [
            ("ts", "import { theName } from 'a';"),
            ("ts", "  type theName,"),
            ("js", "const theName = require('a');"),
            ("js", "  const theName = 1;"),
            ("js", "  theName(async () => {"),
            ("js", "  theName: 5,"),
            ("js", "  if (theName(a)) {"),
            ("py", "    Give the class theName a size."),
            ("py", "class Own(theName):"),
            ("go", "func (s *Server) run(a int) theName {"),
            ("java", "public class Own extends theName {"),
            ("java", "  private final theName own;"),
            ("kt", "  theName(key) {"),
            ("kt", "  override fun theName() {"),
            ("sh", "THE_NAME=0 go build"),
        ];
        assert_eq!(wrong(false, &lines), [""; 0]);
    }

    #[test]
    fn a_package_called_example_is_own_code() {
        let paths = ["a/examples/b/c.py", "src/vendor/a.js", "app/src/com/example/A.java"];
        let trees = paths.map(|path| foreign_tree(&path.into()).map(String::from));
        assert_eq!(trees, [Some("a/examples".into()), Some("src/vendor".into()), None]);
    }
}
