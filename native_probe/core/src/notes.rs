//! Finds a note by what people call it: a path, a file name, a title, an alias, a permalink or an id.

use std::collections::HashMap;

use crate::document::Document;
use crate::fact::fold;
use crate::location;
use crate::path::RepoPath;

/// The header fields that name a note.
const NAMING_FIELDS: [&str; 7] = ["title", "alias", "aliases", "permalink", "slug", "id", "name"];

#[derive(Default)]
pub struct Notes<'a> {
    /// By the whole path, folded and without its extension.
    by_path: HashMap<String, &'a Document>,
    /// By each tail of that path.
    by_tail: Candidates<'a>,
    /// By the slug of each name, and of each tail of a permalink.
    by_slug: Candidates<'a>,
}

/// Two for each name are enough to find one that is not the note that asks.
#[derive(Default)]
struct Candidates<'a>(HashMap<String, (&'a Document, Option<&'a Document>)>);

impl<'a> Candidates<'a> {
    fn add(&mut self, name: String, document: &'a Document) {
        let (first, second) = self.0.entry(name).or_insert((document, None));
        if second.is_none() && first.path != document.path {
            *second = Some(document);
        }
    }

    fn get(&self, name: &str) -> impl Iterator<Item = &'a Document> + use<'a> {
        self.0
            .get(name)
            .copied()
            .into_iter()
            .flat_map(|(first, second)| [Some(first), second])
            .flatten()
    }
}

impl<'a> Notes<'a> {
    pub fn new(documents: impl Iterator<Item = &'a Document>) -> Self {
        let mut notes = Self::default();
        for document in documents {
            let path = fold(without_extension(document.path.as_str()));
            tails(&path).for_each(|tail| notes.by_tail.add(tail.into(), document));
            let fields = document
                .header
                .fields()
                .filter(|field| NAMING_FIELDS.contains(&field.name.as_str()));
            let given = fields.flat_map(|field| &field.values).map(String::as_str);
            for name in given
                .chain([path.as_str()])
                .flat_map(tails)
                .map(slug)
                .filter(|slug| !slug.is_empty())
            {
                notes.by_slug.add(name, document);
            }
            notes.by_path.entry(path).or_insert(document);
        }
        notes
    }

    /// The notes that `name` can mean when the note at `from` uses it, the likeliest first.
    pub fn find(
        &self,
        from: &RepoPath,
        name: &str,
    ) -> impl Iterator<Item = &'a Document> + use<'a> {
        let name = fold(without_extension(name.trim()));
        let beside = joined(&fold(from.parent()), &name);
        let exact = [beside, joined("", &name)].map(|path| self.by_path.get(&path?).copied());
        exact
            .into_iter()
            .flatten()
            .chain(self.by_tail.get(&name))
            .chain(self.by_slug.get(&slug(&name)))
    }
}

fn without_extension(name: &str) -> &str {
    match name.rsplit_once('.') {
        Some((stem, _)) if location::has_suffix(&name.into(), location::MARKDOWN_SUFFIXES) => stem,
        _ => name,
    }
}

/// `a/b/c`, `b/c` and `c`.
fn tails(path: &str) -> impl Iterator<Item = &str> {
    [path].into_iter().chain(path.match_indices('/').map(|(at, _)| &path[at + 1..]))
}

/// Only the letters, digits and slashes of a name, which all tools keep when they make a slug.
fn slug(name: &str) -> String {
    fold(name).chars().filter(|&c| c.is_alphanumeric() || c == '/').collect()
}

fn joined(folder: &str, name: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(name.split('/')) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            part => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::Memory;

    #[test]
    fn the_nearest_note_of_a_name_comes_first() {
        let titled =
            "---\ntitle: 'Use A, not B'\naliases: [Plan A]\npermalink: main/plans/first\n---\n";
        let memory = Memory::of(&[("a/db.md", ""), ("b/db.md", ""), ("b/x.md", titled)]);
        let notes = Notes::new(memory.documents());
        for (name, expected) in [
            ("DB", Some("b/db.md")),
            ("a/db", Some("a/db.md")),
            ("../a/db.md", Some("a/db.md")),
            ("use-a-not-b", Some("b/x.md")),
            ("plan a", Some("b/x.md")),
            ("plans/first", Some("b/x.md")),
            ("c/db", None),
        ] {
            let found = notes.find(&"b/y.md".into(), name).next();
            assert_eq!(found.map(|note| note.path.as_str()), expected, "{name}");
        }
    }
}
