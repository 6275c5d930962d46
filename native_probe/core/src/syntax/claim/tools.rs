//! The programs that a document runs, and the packages that it names.

use super::words::{WORDS, runs};
use crate::base::slices::{end_of_line, start};
use crate::syntax::document::Document;
use crate::syntax::project::table::{Manager, TABLE};
use crate::syntax::shell;

/// How many words of a command are searched for its program.
const MAX_WORDS: usize = 16;
/// How many bytes of a line are read on each side of a tool.
const REACH: usize = 300;
/// With this many words before a name, what stands in brackets is a remark and no label.
const REMARK_WORDS: usize = 4;

/// Each is a slice of the document.
#[derive(Debug, Default)]
pub struct Tools<'a> {
    /// A program, a whole code span, or any word with a `-` or `_`. Other words may be English.
    pub packages: Vec<&'a str>,
    /// The calls of a package manager that work only in a project that uses it.
    pub managers: Vec<(&'a str, &'static Manager)>,
}

impl<'a> Tools<'a> {
    pub fn of(document: &'a Document) -> Self {
        let (text, outline, mut tools) = (&document.text, &document.body.outline, Self::default());
        let shells = outline.code_blocks.iter().filter(|block| {
            let language = block.language.as_deref();
            language.is_some_and(|it| it.is_empty() || WORDS.shells.has_in_any_case(it))
        });
        for block in shells {
            let is_plain = block.language.as_deref() == Some("");
            let lines = text.as_str()[block.range.clone()].lines().skip(1);
            lines.for_each(|line| tools.read(line, is_plain));
        }
        outline.spans(text).for_each(|(span, _)| tools.read(span, false));

        let is_part = |byte: u8| byte.is_ascii_alphanumeric() || b"-_@/.".contains(&byte);
        let words = runs(document, is_part).map(|(_, word)| word.trim_end_matches('.'));
        let is_compound = |word: &&str| word.trim_matches(['-', '_']).contains(['-', '_']);
        tools.packages.extend(words.filter(is_compound));
        tools.packages.retain(|word| is_package(word) && !WORDS.system.has(word));
        tools.packages.sort_by_key(|word| word.as_ptr());
        tools.packages.dedup_by_key(|word| word.as_ptr());
        tools
    }

    /// In a fence with no language, a line is a command only if it starts with a runner.
    fn read(&mut self, line: &'a str, needs_runner: bool) {
        let code = line.split('#').next().unwrap_or_default();
        for command in shell::statements(code).flat_map(|statement| statement.split('|')) {
            let words = command.split_whitespace().skip_while(|word| word.contains('='));
            let words = Vec::from_iter(words.take(MAX_WORDS));
            let (mut rest, mut is_run) = (&words[..], !needs_runner);
            while let [word, after @ ..] = rest {
                let program = word.trim_start_matches("./").rsplit("bin/").next().unwrap_or(word);
                // A wrapper such as `gradlew` stands for its program.
                let manager =
                    TABLE.manager(program).or(TABLE.manager(program.trim_end_matches('w')));
                let manager = manager.filter(|it| !works_anywhere(it, after));
                self.managers.extend(manager.map(|manager| (program, manager)));
                rest = match after {
                    [_, after @ ..] if WORDS.valued.has_in_any_case(word) => after,
                    _ if WORDS.runners.has(word) || word.starts_with('-') => after,
                    _ => {
                        self.packages.extend(is_run.then_some(program));
                        break;
                    }
                };
                is_run |= WORDS.runners.has(word);
            }
        }
    }
}

/// What stands before and after a slice of a document on its line.
fn around<'a>(document: &'a Document, name: &str) -> (&'a str, &'a str) {
    let (text, at) = (document.text.as_str(), document.text.span_of(name).range());
    let after = start(&text[at.end..], REACH).lines().next().unwrap_or_default();
    (end_of_line(&text[..at.start], REACH), after)
}

/// Whether a package is named in passing: in plain words, deep in brackets, and not in a list.
pub fn is_in_a_remark(document: &Document, name: &str) -> bool {
    let remark = around(document, name).0.rsplit_once('(').filter(|(_, it)| !it.contains(')'));
    let clause = remark.and_then(|(_, it)| it.rsplit(',').next()).unwrap_or_default();
    clause.split_whitespace().count() >= REMARK_WORDS
        && !document.body.outline.in_code(document.text.span_of(name).range().start)
}

/// Whether its line gives the same command for another program: "`npm install`, `bundle install`".
pub fn is_one_of_several(document: &Document, program: &str) -> bool {
    let (before, after) = around(document, program);
    after.split_once('`').is_some_and(|(arguments, later)| {
        let end = format!("{arguments}`");
        arguments.starts_with(' ') && (before.contains(&end) || later.contains(&end))
    })
}

fn works_anywhere(manager: &Manager, arguments: &[&str]) -> bool {
    let is_listed = |word: &&str| manager.anywhere.split(' ').any(|listed| listed == *word);
    let mut flags = arguments.iter().filter(|word| word.starts_with('-'));
    arguments.first().is_none_or(is_listed) || flags.any(is_listed)
}

/// Names are compared without their punctuation, so a path or a flag must not pass for one.
fn is_package(word: &str) -> bool {
    let (name, slashes) = word.strip_prefix('@').map_or((word, 0), |scoped| (scoped, 1));
    let is_module = name.split_once('/').is_some_and(|(host, _)| host.contains('.'));
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.ends_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c))
        && (name.matches('/').count() == slashes || is_module)
}
