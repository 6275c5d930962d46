//! What the rules about names, tools and versions share: the proof that a statement once held.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::comparison::Comparison;
use super::subject::Subject;
use crate::base::memo::Memo;
use crate::base::path::RepoPath;
use crate::model::citations::procedure::{self, Products};
use crate::model::citations::tense::{self, Exemption};
use crate::model::citations::variables;
use crate::model::code::projects::{is_evidence, is_project_file};
use crate::model::history::History;
use crate::model::history::edits::{Age, Blob};
use crate::model::workspace::memory::Memory;
use crate::model::workspace::scope::Scope;
use crate::report::finding::{Code, Finding, Outcome};
use crate::report::gap::{self, Gap};
use crate::syntax::document::Document;
use crate::syntax::project::{Project, is_manifest};

/// A place in a document that says something of the code.
#[derive(Clone, Copy)]
pub struct Mention<'a> {
    pub document: &'a Document,
    /// A slice of its text.
    pub text: &'a str,
}

/// The change that made a statement untrue, and the file that had made it true.
pub struct Cause<'a> {
    pub file: &'a RepoPath,
    /// `None` for the change under review.
    commit: Option<String>,
}

impl Mention<'_> {
    fn offset(&self) -> usize {
        self.document.text.span_of(self.text).range().start
    }

    pub fn line(&self) -> u32 {
        self.document.text.line_of(self.offset())
    }

    /// When its line was written.
    pub fn age(&self, history: &History) -> Result<Option<Age>, &'static Gap> {
        let line = self.document.text.line(self.line());
        let age = history.origin(&self.document.path, line, self.text).map(|it| it.age());
        let is_known = history.is_whole() && age.is_none_or(|age| history.reaches(age));
        is_known.then_some(age).ok_or(&gap::NO_HISTORY)
    }

    pub fn finding(&self, code: &'static Code, message: String) -> Finding {
        code.at(self.document, self.document.text.span_of(self.text), message)
    }
}

/// Tells why a mention need not hold today.
pub struct Exemptions<'a> {
    memory: &'a Memory,
    base: &'a Memory,
    scope: &'a Scope<'a>,
    of_documents: Memo<RepoPath, Option<Exemption>>,
    products: Memo<RepoPath, Arc<Products>>,
}

impl<'a> Exemptions<'a> {
    pub fn new(head: &'a Subject) -> Self {
        let (memory, base) = (head.memory, head.base().unwrap_or(head.memory));
        Self {
            memory,
            base,
            scope: head.scope,
            of_documents: Memo::default(),
            products: Memo::default(),
        }
    }

    /// Passes a mention over if its document's own commands bring back what it `needs`.
    pub fn unless_made(
        &self,
        at: Mention,
        needs: impl Fn(&Products) -> bool,
    ) -> Result<(), &'static Gap> {
        let products = || Arc::new(Products::of(at.document, self.memory));
        let is_made = needs(&self.products.get(at.document.path.clone(), products));
        if is_made { Err(&gap::OPTIONAL_MENTION) } else { Ok(()) }
    }

    pub fn check(&self, at: Mention) -> Result<(), &'static Gap> {
        let of_document = self.of_documents.get(at.document.path.clone(), || {
            let general = || {
                (variables::skill_of(&self.memory.tree, &at.document.path).is_some()
                    && procedure::is_general(at.document, self.memory, self.base))
                .then_some(Exemption::HandedOut)
            };
            tense::of_document(at.document, self.memory, self.scope).or_else(general)
        });
        let exemption = of_document.or_else(|| tense::of_place(at.document, at.offset()));
        exemption.map(gap::of).map_or(Ok(()), Err)
    }
}

impl<'a> Cause<'a> {
    pub fn this_change(file: &'a RepoPath) -> Self {
        Self { file, commit: None }
    }

    /// `commit` is `None` if no single commit did it.
    pub fn past(history: &History, file: &'a RepoPath, commit: Option<Age>) -> Self {
        let commit = commit.map_or("a merge".into(), |age| history.commit_of(age).to_string());
        Self { file, commit: Some(commit) }
    }

    /// `verb` ends in `e`, as "remove" does.
    pub fn finding(&self, code: &'static Code, at: Mention, verb: &str, rest: &str) -> Finding {
        match &self.commit {
            None => at.finding(code, format!("this change {verb}s {rest}")),
            Some(commit) => {
                at.finding(code, format!("{commit} {verb}d {rest}")).older_than_the_base()
            }
        }
    }
}

/// A finding, nothing, or the reason why a mention was not judged.
pub type Judged = Result<Option<Finding>, &'static Gap>;

pub fn note(outcome: &mut Outcome, judged: Judged) {
    match judged {
        Ok(finding) => outcome.extend(finding),
        Err(gap) => outcome.leave_out(gap, 1),
    }
}

/// The manifests as the base has them, and as the history had them.
pub struct Earlier<'a> {
    pub exemptions: Exemptions<'a>,
    /// Those that the change edits or removes.
    pub changed: Vec<(&'a RepoPath, &'a Project)>,
    pub history: Option<&'a History>,
    /// By a document and a statement: the changed manifest of which that held.
    ended: Memo<(RepoPath, String), Option<&'a RepoPath>>,
    parsed: Memo<Blob<'a>, Arc<Project>>,
}

impl<'a> Earlier<'a> {
    pub fn new(head: &'a Subject, change: Option<&'a Comparison>) -> Self {
        let base = change.map(|change| &change.base.memory.projects);
        let changed =
            base.into_iter().flat_map(|base| base.beyond(&head.memory.projects)).collect();
        let history = head.memory.history.as_deref();
        Self {
            exemptions: Exemptions::new(head),
            changed,
            history,
            ended: Memo::default(),
            parsed: Memo::default(),
        }
    }

    /// What ended a statement that is no longer true. It was true if it `held` of one of the
    /// manifests that are `meant`, in the base or at some time since its line was written.
    pub fn cause(
        &self,
        at: Mention,
        statement: &str,
        meant: impl Fn(&RepoPath) -> bool,
        held: impl Fn(&Project) -> bool,
    ) -> Result<Option<Cause<'a>>, &'static Gap> {
        let meant = |path: &RepoPath| meant(path) && is_evidence(path, &at.document.path);
        let find =
            || self.changed.iter().find(|(path, old)| held(old) && meant(path)).map(|it| it.0);
        let ended = self.ended.get((at.document.path.clone(), statement.into()), find);
        let mut cause = ended.map(Cause::this_change);
        if let (None, Some(history)) = (&cause, self.history)
            && let Some(age) = at.age(history)?
        {
            let holds = |blob| held(&self.project(history, blob));
            let mut ends = BTreeMap::new();
            for blob in history.replaced_since(age, |path| is_project_file(path) && meant(path)) {
                if !ends.contains_key(blob.path) && holds(blob) {
                    ends.insert(blob.path, history.ended(blob.path, age, holds));
                }
            }
            // Of several manifests, the last to let go of it is the cause.
            let last = ends.into_iter().min_by_key(|&(_, end)| (end.is_none(), end));
            cause = last.map(|(path, end)| Cause::past(history, path, end));
        }
        let Some(cause) = cause else { return Ok(None) };
        if self.exemptions.memory.projects.get(cause.file).is_some_and(|now| now.is_unread) {
            return Err(&gap::UNREAD_MANIFEST);
        }
        self.exemptions.check(at).map(|()| Some(cause))
    }

    fn project(&self, history: &History, blob: Blob<'a>) -> Arc<Project> {
        let parse = || {
            let bytes = is_manifest(blob.path).then(|| history.bytes(blob)).flatten();
            Project::parse(blob.path, bytes).into()
        };
        self.parsed.get_sized(blob, parse, |project| project.size())
    }
}
