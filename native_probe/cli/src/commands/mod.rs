//! The commands. Each is one module here and one variant of [`Command`].

mod facts;
mod index;
mod state;
mod verify;

use std::io::Write;
use std::path::PathBuf;

use syn_core::fact::date::Moment;
use syn_core::memory::Memory;
use syn_workspace::Workspace;

use crate::failure::{Exit, Failure};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run the rules on the workspace
    Verify(verify::Verify),
    /// Run the rules on a base and on the workspace, and say which findings are new
    Diff(verify::Diff),
    /// Build the disposable index, .syn/index.sqlite
    Index,
    /// List facts, or ask what held when
    Facts(facts::Facts),
    /// Verify the workspace's history
    #[command(subcommand)]
    State(state::State),
}

impl Command {
    pub fn run(&self, context: &Context, out: &mut dyn Write) -> Result<Exit, Failure> {
        match self {
            Self::Verify(command) => command.run(context, out),
            Self::Diff(command) => command.run(context, out),
            Self::Index => index::run(context, out),
            Self::Facts(command) => command.run(context, out),
            Self::State(command) => command.run(context, out),
        }
    }
}

/// The options that every command takes.
#[derive(clap::Args)]
pub struct Context {
    /// The workspace [default: the current directory]
    #[arg(short = 'C', value_name = "DIR", global = true)]
    directory: Option<PathBuf>,
    /// Read a snapshot made by the gate instead of a directory
    #[arg(long, value_name = "DIR", global = true, conflicts_with = "directory")]
    snapshot: Option<PathBuf>,
    /// The time to take as the present [default: the clock]
    #[arg(long, value_name = "TIME", global = true)]
    now: Option<Moment>,
}

impl Context {
    fn workspace(&self) -> Result<Workspace, Failure> {
        Ok(match &self.snapshot {
            Some(folder) => Workspace::snapshot(folder)?,
            None => Workspace::directory(self.directory.as_deref().unwrap_or(".".as_ref()))?,
        })
    }
}

/// For commands whose answer would be wrong if a document were missing from it.
fn require_readable(memory: &Memory) -> Result<(), Failure> {
    match memory.unread().next() {
        Some((path, why)) => Err(Failure::Denied(format!("cannot read {path}: {why}"))),
        None => Ok(()),
    }
}
