//! Finds UTF-8 that was read in a legacy encoding and saved again, as `’` becomes `â€™`.

use std::ops::Range;
use std::sync::LazyLock;

use encoding_rs::WINDOWS_1252;

use super::document::Document;

/// How dashes and curly quotes start in code pages 437, 850 and 1251, and in Mac Roman.
const PUNCTUATION: [&str; 4] = ["ΓÇ", "ÔÇ", "вЂ", "‚Ä"];

/// What Windows-1252 makes of each byte from 0x80 on.
static UPPER_HALF: LazyLock<Vec<char>> = LazyLock::new(|| {
    let bytes: Vec<u8> = (0x80..=0xff).collect();
    WINDOWS_1252.decode_without_bom_handling(&bytes).0.chars().collect()
});

/// The first garbled character outside code, where one may well be an example.
pub fn first(document: &Document) -> Option<Range<usize>> {
    let found = find(Some(document.text.as_str()).filter(|text| !text.is_ascii())?);
    found.filter(|at| !document.body.outline.in_code(at.start)).min_by_key(|at| at.start)
}

/// Where each garbled character stands, in no particular order.
fn find(text: &str) -> impl Iterator<Item = Range<usize>> {
    // Each byte that leads a character in UTF-8 becomes one of `Â` to `ô`, which start with 0xc3.
    let western = memchr::memchr_iter(0xc3, text.as_bytes()).filter_map(|at| {
        let garbled = character(&text[at..])?;
        let (before, after) = (&text[..at], &text[at + garbled.len()..]);
        // Real text has such pairs too, as in `IRMÃ”`, `Fuß“` and `café »`.
        let is_sure = match garbled.chars().next()? {
            'Â' | 'â' | 'ï' | 'ð' => true,
            'Ã' => !before.ends_with(char::is_uppercase) || after.starts_with(char::is_uppercase),
            'Ä' | 'Å' if before.ends_with(char::is_lowercase) => true,
            _ => character(after).is_some(),
        };
        is_sure.then_some(at..at + garbled.len())
    });
    let others = PUNCTUATION.iter().flat_map(|start| {
        memchr::memmem::find_iter(text.as_bytes(), start).filter_map(|at| {
            let last = text[at + start.len()..].chars().next().filter(|c| !c.is_ascii())?;
            Some(at..at + start.len() + last.len_utf8())
        })
    });
    western.chain(others)
}

/// The start of `text`, if in Windows-1252 it gives the bytes of one character of UTF-8.
fn character(text: &str) -> Option<&str> {
    let (mut bytes, mut end) = (Vec::new(), 0);
    for c in text.chars().take(4) {
        bytes.push(0x80 + UPPER_HALF.iter().position(|&known| known == c)? as u8);
        end += c.len_utf8();
        if str::from_utf8(&bytes).is_ok() {
            return Some(&text[..end]);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_script_is_found_once_garbled_and_not_before() {
        for text in
            ["it’s", "café", "à la", "5 °C", "✅", "🚀", "było", "память", "记忆", "기억", "GRÖSSE"]
        {
            let garbled = WINDOWS_1252.decode_without_bom_handling(text.as_bytes()).0;
            assert!(find(text).next().is_none() && find(&garbled).next().is_some(), "{text}");
        }
        for encoding in [encoding_rs::MACINTOSH, encoding_rs::WINDOWS_1251] {
            assert_eq!(
                find(&encoding.decode_without_bom_handling("a — b".as_bytes()).0).count(),
                1
            );
        }
    }

    #[test]
    fn accents_beside_punctuation_are_text() {
        for text in [
            "“IRMÃ”",
            "„Fuß“",
            "«\u{a0}café\u{a0}»",
            "“CAFÉ”",
            "‚Äpfel‘",
            "2×½",
            "”PÅ”",
            "NÃO, Âge",
        ] {
            assert_eq!(find(text).next(), None, "{text}");
        }
    }
}
