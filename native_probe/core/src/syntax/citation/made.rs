//! What a document's own commands bring into being: the paths they write and the packages they add.

use super::fences;
use crate::base::slices::is_in;
use crate::syntax::document::Document;
use crate::syntax::project::table::TABLE;
use crate::syntax::shell;

/// To uninstall a package is to undo a step that added it.
const INSTALLS: &str = "add i install remove uninstall";

#[derive(Debug, PartialEq, Eq)]
pub enum Made<'a> {
    Path(&'a str),
    Package(&'a str),
}

pub fn all(document: &Document) -> Vec<Made<'_>> {
    let spans = document.body.outline.spans(&document.text).map(|(span, _)| span);
    let lines = fences(document).flat_map(|(_, lines)| lines).map(|(_, line)| line);
    let mut made = Vec::new();
    for statement in spans.chain(lines).flat_map(shell::statements) {
        let words = statement.split_whitespace().take_while(|word| !word.starts_with('#'));
        let words = Vec::from_iter(words.filter(|word| !word.starts_with('-') && *word != "$"));
        let paths = match &words[..] {
            ["mkdir" | "touch", paths @ ..] => paths,
            ["cp", _, .., path] | [_, .., ">", path] => std::slice::from_ref(path),
            [program, verb, packages @ ..]
                if is_in(INSTALLS, verb) && TABLE.manager(program).is_some() =>
            {
                made.extend(packages.iter().map(|it| Made::Package(without_version(it))));
                continue;
            }
            _ => continue,
        };
        made.extend(paths.iter().map(|path| Made::Path(plain(path))));
    }
    made
}

/// A path without its quotes, its `./` and its last slash.
pub fn plain(path: &str) -> &str {
    path.trim_matches(['"', '\'']).trim_start_matches("./").trim_end_matches('/')
}

fn without_version(package: &str) -> &str {
    let end = package.match_indices(['@', '=']).find(|&(at, _)| at > 0);
    end.map_or(package, |(at, _)| &package[..at])
}

#[cfg(test)]
mod tests {
    use super::Made::*;
    use super::*;

    #[test]
    fn only_what_a_command_writes_is_made() {
        let source = "`cp -r a b/`\n\n```sh\nmkdir -p c && cat d > ./e # f\npnpm add @g/h@1.2\ngit add i\n```\n";
        let document = Document::parse("a.md".into(), source.into());
        assert_eq!(all(&document), [Path("b"), Path("c"), Path("e"), Package("@g/h")]);
    }
}
