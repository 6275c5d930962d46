//! Signs through `ssh-keygen`, so that people's keys and agents work and `syn` never reads a secret.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use syn_core::ledger::signature::{Key, Purpose};
use syn_core::printable::escape;
use syn_workspace::git::Git;

use crate::failure::Failure;

/// A key file, or a public key whose private half an agent holds.
#[derive(Clone)]
pub enum SigningKey {
    File(PathBuf),
    InAgent(Box<Key>),
}

impl From<&str> for SigningKey {
    fn from(text: &str) -> Self {
        text.trim_start_matches("key::")
            .parse()
            .map_or_else(|_| Self::File(text.into()), |key| Self::InAgent(Box::new(key)))
    }
}

impl SigningKey {
    pub fn given_or_of_git(given: &[Self], git: &Git) -> Vec<Self> {
        if given.is_empty() { Self::of_git(git).into_iter().collect() } else { given.to_vec() }
    }

    pub fn missing() -> Failure {
        Failure::Usage(
            "there is no key to sign with; give --key, or set Git's user.signingkey to an SSH key"
                .into(),
        )
    }

    /// Git's `user.signingkey`, unless that is a key of GnuPG.
    pub fn of_git(git: &Git) -> Option<Self> {
        match Self::from(git.setting("user.signingkey")?.as_str()) {
            Self::File(path)
                if !path.is_file() && git.setting("gpg.format").as_deref() != Some("ssh") =>
            {
                None
            }
            key => Some(key),
        }
    }

    /// An armoured signature. `ssh-keygen` keeps the terminal, to ask for a passphrase or a touch.
    pub fn sign(&self, purpose: Purpose, message: &[u8]) -> Result<String, Failure> {
        let failed = |error: std::io::Error| {
            Failure::Usage(format!(
                "cannot sign with ssh-keygen, which comes with OpenSSH 8.2 or later: {error}"
            ))
        };
        let scratch = tempfile::tempdir().map_err(failed)?;
        let key = match self {
            Self::File(path) => path.clone(),
            Self::InAgent(key) => {
                fs::write(scratch.path().join("key.pub"), format!("{key}\n")).map_err(failed)?;
                scratch.path().join("key.pub")
            }
        };
        let file = scratch.path().join("message");
        fs::write(&file, message).map_err(failed)?;
        let mut command = Command::new("ssh-keygen");
        command
            .args(["-q", "-Y", "sign", "-n", purpose.namespace(), "-f"])
            .arg(&key)
            .arg(&file)
            .stdout(Stdio::null());
        if !command.status().map_err(failed)?.success() {
            return Err(Failure::Usage(format!(
                "ssh-keygen could not sign with {}; nothing was written",
                escape(&key.to_string_lossy())
            )));
        }
        fs::read_to_string(file.with_extension("sig")).map_err(failed)
    }
}
