//! What a repository's code and manifests hold, for comparing with what its memory says of them.
//!
//! [`sources`] reads code on demand, [`search`] looks for names in it, and [`projects`] says which
//! manifests a document speaks of.

pub mod projects;
pub mod search;
pub mod sources;
