//! `syn guard`: what `memory-ci hook` asks. Standard input has a [`Question`].

use std::io::Write;

use serde::Deserialize;
use syn_core::base::path::RepoPath;
use syn_core::model::workspace::tree::Node;
use syn_core::report::policy::Policy;
use syn_core::verify::Options;
use syn_ledger::proposal::Content;
use syn_output::json;
use syn_workspace::Replacement;

use crate::arguments::{self, Context};
use crate::failure::{Exit, Failure};

#[derive(clap::Args)]
pub struct Guard {
    /// List the workspace, with the files whose text matters, and judge nothing
    #[arg(long, conflicts_with = "since")]
    list: bool,
    /// The files on standard input are not writes to come, but an earlier state
    #[arg(long)]
    since: bool,
    /// The commit that has the code of that earlier state
    #[arg(long, value_name = "ID", requires = "since")]
    code: Option<String>,
    /// Take the files that Git sees and the ignored memory, in place of all in the directory
    #[arg(long)]
    git: bool,
}

#[derive(Deserialize)]
struct Question {
    policy: Policy,
    /// Each path, with `null` for no file.
    files: Vec<(Content, Option<File>)>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum File {
    Regular(Content),
    Symlink { link: Content },
    Submodule { submodule: String },
}

impl Guard {
    pub fn run(&self, context: &Context, out: &mut dyn Write) -> Result<Exit, Failure> {
        let Question { policy, files } = arguments::json_on_stdin()?;
        let options = Options::new(policy, Vec::new(), context.now());
        let files = replacements(files)?.into_iter();
        let workspace = context.as_git_sees(self.git, true)?.with_ignored_memory();
        if self.list {
            json::write(out, &workspace.listing(&options))?;
        } else if self.since {
            json::write(
                out,
                &workspace.check_since(files.collect(), self.code.as_deref(), &options)?,
            )?;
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

fn replacements(
    pairs: Vec<(Content, Option<File>)>,
) -> Result<Vec<(RepoPath, Replacement)>, Failure> {
    let invalid = || Failure::Usage("a path leaves the workspace, or is not base64".into());
    let files = pairs.into_iter().map(|(path, file)| {
        let path = Some(RepoPath::from_bytes(&path.bytes()?)).filter(RepoPath::stays_inside)?;
        let replacement = match file {
            Some(File::Regular(content)) => Replacement::File(content.bytes()?),
            Some(File::Symlink { link }) => {
                Replacement::Node(Node::Symlink(RepoPath::from_bytes(&link.bytes()?)))
            }
            Some(File::Submodule { submodule }) => Replacement::Node(Node::Submodule(submodule)),
            None => Replacement::Nothing,
        };
        Some((path, replacement))
    });
    files.collect::<Option<_>>().ok_or_else(invalid)
}
