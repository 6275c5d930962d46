//! INV-6: whatever an instruction file imports is loaded.

use std::collections::{BTreeMap, VecDeque};

use foldhash::{HashMap, HashSet};

use super::repairs;
use super::rule::{Rule, Run};
use super::subject::Subject;
use crate::agents::location::{self, Kind};
use crate::base::cycles;
use crate::base::path::RepoPath;
use crate::base::printable::quote;
use crate::model::citations::tense::{self, Exemption};
use crate::model::workspace::memory::Content;
use crate::model::workspace::tree::Target;
use crate::report::finding::{Code, Finding, Fix, Outcome};
use crate::report::gap;
use crate::syntax::destination;
use crate::syntax::document::Document;
use crate::syntax::kind::has_known_ending;
use crate::syntax::markdown::mention::Mention;
use crate::syntax::project::is_manifest;

pub static RULE: Rule = Rule {
    id: "INV-6",
    title: "imports",
    codes: &[&BROKEN_IMPORT, &IMPORT_CYCLE],
    manual: include_str!("imports.md"),
    run: Run::Invariant(run),
};

static BROKEN_IMPORT: Code = Code::warn(
    "broken-import",
    "An `@path` in an instruction file names no file, or will not be loaded.",
    "Correct the path, and end it with a space or the line. If it is no import, put it in backticks.",
)
.denied_when_new();
static IMPORT_CYCLE: Code = Code::warn(
    "import-cycle",
    "Instruction files import each other in a circle.",
    "Remove one of the imports.",
)
.denied_when_new()
.shared();

struct Import<'a> {
    from: &'a Document,
    mention: &'a Mention,
    to: &'a Document,
}

fn run(subject: &Subject) -> Outcome {
    let memory = subject.memory;
    let (mut outcome, mut imports) = (Outcome::default(), Vec::new());
    // Memory files are expanded, and so is what they import. Rules, commands and skills only point
    // the agent at a file, which it finds more loosely and which may well point back.
    let instructions = memory.instructions(&subject.scope.kinds);
    let roots =
        subject.scope.files.roots.iter().filter(|path| location::project_of(path).is_none());
    let roots: BTreeMap<_, _> = roots.map(|path| (path.clone(), Kind::Instruction)).collect();
    let expanded: HashSet<&RepoPath> =
        memory.instructions(&roots).into_iter().map(|document| &document.path).collect();
    for from in instructions {
        let is_expanded = expanded.contains(&from.path);
        for mention in &from.body.mentions {
            match memory.import_target(from, mention) {
                Target::File(file) => {
                    if subject.scope.files.plain.contains(&from.path)
                        && subject.scope.covers(&from.path)
                        && memory.import(from, mention.path()) == Target::Missing
                    {
                        outcome.extend(broken(subject, from, mention, &Target::Missing, true));
                    }
                    let to = memory.document(&file).filter(|_| is_expanded);
                    imports.extend(to.map(|to| Import { from, mention, to }));
                }
                target if subject.scope.covers(&from.path) => {
                    match broken(subject, from, mention, &target, is_expanded) {
                        Some(_) if !is_expanded && is_a_guess(from, mention) => {
                            outcome.leave_out(&gap::OPTIONAL_MENTION, 1);
                        }
                        finding => outcome.extend(finding),
                    }
                }
                _ => {}
            }
        }
    }
    outcome.extend(binaries(subject));
    imports.sort_by_key(|import| (&import.from.path, import.mention.line));
    let in_scope = |import: &&Import| subject.scope.covers(&import.from.path);
    for cycle in cycles::among(&imports, |import| (&import.from.path, &import.to.path)) {
        let Some(import) = cycle.iter().copied().find(in_scope) else { continue };
        let finding = at(&IMPORT_CYCLE, import.from, import.mention, "leads back to this file");
        let back = cycle
            .iter()
            .find(|back| back.to.path == import.from.path && back.from.path != import.from.path);
        outcome.report(back.into_iter().fold(
            finding.about([cycle.len().to_string()]),
            |finding, back| {
                finding.see_also(&back.from.path, back.mention.line, "it is imported here")
            },
        ));
    }
    for import in too_deep(subject, roots.keys(), &imports).into_iter().filter(in_scope) {
        let why = "is too many imports deep to be loaded";
        outcome.report(at(&BROKEN_IMPORT, import.from, import.mention, why));
    }
    outcome
}

/// A command for any project asks for each manifest that one may have, or says "if it exists".
fn is_a_guess(document: &Document, mention: &Mention) -> bool {
    let name = mention.bare();
    (!name.contains('/') && is_manifest(&name.into()))
        || tense::of_place(document, mention.span.range().start) == Some(Exemption::Optional)
}

/// In any dialect, and from any text that is expanded.
fn binaries(subject: &Subject) -> Vec<Finding> {
    let (memory, mut seen) = (subject.memory, HashSet::default());
    let findings = subject.scope.files.edges.iter().filter_map(|edge| {
        let is_binary = matches!(memory.others.get(&edge.to), Some(Content::Binary(_)));
        let is_reported = is_binary
            && location::project_of(&edge.from).is_none()
            && subject.scope.admits(&edge.from);
        let (document, span) = memory.text(&edge.from).zip(edge.import).filter(|_| is_reported)?;
        let message = format!(
            "{} is a binary file, and only text can be imported",
            quote(document.text.at(span))
        );
        seen.insert((&edge.from, span.range().start))
            .then(|| BROKEN_IMPORT.at(document, span, message).about([edge.to.name()]))
    });
    findings.collect()
}

fn at(code: &'static Code, document: &Document, mention: &Mention, why: &str) -> Finding {
    let written = format!("@{}", mention.word);
    let finding = code.at(document, mention.span, format!("{} {why}", quote(&written)));
    finding.about(mention.path().rsplit('/').next())
}

/// The fault of a mention that leads to no file, if it is meant as an import.
fn broken(
    subject: &Subject,
    document: &Document,
    mention: &Mention,
    target: &Target,
    is_expanded: bool,
) -> Option<Finding> {
    let fault = |why: &str| Some(at(&BROKEN_IMPORT, document, mention, why));
    let bare = mention.bare();
    let written = document.text.narrow(mention.span, bare);
    let is_exact = document.text.at(written) == bare;
    let is_relative = bare.starts_with("./") || bare.starts_with("../");
    match (target, subject.memory.import(document, bare)) {
        (Target::Outside | Target::Unlisted(_), _) => None,
        // A personal file is kept out of Git.
        (_, Target::Missing) if bare.contains(".local.") => None,
        (_, Target::Missing) if subject.ignored(document.path.parent(), &bare.into()).is_some() => {
            None
        }
        _ if destination::is_blank(bare) || subject.scope.is_sample(&document.path) => None,
        (_, Target::File(_)) if is_expanded => {
            let finding = fault(
                "is not loaded by every agent, since some take the punctuation for part of the path",
            )?;
            // A space before closing emphasis would undo it.
            let is_safe =
                !document.text.as_str()[written.range().end..].starts_with(['*', '_', '~']);
            let edits = vec![(written, format!("{bare} "))];
            Some(Finding { fix: is_exact.then(|| Fix { edits, is_safe }.into()), ..finding })
        }
        (_, Target::Folder(_)) if is_expanded && is_relative => {
            fault("is a folder, and only a file can be imported")
        }
        (_, Target::Missing | Target::Loop) => {
            let has_extension = has_known_ending(bare);
            let is_found = || !is_expanded && subject.files.ending_in(bare).is_some();
            let is_package = mention.package_scope(&document.text).is_some_and(|scope| {
                matches!(subject.memory.import(document, scope), Target::Missing)
            });
            if !(is_relative || has_extension) || is_package || is_found() {
                return None;
            }
            let finding = fault("names no file")?;
            let folder = document.path.parent();
            let from = location::project_of(&document.path).into_iter().chain([folder]);
            let moved = from.rev().find_map(|folder| {
                Some((folder, repairs::moved(subject, document, mention.line, folder, bare, bare)?))
            });
            Some(match moved {
                Some((folder, moved)) if is_exact => {
                    let new = moved.to.seen_from(folder);
                    let dot =
                        if bare.starts_with("./") && !new.starts_with("../") { "./" } else { "" };
                    finding.moved(&new, moved.is_sure).replacing(
                        written,
                        &[dot, &new].concat(),
                        moved.is_sure && !new.contains('#'),
                    )
                }
                _ => repairs::guessed(subject, finding, &document.text, folder, "@", bare),
            })
        }
        _ => None,
    }
}

/// The imports at which every agent has given up.
fn too_deep<'a, 'r>(
    subject: &Subject,
    roots: impl Iterator<Item = &'r RepoPath>,
    imports: &'a [Import],
) -> Vec<&'a Import<'a>> {
    let mut outgoing: HashMap<&RepoPath, Vec<&Import>> = HashMap::default();
    imports.iter().for_each(|import| outgoing.entry(&import.from.path).or_default().push(import));
    let roots = roots
        .filter_map(|path| Some((&subject.memory.opened(path)?.path, location::import_hops(path))));
    let (mut waiting, mut hops_left): (VecDeque<_>, HashMap<_, _>) =
        (roots.collect(), HashMap::default());
    while let Some((path, hops)) = waiting.pop_front() {
        if hops_left.get(path).is_none_or(|&known| known < hops) {
            hops_left.insert(path, hops);
            let next = outgoing.get(path).into_iter().flatten().filter(|_| hops > 0);
            waiting.extend(next.map(|import| (&import.to.path, hops - 1)));
        }
    }
    let is_loaded = |document: &Document| hops_left.contains_key(&document.path);
    imports.iter().filter(|import| is_loaded(import.from) && !is_loaded(import.to)).collect()
}
