//! A workspace's code, which is read only when a rule asks for it.

use std::fmt;
use std::sync::Arc;

use crate::base::path::RepoPath;

pub type Wanted<'a> = &'a (dyn Fn(&RepoPath) -> bool + Sync);
pub type Reader<'a> = &'a (dyn Fn(&RepoPath, &[u8]) + Sync);

/// A base may leave out the files that its head has unchanged.
#[derive(Clone)]
pub struct Sources(Arc<dyn Fn(Wanted, Reader) -> bool + Send + Sync>);

impl Sources {
    pub fn new(each: impl Fn(Wanted, Reader) -> bool + Send + Sync + 'static) -> Self {
        Self(Arc::new(each))
    }

    /// Gives `read` each file that is wanted, in any order. Returns whether all could be read.
    pub fn each(&self, wanted: Wanted, read: Reader) -> bool {
        self.0(wanted, read)
    }
}

impl fmt::Debug for Sources {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Sources")
    }
}
