//! A Git repository's history, for the rules that ask about the past. Nothing is fetched.

use std::collections::HashSet;
use std::io::BufRead;
use std::path::Path;
use std::sync::Arc;

use syn_core::base::path::RepoPath;
use syn_core::model::history::{Archive, BlobChange, Commit};
use syn_core::model::workspace::tree::Tree;
use syn_core::syntax::kind::is_markdown;

use crate::error::Error;
use crate::git::Git;
use crate::source::Source;
use crate::workspace::Workspace;

/// Larger files are not compared or read.
const MAX_BLOB_BYTES: u64 = 4 << 20;
/// What starts the id of a blob that is not committed. Its path follows.
const ON_DISK: &str = "./";
/// Each of these overrides a setting that would change what is printed.
const LOG: &str = "--raw -c -z --no-renames --no-abbrev --root --relative --date-order --no-color --no-notes \
    --no-ext-diff --no-follow -O/dev/null --encoding=UTF-8 --format=%H,%cs,%P";

pub struct GitArchive {
    git: Git,
    revision: String,
    /// The state that follows the revision.
    source: Arc<dyn Source>,
    tree: Tree,
}

impl GitArchive {
    /// `folder` is the workspace's place in a work tree, and `revision` the commit that it builds on.
    pub fn new(folder: &Path, revision: &str, workspace: &Workspace) -> Self {
        Self {
            git: Git::of_work_tree(folder),
            revision: revision.into(),
            source: workspace.source.clone(),
            tree: workspace.tree.clone(),
        }
    }

    fn line(&self, command: &'static str, arguments: &[&str]) -> Option<String> {
        Some(String::from_utf8(self.git.run(command, arguments, b"").ok()?).ok()?.trim().into())
    }

    /// Any document may have been edited. Other files count if they came or went, or Git sees an edit.
    fn uncommitted(&self, parent: &str) -> Option<Commit> {
        let on_disk = |path: &RepoPath| Box::from([ON_DISK, path.as_str()].concat());
        let (mut changes, mut added) = (Vec::new(), self.tree.clone());
        let edited = self.git.differing(parent, None).ok()?;
        let edited: HashSet<_> = edited.iter().map(|(path, _)| path).collect();
        let listed = self.git.tree(parent, &[], |row| {
            let path = RepoPath::from_bytes(row.name);
            let is_kept = self.tree.get(path.as_str()).is_some();
            added.remove(&path);
            if !is_kept || is_markdown(&path) || edited.contains(&path) {
                let new = is_kept.then(|| on_disk(&path));
                changes.push(BlobChange { old: Some(row.id()), new, path });
            }
        });
        listed.ok()?;
        changes.extend(added.iter().map(|(path, _)| BlobChange {
            path: path.clone(),
            old: None,
            new: Some(on_disk(path)),
        }));
        Some(Commit { parent: parent.into(), changes, ..Commit::default() })
    }

    fn log(&self, from: &str, each: &mut dyn FnMut(Commit)) -> Result<(), Error> {
        let arguments = Vec::from_iter(LOG.split_whitespace().chain([from, "--"]));
        self.git.stream("log", &arguments, b"", |output| {
            let (mut fields, mut commit) = (output.split(0), Commit::default());
            while let Some(field) = fields.next().transpose()? {
                let field = String::from_utf8_lossy(&field);
                let mut parts = field.trim_start().split([' ', ',']);
                let parents = field.trim_start().bytes().take_while(|&byte| byte == b':').count();
                if parents > 0 {
                    let blob =
                        |id: Option<&str>| id.filter(|id| id.contains(|c| c != '0')).map(Box::from);
                    let path =
                        RepoPath::from_bytes(&fields.next().transpose()?.unwrap_or_default());
                    let (old, new) = (blob(parts.nth(parents + 1)), blob(parts.nth(parents - 1)));
                    // What a merge only combines was written on its branches.
                    let is_own =
                        parents == 1 || parts.next().is_some_and(|status| !status.contains('M'));
                    commit.changes.extend(is_own.then_some(BlobChange { path, old, new }));
                } else if !field.trim().is_empty() {
                    let [id, date, parent] =
                        [(); 3].map(|()| parts.next().unwrap_or_default().into());
                    each(std::mem::replace(
                        &mut commit,
                        Commit { id, parent, date, changes: Vec::new() },
                    ));
                }
            }
            each(commit);
            Ok(())
        })
    }
}

impl Archive for GitArchive {
    fn commits(&self, each: &mut dyn FnMut(Commit)) -> bool {
        let promisors = r"^(extensions\.partialclone|remote\..*\.promisor)$";
        let is_full = self
            .line("rev-parse", &["--is-shallow-repository"])
            .is_some_and(|answer| answer == "false")
            && self
                .line("config", &["--local", "--get-regexp", promisors])
                .is_none_or(|found| found.lines().all(|line| line.ends_with(" false")));
        let commit = format!("{}^{{commit}}", self.revision);
        match self.line("rev-parse", &["--verify", "--quiet", "--end-of-options", &commit]) {
            Some(commit) if is_full => {
                self.uncommitted(&commit).map(&mut *each).is_some()
                    && self.log(&commit, each).is_ok()
            }
            // A branch with no commit yet has no past.
            _ => {
                is_full && self.revision == "HEAD" && self.line("symbolic-ref", &["HEAD"]).is_some()
            }
        }
    }

    fn blob(&self, id: &str) -> Option<Vec<u8>> {
        if let Some(path) = id.strip_prefix(ON_DISK) {
            return self.source.read(&RepoPath::from_escaped(path), MAX_BLOB_BYTES).ok();
        }
        let size = self.git.size(id.as_bytes()).filter(|&size| size <= MAX_BLOB_BYTES)?;
        Some(self.git.blob(id.as_bytes(), size)?.1)
    }

    fn blobs(&self, ids: &[&str], read: &(dyn Fn(usize, &[u8]) + Sync)) {
        let numbered = ids.iter().copied().enumerate();
        let (on_disk, in_git): (Vec<_>, Vec<_>) =
            numbered.partition(|it| it.1.starts_with(ON_DISK));
        for (at, id) in on_disk {
            self.blob(id).inspect(|bytes| read(at, bytes));
        }
        let ids = Vec::from_iter(in_git.iter().map(|&(_, id)| id));
        self.git.each_blob(&ids, MAX_BLOB_BYTES, &|at, bytes| read(in_git[at].0, bytes));
    }

    fn has(&self, commit: &str, path: &RepoPath) -> bool {
        let name = [commit.as_bytes(), b":./", &path.to_bytes()].concat();
        !commit.is_empty() && self.git.size(&name).is_some()
    }
}
