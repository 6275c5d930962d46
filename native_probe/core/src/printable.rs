//! Makes text from a workspace safe to show: nothing in it can steer a terminal or hide itself.

use std::borrow::Cow;

/// The longest quotation in a message, in characters.
const QUOTE_LENGTH: usize = 80;
/// A run of this many mixed base64 digits is never shown.
const SECRET_LENGTH: usize = 32;

/// Whether a character would act on a terminal, reorder a line or show as nothing.
pub fn is_unsafe(c: char) -> bool {
    c.is_control()
        || matches!(c,
            '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{e0000}'..='\u{e01ef}')
}

/// `text` with each unsafe character written as `\u{…}`.
pub fn escape(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unsafe) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unsafe(c) {
            escaped.extend(c.escape_unicode());
        } else {
            escaped.push(c);
        }
    }
    escaped.into()
}

/// The first `length` characters of `text`, escaped, with an ellipsis if there were more.
pub fn shorten(text: &str, length: usize) -> String {
    let start =
        |text: &str, length| text.char_indices().nth(length).map_or(text.len(), |(cut, _)| cut);
    // A secret that the cut would split is seen whole first.
    let seen = start(text, length + SECRET_LENGTH);
    let shown = withhold(&text[..seen]);
    let cut = start(&shown, length);
    format!(
        "{}{}",
        escape(&shown[..cut]),
        if cut < shown.len() || seen < text.len() { "…" } else { "" }
    )
}

/// Replaces whatever could be part of a key. Any finding can land on the line of one.
fn withhold(text: &str) -> String {
    let is_digit = |c: char| c.is_ascii_alphanumeric() || "+/=".contains(c);
    let is_secret = |run: &str| {
        let kinds = [u8::is_ascii_lowercase, u8::is_ascii_uppercase, u8::is_ascii_digit];
        run.len() >= SECRET_LENGTH && kinds.iter().all(|kind| run.as_bytes().iter().any(kind))
    };
    let pieces = text
        .split_inclusive(|c| !is_digit(c))
        .map(|piece| piece.split_at(piece.trim_end_matches(|c| !is_digit(c)).len()));
    pieces.flat_map(|(run, end)| [if is_secret(run) { "[withheld]" } else { run }, end]).collect()
}

/// `text` as a message quotes it.
pub fn quote(text: &str) -> String {
    format!("\"{}\"", shorten(text, QUOTE_LENGTH))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_what_a_terminal_would_obey() {
        assert_eq!(escape("a\u{1b}[2J\u{9b}\u{202e}é"), r"a\u{1b}[2J\u{9b}\u{202e}é");
    }

    #[test]
    fn withholds_what_could_be_a_key_even_across_the_cut() {
        let line = format!("key: {}.", "aB3/".repeat(10));
        assert_eq!(
            (shorten(&line, 80), shorten(&line, 9)),
            ("key: [withheld].".into(), "key: [wit…".into())
        );
    }

    #[test]
    fn shortens_at_a_character() {
        assert_eq!(shorten("ééé", 2), "éé…");
        assert_eq!(shorten("ééé", 3), "ééé");
    }
}
