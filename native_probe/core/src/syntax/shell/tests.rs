use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

/// Each pipeline, with commas between its words.
fn shape(script: &Script) -> Vec<String> {
    let words = |it: &Command| Vec::from_iter(it.words.iter().map(|word| &*word.value)).join(",");
    let shapes =
        script.all_pipelines().map(|it| Vec::from_iter(it.commands.iter().map(words)).join("|"));
    shapes.filter(|shape| !shape.is_empty()).collect()
}

#[test]
fn code_is_read_as_a_shell_reads_it() {
    for (source, expected) in [
        (r#"A="b c" make "a; b" 'c' d\ e # f | g"#, &["make,a; b,c,d e"][..]),
        ("a && b 2>&1 | c > d e || ! f |& g", &["a", "b|c,e", "f|g"]),
        ("a |\r\n  b é\r\nc\r\n", &["a|b,é", "c"]),
        ("if [ -f a ]; then b; else (c); fi | d", &["|d", "[,-f,a,]", "b", "c"]),
        ("for f in $(a); do b \"`c`\"; done", &["a", "b,`c`", "c"]),
        ("f() { a; }; X=$(b) c <(d e)", &["a", "c,<(d e)", "b", "d,e"]),
        ("cat <<E | sh\nnot a command $(a)\nE\n", &["cat|sh", "a"]),
        ("case $1 in a|b) c;; d) e;; esac", &["c", "e"]),
    ] {
        let script = Script::parse(source);
        assert!(script.is_parsed, "{source}");
        assert_eq!(shape(&script), expected, "{source}");
    }
}

#[test]
fn each_part_has_its_span() {
    let script = Script::parse("é; A=1 'b' 2>&1 >c | d");
    let pipeline = &script.pipelines[1];
    let command = &pipeline.commands[0];
    assert_eq!((script.span_of(pipeline.text), script.span_of(command.text)), (4..23, 4..19));
    assert_eq!(script.span_of(&command.words[0].value), 9..10);
    assert_eq!(command.assignments[0].text, "A=1");
    assert_eq!(Vec::from_iter(command.redirects.iter().map(|it| it.operator)), ["2>&", ">"]);
}

#[test]
fn only_an_example_has_prompts_and_placeholders() {
    let source = "$ just <a recipe> b <c|d>";
    assert_eq!(shape(&Script::parse_example(source)), ["just,<a recipe>,b,<c|d>"]);
    assert_eq!(shape(&Script::parse_example("sort <a >b")), ["sort"]);
    assert_eq!(shape(&Script::parse("sh <a.sh>b")), ["sh"]);
}

#[test]
fn what_does_not_parse_is_cut_at_every_operator() {
    let script = Script::parse("a 'b; c | d && (e");
    assert!(!script.is_parsed);
    assert_eq!(shape(&script), ["a", "c|d", "e"]);
}

#[test]
fn code_past_a_limit_is_not_parsed() {
    assert!(Script::parse(&"a".repeat(MAX_BYTES)).is_parsed);
    assert!(!Script::parse(&"a".repeat(MAX_BYTES + 1)).is_parsed);
    assert!(Script::parse(&format!("{}a", "a|".repeat(50))).is_parsed);
    assert!(!Script::parse(&"a|b;".repeat(257)).is_parsed);
    for (open, close) in
        [("( ", " )"), ("a $(", ")"), ("{ ", "; }"), ("a && ", ""), ("a \"$(", ")\"")]
    {
        let nested = |depth: usize| [open.repeat(depth), "b".into(), close.repeat(depth)].concat();
        assert!(Script::parse(&nested(MAX_DEPTH / 5)).is_parsed, "{open}");
        assert!(!Script::parse(&nested(MAX_DEPTH * 2)).is_parsed, "{open}");
        assert!(!Script::parse(&nested(MAX_BYTES)).is_parsed, "{open}");
    }
}

const TOKENS: &str = "a\0 \0\n\0\r\0;\0&\0&&\0|\0(\0)\0$(\0<(\0${\0{\0}\0[\0[[ \0]]\0$((\0'\0\"\0`\0\\\0<\0>\0<<\0<<E\n\0E\n\0=\0#\0$\0if \0case \0é\0\u{10ffff}";

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn hostile_code_gives_slices_of_itself(
        tokens in prop::collection::vec(prop::sample::select(Vec::from_iter(TOKENS.split('\0'))), 1..10),
        times in prop::sample::select(&[1, 2, 30, 1000][..]),
    ) {
        let source = format!("a {}", tokens.concat().repeat(times));
        for script in [Script::parse(&source), Script::parse_example(&source)] {
            for pipeline in script.all_pipelines() {
                let whole = script.span_of(pipeline.text);
                let words = pipeline.commands.iter().flat_map(|it| &it.words).map(|it| it.text);
                for text in words.chain(pipeline.commands.iter().map(|it| it.text)) {
                    let span = script.span_of(text);
                    prop_assert!(whole.start <= span.start && span.end <= whole.end);
                    prop_assert_eq!(source.get(span), Some(text));
                }
            }
        }
    }
}
