//! What a rule reports: one type for every fault, whatever found it and however it is shown.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::gap::Gap;
use crate::base::digest::Digest;
use crate::base::fold::fold;
use crate::base::path::RepoPath;
use crate::base::printable::{quote, shorten};
use crate::syntax::document::Document;
use crate::syntax::text::{Span, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Fail,
    Warn,
    Note,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Fail => "fail",
            Self::Warn => "warn",
            Self::Note => "note",
        }
    }
}

/// What an agent's hook does about a write that would add a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Hook {
    Refuse,
    /// It puts the write to the person.
    Ask,
    /// It lets the write land, since a later one may mend it, and raises it at the end of the turn.
    Defer,
    /// It only shows it to the person at the end of the turn, who may well have asked for it.
    Show,
}

/// A kind of fault. Its name is public and never changes meaning.
#[derive(Debug)]
pub struct Code {
    pub name: &'static str,
    pub severity: Severity,
    /// Whether a change that introduces this warning is denied unless a policy says otherwise.
    pub denied_when_new: bool,
    /// Whether it guards an agent, and so denies when new under every policy schema.
    pub guards: bool,
    /// Whether the fault lies between documents, so that it stays the same wherever it is reported.
    pub is_shared: bool,
    /// Whether the gate has what it takes to find it. If not, no policy may make it deny.
    pub is_gated: bool,
    pub hook: Hook,
    pub meaning: &'static str,
    /// What to do about it.
    pub help: &'static str,
}

impl Code {
    pub const fn fail(name: &'static str, meaning: &'static str, help: &'static str) -> Self {
        Self {
            name,
            severity: Severity::Fail,
            denied_when_new: false,
            is_shared: false,
            guards: false,
            is_gated: true,
            hook: Hook::Refuse,
            meaning,
            help,
        }
    }

    pub const fn warn(name: &'static str, meaning: &'static str, help: &'static str) -> Self {
        Self { severity: Severity::Warn, hook: Hook::Defer, ..Self::fail(name, meaning, help) }
    }

    pub const fn note(name: &'static str, meaning: &'static str, help: &'static str) -> Self {
        Self { severity: Severity::Note, hook: Hook::Show, ..Self::fail(name, meaning, help) }
    }

    pub const fn shared(self) -> Self {
        Self { is_shared: true, ..self }
    }

    pub const fn denied_when_new(self) -> Self {
        Self { denied_when_new: true, ..self }
    }

    /// Only a person can approve such a change.
    pub const fn guarding(self) -> Self {
        Self { guards: true, hook: Hook::Ask, ..self.denied_when_new() }
    }

    pub const fn beyond_the_gate(self) -> Self {
        Self { is_gated: false, ..self }
    }

    pub const fn in_hook(self, hook: Hook) -> Self {
        Self { hook, ..self }
    }

    /// A finding about a whole file.
    pub fn in_file(&'static self, path: &RepoPath, message: impl Into<String>) -> Finding {
        self.on_line(path, None, message)
    }

    /// A finding about a whole line, or without one, a whole file.
    pub fn on_line(
        &'static self,
        path: &RepoPath,
        line: impl Into<Option<u32>>,
        message: impl Into<String>,
    ) -> Finding {
        let place = Place::new(path, line.into(), message.into());
        Finding {
            code: self,
            place,
            related: Vec::new(),
            subject: Digest::of(b""),
            fix: None,
            loss: None,
            is_old: false,
        }
    }

    /// A finding about a value that a line gives.
    pub fn at_value(&'static self, of: &Document, line: u32, value: &str, why: String) -> Finding {
        self.at(of, of.text.value_on(line, value), why)
    }

    /// A finding about some text of a document.
    pub fn at(
        &'static self,
        document: &Document,
        span: Span,
        message: impl Into<String>,
    ) -> Finding {
        let mut finding =
            self.on_line(&document.path, document.text.line_of(span.range().start), message);
        finding.place.span = Some(span);
        finding
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
pub struct Place {
    pub path: RepoPath,
    /// Counted from 1; `null` means the whole file.
    pub line: Option<u32>,
    pub message: String,
    /// `None` if it is the whole line. No span is part of the protocol or of a fingerprint.
    #[serde(skip)]
    span: Option<Span>,
}

impl Place {
    fn new(path: &RepoPath, line: Option<u32>, message: String) -> Self {
        Self { path: path.clone(), line, message, span: None }
    }

    /// What it points to in its document's text, as far as that lies on its line.
    pub fn span(&self, text: &Text) -> Option<Span> {
        let line = text.line(self.line.filter(|&line| line as usize <= text.line_count())?);
        let span = self.span.unwrap_or_else(|| text.span_of(line.trim())).range();
        Some(text.span(span.start..span.end.min(text.span_of(line).range().end)))
    }
}

/// Edits to a finding's own document that would put it right.
#[derive(Clone, Debug)]
pub struct Fix {
    /// What to put in the place of each span.
    pub edits: Vec<(Span, String)>,
    /// Whether this is the one right answer. Otherwise it is a guess, for a person to judge.
    pub is_safe: bool,
}

/// What a hook needs to know about lost text, beyond the finding's message.
#[derive(Clone, Debug, Serialize)]
pub struct Loss {
    /// The document that had the text. It may since have been renamed.
    #[serde(serialize_with = "in_hexadecimal")]
    pub from: RepoPath,
    pub kind: LossKind,
    /// The first of the lost lines, safe to show.
    pub lines: Vec<String>,
}

/// A path in hexadecimal survives both JSON and redaction.
fn in_hexadecimal<S: serde::Serializer>(path: &RepoPath, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&base16ct::lower::encode_string(&path.to_bytes()))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum LossKind {
    /// A line such as "the rest is unchanged" stands for the text. Nobody means that.
    Placeholder,
    /// Much new text takes its place, so somebody may have asked for this.
    Rewrite,
    Drop,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub code: &'static Code,
    pub place: Place,
    pub related: Vec<Place>,
    /// What is wrong, apart from where. It tells an old fault that moved from a new one.
    pub subject: Digest,
    pub fix: Option<Box<Fix>>,
    pub loss: Option<Box<Loss>>,
    /// Whether a change rule knows that the base had it too.
    pub is_old: bool,
}

impl Finding {
    pub fn about(self, subject: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        Self { subject: Digest::of_parts(subject), ..self }
    }

    pub fn suggesting(mut self, meant: Option<impl AsRef<str>>) -> Self {
        if let Some(meant) = meant {
            self.place.message += &format!("; did you mean {}?", quote(meant.as_ref()));
        }
        self
    }

    pub fn older_than_the_base(self) -> Self {
        Self { is_old: true, ..self }
    }

    pub fn moved(mut self, to: &str, is_sure: bool) -> Self {
        let how = if is_sure { "it is now" } else { "it may now be" };
        self.place.message += &format!("; {how} {}", quote(to));
        self
    }

    /// Gives it a fix, unless `new` would need escaping in Markdown or a shell, or redaction.
    pub fn replacing(mut self, span: Span, new: &str, is_safe: bool) -> Self {
        let is_plain = !new.contains(|c: char| c.is_whitespace() || "()<>`\"'\\|;&$*".contains(c))
            && shorten(new, new.len()) == new;
        self.fix = is_plain.then(|| Fix { edits: vec![(span, new.into())], is_safe }.into());
        self
    }

    /// Suggests what was meant. If the span starts with what was `written`, that also gives a fix.
    pub fn guessing(self, text: &Text, written: &str, meant: Option<impl AsRef<str>>) -> Self {
        let found = self.place.span.and_then(|span| text.at(span).get(..written.len()));
        match found.filter(|&found| found == written).zip(meant.as_ref()) {
            Some((found, new)) => self.replacing(text.span_of(found), new.as_ref(), false),
            None => self,
        }
        .suggesting(meant)
    }

    /// The same, with a fix that is safe where the two differ only in case.
    pub fn correcting(self, text: &Text, written: &str, meant: Option<impl AsRef<str>>) -> Self {
        let is_safe = meant.as_ref().is_some_and(|meant| fold(meant.as_ref()) == fold(written));
        let mut finding = self.guessing(text, written, meant);
        finding.fix.iter_mut().for_each(|fix| fix.is_safe = is_safe);
        finding
    }

    pub fn see_also(
        mut self,
        path: &RepoPath,
        line: impl Into<Option<u32>>,
        message: impl Into<String>,
    ) -> Self {
        self.related.push(Place::new(path, line.into(), message.into()));
        self
    }
}

/// The most findings that one check keeps of one file.
pub const MAX_FINDINGS: usize = 50_000;

/// All that one check found, and all that it had to leave out.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub findings: Vec<Finding>,
    pub gaps: BTreeMap<&'static Gap, usize>,
    /// The files that have more than [`MAX_FINDINGS`], of which the rest were dropped.
    pub flooded: BTreeSet<RepoPath>,
}

impl Outcome {
    pub fn skipped(why: &'static Gap) -> Self {
        Self { gaps: [(why, 1)].into(), ..Self::default() }
    }

    pub fn report(&mut self, finding: Finding) {
        let (path, count) = (&finding.place.path, self.findings.len());
        let is_full = count >= MAX_FINDINGS
            && [count - MAX_FINDINGS, count - 1]
                .iter()
                .all(|&at| self.findings[at].place.path == *path);
        if is_full {
            self.flooded.insert(finding.place.path);
        } else {
            self.findings.push(finding);
        }
    }

    pub fn leave_out(&mut self, why: &'static Gap, count: usize) {
        if count > 0 {
            *self.gaps.entry(why).or_default() += count;
        }
    }

    pub fn fails(&self) -> bool {
        self.findings.iter().any(|finding| finding.code.severity == Severity::Fail)
    }

    pub fn failures(self) -> impl Iterator<Item = Finding> {
        self.findings.into_iter().filter(|finding| finding.code.severity == Severity::Fail)
    }

    pub fn merge(mut self, other: Self) -> Self {
        self.findings.extend(other.findings);
        self.flooded.extend(other.flooded);
        for (why, count) in other.gaps {
            self.leave_out(why, count);
        }
        self
    }
}

impl Extend<Finding> for Outcome {
    fn extend<I: IntoIterator<Item = Finding>>(&mut self, findings: I) {
        findings.into_iter().for_each(|finding| self.report(finding));
    }
}

impl FromIterator<Finding> for Outcome {
    fn from_iter<I: IntoIterator<Item = Finding>>(findings: I) -> Self {
        Self { findings: findings.into_iter().collect(), ..Self::default() }
    }
}
