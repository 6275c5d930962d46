//! CHG-8: a change adds no private key file.

use std::collections::HashSet;

use super::comparison::Comparison;
use super::rule::{Rule, Run};
use crate::report::finding::{Code, Hook, Outcome};

pub static RULE: Rule = Rule {
    id: "CHG-8",
    title: "key files",
    codes: &[&KEY_FILE],
    manual: include_str!("key_files.md"),
    run: Run::Change(run),
};

static KEY_FILE: Code = Code::warn(
    "key-file",
    "The change adds a private key file.",
    "Remove the file, and replace the key if it was ever pushed. A test can make its key when it runs.",
)
.denied_when_new()
.in_hook(Hook::Refuse);

fn run(Comparison { base, head, .. }: &Comparison) -> Outcome {
    let old: HashSet<_> = base.key_files().map(|(_, key)| key).collect();
    let new = head.key_files().filter(|&(path, key)| !old.contains(key) && !head.refuses_key(path));
    new.map(|(path, key)| {
        KEY_FILE.in_file(path, "this file holds a private key").about([key.to_string()])
    })
    .collect()
}
