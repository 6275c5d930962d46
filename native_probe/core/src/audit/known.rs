//! What the workspace shows of the paths, commands, names and versions that a line cites.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::base::path::RepoPath;
use crate::model::citations::cited;
use crate::model::citations::commands::Commands;
use crate::model::citations::files::Files;
use crate::model::citations::links::{self, Mode};
use crate::model::code::search::{Search, Usage};
use crate::model::workspace::memory::Memory;
use crate::model::workspace::tree::{Listing, Target};
use crate::syntax::citation::{self, Citation, Cited, Command, Form};
use crate::syntax::claim::{names, versions};
use crate::syntax::destination;
use crate::syntax::document::Document;
use crate::syntax::project::Project;

/// How many places are named for one cited thing.
const FEW: usize = 2;

#[derive(Debug, PartialEq, Serialize)]
pub struct Known {
    pub cited: String,
    /// What was found, in words that follow `cited`.
    pub found: String,
    /// The files and folders whose change may make the line untrue.
    pub paths: Vec<RepoPath>,
}

pub(super) struct Knowledge<'a> {
    memory: &'a Memory,
    files: Files<'a>,
    commands: Commands<'a>,
    /// Each runtime and dependency that some manifest has.
    declared: BTreeSet<&'a str>,
    /// `None` if the code could not be searched.
    names: Option<BTreeMap<&'a str, Usage>>,
}

impl Known {
    fn new(cited: &str, found: String, paths: impl IntoIterator<Item = RepoPath>) -> Self {
        Self { cited: cited.into(), found, paths: paths.into_iter().collect() }
    }
}

impl<'a> Knowledge<'a> {
    pub fn new(memory: &'a Memory, documents: &[&'a Document]) -> Self {
        let cited = documents.iter().flat_map(|it| names::all(it)).map(|name| name.text);
        let search = Search::new(BTreeSet::from_iter(cited));
        let names = memory.sources.as_ref().and_then(|sources| search.usages(sources));
        let declared =
            memory.projects.iter().flat_map(|(_, it)| it.declared.keys().map(String::as_str));
        Self {
            memory,
            files: Files::new(&memory.tree),
            commands: Commands::new(memory),
            declared: declared.collect(),
            names,
        }
    }

    /// By line.
    pub fn of(&self, document: &Document) -> BTreeMap<u32, Vec<Known>> {
        let (text, from, tree) = (&document.text, &document.path, &self.memory.tree);
        let line = |part: &str| text.line_of(text.span_of(part).range().start);
        let exists =
            |it: &str| from.ancestors().any(|at| tree.follow(at, &it.into()) != Target::Missing);
        let citations = citation::all(document, &exists).into_iter().map(|it| match it.cited {
            Cited::Command(command) => (it.line, self.command(from, &it, command)),
            _ => (it.line, self.path(from, &it)),
        });
        let links = document.body.outline.links.iter();
        let links = links.map(|link| (link.line, self.link(from, &link.destination)));
        let names = names::all(document).map(|name| (line(name.text), self.name(&name)));
        let is_declared = |key: &str| self.declared.contains(key);
        let stated = versions::all(document, is_declared).into_iter();
        let versions = stated.map(|it| (line(it.number), self.version(from, &it)));

        let mut by_line = BTreeMap::<_, Vec<Known>>::new();
        for (line, known) in citations.chain(links).chain(names).chain(versions) {
            let all = by_line.entry(line).or_default();
            all.extend(known.filter(|known| all.iter().all(|it| it.cited != known.cited)));
        }
        by_line
    }

    fn path(&self, from: &RepoPath, citation: &Citation) -> Option<Known> {
        let (tree, written) = (&self.memory.tree, citation.name);
        let readings = cited::readings(tree, from, citation);
        let Some(reading) = readings.iter().find(|reading| reading.exists(tree)) else {
            let is_path = match citation.cited {
                Cited::Path(Form::Prose) => {
                    written.contains('/') && citation::is_file_name(written)
                }
                _ => written.contains('/') || citation::is_file_name(citation.name),
            };
            let is_ignored = readings.iter().any(|it| self.memory.ignores(&it.path));
            let meant = || self.files.meant("", citation.name.trim_end_matches('/'));
            let (found, elsewhere) = match self.files.ending_in(citation.name) {
                _ if !is_path || readings.is_empty() || written.contains(' ') => return None,
                Some(file) => (format!("is the end of {file}"), Some(file.clone())),
                None if self.files.has_tail(citation.name) => {
                    ("is the end of a folder's path".into(), None)
                }
                None if is_ignored => ("is ignored by Git".into(), None),
                None => (
                    format!(
                        "is NOT FOUND{}",
                        meant().map_or("".into(), |it| format!(", but {it} is"))
                    ),
                    None,
                ),
            };
            let paths = readings.into_iter().map(|reading| reading.path).chain(elsewhere);
            return Some(Known::new(written, found, paths));
        };
        let path = &reading.path;
        if citation.cited == Cited::Glob {
            let matched = tree.below(path.as_str()).filter(|(file, _)| reading.means(file));
            let found = format!("matches {} files", matched.count());
            return Some(Known::new(written, found, [path.clone()]));
        }
        self.target(written, tree.follow("", path))
    }

    fn link(&self, from: &RepoPath, destination: &str) -> Option<Known> {
        let to = destination::local(destination).filter(|it| !it.path.as_str().is_empty())?.path;
        let mode = Mode::Lenient { document: from, by_name: None };
        let target = links::resolve(&self.memory.tree, from.parent(), &to, mode);
        let mut known = self.target(to.as_str(), target)?;
        known.paths.extend(self.memory.tree.missing_at(from.parent(), &to));
        Some(known)
    }

    fn target(&self, written: &str, target: Target) -> Option<Known> {
        let place = |path: &RepoPath| match path.as_str() == written.trim_end_matches('/') {
            true => String::new(),
            false => format!(" at {path}"),
        };
        let (found, path) = match target {
            Target::File(path) => (format!("exists{}", place(&path)), Some(path)),
            Target::Folder(path) if !path.as_str().is_empty() => {
                let count = self.memory.tree.names_in(path.as_str()).len();
                (format!("is a folder{} with {count} entries", place(&path)), Some(path))
            }
            Target::Missing => ("is NOT FOUND".into(), None),
            _ => return None,
        };
        Some(Known::new(written, found, path))
    }

    fn command(&self, from: &RepoPath, citation: &Citation, command: Command) -> Option<Known> {
        let (name, noun) = (citation.name, command.tool.noun());
        let all = self.memory.manifests.iter().filter(|(_, it)| it.tool == command.tool);
        let having = all.clone().filter(|(_, it)| it.can_run(name)).map(|(path, _)| path.clone());
        let mut having = Vec::from_iter(having);
        having.sort_by_key(|path| (!from.is_within(path.parent()), path.parts().count()));
        if having.is_empty() {
            let is_sure = self.commands.anywhere(command.tool).iter().all(|it| !it.is_partial);
            let paths = all.map(|(path, _)| path.clone());
            let known = Known::new(name, format!("is NOT FOUND as a {noun}"), paths);
            return (command.is_certain && is_sure).then_some(known);
        }
        Some(Known::new(name, format!("is a {noun} in {}", few(&having)), having))
    }

    fn name(&self, name: &names::Name) -> Option<Known> {
        let Some(Usage { definitions, uses }) = self.names.as_ref()?.get(name.text) else {
            return Some(Known::new(name.text, "is NOT FOUND in the code".into(), []));
        };
        let (verb, places) = match definitions.is_empty() {
            // A plain word that the code uses somewhere says nothing.
            true if !names::is_compound(name.text) && !name.text.starts_with('-') => return None,
            true => ("used", uses),
            false => ("defined", definitions),
        };
        let listed = Vec::from_iter(places.iter().map(|(path, line)| format!("{path}:{line}")));
        let paths = places.keys().filter(|_| places.len() <= 2 * FEW).cloned();
        Some(Known::new(name.text, format!("is {verb} at {}", few(&listed)), paths))
    }

    fn version(&self, from: &RepoPath, stated: &versions::Stated) -> Option<Known> {
        let asked =
            |project: &Project| project.declared.get(&stated.key).cloned().unwrap_or_default();
        let nearest = self.memory.projects.nearest(from, |project| !asked(project).is_empty());
        let asks = nearest.iter().flat_map(|(path, project)| {
            asked(project).into_iter().map(move |version| format!("{version} in {path}"))
        });
        let (found, paths) = (few(&Vec::from_iter(asks)), nearest.iter().map(|it| it.0.clone()));
        (!nearest.is_empty()).then(|| Known::new(stated.name, format!("is {found}"), paths))
    }
}

fn few(all: &[impl ToString]) -> String {
    let first = Vec::from_iter(all.iter().take(FEW).map(ToString::to_string)).join(", ");
    match all.len().saturating_sub(FEW) {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}
