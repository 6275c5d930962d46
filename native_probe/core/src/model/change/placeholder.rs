//! Finds a line that stands for text which was left out, such as "... (rest of the file unchanged)".

use std::collections::HashSet;

use super::lines::words;
use crate::base::slices::is_in;
use crate::syntax::document::Document;

/// A longer line is a sentence about something.
const MAX_WORDS: usize = 14;
const ELLIPSES: [&str; 2] = ["...", "…"];
/// Words that point to other text.
const POINTERS: &str = "above all before below earlier everything existing old older original other \
    previous prior remainder remaining rest";
/// Words for that text.
const TEXT: &str = "bullets content contents doc document else entries entry file instructions items \
    lines log memory notes rules section sections text";
/// Words that say that it is not written out.
const OMISSIONS: &str = "abridged brevity elided omitted snip snipped truncated unchanged";
/// The only other words of a stock phrase. With any more, a line says something of its own.
const FILLERS: &str =
    "and are as go goes here is keep kept of remain remains same stay stays the this";
/// Omissions in Chinese, Japanese and Korean, which are looked for inside words too.
const OMISSIONS_ANYWHERE: &[&str] = &["省略", "不变", "不變", "以下略", "中略", "変更なし", "생략"];

/// The number of the first such line that `new` has outside code, and that `old` lacks.
pub fn added(old: &Document, new: &Document) -> Option<u32> {
    let had: HashSet<&str> = old.text.as_str().lines().map(str::trim).collect();
    let mut lines = new.text.lines_from(new.header.body_line);
    let found = lines.find(|&(number, line)| {
        !had.contains(line.trim())
            && is_placeholder(line)
            // In a new table, a row of dots says that there may be more.
            && (!line.starts_with('|') || had.contains(new.text.line(number.max(2) - 1).trim()))
            && !new.body.outline.in_code_block(new.text.start_of(number))
    });
    found.map(|(number, _)| number)
}

fn is_placeholder(line: &str) -> bool {
    let text = line.trim_matches(|c: char| c.is_whitespace() || "-*_#>/`".contains(c));
    let words = words(text);
    let has = |list: &str| words.iter().any(|word| is_in(list, word));
    let (opens, closes) = (
        ELLIPSES.iter().any(|dots| text.starts_with(dots)),
        ELLIPSES.iter().any(|dots| text.ends_with(dots)),
    );
    let is_bracketed = line.trim().starts_with("<!--")
        || (!text.starts_with("[[")
            && [('(', ')'), ('[', ']'), ('（', '）')]
                .iter()
                .any(|&(open, close)| text.starts_with(open) && text.ends_with(close)));
    let is_stock = words.iter().all(|word| {
        word.parse::<u32>().is_ok()
            || [POINTERS, TEXT, OMISSIONS, FILLERS].iter().any(|list| is_in(list, word))
    });
    let points_to_text = has(POINTERS) && has(TEXT);
    let omits = has(OMISSIONS)
        || (is_stock && has("same") && has(POINTERS))
        || OMISSIONS_ANYWHERE.iter().any(|word| text.contains(word));
    match words.len() {
        0 => ELLIPSES.iter().any(|dots| text.contains(dots)),
        1..=MAX_WORDS if opens || closes => points_to_text || omits || (opens && closes),
        1..=MAX_WORDS if is_bracketed => {
            let names_text = is_in(POINTERS, &words[0]) && is_in(TEXT, &words[words.len() - 1]);
            omits || names_text || (is_stock && points_to_text)
        }
        1..=MAX_WORDS => is_stock && points_to_text && omits,
        _ => false,
    }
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
            "(same as before)",
            "<!-- existing deployment notes -->",
            "... 40 more ...",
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
            "(see the section below)",
            "<!-- Add new entries below -->",
            "- [[Other notes]]",
            "- Same content as the email",
            "- All log lines use the same format.",
            "- [ ] Move the old notes",
        ] {
            assert!(!is_placeholder(line), "{line}");
        }
    }
}
