//! `syn verify` and `syn diff`

use std::io::Write;
use std::path::PathBuf;

use syn_core::path::RepoPath;
use syn_core::report::DEFAULT_DETAILS;
use syn_core::scope::{Extent, Selection};
use syn_core::verify::Options;
use syn_workspace::Workspace;

use crate::arguments::{self, Context};
use crate::failure::{Exit, Failure};
use crate::render::{self, Format};

#[derive(clap::Args)]
pub struct Verify {
    /// Also check facts (INV-13)
    #[arg(long)]
    deep: bool,
    /// Print JSON; the same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Where findings are reported
    #[arg(long, value_enum, default_value = "all")]
    scope: ScopeName,
    /// Report on the documents at or below this path, relative to the workspace; repeatable
    #[arg(long = "path", value_name = "PATH", value_parser = arguments::inside())]
    paths: Vec<RepoPath>,
    /// Deny on any warning
    #[arg(long)]
    strict: bool,
    /// Leave the index unread
    #[arg(long)]
    no_index: bool,
    /// Also check that the ledger is consistent with the documents
    #[arg(long)]
    ledger: bool,
    /// How many findings of each invariant to list: a number, or `all`
    #[arg(long, value_name = "N", default_value_t = DEFAULT_DETAILS, value_parser = limit)]
    details: usize,
}

#[derive(clap::Args)]
pub struct Diff {
    /// The directory that holds the base
    base: PathBuf,
    /// BASE is a snapshot made by the gate
    #[arg(long)]
    base_is_snapshot: bool,
    #[command(flatten)]
    verify: Verify,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ScopeName {
    /// Every document
    All,
    /// The places where agents keep memory
    Agents,
    /// `all` in a vault or where `agents` matches nothing, and `agents` otherwise
    Auto,
}

fn limit(text: &str) -> Result<usize, &'static str> {
    if text == "all" {
        Ok(usize::MAX)
    } else {
        text.parse().map_err(|_| "expected a number or `all`")
    }
}

impl Verify {
    pub fn run(&self, context: &Context, out: &mut dyn Write) -> Result<Exit, Failure> {
        self.against(None, &context.workspace()?, out)
    }

    fn against(
        &self,
        base: Option<&Workspace>,
        head: &Workspace,
        out: &mut dyn Write,
    ) -> Result<Exit, Failure> {
        let options = self.options();
        let (verification, memory) = head.examine(&options, base)?;
        match if self.json { Format::Json } else { self.format } {
            Format::Json => render::json::write(out, &verification)?,
            Format::Text => render::text::verification(out, &verification, &memory, &options)?,
        }
        // The process is about to end, and freeing each document takes measurable time.
        std::mem::forget(memory);
        Ok(Exit::judged(verification.ok, &verification.checks))
    }

    fn options(&self) -> Options {
        let extent = match self.scope {
            ScopeName::All => Extent::All,
            ScopeName::Agents => Extent::Agents,
            ScopeName::Auto => Extent::Auto,
        };
        let selection = Selection { extent, paths: self.paths.clone() };
        Options {
            selection,
            deep: self.deep,
            strict: self.strict,
            details: self.details,
            index: !self.no_index,
            ledger: self.ledger,
        }
    }
}

impl Diff {
    pub fn run(&self, context: &Context, out: &mut dyn Write) -> Result<Exit, Failure> {
        let (base, head) =
            (arguments::open(&self.base, self.base_is_snapshot)?, context.workspace()?);
        let base = if head.root().is_some() { base.into_walked() } else { base };
        self.verify.against(Some(&base), &head, out)
    }
}
