//! Runs the cases in each NAME.toml under core/src, and compares the text that a person would read
//! with NAME.snap. [`Case`] and [`Content`] describe the format.
//!
//! `UPDATE_EXPECT=1 cargo test --test rules` rewrites the snapshots. It never rewrites a case's
//! `expect`, so a new snapshot cannot hide a changed verdict.

#![cfg(test)]

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::{fs, thread};

use expect_test::expect_file;
use serde::Deserialize;
use syn_core::base::digest::Digest;
use syn_core::base::path::RepoPath;
use syn_core::model::history::{self, Archive, Commit};
use syn_core::model::workspace::scope::Extent;
use syn_core::model::workspace::tree::Node;
use syn_core::report::finding::Severity;
use syn_core::report::gap;
use syn_core::report::policy::Policy;
use syn_core::report::result::{Detail, Label};
use syn_core::rules::RULES;
use syn_core::verify::{Coverage, IndexUse, Options, Verification};
use syn_output::formats;
use syn_output::view::View;
use syn_workspace::{Examined, Replacement, Workspace};

const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../core/src");
const NOW: &str = "2030-06-15";
/// Every result has this line, so the snapshots leave it out.
const DISCLAIMER: &str = "Not checked: whether any statement is true.\n";

type Files = BTreeMap<String, Content>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CaseFile {
    /// Sets of files that several cases start from, by name.
    #[serde(default)]
    shared: BTreeMap<String, Files>,
    case: Vec<Case>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Case {
    name: String,
    /// The shared set that lies under `base` and `files`.
    with: Option<String>,
    /// Commits, oldest first, over `with`. With any, the rules may ask about them.
    commits: Vec<Files>,
    /// If there is one, even an empty one, the case is the change that `files` makes to it.
    base: Option<Files>,
    /// The shared set that lies between `base` and `files`.
    change: Option<String>,
    files: Files,
    /// `passed` or `denied`, then `CODE PATH:LINE` for each finding, and `existing` after an old one.
    expect: String,
    /// Where a fix is not enough: the `expect` that holds after it. Any other fix removes its finding.
    after_fix: Option<String>,
    /// The status of some checks, by id.
    status: BTreeMap<String, String>,
    /// Whether other line endings and encodings must give the same failures and coverage.
    however_saved: bool,

    // These mean the same as the flags of `syn verify`.
    scope: Option<String>,
    paths: Vec<String>,
    exclude: Vec<String>,
    strict: bool,
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
enum Content {
    Text(String),
    /// Several of the forms that have bytes, joined.
    Parts(Vec<Content>),
    Bytes {
        bytes: Vec<u8>,
    },
    Repeated {
        repeat: Box<Content>,
        times: usize,
    },
    /// Up to 64 characters that look random, so that no token has to be committed.
    Random {
        random: usize,
    },
    Symlink {
        symlink: String,
    },
    Submodule {
        commit: String,
    },
    Other {
        is: Other,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Other {
    Deleted,
    Submodule,
}

impl Content {
    fn bytes(&self) -> Vec<u8> {
        match self {
            Self::Text(text) => text.clone().into(),
            Self::Parts(parts) => parts.iter().flat_map(Self::bytes).collect(),
            Self::Bytes { bytes } => bytes.clone(),
            Self::Repeated { repeat, times } => repeat.bytes().repeat(*times),
            Self::Random { random } => Digest::of(b"token").to_string()[..*random].into(),
            _ => panic!("only a file has bytes"),
        }
    }

    fn replacement(&self) -> Replacement {
        match self {
            Self::Symlink { symlink } => Replacement::Node(Node::Symlink(symlink.as_str().into())),
            Self::Other { is: Other::Submodule } => {
                Replacement::Node(Node::Submodule(String::new()))
            }
            Self::Submodule { commit } => Replacement::Node(Node::Submodule(commit.clone())),
            Self::Other { is: Other::Deleted } => Replacement::Nothing,
            _ => Replacement::File(self.bytes()),
        }
    }
}

fn overlaid<'a>(under: &Workspace, layers: impl Iterator<Item = &'a Files>) -> Workspace {
    let files =
        layers.flatten().map(|(path, content)| (path.as_str().into(), content.replacement()));
    under.overlaid(files.collect())
}

/// The files after each commit. A blob's id is its text, and a commit's is its number.
struct Commits(Vec<BTreeMap<RepoPath, String>>);

impl Commits {
    fn of<'a>(layers: impl Iterator<Item = &'a Files>) -> Self {
        let mut states = vec![BTreeMap::new()];
        for layer in layers {
            let mut state = states[states.len() - 1].clone();
            for (path, content) in layer {
                match content.replacement() {
                    Replacement::File(bytes) => {
                        state.insert(path.as_str().into(), String::from_utf8(bytes).unwrap())
                    }
                    _ => state.remove(path.as_str()),
                };
            }
            states.push(state);
        }
        Self(states)
    }
}

impl Archive for Commits {
    fn commits(&self, each: &mut dyn FnMut(Commit)) -> bool {
        for (at, pair) in self.0.windows(2).enumerate().rev() {
            let paths: BTreeSet<_> = pair.iter().flat_map(BTreeMap::keys).collect();
            let changes = paths.into_iter().filter_map(|path| {
                let [old, new] =
                    [0, 1].map(|side| pair[side].get(path).map(|text| Box::from(&**text)));
                (old != new).then(|| history::BlobChange { path: path.clone(), old, new })
            });
            let (id, parent) = (format!("c{}", at + 1), format!("c{at}"));
            each(Commit { id, parent, date: NOW.into(), changes: changes.collect() });
        }
        true
    }

    fn blob(&self, id: &str) -> Option<Vec<u8>> {
        Some(id.into())
    }

    fn has(&self, commit: &str, path: &RepoPath) -> bool {
        self.0[commit[1..].parse::<usize>().unwrap()]
            .keys()
            .any(|file| file.is_within(path.as_str()))
    }
}

impl Case {
    fn options(&self) -> Options {
        let extent = match self.scope.as_deref() {
            None => Extent::All,
            Some("agents") => Extent::Agents,
            Some("auto") => Extent::Auto,
            Some(other) => panic!("{}: `{other}` is no scope", self.name),
        };
        let exclude = self.exclude.clone().try_into().unwrap();
        let policy = Policy {
            scope: extent,
            exclude,
            strict: self.strict,
            acceptance_files: true,
            ..Policy::default()
        };
        let paths = self.paths.iter().map(|path| path.as_str().into()).collect();
        Options { index: IndexUse::Read, ..Options::new(policy, paths, NOW.parse().unwrap()) }
    }

    /// Checks all that the case states, and gives its part of the snapshot: the text, and then
    /// each line as a fix leaves it.
    fn run(&self, shared: &BTreeMap<String, Files>) -> String {
        let (name, options) = (&self.name, self.options());
        let earlier =
            self.with.iter().map(|set| &shared[set]).chain(&self.commits).chain(&self.base);
        let base = overlaid(&Workspace::empty(), earlier.clone()).with_sources();
        let examine =
            |head: &Workspace| head.examine(&options, self.base.as_ref().map(|_| &base)).unwrap();
        let change = self.change.iter().map(|set| &shared[set]).chain([&self.files]);
        let mut head = overlaid(&base, change.clone()).with_sources();
        if !self.commits.is_empty() {
            head = head.with_history(Commits::of(earlier.chain(change)));
        }
        let examined = examine(&head);
        let result = &examined.verification;

        assert_eq!(verdict(result), self.expect, "{name}");
        for (id, status) in &self.status {
            assert_eq!(result.checks[id.as_str()].status.name(), status, "{name}: {id}");
        }
        let mut fixes = String::new();
        for (finding, fixed) in each_fixed(&head, &examined) {
            let Examined { verification: after, head: memory, .. } = examine(&fixed);
            let text = &memory.document(&finding.place.path).unwrap().text;
            let kind = if finding.fix.as_ref().unwrap().is_safe { "safe" } else { "unsafe" };
            fixes += &format!("> {kind} fix: {}\n", text.line(finding.place.line.unwrap()));
            let is_gone = after.findings.iter().all(|other| other.place != finding.place);
            let is_enough = after.findings.len() == result.findings.len() - 1;
            assert!(is_gone, "{name}: the fix leaves its own finding");
            assert_eq!(
                (!is_enough).then(|| verdict(&after)),
                self.after_fix,
                "{name}: after the fix"
            );
        }
        for (how, save) in WAYS_TO_SAVE.iter().filter(|_| self.however_saved) {
            let files = self.files.iter().map(|(path, content)| {
                let text = String::from_utf8(content.bytes()).unwrap();
                (path.as_str().into(), Replacement::File(save(&text)))
            });
            let saved = examine(&base.overlaid(files.collect())).verification;
            assert_eq!(
                failures_and_coverage(&saved),
                failures_and_coverage(result),
                "{name}: {how}"
            );
        }

        let view = View { prefix: "", memory: &examined.head, has_colour: false };
        let mut text = Vec::new();
        (formats::named("text").unwrap().write)(&mut text, result, view).unwrap();
        format!("## {name}\n\n{}{fixes}", String::from_utf8(text).unwrap().replace(DISCLAIMER, ""))
    }
}

type Save = fn(&str) -> Vec<u8>;

const WAYS_TO_SAVE: [(&str, Save); 3] = [
    ("BOM and CRLF", |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into()),
    ("trailing spaces", |text| text.replace('\n', "  \n").into()),
    ("UTF-16", |text| {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
    }),
];

fn failures_and_coverage(result: &Verification) -> (Vec<String>, String) {
    let failures = result.findings.iter().filter(|finding| finding.severity == Severity::Fail);
    let mut gaps = result.not_checked.clone();
    gaps.remove(gap::MISREAD_FILE.name);
    let Coverage { documents, facts, .. } = result.coverage;
    (failures.map(short).collect(), format!("{documents} documents, {facts} facts, {gaps:?}"))
}

/// Each finding that has a fix, and the workspace with that one fix applied.
fn each_fixed<'a>(
    head: &'a Workspace,
    examined: &'a Examined,
) -> impl Iterator<Item = (&'a Detail, Workspace)> {
    examined.verification.findings.iter().filter_map(|finding| {
        let (path, mut edits) = (&finding.place.path, finding.fix.as_ref()?.edits.clone());
        let mut text = examined.head.document(path).unwrap().text.as_str().to_owned();
        edits.sort_by_key(|(span, _)| span.range().start);
        edits.iter().rev().for_each(|(span, new)| text.replace_range(span.range(), new));
        Some((finding, head.overlaid([(path.clone(), Replacement::File(text.into()))].into())))
    })
}

/// A result as a case's `expect` states it.
fn verdict(result: &Verification) -> String {
    let verdict = if result.ok { "passed" } else { "denied" };
    let findings: Vec<_> = result.findings.iter().map(short).collect();
    if findings.is_empty() { verdict.into() } else { format!("{verdict}: {}", findings.join(", ")) }
}

fn short(finding: &Detail) -> String {
    let line = finding.place.line.map(|line| format!(":{line}")).unwrap_or_default();
    let age = if finding.change == Some(Label::Existing) { " existing" } else { "" };
    format!("{} {}{line}{age}", finding.code.name, finding.place.path)
}

fn case_files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = paths.flat_map(|path| if path.is_dir() { case_files(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|extension| extension == "toml")).collect()
}

fn run(path: &Path) {
    let text = fs::read_to_string(path).unwrap();
    let file: CaseFile = toml::from_str(&text).unwrap_or_else(|error| panic!("{error}"));
    assert!(!file.case.is_empty(), "there is no case");
    // Every case is run, so that one run reports all that fail.
    let run = |case: &Case| catch_unwind(AssertUnwindSafe(|| case.run(&file.shared))).ok();
    let parts: Option<Vec<_>> = Vec::from_iter(file.case.iter().map(run)).into_iter().collect();
    expect_file![path.with_extension("snap")].assert_eq(&parts.expect("a case fails").join("\n"));
}

#[test]
fn each_case_gives_its_verdict_and_its_text() {
    // Each file has a thread of its name, so that one run reports every file that fails.
    thread::scope(|scope| {
        for path in case_files(SOURCE.as_ref()) {
            let name = path.strip_prefix(SOURCE).unwrap().display().to_string();
            thread::Builder::new().name(name).spawn_scoped(scope, move || run(&path)).unwrap();
        }
    });
}

#[test]
fn each_rule_has_a_case_file_beside_its_manual() {
    let files = case_files(SOURCE.as_ref());
    let manuals: Vec<_> =
        files.iter().flat_map(|path| fs::read_to_string(path.with_extension("md"))).collect();
    for rule in RULES {
        assert!(manuals.iter().any(|manual| manual == rule.manual), "{} has no NAME.toml", rule.id);
    }
}
