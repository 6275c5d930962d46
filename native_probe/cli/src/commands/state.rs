//! `syn state verify`

use std::io::Write;
use std::path::PathBuf;

use syn_core::state::{self, Profile};

use super::Context;
use crate::failure::{Exit, Failure};
use crate::render;

#[derive(clap::Subcommand)]
pub enum State {
    /// Report on the six surfaces, and judge them by a profile
    Verify(Verify),
}

#[derive(clap::Args)]
pub struct Verify {
    /// Which surfaces must pass
    #[arg(long, value_enum)]
    profile: ProfileName,
    /// The trust file
    #[arg(long, value_name = "FILE", requires = "trust_sha256")]
    trust: Option<PathBuf>,
    /// The trust file's pin
    #[arg(long, value_name = "HEX", requires = "trust")]
    trust_sha256: Option<String>,
    /// A state witness
    #[arg(long, value_name = "FILE", requires = "witness_key")]
    witness: Option<PathBuf>,
    /// The witness's public key, in base64
    #[arg(long, value_name = "KEY")]
    witness_key: Option<String>,
    /// An audit witness
    #[arg(long, value_name = "FILE", requires = "witness_key")]
    audit_witness: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ProfileName {
    Basic,
    StrictLocal,
    StrictTeam,
}

impl State {
    pub fn run(&self, context: &Context, out: &mut dyn Write) -> Result<Exit, Failure> {
        let Self::Verify(verify) = self;
        let profile = match verify.profile {
            ProfileName::Basic => Profile::Basic,
            ProfileName::StrictLocal => Profile::StrictLocal,
            ProfileName::StrictTeam => Profile::StrictTeam,
        };
        let state = state::legacy(context.workspace()?.tree(), profile);
        if verify.json {
            render::json::write(out, &state)?;
        } else {
            render::text::state(out, &state)?;
        }
        Ok(Exit::verdict(state.ok))
    }
}
