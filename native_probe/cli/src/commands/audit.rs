//! `syn audit`: what `memory-ci audit` asks. Standard input has a [`Question`].

use std::io::Write;
use std::path::PathBuf;

use clap::ColorChoice;
use serde::Deserialize;
use syn_core::audit::report::{self, Verdict};
use syn_core::audit::statements::Statements;
use syn_core::base::path::RepoPath;
use syn_core::report::policy::Policy;
use syn_core::report::result::Tally;
use syn_core::syntax::document::MAX_DOCUMENT_BYTES;
use syn_core::verify::Options;
use syn_output::json;
use syn_output::view::{Format, View};

use super::verify::format;
use crate::arguments::{self, Context};
use crate::failure::{Exit, Failure};
use crate::messages::has_colour;

#[derive(clap::Args)]
pub struct Audit {
    #[arg(long, default_value = "text", value_parser = format())]
    format: &'static Format,
    #[arg(long, default_value = ".", value_parser = arguments::inside())]
    prefix: RepoPath,
    #[arg(long, default_value = "auto")]
    color: ColorChoice,
    #[arg(long = "path", value_parser = arguments::inside())]
    paths: Vec<RepoPath>,
    /// Only copy the workspace's text into this folder
    #[arg(long, value_name = "DIR")]
    copy_to: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Question {
    policy: Policy,
    /// What to report. Without this, the statements are listed.
    answer: Option<(Vec<Verdict>, Tally)>,
}

impl Audit {
    pub fn run(&self, context: &Context, out: &mut dyn Write) -> Result<Exit, Failure> {
        let Question { policy, answer } = arguments::json_on_stdin()?;
        let options = Options::new(policy, self.paths.clone(), context.now());
        let workspace = context.as_git_sees(true, false)?.with_sources();
        let memory = workspace.with_code(&options)?;
        if let Some(folder) = &self.copy_to {
            json::write(out, &workspace.copy_text(&memory, folder)?)?;
            return Ok(Exit::Pass);
        }
        let Some((verdicts, tally)) = answer else {
            json::write(out, &Statements::of(&memory, &options.selection))?;
            return Ok(Exit::Pass);
        };
        let read = |path: &RepoPath| workspace.read(path, MAX_DOCUMENT_BYTES).ok();
        let result = report::of(&memory, &verdicts, tally, &read, &options);
        let result = result.ok_or(syn_workspace::Error::Changed)?;
        let (prefix, has_colour) = (self.prefix.as_str(), has_colour(self.color));
        (self.format.write)(out, &result, View { prefix, memory: &memory, has_colour })?;
        Ok(Exit::Pass)
    }
}
