//! The folders of a workspace and of its build output, for code that needs nothing else from the workspace.

use crate::workspace::Workspace;
use camino::{Utf8Path, Utf8PathBuf};
use std::path::Path;

/// The folders of a [`Workspace`].
pub struct Folders<'a> {
    pub root: &'a Utf8Path,
    /// Where cargo puts finished programs.
    pub target: &'a Utf8Path,
    /// Where cargo puts intermediate artifacts. Unless the user sets `build.build-dir`, this is `target`.
    pub build: &'a Utf8Path,
    /// Where ctxcov keeps its state.
    pub own: Utf8PathBuf,
}

impl<'a> Folders<'a> {
    pub fn of(workspace: &'a Workspace) -> Self {
        Self {
            root: &workspace.root,
            target: &workspace.target_folder,
            build: &workspace.build_folder,
            own: workspace.own_folder(),
        }
    }

    /// Whether `path` is a folder that cargo builds in, for this workspace or for another.
    pub fn is_build_output(&self, path: &Path) -> bool {
        path == self.target || path == self.build || (path.ends_with("target") && path.join("CACHEDIR.TAG").exists())
    }
}
