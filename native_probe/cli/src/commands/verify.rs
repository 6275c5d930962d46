//! `syn verify` and `syn diff`

use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, PathBuf};

use clap::builder::{PathBufValueParser, TypedValueParser};
use syn_core::index::Index;
use syn_core::memory::Memory;
use syn_core::path::RepoPath;
use syn_core::report::DEFAULT_DETAILS;
use syn_core::scope::{Extent, Selection};
use syn_core::verify::{self, Options, Side, Verification};
use syn_workspace::Workspace;

use super::Context;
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
    #[arg(long = "path", value_name = "PATH", value_parser = PathBufValueParser::new().try_map(inside))]
    paths: Vec<RepoPath>,
    /// Deny on any warning
    #[arg(long)]
    strict: bool,
    /// Leave the index unread
    #[arg(long)]
    no_index: bool,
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

fn inside(path: PathBuf) -> Result<RepoPath, &'static str> {
    let parts = path.components().filter(|part| *part != Component::CurDir);
    if !parts.clone().all(|part| matches!(part, Component::Normal(_))) {
        return Err("expected a path relative to the workspace, without `..`");
    }
    Ok(RepoPath::from_bytes(parts.collect::<PathBuf>().as_os_str().as_bytes()))
}

impl Verify {
    pub fn run(&self, context: &Context, out: &mut dyn Write) -> Result<Exit, Failure> {
        let workspace = context.workspace()?;
        let (memory, index) = (workspace.memory(None), self.index(&workspace)?);
        let verification = verify::verify(Side { memory: &memory, index: &index }, &self.options());
        self.print(out, &verification, memory)
    }

    fn options(&self) -> Options {
        let extent = match self.scope {
            ScopeName::All => Extent::All,
            ScopeName::Agents => Extent::Agents,
            ScopeName::Auto => Extent::Auto,
        };
        let selection = Selection { extent, paths: self.paths.clone() };
        Options { selection, deep: self.deep, strict: self.strict, details: self.details }
    }

    fn index(&self, workspace: &Workspace) -> Result<Index, Failure> {
        Ok(if self.no_index { Index::Absent } else { syn_workspace::index::read(workspace)? })
    }

    fn print(
        &self,
        out: &mut dyn Write,
        verification: &Verification,
        memory: Memory,
    ) -> Result<Exit, Failure> {
        match if self.json { Format::Json } else { self.format } {
            Format::Json => render::json::write(out, verification)?,
            Format::Text => {
                render::text::verification(out, verification, &memory, &self.options())?
            }
        }
        // The process is about to end, and freeing each document takes measurable time.
        std::mem::forget(memory);
        Ok(Exit::verdict(verification.ok))
    }
}

impl Diff {
    pub fn run(&self, context: &Context, out: &mut dyn Write) -> Result<Exit, Failure> {
        let head = context.workspace()?;
        let base = if self.base_is_snapshot {
            Workspace::snapshot(&self.base)
        } else {
            Workspace::directory(&self.base)
        }?;
        let before = base.memory(None);
        let after = head.memory(Some(&before));
        let verification = verify::diff(
            Side { memory: &before, index: &self.verify.index(&base)? },
            Side { memory: &after, index: &self.verify.index(&head)? },
            &self.verify.options(),
        );
        self.verify.print(out, &verification, after)
    }
}
