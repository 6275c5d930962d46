//! What a citation names, and where it stands.

use std::borrow::Cow;

use crate::base::slices::is_in;
use crate::syntax::kind::has_known_ending;
use crate::syntax::manifest::Tool;

/// Further endings that make a word a file's name. None is a common member or domain, as `.env` is.
const ENDINGS: &str = "astro bash bat cc cjs clj cmake csproj cts dart erb ex exs fsproj gemspec gradle hpp hs ipynb kts \
    lua mk nix plist ps1 pyi rake scala sln zig zsh";

#[derive(Debug)]
pub struct Citation<'a> {
    pub cited: Cited<'a>,
    /// A slice of the document's text.
    pub name: &'a str,
    /// Its parents in a tree, or the folder that a command changes to. Empty if there is none.
    pub within: String,
    pub line: u32,
}

impl Citation<'_> {
    /// As it is cited, with its parents if it is an entry of a tree.
    pub fn whole(&self) -> String {
        match self.cited {
            Cited::Path(Form::Tree) if !self.within.is_empty() => {
                format!("{}/{}", self.within, self.name)
            }
            _ => self.name.into(),
        }
    }

    /// The folder that `jobs/[name]/run.py` or `jobs/{a,b}.py` starts with.
    pub fn before_placeholder(&self) -> Option<Self> {
        let is_path = matches!(self.cited, Cited::Path(Form::Span | Form::Fence));
        let slash = self.name[..self.name.find(['[', '{'])?].rfind('/')?;
        let name = Some(&self.name[..=slash]).filter(|name| is_path && !name.contains(' '))?;
        Some(Self { name, within: self.within.clone(), ..*self })
    }
}

/// Whether a word with no slash is the name of a file, and not of a member or a host.
pub fn is_file_name(word: &str) -> bool {
    has_known_ending(word)
        || word
            .rsplit_once('.')
            .is_some_and(|(stem, ending)| !stem.is_empty() && is_in(ENDINGS, ending))
}

/// A path as Windows writes it, with slashes. `App\Models` is a namespace, and stays as it is.
pub fn with_slashes(path: &str) -> Cow<'_, str> {
    let is_windows = path.contains('\\')
        && (path.starts_with(".\\")
            || path.ends_with('\\')
            || path.rsplit('\\').next().is_some_and(is_file_name));
    if is_windows { path.replace(r"\\", "/").replace('\\', "/").into() } else { path.into() }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cited<'a> {
    Path(Form),
    Glob,
    Command(Command<'a>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Span,
    Fence,
    Prose,
    Tree,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Command<'a> {
    pub tool: Tool,
    pub runs: Runs<'a>,
    /// Whether the name can be nothing but a manifest's: no built-in, program or English word.
    pub is_certain: bool,
}

/// Where a command runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runs<'a> {
    /// The document does not say.
    Unsaid,
    /// In the citation's `within`.
    Within,
    /// In the package with this name or folder.
    Package(&'a str),
    Anywhere,
}
