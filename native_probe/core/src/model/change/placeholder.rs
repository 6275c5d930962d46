//! Finds a line that stands for text which was left out, such as "... (rest of the file unchanged)".

use std::collections::HashSet;

use super::lines::words;
use crate::syntax::document::Document;

/// A longer line is a sentence about something.
const MAX_WORDS: usize = 14;
/// Words that point to other text.
const POINTERS: &str = "above all before below earlier everything existing old older original other \
    previous prior remainder remaining rest same";
/// Words for that text.
const TEXT: &str = "bullets content contents doc document else entries entry file instructions items \
    lines log memory notes rules section sections text";
/// Words that say that it is not written out.
const OMISSIONS: &str = "abridged brevity elided omitted same snip snipped truncated unchanged";
/// The same in Chinese, Japanese and Korean, where words are not split by spaces.
const OMISSIONS_ANYWHERE: &[&str] = &["省略", "不变", "不變", "以下略", "中略", "変更なし", "생략"];

/// The number of the first such line that `new` has outside code, and that `old` lacks.
pub fn added(old: &Document, new: &Document) -> Option<u32> {
    let had: HashSet<&str> = old.text.as_str().lines().map(str::trim).collect();
    let mut lines = new.text.lines_from(new.header.body_line);
    let found = lines.find(|&(number, line)| {
        !had.contains(line.trim())
            && is_placeholder(line)
            && !new.body.outline.in_code_block(new.text.start_of(number))
    });
    found.map(|(number, _)| number)
}

fn is_placeholder(line: &str) -> bool {
    let text = line.trim_matches(|c: char| c.is_whitespace() || "-*_#>/`".contains(c));
    let words = words(text);
    let has = |list: &str| list.split(' ').any(|one| words.iter().any(|word| word == one));
    let has_ellipsis =
        ["...", "…"].iter().any(|dots| text.starts_with(dots) || text.ends_with(dots));
    let is_bracketed = line.trim().starts_with("<!--")
        || ["()", "[]", "（）"].iter().any(|pair| {
            let mut ends = pair.chars();
            text.chars().next() == ends.next() && text.chars().next_back() == ends.next()
        });
    let points_to_text = has(POINTERS) && has(TEXT);
    let omits = has(OMISSIONS) || OMISSIONS_ANYWHERE.iter().any(|word| text.contains(word));
    match words.len() {
        0 => text.contains("...") || text.contains('…'),
        1..=MAX_WORDS if has_ellipsis || is_bracketed => points_to_text || omits,
        1..=MAX_WORDS => points_to_text && omits && words.iter().take(2).any(|word| points(word)),
        _ => false,
    }
}

fn points(word: &str) -> bool {
    POINTERS.split(' ').any(|pointer| pointer == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_placeholder_is_told_from_a_sentence() {
        for line in [
            "... (rest of the file unchanged)",
            "<!-- existing notes -->",
            "- [previous entries go here]",
            "*(omitted for brevity)*",
            "// ... existing content ...",
            "The rest of the document stays the same.",
            "[…]",
            "（其余内容不变）",
        ] {
            assert!(is_placeholder(line), "{line}");
        }
        for line in [
            "---",
            "- Leave the lock file unchanged.",
            "- Run the linter, the tests, ...",
            "- Keep generated files and all other content unchanged.",
            "(see the plan)",
            "- [ ] Move the old notes",
        ] {
            assert!(!is_placeholder(line), "{line}");
        }
    }
}
