//! What a setting lets an agent do, in words that follow the agent's name.

use std::fmt::{self, Display};

/// The variant decides where "now" goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phrase<T = &'static str> {
    /// Starts with its own verb, as in "runs a command".
    Does(T),
    /// Follows "may".
    May(T),
    /// Follows "is".
    Is(T),
}

impl<T: Display> Phrase<T> {
    pub fn map(self, change: impl FnOnce(T) -> String) -> Phrase<String> {
        match self {
            Self::Does(words) => Phrase::Does(change(words)),
            Self::May(words) => Phrase::May(change(words)),
            Self::Is(words) => Phrase::Is(change(words)),
        }
    }

    /// The same, said of a change.
    pub fn with_now(&self) -> String {
        let (verb, words) = self.parts();
        format!("{verb}now {words}")
    }

    fn parts(&self) -> (&str, &T) {
        match self {
            Self::Does(words) => ("", words),
            Self::May(words) => ("may ", words),
            Self::Is(words) => ("is ", words),
        }
    }
}

impl Phrase {
    /// With `value` in the place of `{}`.
    pub fn about(self, value: &str) -> Phrase<String> {
        self.map(|words| words.replace("{}", value))
    }
}

impl<T: Display> Display for Phrase<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (verb, words) = self.parts();
        write!(formatter, "{verb}{words}")
    }
}
