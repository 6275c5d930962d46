//! Whether a rule that moves to another file still reaches every agent that had it, as often.

use std::cell::RefCell;
use std::collections::BTreeMap;

use super::tooling::Scoped;
use crate::agents::{described, location};
use crate::base::path::RepoPath;
use crate::model::loading::loads::{self, Status};

/// How many starting folders are tried. A move from any other counts as narrower, and so is shown.
const MAX_STARTS: usize = 64;

/// For each agent, the files that it loads, with the condition of those that have one.
type Loaded = Vec<BTreeMap<RepoPath, Option<String>>>;

pub(super) struct Audience<'a, 's> {
    sides: [Scoped<'a, 's>; 2],
    by_start: RefCell<BTreeMap<(usize, RepoPath), Loaded>>,
}

impl<'a, 's> Audience<'a, 's> {
    pub fn new(base: Scoped<'a, 's>, head: Scoped<'a, 's>) -> Self {
        Self { sides: [base, head], by_start: RefCell::default() }
    }

    /// Whether an agent that loaded `old` does not load `new`, or only on another condition.
    /// The agent starts where it finds `old`, or where it finds `new` if that is above.
    pub fn narrows(&self, old: &RepoPath, new: &RepoPath) -> bool {
        if old == new {
            return false;
        }
        let [start, above] = [old, new].map(|path| {
            let projects = location::sources_of(path).map(|(.., project)| project);
            projects.min_by_key(|it| it.len()).unwrap_or_default()
        });
        let starts = [start, if old.is_within(above) { above } else { start }];
        let keys = [0, 1].map(|side| (side, RepoPath::from_escaped(starts[side])));
        let mut by_start = self.by_start.borrow_mut();
        for key @ (side, start) in &keys {
            if by_start.len() == MAX_STARTS && !by_start.contains_key(key) {
                return true;
            }
            by_start.entry(key.clone()).or_insert_with(|| loaded(self.sides[*side], start));
        }
        let [before, after] = keys.map(|key| &by_start[&key]);
        before.iter().zip(after).any(|(before, after)| match (before.get(old), after.get(new)) {
            (None, _) | (_, Some(None)) => false,
            (then, now) => then != now,
        })
    }
}

fn loaded((memory, scope): Scoped, start: &RepoPath) -> Loaded {
    let each = described().map(|agent| {
        let mut loads = loads::at(memory, &scope.files, agent, start);
        loads.retain(|it| it.status != Status::Never);
        // Of two ways to one file, the surer one comes last and so counts.
        loads.sort_by_key(|it| it.status != Status::Conditional);
        let terms = loads
            .into_iter()
            .map(|it| (it.file().clone(), (it.status == Status::Conditional).then_some(it.reason)));
        terms.collect()
    });
    each.collect()
}
