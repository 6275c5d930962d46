//! `syn index`

use std::io::Write;

use syn_output::layout::count;

use crate::arguments::Context;
use crate::failure::{Exit, Failure, require_readable};

pub fn run(context: &Context, out: &mut dyn Write) -> Result<Exit, Failure> {
    let workspace = context.workspace()?;
    let memory = workspace.memory([], None);
    if workspace.root().is_some() {
        // In a snapshot, the verification that follows reports what could not be read.
        require_readable(&memory)?;
    }
    syn_workspace::index::write(&workspace, &memory)?;
    let facts: Vec<usize> = syn_core::model::facts::index::indexed(&memory)
        .map(|document| document.facts.len())
        .collect();
    writeln!(
        out,
        "Indexed {} and {}.",
        count(facts.len(), "document"),
        count(facts.iter().sum(), "fact")
    )?;
    Ok(Exit::Pass)
}
