//! INV-3: a note has at most one frontmatter block, and it is valid YAML.

use super::rule::{Rule, Run};
use super::subject::Subject;
use crate::base::printable::escape;
use crate::report::finding::{Code, Outcome};
use crate::report::gap;

pub static RULE: Rule = Rule {
    id: "INV-3",
    title: "headers",
    codes: &[&BAD_FRONTMATTER, &STACKED_FRONTMATTER],
    manual: include_str!("headers.md"),
    run: Run::Invariant(run),
};

static BAD_FRONTMATTER: Code = Code::warn(
    "bad-frontmatter",
    "Frontmatter is not a valid YAML mapping. Its fields are still read, line by line.",
    "Correct the YAML. Most often a value that holds `: ` or starts with `@`, `*` or `[` needs quotes.",
);
static STACKED_FRONTMATTER: Code = Code::warn(
    "stacked-frontmatter",
    "A second frontmatter block follows the first, and other tools read only the first.",
    "Merge the two blocks into one.",
)
.denied_when_new();

fn run(subject: &Subject) -> Outcome {
    subject.each_document(|document, outcome| {
        for invalid in &document.header.invalid {
            if subject.scope.is_sample(&document.path) {
                outcome.leave_out(&gap::SAMPLE_FILE, 1);
                continue;
            }
            let message = format!("the frontmatter is not valid YAML: {}", escape(&invalid.why));
            outcome.report(
                BAD_FRONTMATTER
                    .on_line(&document.path, invalid.line, message)
                    .about([&invalid.why]),
            );
        }
        for &line in &document.header.stacked {
            outcome.report(STACKED_FRONTMATTER.on_line(
                &document.path,
                line,
                "a second frontmatter block starts here",
            ));
        }
    })
}
