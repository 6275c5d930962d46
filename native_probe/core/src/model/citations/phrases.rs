//! The word lists of `data/tense.toml`, and the words of a text in the form that they match.

use std::ops::Range;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::agents::place::has_date;

/// The word that stands for the cited thing, for any other code or path, and for a date.
pub const CITED: &str = "@";
pub const THING: &str = "§";
pub const DATE: &str = "📅";
/// The marks that are kept as words. Emphasis, quotes and brackets are dropped.
const MARKS: &str = ".,;:()|&+/—→❌🚫⛔✗✅✓";

pub static LISTS: LazyLock<Lists> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../data/tense.toml")).expect("a test reads this file")
});

/// Why a citation is no claim that the thing is here today.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Exemption {
    /// Its document is a record, or it is dated or struck out.
    Record,
    /// Its words tell of the past.
    Past,
    /// It tells of what is to come, or its document is a plan.
    Planned,
    /// It allows that the thing is absent.
    Optional,
    /// It is what something else is told apart from, as in "use `a`, not `b`".
    Contrast,
    Forbidden,
    /// It is an example or one of several choices.
    Example,
    /// Its document is a template or a test's input.
    Sample,
    /// Its document is part of a skill that is kept here for other projects.
    HandedOut,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lists {
    pub documents: Documents,
    pub grammar: Grammar,
    pub moves: Moves,
    pub cue: Vec<Cue>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Documents {
    pub record_folders: Phrases,
    pub plan_folders: Phrases,
    pub shelves: Phrases,
    pub kinds: Phrases,
    pub closed_shelves: Phrases,
    pub record_names: Phrases,
    pub plan_names: Phrases,
    pub record_endings: Phrases,
    pub plan_endings: Phrases,
    pub plan_words: Phrases,
    pub stages: Phrases,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Grammar {
    pub joiners: Phrases,
    pub articles: Phrases,
    pub links: Phrases,
    pub sequels: Phrases,
    pub pronouns: Phrases,
    abbreviations: Phrases,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Moves {
    pub hints: Phrases,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cue {
    pub means: Exemption,
    #[serde(default)]
    pub ahead: Phrases,
    #[serde(default)]
    pub stops: Phrases,
    #[serde(default)]
    pub turns: Phrases,
    #[serde(default)]
    pub behind: Phrases,
    #[serde(default)]
    pub anywhere: Phrases,
    #[serde(default)]
    pub labels: Phrases,
    #[serde(default)]
    pub titles: Phrases,
}

#[derive(Default, Deserialize)]
#[serde(from = "String")]
pub struct Phrases(Vec<Vec<String>>);

impl From<String> for Phrases {
    fn from(list: String) -> Self {
        let words = |phrase: &str| {
            let spaced = phrase.chars().flat_map(|c| [Some(c), is_syllable(c).then_some(' ')]);
            let spaced: String = spaced.flatten().collect();
            spaced.split_whitespace().map(String::from).collect()
        };
        Self(list.split(',').map(words).collect())
    }
}

impl Phrases {
    /// Whether a single word is one of them, in any case.
    pub fn has(&self, word: &str) -> bool {
        self.0.iter().any(|phrase| matches!(&phrase[..], [only] if only.eq_ignore_ascii_case(word)))
    }

    /// The length of each phrase that `words` start with.
    pub fn starting<'a>(&'a self, words: &'a [String]) -> impl Iterator<Item = usize> {
        let fits = move |phrase: &&Vec<String>| {
            words.get(..phrase.len()).is_some_and(|it| fit(phrase, it))
        };
        self.0.iter().filter(fits).map(Vec::len)
    }

    pub fn start(&self, words: &[String]) -> bool {
        self.starting(words).next().is_some()
    }

    pub fn end(&self, words: &[String]) -> bool {
        let tail = |length| words.len().checked_sub(length).map(|at| &words[at..]);
        self.0.iter().any(|phrase| tail(phrase.len()).is_some_and(|tail| fit(phrase, tail)))
    }

    /// Where in `words` any of them stands.
    pub fn places<'a>(&'a self, words: &'a [String]) -> impl Iterator<Item = Range<usize>> {
        (0..words.len())
            .flat_map(|at| self.starting(&words[at..]).map(move |length| at..at + length))
    }

    pub fn are_in(&self, words: &[String]) -> bool {
        self.places(words).next().is_some()
    }
}

fn fit(phrase: &[String], words: &[String]) -> bool {
    phrase.iter().zip(words).all(|(wanted, word)| match wanted.strip_suffix('*') {
        Some(start) => word.starts_with(start),
        None => wanted == word,
    })
}

/// A letter of Chinese, Japanese or Korean, which are matched without regard to spaces.
fn is_syllable(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}

pub fn is_mark(word: &str) -> bool {
    word.chars().all(|c| MARKS.contains(c))
}

/// Adds the words of some prose, in lower case. A path or a name from code is a [`THING`].
pub fn read(prose: &str, words: &mut Vec<String>) {
    let is_part = |c: char| (c.is_alphanumeric() && !is_syllable(c)) || "._-/\\'’".contains(c);
    let mut rest = prose;
    while let Some(first) = rest.chars().next() {
        let length = rest.find(|c| !is_part(c)).unwrap_or(rest.len()).max(first.len_utf8());
        let piece;
        (piece, rest) = rest.split_at(length);
        let mark = match first {
            '-' if piece.bytes().all(|byte| byte == b'-') && rest.starts_with('>') => '→',
            '-' if piece.bytes().all(|byte| byte == b'-') => '—',
            '–' | '←' | '#' => '—',
            '。' | '!' | '?' | '！' | '？' => '.',
            '，' | '、' => ',',
            '：' => ':',
            '；' => ';',
            '（' => '(',
            '）' => ')',
            other => other,
        };
        if piece.contains(char::is_alphanumeric) {
            read_word(piece, words);
        } else if MARKS.contains(mark) && !piece.starts_with("..") {
            words.push(mark.into());
        }
    }
}

fn read_word(piece: &str, words: &mut Vec<String>) {
    let word = piece.trim_end_matches(['.', '_', '\'', '’']).trim_start_matches(['_', '\'']);
    let word = word.to_lowercase().replace('’', "'");
    if LISTS.grammar.abbreviations.has(&word) {
        return words.push(word);
    }
    match word.split_once("n't") {
        Some(("ca", "")) => words.push("cannot".into()),
        Some(("wo", "")) => words.extend(["will".into(), "not".into()]),
        Some((verb, rest)) => words.extend([verb.into(), format!("not{rest}")]),
        None if word.contains(['/', '\\', '.', '_']) => {
            // "Moved/renamed" is two words, though "src/removed" is none.
            let are_verbs = word.split('/').all(|part| part.ends_with("ed"));
            words.extend(
                if are_verbs { word.split('/') } else { THING.split('/') }.map(String::from),
            );
        }
        None if has_date(&word) => words.push(DATE.into()),
        None => words.push(word),
    }
    if piece.ends_with('.') && !piece.ends_with("..") {
        words.push(".".into());
    }
}
