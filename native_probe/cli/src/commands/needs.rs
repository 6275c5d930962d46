//! `syn needs`: the gate asks which further files to put into a snapshot.

use std::io::Write;

use syn_output::json;
use syn_workspace::guard::hexadecimal;

use crate::arguments::Context;
use crate::failure::{Exit, Failure};

pub fn run(context: &Context, out: &mut dyn Write) -> Result<Exit, Failure> {
    // The process is about to end, and freeing each path takes measurable time.
    let workspace = std::mem::ManuallyDrop::new(context.workspace()?);
    let paths: Vec<_> =
        workspace.needs().iter().map(|path| hexadecimal(&path.to_bytes())).collect();
    json::write(out, &paths)?;
    Ok(Exit::Pass)
}
