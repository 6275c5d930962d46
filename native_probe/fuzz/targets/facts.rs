//! Every rule, on a base and a head of a few files.
//!
//! A line `==> +PATH` starts a file of the head, `==> -PATH` one of the base, and `==> =PATH` one
//! of both. A file that starts with `-> ` is a symlink. Nothing here touches the disk.

#![no_main]

use std::collections::BTreeMap;

use libfuzzer_sys::fuzz_target;
use serde_json::json;
use syn_core::base::path::RepoPath;
use syn_core::model::facts::index::Index;
use syn_core::model::loading::agent_files::AgentFiles;
use syn_core::model::workspace::memory::Memory;
use syn_core::model::workspace::scope::Extent;
use syn_core::model::workspace::tree::Node;
use syn_core::report::policy::Policy;
use syn_core::report::result::Label;
use syn_core::verify::{self, Options, Side, Verification};
use syn_fuzz::{add_file, assert_printable, now, saved_on_windows, use_one_thread};

type Files = BTreeMap<RepoPath, Vec<u8>>;

/// The files of the side with this sign.
fn files(input: &[u8], sign: u8) -> Files {
    let (mut files, mut open) = (Files::new(), None);
    for line in input.split_inclusive(|&byte| byte == b'\n') {
        if let Some([side, name @ ..]) = line.strip_prefix(b"==> ") {
            let path = RepoPath::from_bytes(name.trim_ascii_end());
            let clashes =
                |other: &RepoPath| other.is_within(path.as_str()) || path.is_within(other.as_str());
            let is_wanted = [sign, b'='].contains(side) && path.is_plain();
            open =
                (is_wanted && !files.keys().any(clashes)).then(|| files.entry(path).or_default());
        } else if let Some(content) = &mut open {
            content.extend(line);
        }
    }
    files
}

fn memory(files: &Files, save: impl Fn(&[u8]) -> Option<Vec<u8>>) -> Memory {
    let mut memory = Memory::default();
    for (path, bytes) in files {
        if let Some(target) = bytes.strip_prefix(b"-> ") {
            let target = RepoPath::from_bytes(target.trim_ascii_end());
            memory.tree.insert(path.clone(), Node::Symlink(target));
        } else {
            add_file(&mut memory, path, save(bytes).unwrap_or_else(|| bytes.clone()));
        }
    }
    memory
}

fn diff(base: &Memory, head: &Memory, extent: Extent) -> Verification {
    let options = Options::new(Policy { scope: extent, ..Policy::default() }, Vec::new(), now());
    let side = |memory| Side {
        memory,
        files: AgentFiles::find(memory),
        index: &Index::Absent,
        ledger: Vec::new(),
    };
    verify::diff(side(base), side(head), &options)
}

fn check(input: &[u8]) {
    let (base_files, head_files) = (files(input, b'-'), files(input, b'+'));
    let (base, head) = (memory(&base_files, |_| None), memory(&head_files, |_| None));

    let result = diff(&base, &head, Extent::Auto);
    for finding in &result.findings {
        if let Some((document, line)) = head.document(&finding.place.path).zip(finding.place.line) {
            let text = &document.text;
            assert!((1..=text.line_of(text.as_str().len())).contains(&line), "{finding:?}");
            let (shown, marked) = document.excerpt(finding.place.span(text).unwrap(), 120);
            assert!(shown.get(marked).is_some(), "{finding:?}");
            assert_printable(&shown);
        }
    }

    // With no byte-order mark, which does matter in a skill, in a script and before an import.
    let save = |bytes: &[u8]| Some(saved_on_windows(bytes)?.split_off('\u{feff}'.len_utf8()));
    let [saved_base, saved_head] = [base_files, head_files].map(|files| memory(&files, save));
    let saved = diff(&saved_base, &saved_head, Extent::Auto);
    assert_eq!(json!(result.findings), json!(saved.findings), "CRLF changed the findings");
    assert_eq!(json!(result), json!(saved), "CRLF changed the result");

    for finding in diff(&head, &saved_head, Extent::All).findings {
        assert_ne!(finding.change, Some(Label::New), "nothing changed: {finding:?}");
    }
}

fuzz_target!(init: use_one_thread(), |input: &[u8]| check(input));
