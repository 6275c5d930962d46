//! What a change gives an agent: each power that the base did not hold, and each guard that the
//! head does not.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::holders::Holders;
use super::power::{Kind, Power};
use super::reach::Code;
use crate::base::path::RepoPath;

/// How many new hooks at an event are tried as the successor of a guard.
const MAX_SUCCESSORS: usize = 64;

pub struct Gain<'a> {
    /// The head's, or the base's if it is a guard.
    pub power: &'a Power,
    /// If the other side has the same command: the code that it does not have, or has otherwise.
    pub edited: Vec<&'a RepoPath>,
    /// Whether it takes the place of a hook that could refuse.
    pub replaces_guard: bool,
}

/// `base` and `head` are one agent's powers in one place.
pub fn between<'a>(base: &[&'a Power], head: &[&'a Power]) -> Vec<Gain<'a>> {
    let [before, after] = [base, head].map(Holders::new);
    let mut gains = beyond(
        head.iter().filter(|it| !it.is_guard && !it.is_harmless),
        &before,
        &moves(head, base),
    );
    let guards = base.iter().filter(|it| it.is_guard);
    let lost = beyond(guards, &after, &moves(base, head));

    // One change to a setting is one gain, though it both gives a power and takes a guard away.
    let (told, excepted): (Vec<_>, Vec<_>) =
        gains.iter().map(|gain| gain.power).partition(|it| it.exception_to().is_none());
    let told: HashSet<_> = told.iter().map(|power| &*power.key).collect();
    let excepted: HashSet<_> = excepted.iter().filter_map(|it| it.exception_to()).collect();
    let mut successors = Successors::new(head, &told);
    let lost: Vec<_> = (lost.into_iter())
        .filter(|Gain { power: guard, .. }| {
            let is_kept = || after.of(&guard.key, guard).next().is_some();
            let is_told = match guard.event() {
                Some(_) if is_kept() => told.contains(&*guard.key),
                Some(_) => successors.take(guard, &after),
                None => told.contains(&*guard.key) || (excepted.contains(&*guard.key) && is_kept()),
            };
            !is_told
        })
        .collect();
    for gain in &mut gains {
        gain.replaces_guard = successors.taken.contains_key(&*gain.power.key);
    }
    gains.extend(lost);
    gains
}

/// The powers that `other` does not hold. A server's details count only if it has the server.
fn beyond<'a: 'b, 'b>(
    powers: impl Iterator<Item = &'b &'a Power>,
    other: &Holders<'a>,
    moves: &HashMap<&str, &str>,
) -> Vec<Gain<'a>> {
    let gains = powers.filter_map(|&power| {
        let own = power.part_of.as_deref().unwrap_or(&power.key);
        let theirs = moves.get(own).copied().unwrap_or(own);
        if power.part_of.is_some() && !other.has(theirs, power) {
            return None;
        }
        let (key, mut first) = ([theirs, &power.key[own.len()..]].concat(), None);
        for holder in other.of(&key, power).filter(|it| it.excepts_no_more_than(power)) {
            let edited = edited(power, holder);
            let goes_unseen =
                power.reach.is_cut || (power.reach.runs_project && !holder.reach.runs_project);
            if edited.is_empty() && (power.is_guard || !goes_unseen) {
                return None;
            }
            first.get_or_insert(edited);
        }
        Some(Gain { power, edited: first.unwrap_or_default(), replaces_guard: false })
    });
    gains.collect()
}

/// The key that a command has on the `other` side, where only its scripts' paths differ.
fn moves<'a>(own: &[&'a Power], other: &[&'a Power]) -> HashMap<&'a str, &'a str> {
    let keys: HashSet<_> = other.iter().map(|power| &power.key).collect();
    let shapes: HashMap<_, _> = other.iter().filter_map(|it| Some((it.shape?, &*it.key))).collect();
    let new = own.iter().filter(|power| !keys.contains(&power.key));
    new.filter_map(|power| Some((&*power.key, *shapes.get(&power.shape?)?))).collect()
}

/// The code of `power` that `holder` does not run, at the same path or at one that it has left.
fn edited<'a>(power: &'a Power, holder: &Power) -> Vec<&'a RepoPath> {
    let (own, held) = (&power.reach.code, &holder.reach.code);
    // The command shows which file is which of those that it names. Others are known by their names.
    let identity = |path: &RepoPath, is_named: bool| (!is_named).then(|| path.name().to_owned());
    let mut left = BTreeMap::new();
    for (path, code) in held.iter().filter(|(path, _)| !own.contains_key(*path)) {
        left.insert((identity(path, code.is_named), code.digest), code);
    }
    let edited = own.iter().filter(|&(path, code)| {
        let other = held
            .get(path)
            .or_else(|| left.get(&(identity(path, code.is_named), code.digest)).copied());
        // A guard that cannot be started refuses nothing.
        let starts = |it: &Code| {
            (it.is_executable || !code.is_executable) && (!it.has_crlf || code.has_crlf)
        };
        let is_same =
            other.is_some_and(|it| it.digest == code.digest && (!power.is_guard || starts(it)));
        // An unknown file that neither side can read is counted as not checked.
        !is_same || (code.digest.is_none() && power.kind != Kind::Unknown)
    });
    edited.map(|(path, _)| path).collect()
}

/// The new hooks that can refuse. Each may stand for one guard at its event, whose command changed.
struct Successors<'a> {
    by_event: HashMap<&'a str, Vec<&'a str>>,
    /// The guard that each has replaced, by its own key.
    taken: HashMap<&'a str, &'a Power>,
}

impl<'a> Successors<'a> {
    fn new(head: &[&'a Power], new: &HashSet<&str>) -> Self {
        let mut by_event = HashMap::<_, Vec<_>>::default();
        for guard in head.iter().filter(|it| it.is_guard && new.contains(&*it.key)) {
            let keys = by_event.entry(guard.event().unwrap_or_default()).or_default();
            if keys.last() != Some(&&*guard.key) {
                keys.push(&*guard.key);
            }
        }
        Self { by_event, taken: HashMap::default() }
    }

    fn take(&mut self, guard: &'a Power, head: &Holders) -> bool {
        let keys = guard.event().and_then(|event| self.by_event.get(event)).into_iter().flatten();
        let successor = keys.take(MAX_SUCCESSORS).find(|&&key| {
            self.taken.get(key).is_none_or(|other| other.key == guard.key)
                && head.of(key, guard).next().is_some()
        });
        successor.map(|key| self.taken.insert(key, guard)).is_some()
    }
}
