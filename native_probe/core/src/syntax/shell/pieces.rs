//! A script of any length, as pieces that the grammar can read.
//!
//! Real scripts are often past the grammar's limits, or have one line that it does not know.
//! Indentation suggests where a statement ends, and the grammar says whether it does.

use super::{MAX_BYTES, Script, grammar};
use crate::base::slices::range_of;

/// How many ends are tried for one statement.
const MAX_TRIES: usize = 64;
/// How many times over the script may be parsed in search of ends.
const MAX_PASSES: usize = 16;

#[derive(Debug)]
pub enum Piece<'a> {
    Whole(Script<'a>),
    /// A line that is no statement, such as the first or the last of a very long function.
    Line(&'a str),
}

/// In order. Together they hold every line of `source` but blank ones and comments.
pub fn pieces(source: &str) -> Vec<Piece<'_>> {
    let parse = |text| Some(Script::of(text, Some(grammar::parse(text, |_| {})?)));
    if let Some(whole) = parse(source) {
        return vec![Piece::Whole(whole)];
    }
    let lines = lines(source);
    let indent = |line: &str| line.len() - line.trim_start().len();
    let span = |line| range_of(source, line);
    let (mut found, mut at, mut budget) = (Vec::new(), 0, MAX_PASSES * source.len());
    while let Some(&first) = lines.get(at) {
        let text = |last: usize| &source[span(first).start..span(lines[last]).end];
        let may_end = |&last: &usize| {
            lines.get(last + 1).is_none_or(|next| indent(next) <= indent(first) && !closes(next))
                || (last == at || closes(lines[last])) && indent(lines[last]) <= indent(first)
        };
        let most = if closes(first) { 0 } else { budget.min(MAX_BYTES) };
        let near = (at..lines.len()).take_while(|&last| text(last).len() <= most);
        let whole = near.filter(may_end).take(MAX_TRIES).find_map(|last| {
            budget = budget.checked_sub(text(last).len())?;
            Some((last, Piece::Whole(parse(text(last))?)))
        });
        let (last, piece) = whole.unwrap_or((at, Piece::Line(first)));
        found.push(piece);
        at = last + 1;
    }
    found
}

fn closes(line: &str) -> bool {
    let line = line.trim_start();
    let word = line.split([' ', '\t', ';', ')', '\n']).next().unwrap_or_default();
    line.starts_with([')', '}', ';'])
        || matches!(word, "fi" | "done" | "esac" | "else" | "elif" | "then" | "do")
}

/// Each with the lines that continue it, and with its here-document.
fn lines(source: &str) -> Vec<&str> {
    let (mut found, mut start, mut end, mut closing) = (Vec::new(), 0, 0, None);
    for line in source.split_inclusive('\n') {
        end += line.len();
        let code = line.trim();
        if closing.is_none() && (code.is_empty() || code.starts_with('#')) {
            start = if start + line.len() == end { end } else { start };
            continue;
        }
        closing = match closing {
            Some(word) => (word != code).then_some(word),
            None => here_document(code),
        };
        if closing.is_none() && !["\\", "|", "&&"].iter().any(|mark| code.ends_with(mark)) {
            found.push(&source[start..end]);
            start = end;
        }
    }
    // A here-document that never ends was none.
    found.extend(source[start..].split_inclusive('\n'));
    found
}

/// The word that ends the here-document which this line opens.
fn here_document(line: &str) -> Option<&str> {
    let rest = line.split_once("<<")?.1.trim_start_matches(['-', ' ', '\'', '"', '\\']);
    let word = rest.split(|c: char| !c.is_alphanumeric() && c != '_').next()?;
    word.starts_with(char::is_alphabetic).then_some(word)
}

/// Makes a statement of a line that opens, divides or closes a compound one.
pub fn completed(line: &str) -> String {
    let line = line.trim();
    let (first, rest) = line.split_at(line.find([' ', '\t', ';']).unwrap_or(line.len()));
    let head = line.trim_end_matches("then").trim_end_matches("do").trim_end_matches([';', ' ']);
    match first {
        "if" | "elif" | "while" | "until" => head.get(first.len()..).unwrap_or_default().into(),
        "for" => format!("{head}; do :; done"),
        "case" => format!("{line} *) ;; esac"),
        "fi" | "done" | "esac" | "}" | ")" => format!(":{rest}"),
        "then" | "else" | "do" | "{" | "(" => rest.into(),
        _ if line.ends_with(['{', '(']) => {
            format!("{line} :; {}", if line.ends_with('{') { '}' } else { ')' })
        }
        _ => format!("case _ in {line}\nesac"),
    }
}
