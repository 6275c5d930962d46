//! The parts of a script, as both readings give them.

use std::borrow::Cow;

/// One command, or several that are joined by `|`.
#[derive(Debug)]
pub struct Pipeline<'a> {
    pub text: &'a str,
    pub commands: Vec<Command<'a>>,
}

#[derive(Debug, Default)]
pub struct Command<'a> {
    pub text: &'a str,
    /// Each `NAME=value` before the program.
    pub assignments: Vec<Word<'a>>,
    /// The program and its arguments. A group, a loop, a condition and a function have none.
    pub words: Vec<Word<'a>>,
    pub redirects: Vec<Redirect<'a>>,
    /// The variable of a `for`, and then its list.
    pub each: Vec<Word<'a>>,
    /// What a group, a loop or a condition runs.
    pub body: Vec<Pipeline<'a>>,
    /// What writes its output elsewhere: substitutions such as `$(…)`, and a function's body.
    pub nested: Vec<Pipeline<'a>>,
}

#[derive(Debug)]
pub struct Word<'a> {
    pub text: &'a str,
    /// Without quotes and escapes. It is a slice of the source if it stands there in one piece.
    pub value: Cow<'a, str>,
    /// The outermost substitutions in it, such as `$(…)`. Their code is in the command's `nested`.
    pub substitutions: Vec<&'a str>,
}

#[derive(Debug)]
pub struct Redirect<'a> {
    /// With its descriptor, as in `2>&`.
    pub operator: &'a str,
    pub target: Option<Word<'a>>,
    /// The text of a here-document.
    pub document: Option<&'a str>,
}

impl Command<'_> {
    pub fn program(&self) -> Option<&str> {
        self.words.first().map(|word| &*word.value)
    }
}
