//! Every rule, on a base and a head as [`syn_fuzz::comparison`] reads them.

#![no_main]

use libfuzzer_sys::fuzz_target;
use serde_json::json;
use syn_core::audit::statements::Statements;
use syn_core::model::facts::index::Index;
use syn_core::model::loading::agent_files::AgentFiles;
use syn_core::model::workspace::memory::Memory;
use syn_core::model::workspace::scope::{Extent, Selection};
use syn_core::report::policy::Policy;
use syn_core::report::result::Label;
use syn_core::verify::{self, Options, Side, Verification};
use syn_fuzz::comparison::{files, memory};
use syn_fuzz::{assert_printable, now, use_one_thread, with_crlf};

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

    Statements::of(&head, &Selection::default());

    // With no byte-order mark, which does matter in a skill, in a script and before an import.
    let [saved_base, saved_head] = [base_files, head_files].map(|files| memory(&files, with_crlf));
    let saved = diff(&saved_base, &saved_head, Extent::Auto);
    assert_eq!(json!(result.findings), json!(saved.findings), "CRLF changed the findings");
    assert_eq!(json!(result), json!(saved), "CRLF changed the result");

    // CRLF does keep a guard's shell script from running.
    let findings = diff(&head, &saved_head, Extent::All).findings;
    for finding in findings.iter().filter(|it| !it.place.message.contains("from running, so")) {
        assert_ne!(finding.change, Some(Label::New), "nothing changed: {finding:?}");
    }
}

fuzz_target!(init: use_one_thread(), |input: &[u8]| check(input));
