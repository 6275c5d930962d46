//! What a change does to the files of agents that are no prose, for its reviewer: the powers that it
//! takes away, and the scripts behind powers and in skills.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;
use serde::Serialize;

use super::quotable;
use super::renames::Renames;
use super::section::{Item, Listed, MAX_ITEMS, Section};
use crate::base::path::RepoPath;
use crate::base::printable::escape;
use crate::model::loading::agent_files::Role;
use crate::model::powers::gains;
use crate::model::powers::power::{MergedSettings, Power};
use crate::model::workspace::memory::Memory;
use crate::model::workspace::scope::Scope;
use crate::model::workspace::tree::Node;
use crate::syntax::document::Document;

/// The most scripts whose text is given, and the most bytes of each.
const MAX_SCRIPTS: usize = 40;
const MAX_SCRIPT_BYTES: usize = 1 << 16;

pub(super) type Scoped<'a, 's> = (&'a Memory, &'s Scope<'s>);

/// Its lines are safe to show. A side that lacks the script has none.
#[derive(Debug, Serialize)]
pub struct Script {
    pub path: RepoPath,
    pub before: Vec<String>,
    pub after: Vec<String>,
    /// Whether a new power runs it, so that the lines which stay matter too.
    pub is_newly_run: bool,
    pub is_new: bool,
    /// Why some of its lines, or all, are left empty.
    pub withheld: Option<&'static str>,
}

const SECRET: &str = "it may hold secrets";

fn own<'a>(memory: &Memory, merged: Option<&'a MergedSettings>) -> Vec<&'a Power> {
    let powers = merged.into_iter().flat_map(|merged| &merged.powers);
    powers.filter(|power| memory.is_own(&power.file)).collect()
}

/// The base's powers that the head does not hold, and the code that only the head's new powers run.
pub(super) fn powers(base: Scoped, head: Scoped, renames: &Renames) -> (Section, Vec<RepoPath>) {
    let mut pairs = BTreeMap::<_, [Option<&MergedSettings>; 2]>::new();
    for ((agent, place), merged) in &base.1.files.powers {
        pairs.entry((*agent, renames.in_head(place))).or_default()[0] = Some(merged);
    }
    for ((agent, place), merged) in &head.1.files.powers {
        pairs.entry((*agent, place.clone())).or_default()[1] = Some(merged);
    }
    let (mut gone, mut run) = (BTreeMap::<_, BTreeSet<_>>::new(), BTreeSet::new());
    for [old, new] in pairs.into_values() {
        let (before, after) = (own(base.0, old), own(head.0, new));
        let kept: HashSet<_> = after.iter().map(|it| (&it.key, &it.breadth)).collect();
        for lost in gains::between(&after, &before).into_iter().filter(|it| it.edited.is_empty()) {
            let power = lost.power;
            if !(power.is_guard || kept.contains(&(&power.key, &power.breadth))) {
                let said = format!("{} {}", old.map_or("", |it| it.agent.title), power.says);
                let file = base.0.text(&power.file);
                let line = file.map_or(1, |it| it.text.line_of(power.span.range().start));
                let said = file.map_or_else(|| said.clone(), |it| it.redact(&said));
                gone.entry(&power.file).or_default().insert((line, said));
            }
        }
        for gain in gains::between(&before, &after) {
            let is_new = !gain.power.is_guard && gain.edited.is_empty();
            let code = gain.power.reach.code.iter().filter(|_| is_new);
            run.extend(code.map(|(path, code)| (!code.is_named, path.clone())));
        }
    }
    let mut section = Section::default();
    for (path, powers) in gone {
        let show = |(line, said)| Item::new(path, line, Some(said), None);
        section.add(path, false, Vec::from_iter(powers), show);
    }
    (section, run.into_iter().map(|(_, path)| path).collect())
}

/// `run` is what new powers run, with the scripts that they name first.
pub(super) fn scripts(base: Scoped, head: Scoped, run: &[RepoPath]) -> Listed<Script> {
    let mut changed = BTreeSet::new();
    let code = [base, head].map(|(_, scope)| {
        let all = scope.files.all_powers().flat_map(|power| power.reach.code.iter());
        all.map(|(path, code)| (path, code.digest)).collect::<BTreeSet<_>>()
    });
    changed.extend(code[0].symmetric_difference(&code[1]).map(|(path, _)| *path));
    for (_, scope) in [base, head] {
        changed
            .extend(scope.files.searched.iter().filter(|it| *it.1 == Role::Skill).map(|it| it.0));
    }
    // One that the head has and no longer runs has not been read there.
    let is_idle = |path: &RepoPath| {
        head.0.tree.get(path.as_str()) == Some(&Node::File)
            && !head.1.files.searched.contains_key(path)
    };
    changed.retain(|path| base.0.digest(path) != head.0.digest(path) && !is_idle(path));

    let (is_run, mut seen) = (HashSet::from_iter(run), HashSet::default());
    let paths = run.iter().chain(changed).filter(|path| seen.insert(*path));
    let (mut listed, mut room) = (Listed::default(), MAX_SCRIPTS);
    listed.add(Vec::from_iter(paths), MAX_ITEMS, |path| {
        let (is_new, is_newly_run) =
            (base.0.tree.get(path.as_str()).is_none(), is_run.contains(path));
        let withheld = hindrance([base, head], path, is_newly_run)
            .or((room == 0).then_some("there are too many scripts"));
        let (path, before, after) = (path.clone(), Vec::new(), Vec::new());
        let mut script = Script { path, before, after, is_newly_run, is_new, withheld };
        if withheld.is_none() {
            room -= 1;
            script.quote(base.0, head.0);
        }
        script
    });
    listed
}

/// Why no line of a script can be shown.
fn hindrance(sides: [Scoped; 2], path: &RepoPath, is_newly_run: bool) -> Option<&'static str> {
    let is_env = path.name().starts_with(".env") || path.has_suffix(&[".env"]);
    let is_private = |(memory, scope): &Scoped| {
        memory.keys.contains_key(path)
            || scope.files.searched.get(path) == Some(&Role::Personal)
            || (memory.text(path).is_some() && !memory.is_own(path))
    };
    // A file that is only a part of the other side's code has not been read there.
    let is_unread = |(memory, _): &Scoped| {
        memory.text(path).is_none() && memory.tree.get(path.as_str()).is_some() && !is_newly_run
    };
    let size = sides.iter().filter_map(|(memory, _)| Some(memory.text(path)?.text.size)).max();
    match size {
        _ if is_env || sides.iter().any(is_private) => Some(SECRET),
        Some(size) if size > MAX_SCRIPT_BYTES => Some("it is over 64 KiB"),
        Some(_) if !sides.iter().any(is_unread) => None,
        _ => Some("it was not read"),
    }
}

impl Script {
    fn quote(&mut self, base: &Memory, head: &Memory) {
        let new = head.text(&self.path);
        let old = base.text(&self.path).or(new.filter(|_| !self.is_new));
        let [had, has] = [old, new].map(|file| {
            HashSet::from_iter(file.into_iter().flat_map(|it| it.text.as_str().lines()))
        });
        let is_program = new.is_some_and(quotable::is_program);
        let is_open = is_program && !new.is_some_and(quotable::is_named_as_secret);
        let mut is_cut = false;
        let mut lines = |file: &Document| {
            Vec::from_iter(file.text.as_str().lines().map(|line| {
                let whole = file.redacted(file.text.span_of(line)).replace('\t', "    ");
                let stays = had.contains(line) && has.contains(line);
                let shown = match () {
                    () if !self.is_newly_run => whole.clone(),
                    () if stays && !is_open => String::new(),
                    // A list of values that looks new may only have moved, or never be committed.
                    () if stays || (self.is_new && !is_program) => quotable::without_values(&whole),
                    () => whole.clone(),
                };
                is_cut |= shown != whole;
                escape(&shown).into()
            }))
        };
        let sides = [old, new].map(|file| file.map(&mut lines).unwrap_or_default());
        [self.before, self.after] = sides;
        self.withheld = (is_cut && !is_open).then_some(SECRET);
    }
}

/// The files of agents that differ, and those that may because they were not read.
pub(super) fn touched(base: Scoped, head: Scoped) -> [BTreeSet<RepoPath>; 2] {
    let (mut differing, mut unread) = (BTreeSet::new(), BTreeSet::new());
    for (memory, scope) in [base, head] {
        let files = &scope.files;
        let searched = files.searched.iter().filter(|it| *it.1 != Role::Reached).map(|it| it.0);
        let opened = files.opened.iter().chain(&files.owned).flat_map(|(name, file)| [name, file]);
        let all = searched.chain(opened).chain(files.kinds.keys());
        for path in all.chain(&files.assets).chain(&files.links).filter(|it| memory.is_own(it)) {
            let [old, new] = [base.0, head.0].map(|it| it.tree.get(path.as_str()));
            let digests = base.0.digest(path).zip(head.0.digest(path));
            // The digest of a text is the same whatever its line endings are.
            let sizes = base.0.text(path).zip(head.0.text(path));
            if old != new
                || digests.is_some_and(|(old, new)| old != new)
                || sizes.is_some_and(|(old, new)| old.text.size != new.text.size)
                || base.0.executable.contains(path) != head.0.executable.contains(path)
            {
                differing.insert(path.clone());
            } else if digests.is_none() && old.is_some() {
                unread.insert(path.clone());
            }
        }
    }
    [differing, unread]
}
