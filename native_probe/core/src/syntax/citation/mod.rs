//! The paths, globs and commands that a document cites.
//!
//! [`script`] reads code spans and shell fences, and [`diagram`] reads trees. Prose and a rule's
//! header are read here. Whether a word is a path is for the workspace or its history to say.

mod cited;
mod diagram;
pub mod made;
pub mod nested;
mod script;

use std::ops::Range;

pub use self::cited::{Citation, Cited, Command, Form, Runs, is_file_name, with_slashes};
use super::document::Document;

const SHELLS: &str = "bash console fish powershell sh shell shell-session terminal zsh";
const PLAIN: &[&str] = &["", "plain", "plaintext", "text", "tree", "txt"];
/// The fields in which a rule names the files that it is for.
const GLOB_FIELDS: &[&str] = &["paths", "globs", "applyto"];

/// What code spans and shell fences cite, in order of their lines.
pub fn in_code(document: &Document) -> Vec<Citation<'_>> {
    let mut citations = Vec::new();
    for (span, line) in document.body.outline.spans(&document.text) {
        script::read_span(span, line, &mut citations);
    }
    for (language, lines) in fences(document) {
        let is_shell = SHELLS.split(' ').any(|shell| shell == language);
        if is_shell || (PLAIN.contains(&&*language) && !diagram::is_one(&lines)) {
            script::read_fence(&lines, is_shell, &mut citations);
        }
    }
    citations.sort_by_key(|citation| citation.line);
    citations
}

/// All that a document cites, in order of lines. `exists` tells a tree's root from a mere title.
pub fn all<'a>(document: &'a Document, exists: &dyn Fn(&str) -> bool) -> Vec<Citation<'a>> {
    let mut citations = in_code(document);
    for (language, lines) in fences(document) {
        let is_code = !PLAIN.contains(&&*language) && !SHELLS.split(' ').any(|it| it == language);
        if diagram::is_one(&lines) && (!is_code || diagram::has_branches(&lines)) {
            citations
                .retain(|other| !(lines[0].0..=lines[lines.len() - 1].0).contains(&other.line));
            citations.extend(diagram::entries(&lines, exists));
        }
    }
    citations.extend(in_prose(document));

    // A link is for `broken-link` to judge, and so is a label that only repeats it.
    let mut links: Vec<_> = document.body.outline.links.iter().collect();
    links.sort_by_key(|link| link.span);
    citations.retain(|citation| {
        let at = document.text.span_of(citation.name).range().start;
        let link = links[..links.partition_point(|link| link.span.range().start <= at)].last();
        link.filter(|link| link.span.range().contains(&at)).is_none_or(|link| {
            let is_repeated = link.destination.contains(citation.name.trim_end_matches('/'));
            citation.cited != Cited::Path(Form::Prose)
                && (!is_repeated || link.destination.contains("://"))
        })
    });
    citations.extend(globs(document));
    citations.sort_by_key(|citation| citation.line);
    citations
}

/// The language of each fence, in lower case, and its numbered lines.
fn fences(document: &Document) -> impl Iterator<Item = (String, Vec<(u32, &str)>)> {
    let text = &document.text;
    document.body.outline.code_blocks.iter().filter_map(|block| {
        let lines =
            (text.line_of(block.range.start)..).zip(text.as_str()[block.range.clone()].lines());
        let is_inside = |(_, line): &(u32, &str)| {
            !line.trim_start().starts_with(['`', '~']) || line.contains(['-', '/'])
        };
        Some((
            block.language.as_ref()?.to_ascii_lowercase(),
            lines.skip(1).filter(is_inside).collect(),
        ))
    })
}

/// Outside code, only a word with a slash and an ending, or the name of a file, is taken for a path.
fn in_prose(document: &Document) -> impl Iterator<Item = Citation<'_>> {
    let (text, bytes) = (&document.text, document.text.as_str().as_bytes());
    let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-./\\+@~${}".contains(byte);
    let mut end = text.start_of(document.header.body_line);
    let words = std::iter::from_fn(move || -> Option<Range<usize>> {
        let slash = end + memchr::memchr2(b'/', b'.', &bytes[end..])?;
        let start = slash - bytes[end..slash].iter().rev().take_while(is_part).count();
        end = slash + bytes[slash..].iter().take_while(is_part).count();
        Some(start..end)
    });
    words.filter_map(move |word| {
        let name = text.as_str()[word.clone()].trim_end_matches('.');
        let last = name.rsplit('/').next().unwrap_or_default();
        let is_path = match name.contains('/') {
            true => last.contains('.') || (last.is_empty() && name.matches('/').count() > 1),
            // Node.js is a product, and `*_test.go` is no one file.
            false => {
                is_file_name(name) && !name.ends_with(".js") && !name.starts_with(['_', '-', '.'])
            }
        };
        let is_path = is_path
            && !name.starts_with(['@', '/'])
            && ![&b"[["[..], b"]: "].iter().any(|link| bytes[..word.start].ends_with(link))
            && !document.body.outline.in_code(word.start);
        let (cited, line) = (Cited::Path(Form::Prose), text.line_of(word.start));
        is_path.then(|| Citation { cited, name, within: String::new(), line })
    })
}

fn globs(document: &Document) -> Vec<Citation<'_>> {
    let (text, end) = (&document.text, document.header.body_line);
    let fields = document.header.fields();
    let mut found = Vec::new();
    for field in fields.filter(|field| field.line < end && GLOB_FIELDS.contains(&&*field.name)) {
        let mut rest = text.between(field.line, end).split_once(':').map_or("", |(_, rest)| rest);
        for glob in field.values.iter().flat_map(|value| split(value)) {
            let Some(at) = rest.find(glob) else { continue };
            let name;
            (name, rest) = rest[at..].split_at(glob.len());
            let line = text.line_of(text.span_of(name).range().start);
            found.push(Citation { cited: Cited::Glob, name, within: String::new(), line });
        }
    }
    found
}

/// Commas part globs, except between braces.
pub fn split(globs: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let parts = globs.split(move |c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        c == ',' && depth == 0
    });
    let trimmed = parts.map(|glob| glob.trim_matches([' ', '"', '\'', '[', ']']));
    trimmed.filter(|glob| !glob.is_empty() && !glob.starts_with('!'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cited(source: &str, wanted: impl Fn(Cited) -> bool) -> Vec<String> {
        let document = Document::parse("a.md".into(), source.into());
        let citations = all(&document, &|path| ["src", "docs"].contains(&path)).into_iter();
        let joined =
            |it: Citation| format!("{}/{}", it.within, it.name).trim_start_matches('/').into();
        citations.filter(|citation| wanted(citation.cited)).map(joined).collect()
    }

    #[test]
    fn commands_are_read_past_their_flags() {
        let source = "`CI=1 make -C web lint V=1 test`\n\n```sh\n$ npm run -s build && pnpm --filter a dev # yarn no\ncd api\njust seed 3\n```\n\n```js\nmake no\n```\n";
        let commands = cited(source, |cited| matches!(cited, Cited::Command(_)));
        assert_eq!(commands, ["web/lint", "web/test", "build", "dev", "api/seed"]);
    }

    #[test]
    fn only_what_a_shell_would_run_is_a_command() {
        for (code, expected) in [
            ("if make a; then (cd b && make c); fi", &["a", "b/c"][..]),
            ("git commit -m 'a; make b' && make c", &["c"]),
            ("make a && git commit -m 'b; make c", &["a"]),
            ("make a < b 2>&1 | tee c", &["a"]),
            ("make a -> builds b", &["a"]),
            ("just <recipe> a b", &["<recipe>"]),
            ("make a && \\", &["a"]),
            ("echo $(cd a; pwd) && make b", &["b"]),
        ] {
            let commands = cited(&format!("`{code}`"), |cited| matches!(cited, Cited::Command(_)));
            assert_eq!(commands, expected, "{code}");
        }
    }

    #[test]
    fn a_path_ends_before_its_line_or_wildcard() {
        let source = "`a/b.py:12`, `c/d.py::test`, `e/**/*.rs` and/or plain/prose.py. Node.js, l.md\n\n[f/g.md](f/g.md) https://h.org/i.md @j/k.md\n";
        let paths = cited(source, |cited| matches!(cited, Cited::Path(_)));
        assert_eq!(paths, ["a/b.py", "c/d.py", "e/", "plain/prose.py", "l.md"]);
    }

    #[test]
    fn a_tree_is_read_however_it_is_drawn() {
        for tree in [
            "src/\n├── a/  # first\n│   └── b.py\n└── c.py",
            "src/\n|-- a/\n|   `-- b.py\n`-- c.py",
            "src/\n  a/\n    b.py\n  c.py",
            "my-project/\n└── 📁 src/\n    ├── a/\n    │   └── b.py\n    └── c.py",
        ] {
            let entries = cited(&format!("```\n{tree}\n```\n"), |_| true);
            assert_eq!(entries, ["src/", "src/a/", "src/a/b.py", "src/c.py"], "{tree}");
        }
    }

    #[test]
    fn globs_are_parted_by_commas_outside_braces() {
        let source = "---\napplyTo: \"a/*.{ts,js}, b/**,!c\"\npaths:\n  - d/*\n---\n";
        assert_eq!(cited(source, |_| true), ["a/*.{ts,js}", "b/**", "d/*"]);
    }
}
