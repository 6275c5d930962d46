//! What Memory CI knows about agent memory: how to read it and what is wrong with it.
//!
//! Everything here is a pure function of its arguments. Files and the clock belong to the callers.

pub mod build_file;
mod citation;
pub mod compare;
mod credential;
mod cycles;
pub mod destination;
pub mod digest;
pub mod document;
pub mod fact;
mod files;
pub mod finding;
pub mod gap;
pub mod globs;
pub mod index;
pub mod json;
pub mod ledger;
pub mod location;
pub mod manual;
pub mod memory;
pub mod near;
pub mod notes;
pub mod path;
pub mod policy;
pub mod printable;
mod record;
pub mod report;
pub mod rules;
pub mod scope;
pub mod state;
pub mod tree;
mod vault;
pub mod verify;

#[cfg(test)]
mod generated;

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
