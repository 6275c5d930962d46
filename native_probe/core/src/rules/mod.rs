//! The rules. To add one, write NAME.rs beside its manual NAME.md, and list it in [`RULES`].
//!
//! [`rule`] is the shape of a rule. [`subject`] and [`comparison`] are all that one may look at.

mod acceptances;
mod commands;
pub(crate) mod comparison;
mod config;
mod copies;
mod coverage;
mod decisions;
pub mod facts;
mod fences;
mod freshness;
mod headers;
pub mod hidden;
mod history;
mod identity;
mod imports;
mod index;
mod instructions;
mod key_files;
mod links;
mod loading;
mod loss;
pub(crate) mod options;
mod paths;
pub(crate) mod powers;
mod readings;
mod references;
mod repairs;
mod repetition;
mod reversal;
pub mod rule;
pub mod secrets;
mod staleness;
pub(crate) mod subject;
mod supersession;
mod symbols;
pub mod text;
mod tools;
mod unloading;
pub(crate) mod unreadable;
mod versions;
pub(crate) mod wording;

use rule::Rule;

pub static RULES: &[&Rule] = &[
    &index::RULE,
    &text::RULE,
    &headers::RULE,
    &paths::RULE,
    &links::RULE,
    &imports::RULE,
    &identity::RULE,
    &supersession::RULE,
    &hidden::RULE,
    &secrets::RULE,
    &loading::RULE,
    &freshness::RULE,
    &facts::RULE,
    &commands::RULE,
    &config::RULE,
    &loss::RULE,
    &decisions::RULE,
    &history::RULE,
    &references::RULE,
    &instructions::RULE,
    &coverage::RULE,
    &repetition::RULE,
    &key_files::RULE,
    &unloading::RULE,
    &powers::RULE,
    &wording::RULE,
    &acceptances::RULE,
    &copies::RULE,
    &symbols::RULE,
    &tools::RULE,
    &versions::RULE,
];
