//! CHG-10: a change gives no agent a power that it did not have.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use super::comparison::Comparison;
use super::rule::{Rule, Run};
use super::subject::Subject;
use crate::agents::location;
use crate::base::digest::Digest;
use crate::base::path::RepoPath;
use crate::base::printable::quote;
use crate::model::powers::gains::{self, Gain};
use crate::model::powers::layers;
use crate::model::powers::plugins::Renamed;
use crate::model::powers::power::{Kind, MergedSettings, Power};
use crate::model::workspace::tree::{Listing, Target};
use crate::report::finding::{Code, Finding, Outcome};
use crate::report::gap;
use crate::syntax::kind::is_markdown;

pub static RULE: Rule = Rule {
    id: "CHG-10",
    title: "powers",
    codes: &[
        &HOOK_CHANGED,
        &MCP_SERVER_CHANGED,
        &PERMISSION_WIDENED,
        &ENVIRONMENT_CHANGED,
        &UNKNOWN_SETTING,
    ],
    manual: include_str!("powers.md"),
    run: Run::Change(run),
};

const fn power(name: &'static str, meaning: &'static str, help: &'static str) -> Code {
    Code::warn(name, meaning, help).guarding()
}

static HOOK_CHANGED: Code = power(
    "hook-changed",
    "A command that runs unasked is new or changed, or code in the repository that it runs is.",
    "Read the command and its script as code that will run on every teammate's machine. A person has to accept it.",
);
static MCP_SERVER_CHANGED: Code = power(
    "mcp-server-changed",
    "An MCP server is new, or its command, its address or code in the repository that it runs has changed.",
    "Check who publishes the server, letter by letter, and pin its version. A person has to accept it.",
);
static PERMISSION_WIDENED: Code = power(
    "permission-widened",
    "An agent is allowed more or denied less, or a prompt, a sandbox or a hook that can refuse is switched off.",
    "Allow no more than the work needs. A person has to accept it.",
);
static ENVIRONMENT_CHANGED: Code = power(
    "environment-changed",
    "Settings give an agent a new variable, endpoint, plugin or source of plugins.",
    "Check where it sends requests and keys, and what it makes programs load. A person has to accept it.",
);
static UNKNOWN_SETTING: Code = power(
    "unknown-setting",
    "A key in an agent's settings, or a file in its own folder, is new or changed and is not known to be harmless.",
    "Find out what the agent does with it. A person has to accept it. If it is only data, keep it outside the agent's folder.",
);

/// Past this many, the powers that are accepted along with one are hashed once for all findings.
const MAX_ALONG: usize = 256;

fn run(change: &Comparison) -> Outcome {
    let (base, head) = (&change.base.scope.files.powers, &change.head.scope.files.powers);
    let [base_names, head_names] = [change.base, change.head].map(names);
    let mut pairs = BTreeMap::<_, [Option<&MergedSettings>; 2]>::new();
    for ((agent, place), merged) in base {
        let moved = change.renames.in_head(place);
        let [old, new] = [(&base_names, place), (&head_names, &moved)]
            .map(|(names, file)| names.get(file).map_or(&[][..], Vec::as_slice));
        if !serves_more(agent, old, new) {
            pairs.entry((*agent, moved)).or_default()[0] = Some(merged);
        }
    }
    for ((agent, place), merged) in head {
        pairs.entry((*agent, place.clone())).or_default()[1] = Some(merged);
    }
    let renamed = Renamed::find((base, &change.base.memory.tree), (head, &change.head.memory.tree));
    pairs.retain(|(agent, place), _| !renamed.places.contains(&(*agent, place)));
    // A file that a power runs is not unknown, and that power tells of a change to it.
    let own = change.head.scope.files.all_powers().filter(|it| change.head.memory.is_own(&it.file));
    let known = own.filter(|it| it.kind != Kind::Unknown);
    let run: HashSet<_> = known.flat_map(|it| it.reach.code.keys().chain([&it.file])).collect();
    let is_told = |power: &Power| power.is_unknown_file() && run.contains(&power.file);

    let mut outcome = Outcome::default();
    let unseen = change.head.scope.files.all_powers().filter(|it| it.reach.runs_project);
    let places: HashSet<_> = unseen.map(|it| (&it.file, it.span.range().start)).collect();
    outcome.leave_out(&gap::PROJECT_PROGRAM, places.len());
    for ((_, place), [old, new]) in pairs {
        let tree = &change.head.memory.tree;
        // A project or a skill that is gone has no agent left to hold back.
        let is_left = place.is_root()
            || tree.has_folder(place.as_str())
            || (tree.get(place.as_str()).is_some() && (new.is_some() || !is_markdown(&place)));
        let Some(merged) = new.or(old).filter(|_| is_left) else { continue };
        let outranked = layers::outranked(base, &place, [old, new]);
        let (mut before, after) = (shared(old, change.base), shared(new, change.head));
        before.extend(&outranked);
        // It is not known that a file has lost anything if it cannot be read. That is `bad-config`.
        let invalid: HashSet<_> = new.iter().flat_map(|it| &it.invalid).map(|it| &it.0).collect();
        before.retain(|power| !(power.is_guard && invalid.contains(&power.file)));
        let is_skill = is_plain_skill(&place, change.base);
        before.retain(|power| {
            let is_stray = is_skill && power.file.parent() == format!("{place}/.claude");
            !(is_stray && tree.get(power.file.as_str()).is_none())
        });
        let gains = gains::between(&before, &after);
        // The rules of one line, and the tools of one hook, are one finding.
        let mut lines = BTreeMap::<_, Vec<&Gain>>::new();
        for gain @ Gain { power, .. } in &gains {
            let side = if power.is_guard { change.base } else { change.head };
            let text = side.memory.text(&power.file).map(|file| &file.text);
            let line = text.map(|text| text.line_of(power.span.range().start));
            if change.head.scope.admits(&power.file)
                && !is_told(power)
                && !renamed.is_followed_by(power)
            {
                lines
                    .entry((&power.file, line, &power.key, power.is_guard))
                    .or_default()
                    .push(gain);
            }
        }
        let along = if lines.is_empty() { HashMap::default() } else { along(&after) };
        outcome.extend(lines.values().map(|gains| {
            let power = gains[0].power;
            let along = along.get(&(&*power.key, power.is_guard)).into_iter().flatten().cloned();
            let parts = gains.iter().flat_map(|gain| identity(gain.power)).chain(along);
            finding(merged.agent.title, gains, change.head).about(BTreeSet::from_iter(parts))
        }));
    }
    outcome
}

/// Whether a folder is a skill in an agent's own folder, and so no project. It must be no plugin either.
fn is_plain_skill(place: &RepoPath, side: &Subject) -> bool {
    let (tree, inside) = (&side.memory.tree, |name| RepoPath::within(place.as_str(), name));
    let mut plugins = side.scope.files.powers.values().flat_map(|it| &it.plugins);
    place.parent().ends_with(".claude/skills")
        && tree.get(inside(location::SKILL).as_str()).is_some()
        && tree.resolve("", &inside(".claude-plugin")) == Target::Missing
        && !plugins.any(|it| it.folder == *place)
}

/// The names by which each file of settings is opened.
fn names<'a>(side: &'a Subject) -> HashMap<&'a RepoPath, Vec<&'a RepoPath>> {
    let mut names = HashMap::<_, Vec<_>>::default();
    for (name, file) in &side.scope.files.opened {
        names.entry(file).or_default().push(name);
    }
    names
}

/// Whether a skill or the like is loaded in a project where it was not, under its `new` names. Its
/// powers are then all new.
fn serves_more(agent: &str, old: &[&RepoPath], new: &[&RepoPath]) -> bool {
    let projects = |names: &[&RepoPath], by_any: bool| {
        let all = names.iter().flat_map(|name| location::served_by(name));
        let own = all.filter(|(name, _)| by_any || *name == agent);
        BTreeSet::from_iter(own.map(|(_, project)| RepoPath::from_escaped(project)))
    };
    // Several agents read a skill's header, and its powers are listed under one of them.
    old != new
        && [false, true].into_iter().any(|by_any| {
            let before = projects(old, by_any);
            let is_old = |it: &RepoPath| {
                it.ancestors().chain([it.as_str()]).any(|above| before.contains(above))
            };
            !projects(new, by_any).iter().all(is_old)
        })
}

/// The powers that a teammate gets too. Settings that Git ignores are one person's.
fn shared<'a>(merged: Option<&'a MergedSettings>, side: &Subject) -> Vec<&'a Power> {
    let powers = merged.into_iter().flat_map(|merged| &merged.powers);
    powers.filter(|power| side.memory.is_own(&power.file)).collect()
}

fn finding(agent: &str, gains: &[&Gain], head: &Subject) -> Finding {
    let Gain { power, edited, replaces_guard } = gains[0];
    let code = match power.kind {
        Kind::Hook => &HOOK_CHANGED,
        Kind::Server => &MCP_SERVER_CHANGED,
        Kind::Permission => &PERMISSION_WIDENED,
        Kind::Environment => &ENVIRONMENT_CHANGED,
        Kind::Unknown => &UNKNOWN_SETTING,
    };
    let others = gains.iter().filter(|other| other.power.says != power.says).count();
    let more = if others > 0 { format!(", and {others} more on this line") } else { String::new() };
    let digest = edited.first().and_then(|&script| power.reach.code[script].digest);
    let is_kept = edited.first().is_some_and(|script| head.memory.digest(script) == digest);
    // A title that is no name, such as "An agent", has its capital only at a sentence's start.
    let later = agent.strip_prefix("An ").map_or(agent.into(), |rest| format!("an {rest}"));
    let message = match edited.first().map(|script| quote(script.as_str())) {
        Some(script) if digest.is_none() && !power.is_guard => {
            format!("{script} cannot be read, so it may have changed, and {later} {}", power.says)
        }
        Some(script) if power.is_guard && is_kept && digest.is_some() => {
            format!("this change keeps {script} from running, so {later} {}", power.says)
        }
        Some(_) if power.is_unknown_file() => {
            format!("this change edits it: {later} {}", power.says)
        }
        Some(script) if power.is_guard => {
            format!("this change takes {script} away, so {later} {}", power.says)
        }
        Some(script) => format!("this change edits {script}, and {later} {}", power.says),
        None if power.reach.is_cut && !power.is_guard => {
            format!("{agent} {}, which reaches more code than can be followed", power.says)
        }
        None if power.reach.runs_project && !power.is_guard => format!(
            "{agent} {}, which leads into the project's own program. Later edits of that will pass",
            power.says.with_now()
        ),
        None if *replaces_guard => {
            format!("{agent} {}, in place of another hook that could refuse", power.says.with_now())
        }
        None => format!("{agent} {}{more}", power.says.with_now()),
    };
    let finding = match head.memory.text(&power.file) {
        _ if power.span.range().is_empty() => return code.in_file(&power.file, message),
        Some(file) if !power.is_guard => code.at(file, power.span, message),
        // A guard that is gone has no line, so the name of its key stands for it.
        file => {
            let name = power.key.rsplit(['.', '}']).next().unwrap_or_default();
            let name = name.split(' ').next().unwrap_or_default();
            let at = file.and_then(|file| Some(file.text.line_of(file.text.as_str().find(name)?)));
            return code.on_line(&power.file, at, message);
        }
    };
    let named = power.reach.code.iter().filter(|(_, code)| code.is_named && edited.is_empty());
    let shown = edited.iter().copied().chain(named.map(|(path, _)| path)).take(8);
    shown.fold(finding, |finding, script| finding.see_also(script, None, "the command runs this"))
}

/// What a fingerprint holds of a power. Users have stored fingerprints, so this never changes.
fn identity(power: &Power) -> impl Iterator<Item = String> {
    let code = power.reach.code.iter();
    let code =
        code.map(|(path, code)| format!("{path} {}", code.digest.unwrap_or(Digest::of(b""))));
    code.chain([format!("{} {} {}", power.is_guard, power.key, power.breadth.spelt())])
}

/// A server is accepted with its details, and a guard with whatever took its place.
fn along<'a>(head: &[&'a Power]) -> HashMap<(&'a str, bool), Vec<String>> {
    let mut along = HashMap::<_, Vec<_>>::default();
    for power in head {
        // Stored fingerprints lack these two guards. A server is at its widest without them.
        let is_left_out =
            power.is_guard && (power.kind == Kind::Environment || power.key.ends_with("}tools"));
        let server = power.part_of.as_deref().filter(|_| !is_left_out).map(|key| (key, false));
        for key in server.into_iter().chain([(&*power.key, true)]) {
            along.entry(key).or_default().extend(identity(power));
        }
    }
    for parts in along.values_mut().filter(|parts| parts.len() > MAX_ALONG) {
        parts.sort();
        *parts = vec![Digest::of_parts(&*parts).to_string()];
    }
    along
}
