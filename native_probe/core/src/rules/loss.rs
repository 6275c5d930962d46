//! CHG-1: a change does not make memory disappear.

use std::cell::LazyCell;
use std::collections::HashSet;

use rayon::prelude::*;

use super::comparison::Comparison;
use super::rule::{Rule, Run};
use super::secrets;
use crate::agents::location::Kind;
use crate::base::path::RepoPath;
use crate::base::printable::{quote, shorten};
use crate::base::time::Moment;
use crate::model::change::edit::Edit;
use crate::model::change::lines::{Line, lines};
use crate::model::change::matching::Pool;
use crate::model::change::{placeholder, routine};
use crate::report::finding::{Code, Finding, Hook, Loss, LossKind, Outcome};
use crate::syntax::document::Document;
use foldhash::fast::RandomState;

pub static RULE: Rule = Rule {
    id: "CHG-1",
    title: "lost memory",
    codes: &[&LOST_MEMORY, &SHRUNK_MEMORY],
    manual: include_str!("loss.md"),
    run: Run::Change(run),
};

static LOST_MEMORY: Code = Code::warn(
    "lost-memory",
    "An instruction file or note is wiped, a log's section is overwritten, or a placeholder stands for text, and that text is nowhere else.",
    "Restore the text from the base and add to it. An agent often overwrites a file that it meant to extend.",
)
.guarding()
.in_hook(Hook::Refuse);
static SHRUNK_MEMORY: Code = Code::warn(
    "shrunk-memory",
    "A document is deleted or loses at least ten lines and half its text, a short one is replaced, or a log loses a section, and that text is nowhere else.",
    "Check that the text is no longer needed. If it is, restore it, or move it to a file that this one links to.",
)
.in_hook(Hook::Refuse);

const LEAST_LINES: usize = 10;
/// Replacing fewer lines than this is how a short memory is corrected.
const LEAST_WIPED_LINES: usize = 3;
/// Where Git may have no copy of the text, to lose this many lines and half of it is enough.
const LEAST_STRICT_LINES: usize = 2;
/// There, so is this many letters and digits in a document of any length: one long paragraph.
const LEAST_STRICT_SIZE: usize = 300;
/// How many of the lost lines a hook is given, and how much of each.
const QUOTED: (usize, usize) = (100, 400);
/// A run of this many words that turns up in added text shows that its line was moved or reworded.
const RUN: usize = 3;
/// A document whose removed text has copies of more than this many times the rest was itself a copy.
const MOST_COPIED: usize = 2;
/// How many lost sections a finding names.
const MAX_NAMED: usize = 12;
/// A dated log may be deleted once it is this old.
const PRUNED_AFTER_DAYS: i32 = 7;
/// A document other than a note that gains more lines than this was rewritten, and not wiped.
const MOST_LINES_GAINED: usize = 5;

fn size(lines: &[&Line]) -> usize {
    lines.iter().flat_map(|line| &line.words).map(String::len).sum()
}

fn run(change: &Comparison) -> Outcome {
    find(change, change.head.refused.wipes).into_iter().collect()
}

/// The documents whose loss is reported whether or not Git has a copy.
pub(super) fn paths(change: &Comparison) -> HashSet<RepoPath> {
    find(change, false).into_iter().map(|finding| finding.place.path).collect()
}

/// `is_strict` is for text of which Git may have no copy.
fn find(change: &Comparison, is_strict: bool) -> Vec<Finding> {
    let rewritten: HashSet<_> = change.set.rewrites().iter().map(|rewrite| rewrite.path).collect();
    let edits: Vec<&Edit> = change.set.edits().collect();
    let watched = edits.into_par_iter().filter(|edit| !rewritten.contains(edit.path()));
    // Each step explains away more lines and costs more, so each runs only on what is left.
    let is_loss =
        |(edit, lost): &(&Edit, Vec<&Line>)| judge(change, edit, lost, &[], is_strict).is_some();
    let mut losses: Vec<_> =
        watched.map(|edit| (edit, edit.lines().removed.iter().collect())).filter(is_loss).collect();
    if !losses.is_empty() {
        forget_moved(change, &mut losses);
        losses.retain(is_loss);
    }
    if losses.is_empty() {
        return Vec::new();
    }
    let kept = copies(change, &losses);
    let findings = losses.into_iter().filter_map(|(edit, removed)| {
        let (mut copied, lost): (Vec<_>, Vec<_>) =
            removed.into_iter().partition(|line| kept.contains(&line.words));
        // To remove a copy of another document is tidying, even if a few lines of its own go with it.
        if size(&copied) > MOST_COPIED * size(&lost) {
            copied.clear();
        }
        judge(change, edit, &lost, &copied, is_strict)
    });
    findings.collect()
}

/// Drops the lines that have most of their words in text that the change adds anywhere.
fn forget_moved(change: &Comparison, losses: &mut [(&Edit, Vec<&Line>)]) {
    fn stream<'a>(lines: impl IntoIterator<Item = &'a Line>) -> Vec<&'a str> {
        lines.into_iter().flat_map(|line| &line.words).map(String::as_str).collect()
    }
    let arrivals: Vec<&Edit> = change.set.arrivals().map(|(_, edit)| edit).collect();
    let added: Vec<_> = arrivals.into_par_iter().map(|edit| stream(&edit.lines().added)).collect();
    let mut runs: Pool<&[&str]> = added.iter().flat_map(|words| words.windows(RUN)).collect();
    let removed: Vec<_> = losses.iter().map(|(_, lost)| stream(lost.iter().copied())).collect();
    for ((_, lost), words) in losses.iter_mut().zip(&removed) {
        let mut is_found = vec![false; words.len()];
        for (at, run) in words.windows(RUN).enumerate() {
            if runs.take(&run) {
                is_found[at..at + RUN].fill(true);
            }
        }
        let mut is_found = is_found.into_iter();
        lost.retain(|line| {
            let found = is_found.by_ref().take(line.words.len()).filter(|&found| found).count();
            3 * found < 2 * line.words.len()
        });
    }
}

/// The words of those lines that some document of the head has word for word.
fn copies(
    change: &Comparison,
    losses: &[(&Edit, Vec<&Line>)],
) -> HashSet<Vec<String>, RandomState> {
    let wanted: HashSet<&[String], RandomState> =
        losses.iter().flat_map(|(_, lost)| lost).map(|line| &line.words[..]).collect();
    let documents: Vec<&Document> = change.head.memory.documents().collect();
    let found = documents
        .into_par_iter()
        .flat_map_iter(lines)
        .filter(|line| wanted.contains(&line.words[..]));
    found.map(|line| line.words).collect()
}

/// The `copied` lines are gone too, and stand elsewhere. They count neither as lost nor as kept,
/// or a line that every log has would hide that one was overwritten.
fn judge(
    change: &Comparison,
    edit: &Edit,
    removed: &[&Line],
    copied: &[&Line],
    is_strict: bool,
) -> Option<Finding> {
    let kind = change.base.scope.kind(&edit.old.path);
    let placeholder = LazyCell::new(|| placeholder::added(edit.old, edit.new?));
    // Most edits are this small, and the search for secrets takes time.
    let is_slight = removed.len() < LEAST_WIPED_LINES && !is_strict && kind != Some(Kind::Log);
    let is_pruned = !is_strict && edit.new.is_none() && is_old_log(change, edit.old, kind);
    if removed.is_empty() || is_pruned || (is_slight && placeholder.is_none()) {
        return None;
    }
    // Taking a secret out of a note is no loss.
    let secrets = secrets::lines(edit.old);
    let is_text = |line: &&Line| !secrets.contains(&line.number);
    let all: Vec<Line> = lines(edit.old).collect();
    let mut all: Vec<&Line> = all.iter().filter(is_text).collect();
    let total = all.len();
    all.retain(|line| copied.binary_search_by_key(&line.number, |it| it.number).is_err());
    let lost: Vec<&Line> = removed.iter().copied().filter(is_text).collect();
    let added: Vec<&Line> = edit.lines().added.iter().collect();

    let share = format!("{} of its {total} lines of text", lost.len());
    let shrinks = size(&lost) > size(&added) || lost.len() >= LEAST_WIPED_LINES;
    let sections = lost_sections(edit, &all, &lost);
    let (is_lost, message, how) = match placeholder.filter(|_| shrinks) {
        Some(line) => (
            // Amid much new text, such a line may well be meant as it is written.
            size(&lost) > size(&added) || 2 * size(&lost) >= size(&all),
            format!("a placeholder on line {line} stands for {share}"),
            LossKind::Placeholder,
        ),
        None => {
            let is_mostly_new = added.len() >= LEAST_WIPED_LINES
                && 2 * size(&added) >= size(&all) - size(&lost) + size(&added);
            let is_rewrite =
                kind != Some(Kind::Log) && (is_mostly_new || 2 * size(&added) >= size(&lost));
            let is_routine =
                LazyCell::new(|| routine::explains(edit, kind, &lost, change.head.memory));
            if !is_reported(edit, kind, &all, &lost, &sections, is_strict)
                && (!is_replaced(edit, kind, &all, &lost) || *is_routine)
            {
                return None;
            }
            let deleting = if edit.new.is_some() { "" } else { "deleting " };
            (
                is_overwritten(edit, kind, &all, &lost, &sections, is_strict) && !*is_routine,
                format!("{deleting}this document loses {share}"),
                if is_rewrite { LossKind::Rewrite } else { LossKind::Drop },
            )
        }
    };
    let quoted = lost.iter().take(if is_strict { QUOTED.0 } else { 0 });
    let lines = quoted.map(|line| shorten(edit.old.text.line(line.number), QUOTED.1)).collect();
    let code = if is_lost { &LOST_MEMORY } else { &SHRUNK_MEMORY };
    let finding = code
        .in_file(edit.path(), message + &named(edit, kind, &sections))
        .about(removed.iter().flat_map(|line| &line.words));
    Some(Finding {
        loss: Some(Loss { from: edit.old.path.clone(), kind: how, lines }.into()),
        ..finding
    })
}

/// Whether a name starts with a date of more than a week ago.
fn is_old_log(change: &Comparison, old: &Document, kind: Option<Kind>) -> bool {
    let day = old.path.name().get(..10).and_then(|date| date.parse::<Moment>().ok());
    kind == Some(Kind::Log)
        && day.is_some_and(|day| day.plus_days(PRUNED_AFTER_DAYS).precedes(change.head.now))
}

/// Whether the loss has the shape of a write that was meant to add, or of a file that was emptied.
fn is_overwritten(
    edit: &Edit,
    kind: Option<Kind>,
    all: &[&Line],
    lost: &[&Line],
    sections: &[&str],
    is_strict: bool,
) -> bool {
    let Some(new) = edit.new else { return false };
    let gained = edit.lines().added.len();
    match kind {
        Some(Kind::Instruction) | None => {
            is_wiped(edit, all, lost, is_strict) && gained <= MOST_LINES_GAINED
        }
        Some(Kind::Note) => is_wiped(edit, all, lost, is_strict),
        Some(Kind::Log) => {
            // A section that keeps its heading was brought up to date.
            let kept: HashSet<&str> =
                new.body.outline.headings.iter().map(|it| it.text.as_str()).collect();
            let is_replaced = |name: &&str| {
                !name.is_empty() && !kept.contains(name) && !routine::is_passing(name)
            };
            let is_all = !sections.is_empty() && 5 * size(lost) >= 4 * size(all);
            let is_much = 3 * size(lost) >= size(all) && sections.iter().any(is_replaced);
            is_all || (is_much && routine::has_new_heading(edit.old, new))
        }
        _ => false,
    }
}

/// The end of a message, which names the lost sections. A document's only heading is its title.
fn named(edit: &Edit, kind: Option<Kind>, sections: &[&str]) -> String {
    let names = Vec::from_iter(sections.iter().filter(|name| !name.is_empty()));
    if names.is_empty() || (edit.old.body.outline.headings.len() == 1 && kind != Some(Kind::Log)) {
        return String::new();
    }
    let mut shown = Vec::from_iter(names.iter().take(MAX_NAMED).map(|name| quote(name)));
    if names.len() > MAX_NAMED {
        shown.push(format!("{} more", names.len() - MAX_NAMED));
    }
    let last = shown.pop().unwrap_or_default();
    match shown.is_empty() {
        true => format!(", with the section {last}"),
        false => format!(", with the sections {} and {last}", shown.join(", ")),
    }
}

/// Whether the loss is large enough to report.
fn is_reported(
    edit: &Edit,
    kind: Option<Kind>,
    all: &[&Line],
    lost: &[&Line],
    sections: &[&str],
    is_strict: bool,
) -> bool {
    if kind == Some(Kind::Volatile) || lost.is_empty() {
        return false;
    }
    let is_log = kind == Some(Kind::Log);
    let least = if is_strict { LEAST_STRICT_LINES } else { LEAST_LINES };
    let is_large = (lost.len() >= least && 2 * size(lost) >= size(all))
        || (is_strict && size(lost) >= LEAST_STRICT_SIZE);
    is_large
        || (is_log && !sections.is_empty())
        || ((kind.is_some() || is_strict) && !is_log && is_wiped(edit, all, lost, is_strict))
}

/// Whether other text, however much, stands in the place of nearly all of a note or an instruction file.
fn is_replaced(edit: &Edit, kind: Option<Kind>, all: &[&Line], lost: &[&Line]) -> bool {
    matches!(kind, Some(Kind::Instruction | Kind::Note))
        && edit.new.is_some()
        && is_wiped(edit, all, lost, true)
}

/// Whether nearly all of a body is gone. Unless `is_strict`, the document must stay, with little in it.
fn is_wiped(edit: &Edit, all: &[&Line], lost: &[&Line], is_strict: bool) -> bool {
    let header =
        |lines: &[&Line]| lines.partition_point(|line| line.number < edit.old.header.body_line);
    let (had, gone) = (&all[header(all)..], &lost[header(lost)..]);
    let is_emptied = |new: &Document| {
        let added = edit.lines().added.iter().filter(|line| line.number >= new.header.body_line);
        2 * size(&added.collect::<Vec<_>>()) <= size(gone)
    };
    gone.len() >= LEAST_WIPED_LINES
        && 5 * size(gone) >= 4 * size(had)
        && (is_strict || edit.new.is_some_and(is_emptied))
}

/// The heading of each section that has lost nearly all its text. That of the opening is empty.
fn lost_sections<'a>(edit: &Edit<'a>, all: &[&Line], lost: &[&Line]) -> Vec<&'a str> {
    let headings = &edit.old.body.outline.headings;
    let starts = [("", edit.old.header.body_line)]
        .into_iter()
        .chain(headings.iter().map(|heading| (heading.text.as_str(), heading.last_line + 1)));
    let ends = headings.iter().map(|heading| heading.line).chain([u32::MAX]);
    let added: HashSet<&String> = edit.lines().added.iter().flat_map(|line| &line.words).collect();
    let sections = starts.zip(ends).filter_map(|((heading, start), end)| {
        let within = |lines: &'_ [&Line]| {
            lines.partition_point(|line| line.number < start)
                ..lines.partition_point(|line| line.number < end.max(start))
        };
        let (had, gone) = (&all[within(all)], &lost[within(lost)]);
        // A section of a few words has no run left once one of them is corrected.
        let words: Vec<&String> = gone.iter().flat_map(|line| &line.words).collect();
        let is_corrected = words.len() <= 3 * RUN
            && 2 * words.iter().filter(|word| added.contains(*word)).count() >= words.len();
        (!is_corrected && 5 * size(gone) >= 4 * size(had)).then_some(heading)
    });
    sections.collect()
}
