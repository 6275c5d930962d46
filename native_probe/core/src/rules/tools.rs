//! CHG-15: a cited dependency or package manager that the manifests had is still in them.

use std::sync::{Mutex, PoisonError};

use foldhash::{HashMap, HashSet};

use super::comparison::Comparison;
use super::rule::{Rule, Run};
use super::staleness::{self, Earlier, Judged, Mention};
use super::subject::Subject;
use crate::base::path::RepoPath;
use crate::base::printable::quote;
use crate::model::code::projects::{Entry, Projects, is_evidence};
use crate::report::finding::{Code, Outcome};
use crate::report::gap;
use crate::syntax::claim::tools::{self, Tools};
use crate::syntax::project::table::{Manager, TABLE};
use crate::syntax::project::{Project, is_manifest};

pub static RULE: Rule = Rule {
    id: "CHG-15",
    title: "tools",
    codes: &[&STALE_TOOL],
    manual: include_str!("tools.md"),
    run: Run::Past(run),
};

static STALE_TOOL: Code = Code::warn(
    "stale-tool",
    "A document cites a dependency or a package manager that the manifests had, and that is gone from them.",
    "Name the tool that does this job now, or remove the passage.",
);

fn run(head: &Subject, change: Option<&Comparison>) -> Outcome {
    let (earlier, projects) = (Earlier::new(head, change), &head.memory.projects);
    if projects.is_empty() || (earlier.changed.is_empty() && earlier.history.is_none()) {
        return Outcome::default();
    }
    let (dropped, mut outcome) = (dropped(head, &earlier), Outcome::default());
    let is_cut = earlier.history.is_some_and(|history| !history.is_whole());
    outcome.leave_out(&gap::NO_HISTORY, usize::from(is_cut));
    outcome.merge(head.each_document(|document, outcome| {
        let Tools { packages, managers } = Tools::of(document);
        // Whether a tool is in use is asked once, however often a document cites it.
        let (mut in_use, mut nearest) = (HashMap::default(), HashMap::default());
        for text in packages.into_iter().filter(|name| dropped.contains(&TABLE.key(name))) {
            staleness::note(
                outcome,
                package(projects, &earlier, Mention { document, text }, &mut in_use),
            );
        }
        for (text, cited) in managers {
            let is_rival = |it: &Project| it.manager.is_some_and(|it| it.family == cited.family);
            let nearest: &mut Vec<_> = nearest
                .entry(&cited.family)
                .or_insert_with(|| projects.nearest(&document.path, is_rival));
            staleness::note(
                outcome,
                manager(projects, &earlier, Mention { document, text }, cited, nearest),
            );
        }
    }))
}

/// The dependencies that some manifest has lost since the base, or since the first document.
/// Most cited words are none of these, so no question is asked of their lines.
fn dropped(head: &Subject, earlier: &Earlier) -> HashSet<String> {
    let dropped = Mutex::new(HashSet::default());
    let note = |path: &RepoPath, old: &Project| {
        let now = head.memory.projects.get(path);
        let lost = old.declared.keys().filter(|key| !now.is_some_and(|now| now.uses(key)));
        // A runtime and a package manager are there whether or not a manifest lists them.
        let lost =
            lost.filter(|key| !TABLE.runtimes.contains_key(*key) && TABLE.manager(key).is_none());
        dropped.lock().unwrap_or_else(PoisonError::into_inner).extend(lost.cloned());
    };
    earlier.changed.iter().for_each(|(path, old)| note(path, old));
    if let Some(history) = earlier.history
        && let Some(first) = head.documents().filter_map(|it| history.age_of(&it.path)).max()
    {
        let mut blobs = Vec::from_iter(history.replaced_since(first, is_manifest));
        blobs.sort_unstable();
        history.read(&blobs, |blob, bytes| {
            note(blob.path, &Project::parse(blob.path, Some(bytes.into())))
        });
    }
    dropped.into_inner().unwrap_or_default()
}

fn package(
    projects: &Projects,
    earlier: &Earlier,
    at: Mention,
    in_use: &mut HashMap<String, bool>,
) -> Judged {
    let (key, from) = (TABLE.key(at.text), &at.document.path);
    // A package's own document speaks of that package and of those around it, not of its siblings.
    let above = projects.above(from);
    let home = above.first().map_or("", |(path, _)| path.parent());
    let is_meant = |path: &RepoPath| {
        is_evidence(path, from) && (path.is_within(home) || from.is_within(path.parent()))
    };
    let is_in_use = *in_use.entry(key.clone()).or_insert_with(|| {
        let mut around = above.iter().copied().chain(projects.below(home));
        around.any(|(path, project)| is_meant(path) && project.uses(&key))
    });
    if is_in_use || projects.named_at(at.document, at.line()).iter().any(|(_, it)| it.uses(&key)) {
        return Ok(None);
    }
    let cause = earlier.cause(at, &key, is_meant, |old| old.declared.contains_key(&key))?;
    // To npm, `a_b` is no other spelling of `a-b`.
    let cause = cause.filter(|it| !at.text.contains('_') || it.file.name() != "package.json");
    if cause.is_some() {
        earlier.exemptions.unless_made(at, |made| made.has_package(&key))?;
        if tools::is_in_a_remark(at.document, at.text) {
            return Err(&gap::EXAMPLE_MENTION);
        }
    }
    Ok(cause.map(|cause| {
        let rest = format!("the dependency {} from {}", quote(at.text), quote(cause.file.as_str()));
        cause.finding(&STALE_TOOL, at, "remove", &rest).about([&key])
    }))
}

/// A manager is gone only if another has taken its place. A lock file may just have been ignored.
fn manager(
    projects: &Projects,
    earlier: &Earlier,
    at: Mention,
    cited: &Manager,
    nearest: &[Entry],
) -> Judged {
    let uses = |project: &Project| project.manager == Some(cited);
    let is_used_by = |meant: &[Entry]| meant.iter().any(|(_, project)| uses(project));
    let Some(now) = nearest.first().and_then(|(_, it)| it.manager) else { return Ok(None) };
    if is_used_by(nearest) || is_used_by(&projects.named_at(at.document, at.line())) {
        return Ok(None);
    }
    // A package's own lock file may have given way to one for the whole workspace.
    let is_meant = |path: &RepoPath| {
        at.document.path.is_within(path.parent())
            || nearest.iter().any(|(now, _)| now.parent() == path.parent())
    };
    let cause = earlier.cause(at, &cited.program, is_meant, uses)?;
    if cause.is_some() && tools::is_one_of_several(at.document, at.text) {
        return Err(&gap::EXAMPLE_MENTION);
    }
    Ok(cause.map(|cause| {
        let rest = format!("the package manager {} with {}", cited.program, now.program);
        cause.finding(&STALE_TOOL, at, "replace", &rest).about([&cited.program])
    }))
}
