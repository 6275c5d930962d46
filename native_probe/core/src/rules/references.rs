//! CHG-4: what a change removed is no longer cited, be it this change or one in the history.

use std::cell::LazyCell;

use foldhash::HashSet;

use super::comparison::Comparison;
use super::repairs;
use super::rule::{Rule, Run};
use super::subject::Subject;
use crate::base::near;
use crate::base::path::RepoPath;
use crate::base::printable::quote;
use crate::model::citations::cited::{Reading, readings};
use crate::model::citations::commands::Commands;
use crate::model::citations::passing::Passing;
use crate::model::history::History;
use crate::model::history::removal::Removal;
use crate::model::powers::power::{Kind, Power};
use crate::model::workspace::tree::{Listing, Target};
use crate::report::finding::{Code, Finding, Outcome};
use crate::report::gap;
use crate::syntax::citation::{self, Citation, Cited, Command, Form, Runs};
use crate::syntax::document::Document;
use crate::syntax::kind::has_known_ending;
use crate::syntax::manifest::Manifest;

pub static RULE: Rule = Rule {
    id: "CHG-4",
    title: "references",
    codes: &[&STALE_REFERENCE],
    manual: include_str!("references.md"),
    run: Run::Past(run),
};

static STALE_REFERENCE: Code = Code::warn(
    "stale-reference",
    "A document cites a path, glob or command that this change or an earlier commit removed, or a hook runs a script that is not there.",
    "Cite what took its place, or remove the passage. After a rename, `memory-ci check --fix` does it.",
);

/// How many of the files that a glob or folder once held are looked for in one commit.
const MAX_PROOFS: usize = 32;

fn run(head: &Subject, change: Option<&Comparison>) -> Outcome {
    let mut outcome = in_documents(head, change);
    outcome.extend(missing_scripts(head, change));
    outcome
}

/// No history is needed for these: a hook cannot mean a script as an example.
fn missing_scripts(head: &Subject, change: Option<&Comparison>) -> Vec<Finding> {
    let old = change.into_iter().flat_map(|change| change.base.scope.files.all_powers());
    let (mut was_missing, mut guarded) = (HashSet::default(), HashSet::default());
    for power in old {
        was_missing.extend(&power.reach.missing);
        guarded.extend(power.reach.code.keys().filter(|_| power.is_guard));
    }
    let is_live = |power: &&Power| {
        // An editor shows a task that fails, whereas an agent goes on without its hook.
        power.kind == Kind::Hook
            && !power.key.starts_with("tasks")
            && head.answers_for(&power.file)
            && !head.scope.is_sample(&power.file)
    };
    let mut seen = HashSet::default();
    let scripts = (head.scope.files.all_powers().filter(is_live))
        .flat_map(|power| power.reach.missing.iter().map(move |script| (power, script)))
        // The loss of a guard's script is `permission-widened`.
        .filter(|&(_, script)| !head.ignoring.ignores(script) && !guarded.contains(script))
        .filter(|&(power, script)| seen.insert((&power.file, script)));
    let findings = scripts.filter_map(|(power, script)| {
        let message = format!("this runs {}, which is not there", quote(script.as_str()));
        let finding = STALE_REFERENCE.at(head.memory.text(&power.file)?, power.span, message);
        Some(Finding { is_old: was_missing.contains(script), ..finding.about([script.as_str()]) })
    });
    findings.collect()
}

fn in_documents(head: &Subject, change: Option<&Comparison>) -> Outcome {
    let (tree, history) = (&head.memory.tree, head.memory.history.as_deref());
    let removing = change.filter(|change| {
        let base = change.base.memory;
        base.manifests != head.memory.manifests || base.tree.beyond(tree).next().is_some()
    });
    if removing.is_none() && history.is_none() {
        return Outcome::default();
    }
    head.each_document(|document, outcome| {
        let path = &document.path;
        let exists = |name: &str| {
            path.ancestors().any(|folder| {
                matches!(tree.follow(folder, &name.into()), Target::File(_) | Target::Folder(_))
            })
        };
        let old = change.and_then(|change| {
            let edited = change.set.arrival(path).map(|edit| edit.old);
            edited.or_else(|| change.base.memory.document(path))
        });
        let passing = Passing::new(head.memory, head.scope, document, old);
        let former_paths = LazyCell::new(|| {
            history.map(|history| Vec::from_iter(history.former_paths(path))).unwrap_or_default()
        });
        // One finding for a tree's folder stands for all that is drawn below it.
        let mut gone_folder: Option<RepoPath> = None;
        for citation in &citation::all(document, &exists) {
            if let Cited::Command(command) = citation.cited {
                let finding = removing
                    .and_then(|change| removed_command(change, document, citation, command));
                match finding.as_ref().and_then(|_| passing.at_the_change(citation)) {
                    Some(exemption) => outcome.leave_out(gap::of(exemption), 1),
                    None => outcome.extend(finding),
                }
                continue;
            }
            let is_entry = citation.cited == Cited::Path(Form::Tree);
            if is_entry
                && gone_folder.as_ref().is_some_and(|folder| {
                    RepoPath::from(&*citation.within).is_within(folder.as_str())
                })
            {
                continue;
            }
            let Some(missing) = Missing::new(head, document, citation) else { continue };
            let finding = match (removing.and_then(|change| missing.in_base(change)), history) {
                (Some(reading), _) => missing.by_this_change(reading).filter(|_| {
                    let exemption = passing.at_the_change(citation);
                    exemption.inspect(|&it| outcome.leave_out(gap::of(it), 1)).is_none()
                }),
                (None, Some(history)) if missing.is_worth_asking() => match passing.today(citation)
                {
                    Some(exemption) => {
                        outcome.leave_out(gap::of(exemption), missing.was_removed(history).into());
                        None
                    }
                    None => {
                        outcome.leave_out(&gap::NO_HISTORY, usize::from(!history.is_whole()));
                        missing
                            .by_a_commit(history, &former_paths)
                            .map(Finding::older_than_the_base)
                    }
                },
                _ => None,
            };
            if is_entry && finding.is_some() {
                gone_folder = Some(RepoPath::from(missing.whole().trim_end_matches('/')));
            }
            outcome.extend(finding);
        }
    })
}

/// A cited path or glob that leads nowhere, however it is read.
struct Missing<'a, 's> {
    subject: &'a Subject<'s>,
    document: &'a Document,
    citation: &'a Citation<'a>,
    readings: Vec<Reading<'a>>,
}

impl<'a, 's> Missing<'a, 's> {
    fn new(
        subject: &'a Subject<'s>,
        document: &'a Document,
        citation: &'a Citation,
    ) -> Option<Self> {
        let (tree, name) = (&subject.memory.tree, citation.name);
        let is_word = !name.contains(['/', '.']) && !name.starts_with(char::is_uppercase);
        if is_word && !matches!(citation.cited, Cited::Glob | Cited::Path(Form::Tree)) {
            return None;
        }
        let readings = readings(tree, &document.path, citation);
        let is_missing =
            !readings.is_empty() && !readings.iter().any(|reading| reading.exists(tree));
        is_missing.then_some(Self { subject, document, citation, readings })
    }

    /// As it is cited, with its parents if it is an entry of a tree.
    fn whole(&self) -> String {
        match self.citation {
            Citation { cited: Cited::Path(Form::Tree), within, name, .. } if !within.is_empty() => {
                format!("{within}/{name}")
            }
            Citation { name, .. } => (*name).into(),
        }
    }

    /// Whether it is right all the same. Git ignores a file that is now generated. A bare name is
    /// right wherever its file went, and a script may run in any folder.
    fn is_excused(&self, reading: &Reading, is_old: bool) -> bool {
        let Citation { cited, name, .. } = *self.citation;
        let is_loose = match cited {
            Cited::Path(Form::Tree) | Cited::Glob => false,
            form => !name.contains('/') || (is_old && form == Cited::Path(Form::Fence)),
        };
        let inside = RepoPath::within(reading.path.as_str(), "any");
        [&reading.path, &inside].into_iter().any(|path| self.subject.memory.ignores(path))
            || (is_loose && self.subject.files.has_tail(name))
    }

    fn in_base(&self, change: &Comparison) -> Option<&Reading<'a>> {
        let tree = &change.base.memory.tree;
        let may_be_folder = self.citation.name.contains('/')
            || !matches!(self.citation.cited, Cited::Path(Form::Span | Form::Fence));
        self.readings.iter().find(|reading| match tree.follow("", &reading.path) {
            Target::File(_) => true,
            Target::Folder(_) => may_be_folder && reading.exists(tree),
            _ => false,
        })
    }

    fn by_this_change(&self, reading: &Reading) -> Option<Finding> {
        let (memory, name) = (self.subject.memory, self.citation.name);
        let finding = self.finding(format!("this change removes {}", self.what()));
        let removal = memory.history.as_ref().and_then(|history| {
            history.removal_of(&memory.tree, &reading.path, |file| reading.means(file), None)
        });
        (!self.is_excused(reading, false)).then(|| {
            match removal.filter(|removal| removal.moved.is_some()) {
                Some(removal) => self.with_move(finding, reading, &removal),
                None if matches!(self.citation.cited, Cited::Glob | Cited::Path(Form::Tree)) => {
                    finding
                }
                None => repairs::guessed(self.subject, finding, &self.document.text, "", "", name),
            }
        })
    }

    /// Reading the history takes time, and most words with a dot are no paths.
    fn is_worth_asking(&self) -> bool {
        let Citation { cited, name, .. } = *self.citation;
        name.contains('/')
            || has_known_ending(name)
            || matches!(cited, Cited::Glob | Cited::Path(Form::Tree))
    }

    /// Enough to count it. To prove it would take a search for when its line was written.
    fn was_removed(&self, history: &History) -> bool {
        self.readings.iter().any(|reading| {
            history.removed(&reading.path).any(|file| reading.means(file))
                && !self.is_excused(reading, true)
        })
    }

    fn by_a_commit(&self, history: &History, former_paths: &[&RepoPath]) -> Option<Finding> {
        let tree = &self.subject.memory.tree;
        // The folder around the document may have moved since.
        let former = former_paths.iter().flat_map(|path| readings(tree, path, self.citation));
        let former: Vec<_> = former.filter(|reading| !reading.exists(tree)).collect();
        let Citation { name, line, .. } = *self.citation;
        let origin = LazyCell::new(|| {
            history.origin(&self.document.path, self.document.text.line(line), name)
        });
        let reading = self.readings.iter().chain(&former).find(|reading| {
            let mut files =
                history.removed(&reading.path).filter(|file| reading.means(file)).take(MAX_PROOFS);
            files.any(|file| origin.as_ref().is_some_and(|origin| origin.had(reading.proof(file))))
        })?;
        if self.is_excused(reading, true) {
            return None;
        }
        let removal = history.removal_of(
            &self.subject.memory.tree,
            &reading.path,
            |file| reading.means(file),
            origin.as_ref(),
        )?;
        let verb = if removal.moved.as_ref().is_some_and(|moved| moved.is_sure) {
            "moved"
        } else {
            "removed"
        };
        Some(self.with_move(
            self.finding(format!("{} {verb} {}", removal.commit, self.what())),
            reading,
            &removal,
        ))
    }

    fn what(&self) -> String {
        let what = if self.citation.cited == Cited::Glob {
            "the last file that matches"
        } else {
            "the path"
        };
        format!("{what} {}", quote(&self.whole()))
    }

    fn finding(&self, message: String) -> Finding {
        let span = self.document.text.span_of(self.citation.name);
        let what = if self.citation.cited == Cited::Glob { "glob" } else { "path" };
        STALE_REFERENCE.at(self.document, span, message).about([what, &self.whole()])
    }

    fn with_move(&self, finding: Finding, reading: &Reading, removal: &Removal) -> Finding {
        let Some(moved) = &removal.moved else { return finding };
        // What follows a glob's fixed part stays as it is.
        let wildcards =
            self.citation.name.strip_prefix(reading.written).filter(|rest| !rest.is_empty());
        let to = wildcards.map_or(moved.to.to_string(), |rest| format!("{}/{rest}", moved.to));
        let finding = finding.moved(&to, moved.is_sure);
        let text = &self.document.text;
        let Some((new, is_sure)) = reading.respelt(moved, self.citation.cited) else {
            return finding;
        };
        let is_read_so = self.readings.iter().any(|now| now.folder == reading.folder);
        // A line that names the new path too may be telling the two apart.
        let is_named = text.line(self.citation.line).replace(self.citation.name, "").contains(&new);
        finding.replacing(text.span_of(reading.written), &new, is_sure && is_read_so && !is_named)
    }
}

fn removed_command(
    change: &Comparison,
    document: &Document,
    citation: &Citation,
    command: Command,
) -> Option<Finding> {
    let (name, tool) = (citation.name, command.tool);
    let has =
        |manifests: &[&Manifest]| manifests.iter().any(|manifest| manifest.names.contains(name));
    // If no manifest above the document had it, any in the workspace may be meant.
    let is_above =
        command.runs == Runs::Unsaid && has(&change.base.commands().above(&document.path, tool));
    let meant = |commands: &'_ Commands<'_>| -> (bool, bool) {
        let mut meant = if is_above {
            commands.above(&document.path, tool)
        } else {
            commands.meant(&document.path, command, &citation.within)
        };
        if meant.iter().any(|manifest| manifest.is_partial) {
            meant = commands.anywhere(tool);
        }
        (has(&meant), meant.iter().any(|manifest| manifest.can_run(name)))
    };
    let ((had, _), (_, can_run)) = (meant(change.base.commands()), meant(change.head.commands()));
    (had && !can_run).then(|| {
        let all = change.head.commands().anywhere(tool);
        let names = all.iter().flat_map(|manifest| &manifest.names).take(20 * near::NEIGHBOURS);
        let near = near::miss(name, names.map(String::as_str).filter(|other| *other != name));
        let message = format!("this change removes the {} {}", tool.noun(), quote(name));
        let finding = STALE_REFERENCE.at(document, document.text.span_of(name), message);
        finding.about([tool.noun(), name]).guessing(&document.text, name, near)
    })
}
