//! CHG-16: a stated version agrees with the nearest manifest.

use std::cmp::Ordering;
use std::sync::LazyLock;

use foldhash::HashSet;

use super::comparison::Comparison;
use super::rule::{Rule, Run};
use super::staleness::{self, Earlier, Judged, Mention};
use super::subject::Subject;
use crate::base::path::RepoPath;
use crate::base::printable::quote;
use crate::model::code::projects::{Entry, Projects};
use crate::report::finding::{Code, Finding, Outcome};
use crate::report::gap;
use crate::syntax::claim::versions::{self, Stated};
use crate::syntax::document::Document;
use crate::syntax::project::Project;
use crate::syntax::project::table::TABLE;
use crate::syntax::project::version::{Bound, Version};

pub static RULE: Rule = Rule {
    id: "CHG-16",
    title: "versions",
    codes: &[&STALE_VERSION],
    manual: include_str!("versions.md"),
    run: Run::Past(run),
};

static STALE_VERSION: Code = Code::warn(
    "stale-version",
    "A stated version agreed with the nearest manifest and no longer does, or is a minimum below the manifest's.",
    "State the manifest's version, or point to the manifest and state none.",
);

fn run(head: &Subject, change: Option<&Comparison>) -> Outcome {
    let (earlier, projects) = (Earlier::new(head, change), &head.memory.projects);
    if projects.is_empty() {
        return Outcome::default();
    }
    // A dependency's version needs proof, which only a changed manifest or the history can give.
    let provable = LazyLock::new(|| {
        let all = earlier.history.into_iter().flat_map(|_| projects.iter());
        let manifests = all.chain(earlier.changed.iter().copied());
        manifests.flat_map(|(_, it)| it.declared.keys().map(String::as_str)).collect::<HashSet<_>>()
    });
    let is_known = |key: &str| TABLE.runtimes.contains_key(key) || provable.contains(key);
    head.each_document(|document, outcome| {
        for stated in versions::all(document, is_known) {
            let claim = Claim { at: Mention { document, text: stated.number }, stated };
            staleness::note(outcome, claim.judge(head, change, &earlier));
        }
    })
}

struct Claim<'a> {
    at: Mention<'a>,
    stated: Stated<'a>,
}

impl Claim<'_> {
    fn judge(&self, head: &Subject, change: Option<&Comparison>, earlier: &Earlier) -> Judged {
        let (Self { at, stated }, projects) = (self, &head.memory.projects);
        let nearest = self.nearest(projects, at.document);
        let fits_any = |meant: &[Entry]| meant.iter().any(|(_, project)| self.fits(project));
        if nearest.is_empty()
            || fits_any(&nearest)
            || fits_any(&projects.named_at(at.document, at.line()))
        {
            return Ok(None);
        }
        let mut versions = nearest.iter().flat_map(|&(path, project)| {
            self.declared(project)
                .iter()
                .filter(|it| it.bound != Bound::Below)
                .map(move |it| (path, it))
        });
        let (Some((path, now)), false) = (
            versions.clone().find(|(_, it)| it.bound == stated.version.bound).or(versions.next()),
            nearest.iter().any(|(_, project)| project.is_unread),
        ) else {
            return Err(&gap::UNREAD_MANIFEST);
        };
        // From 1.0 on, a minor release of an npm package breaks nothing, and bots make them weekly.
        let is_semantic = path.name() == "package.json" && now.parts[0] > 0;
        if is_semantic && stated.version.compare(now, 1).is_eq() {
            return Ok(None);
        }
        let says = format!("{} asks for {now}", quote(path.as_str()));
        let is_meant = |old: &RepoPath| nearest.iter().any(|(now, _)| now.parent() == old.parent());
        let cause =
            earlier.cause(*at, &format!("{} {}", stated.key, stated.version), is_meant, |old| {
                self.agrees(old)
            });
        let finding = match cause {
            Ok(Some(cause)) => {
                let rest = format!("the version of {}: {says}", quote(stated.name));
                cause.finding(&STALE_VERSION, *at, "update", &rest)
            }
            _ if self.is_too_low(&nearest) => {
                earlier.exemptions.check(*at)?;
                let message = format!("this minimum for {} is too low: {says}", quote(stated.name));
                let is_old = change.is_some_and(|change| self.was_too_low(change));
                Finding { is_old, ..at.finding(&STALE_VERSION, message) }
            }
            other => return other.map(|_| None),
        };
        // A guess, since the rest of the line may depend on the version too.
        let parts = now.parts.iter().take(stated.version.parts.len()).map(u32::to_string);
        let (new, span) = (Vec::from_iter(parts).join("."), at.document.text.span_of(at.text));
        let finding = finding.about([&stated.key, at.text]);
        let has_fix = stated.version.bound != Bound::Below;
        Ok(Some(if has_fix { finding.replacing(span, &new, false) } else { finding }))
    }

    /// The manifests that speak of the same thing. One that cannot be read might.
    fn nearest<'p>(&self, projects: &'p Projects, document: &Document) -> Vec<Entry<'p>> {
        let key = &self.stated.key;
        let speaks = |project: &Project| !self.declared(project).is_empty();
        let mut nearest =
            projects.nearest(&document.path, |it| speaks(it) || (it.is_unread && it.uses(key)));
        // "Python 3.10+" stays true whichever later version a developer's machine is pinned to.
        let mut declared = nearest.iter().flat_map(|(_, project)| self.declared(project));
        let is_minimum = self.stated.version.bound == Bound::AtLeast;
        if is_minimum && !(self.is_runtime() && declared.any(|it| it.bound == Bound::AtLeast)) {
            nearest.retain(|(_, project)| project.is_unread);
        }
        nearest
    }

    fn declared<'p>(&self, project: &'p Project) -> &'p [Version] {
        project.declared.get(&self.stated.key).map_or(&[], Vec::as_slice)
    }

    fn is_runtime(&self) -> bool {
        TABLE.runtimes.contains_key(&self.stated.key)
    }

    /// How the stated version compares with a declared one. A patch release is no difference.
    fn compare(&self, declared: &Version) -> Ordering {
        let significant = TABLE.runtimes.get(&self.stated.key).copied().unwrap_or(2);
        self.stated.version.compare(declared, significant)
    }

    /// Whether a manifest gives this very version.
    fn agrees(&self, project: &Project) -> bool {
        let is_ceiling = |version: &Version| version.bound == Bound::Below;
        self.declared(project).iter().any(|declared| {
            is_ceiling(declared) == is_ceiling(&self.stated.version)
                && self.compare(declared).is_eq()
        })
    }

    /// The same, or it asks for no more than a runtime that the document names with no bound.
    fn fits(&self, project: &Project) -> bool {
        let declared = self.declared(project);
        let allows = |it: &Version| it.bound == Bound::AtLeast && self.compare(it).is_gt();
        let is_plain = self.is_runtime() && self.stated.version.bound == Bound::Exactly;
        self.agrees(project) || (is_plain && !declared.is_empty() && declared.iter().all(allows))
    }

    fn is_too_low(&self, manifests: &[Entry]) -> bool {
        let declared = manifests.iter().flat_map(|(_, project)| self.declared(project));
        let mut minimums = declared.filter(|it| it.bound == Bound::AtLeast).peekable();
        self.stated.is_needed
            && self.stated.version.bound == Bound::AtLeast
            && minimums.peek().is_some()
            && minimums.all(|minimum| self.compare(minimum).is_lt())
    }

    fn was_too_low(&self, change: &Comparison) -> bool {
        let Mention { document, .. } = self.at;
        let old = change.set.arrival(&document.path).map_or(document, |edit| edit.old);
        let is_same = |old: Stated| old.version == self.stated.version;
        versions::all(old, |key| key == self.stated.key).into_iter().any(is_same)
            && self.is_too_low(&self.nearest(&change.base.memory.projects, document))
    }
}
