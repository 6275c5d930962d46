//! `syn guard`: what `memory-ci hook` asks. Standard input has a JSON list of paths, each with a
//! [`File`] or `null`.

use std::io::{self, Write};

use serde::Deserialize;
use syn_core::base::path::RepoPath;
use syn_core::model::tree::Node;
use syn_ledger::proposal::Content;
use syn_output::json;
use syn_workspace::Replacement;

use super::verify::Verify;
use crate::arguments::Context;
use crate::failure::{Exit, Failure};

#[derive(clap::Args)]
pub struct Guard {
    /// List the workspace, with the files whose text matters, and judge nothing
    #[arg(long, conflicts_with = "since")]
    list: bool,
    /// The files on standard input are not writes to come, but an earlier state
    #[arg(long)]
    since: bool,
    #[command(flatten)]
    verify: Verify,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum File {
    Regular(Content),
    Symlink {
        link: Content,
    },
    Submodule {
        #[serde(rename = "submodule")]
        _marker: bool,
    },
}

impl Guard {
    pub fn run(&self, context: &Context, out: &mut dyn Write) -> Result<Exit, Failure> {
        let (options, files) = (self.verify.options(context)?, files()?.into_iter());
        let workspace = self.verify.workspace(context, true)?.with_ignored_memory();
        if self.list {
            json::write(out, &workspace.listing(&options))?;
        } else if self.since {
            json::write(out, &workspace.check_since(files.collect(), &options)?)?;
        } else {
            let writes = files.map(|(path, file)| match file {
                Replacement::File(bytes) => (path, Some(bytes)),
                _ => (path, None),
            });
            json::write(out, &workspace.check_write(writes.collect(), &options)?)?;
        }
        Ok(Exit::Pass)
    }
}

fn files() -> Result<Vec<(RepoPath, Replacement)>, Failure> {
    let invalid =
        || Failure::Usage("expected a JSON list of paths, each with its content or null".into());
    let pairs: Vec<(Content, Option<File>)> =
        serde_json::from_slice(io::read_to_string(io::stdin())?.as_bytes())
            .map_err(|_| invalid())?;
    let files = pairs.into_iter().map(|(path, file)| {
        let path = Some(RepoPath::from_bytes(&path.bytes()?)).filter(RepoPath::stays_inside)?;
        let replacement = match file {
            Some(File::Regular(content)) => Replacement::File(content.bytes()?),
            Some(File::Symlink { link }) => {
                Replacement::Node(Node::Symlink(RepoPath::from_bytes(&link.bytes()?)))
            }
            Some(File::Submodule { .. }) => Replacement::Node(Node::Submodule),
            None => Replacement::Nothing,
        };
        Some((path, replacement))
    });
    files.collect::<Option<_>>().ok_or_else(invalid)
}
