//! A copy of a workspace's text, for an agent to read in its place.

use std::fs;
use std::path::Path;

use rayon::prelude::*;
use syn_core::audit::text::Shown;
use syn_core::base::path::RepoPath;
use syn_core::model::workspace::memory::Memory;
use syn_core::model::workspace::tree::Node;

use crate::directory::os_path;
use crate::error::Error;
use crate::workspace::Workspace;

const MAX_BYTES: u64 = 2 << 20;

impl Workspace {
    /// No copy holds a secret, can be run or leads elsewhere. One that has no text says so.
    pub fn copy_text(&self, memory: &Memory, folder: &Path) -> Result<(), Error> {
        let copy = |(path, node): (&RepoPath, &Node)| {
            let text = match node {
                Node::File => {
                    let bytes = self.read(path, MAX_BYTES).ok();
                    bytes.and_then(|bytes| Some(Shown::new(memory, path, bytes)?.whole()))
                }
                Node::Symlink(target) => Some(format!("[A symlink to {target}]\n")),
                Node::Submodule(_) | Node::Unlisted(_) => None,
            };
            let (path, text) =
                (folder.join(os_path(path)), text.unwrap_or("[Not copied]\n".into()));
            let written = path
                .parent()
                .map_or(Ok(()), fs::create_dir_all)
                .and_then(|()| fs::write(&path, text));
            written.map_err(|source| Error::Io { action: "write", path, source })
        };
        let inside = self.tree.iter().filter(|(path, _)| path.stays_inside());
        Vec::from_iter(inside).into_par_iter().try_for_each(copy)
    }
}
