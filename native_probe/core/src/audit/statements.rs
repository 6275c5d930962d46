//! The lines of the memory that an agent is asked about, with no secret in them.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde::Serialize;

use super::known::{Knowledge, Known};
use crate::base::path::RepoPath;
use crate::model::citations::tense;
use crate::model::code::projects::is_evidence;
use crate::model::workspace::memory::Memory;
use crate::model::workspace::scope::{Scope, Selection};
use crate::syntax::document::Document;
use crate::syntax::project::table::TABLE;

#[derive(Debug, Serialize)]
pub struct Statements {
    pub documents: Vec<Listed>,
    /// All that agents load, listed or not. A name that only these files have is not in the code.
    pub memory: BTreeSet<RepoPath>,
    /// What each manifest can run, and the runtimes that it asks for, in words.
    pub manifests: BTreeMap<RepoPath, Vec<String>>,
    /// The documents that could not be read, and why.
    pub unread: BTreeMap<RepoPath, String>,
}

#[derive(Debug, Serialize)]
pub struct Listed {
    pub path: RepoPath,
    pub has_secret: bool,
    pub lines: Vec<Line>,
}

#[derive(Debug, Serialize)]
pub struct Line {
    pub number: u32,
    pub text: String,
    pub is_heading: bool,
    pub known: Vec<Known>,
}

impl Statements {
    /// Records, plans and templates make no claim about today, and are listed only if asked for.
    pub fn of(memory: &Memory, selection: &Selection) -> Self {
        let scope = Scope::new(memory, selection);
        let covered = memory.documents.keys().filter(|path| scope.covers(path));
        let paths = BTreeSet::from_iter(covered.chain(scope.loaded_texts()));
        let mut documents = Vec::from_iter(paths.into_iter().filter_map(|path| memory.text(path)));
        documents.retain(|it| {
            !selection.paths.is_empty() || tense::of_document(it, memory, &scope).is_none()
        });
        let knowledge = Knowledge::new(memory, &documents);
        let unread = memory.unread().filter(|(path, _)| scope.covers(path));
        Self {
            memory: scope
                .kinds
                .keys()
                .chain(documents.iter().map(|it| &it.path))
                .cloned()
                .collect(),
            manifests: manifests(memory, &documents),
            unread: unread.map(|(path, why)| (path.clone(), why.clone())).collect(),
            documents: documents.par_iter().map(|it| Listed::of(it, &knowledge)).collect(),
        }
    }
}

impl Listed {
    fn of(document: &Document, knowledge: &Knowledge) -> Self {
        let (text, mut known, mut has_secret) = (&document.text, knowledge.of(document), false);
        let lines = text.lines_from(1).filter_map(|(number, line)| {
            let shown = document.redacted(text.span_of(line));
            has_secret |= shown != line;
            let heading = document.body.outline.heading_over(number + 1);
            let is_fence = ["```", "~~~"].iter().any(|it| line.trim_start().starts_with(it));
            (line.contains(char::is_alphanumeric) && !is_fence).then(|| Line {
                number,
                is_heading: heading.is_some_and(|heading| heading.line == number),
                // What is known of a line quotes it.
                known: known.remove(&number).filter(|_| shown == line).unwrap_or_default(),
                text: shown,
            })
        });
        Self { path: document.path.clone(), lines: lines.collect(), has_secret }
    }
}

fn manifests(memory: &Memory, documents: &[&Document]) -> BTreeMap<RepoPath, Vec<String>> {
    let mut all = BTreeMap::<_, Vec<_>>::new();
    for (path, project) in memory.projects.iter() {
        let asked = TABLE.runtimes.keys().filter_map(|it| project.declared.get_key_value(it));
        let asked = asked.flat_map(|(name, all)| all.iter().map(move |it| format!("{name} {it}")));
        let manager = project.manager.map(|it| format!("package manager {}", it.program));
        all.entry(path.clone()).or_default().extend(asked.chain(manager));
    }
    for (path, manifest) in memory.manifests.iter().filter(|(_, it)| !it.names.is_empty()) {
        let names = Vec::from_iter(manifest.names.iter().map(String::as_str)).join(", ");
        all.entry(path.clone()).or_default().push(format!("{}s {names}", manifest.tool.noun()));
    }
    all.retain(|path, it| !it.is_empty() && documents.iter().any(|it| is_evidence(path, &it.path)));
    all
}
