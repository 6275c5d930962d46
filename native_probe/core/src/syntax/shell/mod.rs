//! Shell code as pipelines, commands and words. Nothing is expanded or run.
//!
//! `grammar` reads it with tree-sitter's grammar of Bash. What that refuses, `rough` cuts at every
//! operator, quoted or not, so that a guard finds too many commands in it and never too few. Every
//! `text` is a slice of the source, and so gives a span. `pieces` cuts a script that is too long
//! for the grammar into statements that are not.

mod grammar;
mod parts;
mod pieces;
mod rough;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use self::grammar::{MAX_BYTES, MAX_DEPTH};
pub use self::parts::{Command, Pipeline, Redirect, Word};
pub use self::pieces::{Piece, completed, pieces};
pub use self::rough::{statements, words};
use crate::base::slices::range_of;

const INTERPRETERS: &str = "bash bun dash deno fish iex invoke-expression ksh node perl php powershell pwsh python python3 ruby sh zsh";

#[derive(Debug)]
pub struct Script<'a> {
    source: &'a str,
    /// Those at the top level, in order.
    pub pipelines: Vec<Pipeline<'a>>,
    /// If not, the commands are guesses, and have only their text and their words.
    pub is_parsed: bool,
}

impl<'a> Script<'a> {
    /// Code with a syntax error, or past a limit such as [`MAX_BYTES`], is [split](Self::split).
    pub fn parse(source: &'a str) -> Self {
        Self::of(source, grammar::parse(source, |_| {}))
    }

    /// The same for a line of a manual, which may have a prompt and `<placeholders>`. It is not for
    /// guards, since a shell takes a placeholder for two redirections.
    pub fn parse_example(source: &'a str) -> Self {
        Self::of(source, grammar::parse(source, mask_example))
    }

    /// The rough reading, for text that may start or end in the middle of a quotation.
    pub fn split(source: &'a str) -> Self {
        Self { source, pipelines: rough::pipelines(source), is_parsed: false }
    }

    fn of(source: &'a str, parsed: Option<Vec<Pipeline<'a>>>) -> Self {
        parsed.map_or_else(
            || Self::split(source),
            |it| Self { source, pipelines: it, is_parsed: true },
        )
    }

    /// The pipelines at every depth, each before those that it holds.
    pub fn all_pipelines(&self) -> impl Iterator<Item = &Pipeline<'a>> {
        let mut ahead = Vec::from_iter(self.pipelines.iter().rev());
        std::iter::from_fn(move || {
            let pipeline = ahead.pop()?;
            let inner = pipeline.commands.iter().flat_map(|it| it.nested.iter().chain(&it.body));
            ahead.extend(inner.rev());
            Some(pipeline)
        })
    }

    /// The commands at every depth.
    pub fn commands(&self) -> impl Iterator<Item = &Command<'a>> {
        self.all_pipelines().flat_map(|pipeline| &pipeline.commands)
    }

    /// The source up to `part`, which is a slice of it.
    pub fn before(&self, part: &str) -> &'a str {
        &self.source[..self.span_of(part).start]
    }

    /// Where `part`, which is a slice of the source, lies in it.
    pub fn span_of(&self, part: &str) -> Range<usize> {
        range_of(self.source, part)
    }
}

/// Whether a word names a program that runs the code that it is given.
pub fn is_interpreter(word: &str) -> bool {
    let name = word.rsplit('/').next().unwrap_or(word);
    let name = name.trim_end_matches(['.', ',']).trim_end_matches(".exe");
    INTERPRETERS.split(' ').any(|known| known == name)
}

/// Blanks a prompt, and makes one word of each placeholder.
fn mask_example(code: &mut [u8]) {
    let indent = code.len() - code.trim_ascii_start().len();
    if let [prompt @ (b'$' | b'>'), b' ', ..] = &mut code[indent..] {
        *prompt = b' ';
    }
    let mut open = None;
    for at in 1..code.len() {
        match (code[at - 1], code[at], open) {
            (b'<', next, _) => open = (!b" (".contains(&next)).then_some(at - 1),
            (last, b'>', Some(start)) if last != b' ' => {
                code[start..=at].fill(b'_');
                open = None;
            }
            _ => {}
        }
    }
}
