//! Makes text from a workspace safe to show: nothing in it can steer a terminal or hide itself.

use std::borrow::Cow;

/// The longest quotation in a message, in characters.
const QUOTE_LENGTH: usize = 80;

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
    match text.char_indices().nth(length) {
        Some((cut, _)) => format!("{}…", escape(&text[..cut])),
        None => escape(text).into_owned(),
    }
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
    fn shortens_at_a_character() {
        assert_eq!(shorten("ééé", 2), "éé…");
        assert_eq!(shorten("ééé", 3), "ééé");
    }
}
