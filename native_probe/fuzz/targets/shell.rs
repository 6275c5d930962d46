//! Any text, as shell code.

#![no_main]

use std::ops::Range;

use libfuzzer_sys::fuzz_target;
use syn_core::syntax::shell::Script;

/// The span of each command, once its parts are known to lie within each other.
fn commands(source: &str, script: &Script) -> Vec<Range<usize>> {
    let inside = |outer: &str, inner: &str| {
        let (outer, span) = (script.span_of(outer), script.span_of(inner));
        assert_eq!(source.get(span.clone()), Some(inner));
        assert!(outer.start <= span.start && span.end <= outer.end, "{script:?}");
    };
    for pipeline in script.all_pipelines() {
        for command in &pipeline.commands {
            inside(pipeline.text, command.text);
            command.words.iter().for_each(|word| inside(command.text, word.text));
        }
    }
    script.commands().map(|command| script.span_of(command.text)).collect()
}

fuzz_target!(|bytes: &[u8]| {
    let source = String::from_utf8_lossy(bytes);
    commands(&source, &Script::parse_example(&source));
    commands(&source, &Script::split(&source));
    let ascii: String =
        source.bytes().map(|byte| if byte.is_ascii() { byte.into() } else { '_' }).collect();
    let (script, plain) = (Script::parse(&source), Script::parse(&ascii));
    assert_eq!(script.is_parsed, plain.is_parsed);
    assert_eq!(commands(&source, &script).len(), commands(&ascii, &plain).len());
});
