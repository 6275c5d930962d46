//! What the `.gitignore` files of a workspace keep out of Git. One user's own rules, in
//! `.git/info/exclude` or elsewhere, do not count: the gate could not know them.

use std::collections::HashMap;

use gix_ignore::glob::Pattern;
use gix_ignore::glob::pattern::Case;
use gix_ignore::glob::wildmatch::Mode;

use crate::base::path::RepoPath;

/// The patterns of each folder that has some.
#[derive(Clone, Debug, Default)]
pub struct Ignores(HashMap<String, Vec<Pattern>>);

impl Ignores {
    pub fn add(&mut self, folder: &str, gitignore: &[u8]) {
        let patterns = gix_ignore::parse(gitignore, false).map(|(pattern, ..)| pattern);
        self.0.insert(folder.into(), patterns.collect());
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Nothing is at `path`, so one without an extension is taken to be a folder too.
    pub fn covers(&self, path: &RepoPath) -> bool {
        let whole = path.as_str();
        let mut folders = whole.match_indices('/').map(|(end, _)| &whole[..end]);
        folders.any(|folder| self.names(folder, true))
            || self.names(whole, false)
            || (path.extension().is_none() && self.names(whole, true))
    }

    /// The last pattern of the nearest folder decides.
    fn names(&self, path: &str, is_folder: bool) -> bool {
        let splits = path.rmatch_indices('/').map(|(at, _)| (&path[..at], &path[at + 1..]));
        let mut deciding = splits.chain([("", path)]).filter_map(|(folder, below)| {
            self.0.get(folder)?.iter().rfind(|pattern| {
                let name = below.rfind('/').map(|slash| slash + 1);
                let (case, mode) = (Case::Sensitive, Mode::NO_MATCH_SLASH_LITERAL);
                pattern.matches_repo_relative_path(below.into(), name, Some(is_folder), case, mode)
            })
        });
        deciding.next().is_some_and(|pattern| !pattern.is_negative())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decides_as_git_does() {
        let mut ignores = Ignores::default();
        ignores
            .add("", b"\xef\xbb\xbf/top.md\r\ndist/ \n*.log\n!keep.log\n!dist/a.md\n# note.md\n");
        ignores.add("app", b"!debug.log\n/own.md\n");
        for path in ["top.md", "dist", "app/dist/a.md", "dist/a.md", "a/b.log", "app/own.md"] {
            assert!(ignores.covers(&path.into()), "{path}");
        }
        for path in ["a/top.md", "keep.log", "app/debug.log", "own.md", "app/a/own.md", "note.md"] {
            assert!(!ignores.covers(&path.into()), "{path}");
        }
    }
}
