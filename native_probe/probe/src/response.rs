//! What a call answers: a result as `syn` would print it, or why there is none.

use std::ffi::CString;
use std::fmt::Display;

use serde::Serialize;
use serde_json::{Value, json};
use syn_core::base::secrets::redact;
use syn_workspace::Error;

use crate::abi::MEMORY_CI_PROBE_ABI_VERSION as VERSION;

#[derive(Debug, Serialize)]
#[serde(tag = "kind", content = "message", rename_all = "lowercase")]
pub enum Failure {
    /// The caller can fix it.
    Request(String),
    Internal(String),
}

impl Failure {
    pub fn request(why: impl Display) -> Self {
        Self::Request(redact(&why.to_string()))
    }

    pub fn internal(why: impl Display) -> Self {
        Self::Internal(redact(&why.to_string()))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::NotAWorkspace { .. } | Error::Input { .. } => Self::request(error),
            _ => Self::internal(error),
        }
    }
}

/// Runs outside the guard against panics, so it has no step that can fail.
pub fn encode(outcome: Result<Value, Failure>) -> CString {
    let response = match outcome {
        Ok(result) => format!(r#"{{"version":{VERSION},"result":{result}}}"#),
        Err(failure) => json!({"version": VERSION, "error": failure}).to_string(),
    };
    CString::new(response).unwrap_or_default() // JSON escapes every NUL.
}
