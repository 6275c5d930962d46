//! What Memory CI knows about agent memory: how to read it and what is wrong with it.
//!
//! Everything here is a pure function of its arguments. Files and the clock belong to the callers.
//! Each layer uses only those above it in this table:
//!
//! | Layer | Holds |
//! | --- | --- |
//! | [`base`] | Paths, digests, globs, JSON, time, text folding and redaction |
//! | [`agents`] | One description for each agent |
//! | [`syntax`] | One file, parsed |
//! | [`model`] | A workspace, its scope, and the change between two |
//! | [`report`] | Findings, fixes, gaps and the policy |
//! | [`rules`] | Each rule, beside its manual |
//! | [`verify`] | Runs the rules, and gives the result |
//! | [`audit`] | Lists statements for an agent, and reports its verdicts |

pub mod agents;
pub mod audit;
pub mod base;
pub mod model;
pub mod report;
pub mod rules;
pub mod syntax;
pub mod verify;

/// Property tests try the same inputs on every run, so a failure is never a matter of luck.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config {
        cases: 1024,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
