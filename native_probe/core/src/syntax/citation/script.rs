//! The paths and commands in shell code.

use std::borrow::Cow;

use super::cited::{Citation, Cited, Command, Form, Runs};
use crate::base::path::joined;
use crate::base::slices::is_in;
use crate::syntax::manifest::Tool;
use crate::syntax::shell::{self, Pipeline, Script, Word};

const PROGRAMS: &[&str] = &["make", "gmake", "just", "npm", "pnpm", "yarn", "bun"];
/// Flags whose value is the folder to run in, a package, or something else.
const FOLDER: &[&str] = &["-C", "--cwd", "--dir", "--directory", "--prefix"];
const PACKAGE: &[&str] = &["-F", "-w", "--filter", "--workspace"];
const OTHER: &[&str] = &["-f", "--file", "--justfile", "--makefile"];
const EVERYWHERE: &[&str] = &["-r", "-ws", "--recursive", "--workspaces"];
/// Names that are scripts by custom, where a tool would also run a program of that name.
const SCRIPTS: &str =
    "build clean coverage dev e2e format lint preview start test type-check typecheck watch";
/// After one of these, `make` and `just` are English.
const ENGLISH: &str =
    "a an and as be for in is it like of on or sense sure that the them this to use with works";

/// Where the commands of a fence run.
#[derive(Default)]
struct Shell {
    folder: String,
    /// Examples often start afresh, so a `cd` holds for certain only up to a blank line or a comment.
    is_certain: bool,
}

pub(super) fn read_span<'a>(span: &'a str, line: u32, citations: &mut Vec<Citation<'a>>) {
    // A path in backticks may hold spaces.
    let whole =
        || Citation { cited: Cited::Path(Form::Span), name: span, within: String::new(), line };
    citations.extend(span.contains(' ').then(whole));
    Shell::default().read(span, line, Form::Span, true, citations);
}

pub(super) fn read_fence<'a>(
    lines: &[(u32, &'a str)],
    is_shell: bool,
    citations: &mut Vec<Citation<'a>>,
) {
    let mut shell = Shell::default();
    for &(line, code) in lines {
        let is_break = code.trim_start().starts_with('#') || code.trim().is_empty();
        // A plain fence may hold a sample of prose, such as a commit message.
        if !is_break && (is_shell || !code.trim_start().starts_with("- ")) {
            shell.read(code, line, Form::Fence, is_shell, citations);
        }
        let is_one_off = code.contains("cd ") && code.contains(['&', ';']);
        shell.is_certain &= !is_break && !is_one_off;
    }
}

impl Shell {
    fn read<'a>(
        &mut self,
        code: &'a str,
        line: u32,
        form: Form,
        is_shell: bool,
        citations: &mut Vec<Citation<'a>>,
    ) {
        let code = code.split(" #").next().unwrap_or(code);
        if code.starts_with('#') {
            return;
        }
        let mut read = 0;
        if code.contains("cd") || PROGRAMS.iter().any(|program| code.contains(program)) {
            let script = Script::parse_example(code);
            for command in simple_commands(&script.pipelines) {
                let (span, words) = (script.span_of(command.text), own_words(&script, command));
                // In code that does not parse, what follows a quote may be text and no command.
                if (script.is_parsed || !code[..span.start].contains(['"', '\'']))
                    && let Some(invocation) = Invocation::read(&words)
                {
                    citations.extend(invocation.cited(self, line, is_shell));
                }
                if let [program, to, ..] = &words[..]
                    && program.value == "cd"
                    && let Some(before) = code.get(read..span.end)
                {
                    citations.extend(self.paths(before, line, form));
                    let to = &to.value;
                    let climbed = joined(&self.folder, to).filter(|_| to.starts_with(".."));
                    *self = Self { folder: climbed.unwrap_or(to.to_string()), is_certain: true };
                    read = span.end;
                }
            }
        }
        citations.extend(self.paths(&code[read..], line, form));
    }

    /// A path may stand anywhere, even inside a quotation or in code of another language.
    fn paths<'a>(
        &self,
        code: &'a str,
        line: u32,
        form: Form,
    ) -> impl Iterator<Item = Citation<'a>> {
        let words = code.split(|c: char| c.is_whitespace() || "&|;=\"'()<>,".contains(c));
        let names = words.map(path).filter(|name| name.contains(char::is_alphanumeric));
        let cited = Cited::Path(form);
        names.map(move |name| Citation { cited, name, within: self.folder.clone(), line })
    }
}

/// In order, and without those of substitutions, whose `cd` holds only there.
fn simple_commands<'s, 'a>(pipelines: &'s [Pipeline<'a>]) -> Vec<&'s shell::Command<'a>> {
    let commands = pipelines.iter().flat_map(|pipeline| &pipeline.commands);
    commands
        .flat_map(|it| if it.body.is_empty() { vec![it] } else { simple_commands(&it.body) })
        .collect()
}

/// From the program up to a redirection, since the `>` may be an arrow that starts a description.
fn own_words<'s, 'a>(script: &Script, command: &'s shell::Command<'a>) -> Vec<&'s Word<'a>> {
    let end = command.redirects.first().map(|first| script.span_of(first.operator).start);
    let is_prefix =
        |word: &&Word| matches!(&*word.value, "$" | ">" | "sudo") || word.value.contains('=');
    let words = command.words.iter().skip_while(is_prefix);
    words.take_while(|word| end.is_none_or(|end| script.span_of(word.text).start < end)).collect()
}

/// A word without the line, symbol, fragment or wildcard that follows its path.
fn path(word: &str) -> &str {
    let path = word.split([':', '#']).next().unwrap_or(word).trim_start_matches('@');
    match path.split_once('*') {
        Some((before, _)) => &before[..before.rfind('/').map_or(0, |slash| slash + 1)],
        None => path.strip_suffix('.').filter(|rest| !rest.ends_with('.')).unwrap_or(path),
    }
}

/// A call of make, just or a package manager.
struct Invocation<'a> {
    program: &'a str,
    operands: Vec<&'a str>,
    folder: Option<&'a str>,
    runs: Option<Runs<'a>>,
    is_optional: bool,
}

impl<'a> Invocation<'a> {
    fn read(words: &[&Word<'a>]) -> Option<Self> {
        let mut words = words.iter().map(|word| match word.value {
            Cow::Borrowed(word) => word,
            Cow::Owned(_) => "?=",
        });
        let program = words.next().filter(|program| PROGRAMS.contains(program))?;
        let mut found =
            Self { program, operands: Vec::new(), folder: None, runs: None, is_optional: false };
        while let Some(word) = words
            .next()
            .filter(|word| *word != "--" && !word.contains('>') || word.starts_with('<'))
        {
            let (flag, attached) =
                word.split_once('=').map_or((word, None), |(flag, value)| (flag, Some(value)));
            let mut value = || attached.or_else(|| words.next()).unwrap_or_default();
            match flag {
                "-w" if program != "npm" => found.runs = Some(Runs::Anywhere),
                "workspace" if program == "yarn" => found.runs = Some(Runs::Package(value())),
                _ if FOLDER.contains(&flag) => found.folder = Some(value()),
                _ if PACKAGE.contains(&flag) => found.runs = Some(Runs::Package(value())),
                _ if EVERYWHERE.contains(&flag) => found.runs = Some(Runs::Anywhere),
                _ if OTHER.contains(&flag) => {
                    value();
                    (found.runs, found.is_optional) = (Some(Runs::Anywhere), true);
                }
                "--if-present" => found.is_optional = true,
                // Any other flag of just's is a command of its own, or takes a value.
                _ if flag.starts_with('-') => {
                    found.is_optional |= program == "just" && found.operands.is_empty()
                }
                _ if attached.is_some() || word.parse::<u32>().is_ok() => {}
                _ => found.operands.push(word.trim_end_matches(')')),
            }
        }
        Some(found)
    }

    /// The tool, the names that it is given, and whether those can only be its manifest's.
    fn names(&self, is_shell: bool) -> Option<(Tool, &[&'a str], bool)> {
        let operands = &self.operands[..];
        let is_english = operands.iter().any(|word| ENGLISH.split(' ').any(|known| known == *word))
            || (!is_shell && operands.len() > 1);
        let is_script = |name: &str| {
            name.contains(':') || is_in(SCRIPTS, name.split('.').next().unwrap_or(name))
        };
        Some(match (self.program, operands) {
            ("make" | "gmake", _) => (Tool::Make, operands, !is_english),
            ("just", [_, ..]) => (Tool::Just, &operands[..1], !is_english),
            ("npm" | "pnpm", ["run" | "run-script", name, ..]) => {
                (Tool::Npm, &operands[1..2], *name != "env")
            }
            (_, ["run", name, ..]) => (Tool::Npm, &operands[1..2], is_script(name)),
            ("bun", ["test" | "build", ..]) => return None,
            ("npm", ["test" | "start", ..]) => (Tool::Npm, &operands[..1], true),
            ("pnpm" | "yarn" | "bun", [name, ..]) => (Tool::Npm, &operands[..1], is_script(name)),
            _ => return None,
        })
    }

    fn cited(&self, shell: &Shell, line: u32, is_shell: bool) -> Vec<Citation<'a>> {
        let Some((tool, names, is_certain)) = self.names(is_shell) else { return Vec::new() };
        let (within, runs) = match self.folder {
            Some(folder) if shell.is_certain => {
                ([&shell.folder, "/", folder].concat(), Runs::Within)
            }
            Some(folder) => (folder.into(), Runs::Within),
            None if shell.folder.is_empty() => (String::new(), Runs::Unsaid),
            None => {
                (shell.folder.clone(), if shell.is_certain { Runs::Within } else { Runs::Anywhere })
            }
        };
        let (runs, is_certain) = (self.runs.unwrap_or(runs), is_certain && !self.is_optional);
        let cited = Cited::Command(Command { tool, runs, is_certain });
        names.iter().map(|&name| Citation { cited, name, within: within.clone(), line }).collect()
    }
}
