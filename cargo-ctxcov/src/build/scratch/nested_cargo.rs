//! Tests that run cargo themselves, as trybuild does. Their builds are of the copy's source, which has no switches.

use super::Scratch;
use crate::source::{self, Sources};
use crate::workspace::Workspace;
use camino::{Utf8Path, Utf8PathBuf};

/// Libraries with which a test has cargo compile the user's own source.
const LIBRARIES: &[&str] = &["compiletest_rs", "escargot", "macrotest", "trybuild", "ui_test"];

/// Whether a token is one of those libraries, or a string that names cargo's program.
pub fn names_cargo(token: &str) -> bool {
    LIBRARIES.contains(&token) || ["\"cargo\"", "\"CARGO\""].contains(&token)
}

/// Where a cargo that runs in the copy puts a folder that the user's cargo puts at `folder`.
pub(super) fn folder_in_copy(scratch: &Scratch, folder: &Utf8Path) -> Utf8PathBuf {
    let inside = |path: &Utf8Path| path.strip_prefix(&scratch.original).ok().map(Utf8Path::to_owned);
    inside(folder).or_else(|| inside(&scratch.workspace.root.join("target"))).unwrap_or_default()
}

/// The variables that would lead a test's cargo out of the copy, each with the user's folder.
///
/// cargo gives the copy's crates the same hashes as the user's, so it could later take a patched build for theirs.
pub(super) fn shared_folders<'a>(
    workspace: &'a Workspace,
    sources: &Sources,
    original: &Utf8Path,
) -> Vec<(&'static str, &'a Utf8Path)> {
    if !sources.has_token(names_cargo) {
        return Vec::new();
    }
    let mut folders = vec![("CARGO_TARGET_DIR", workspace.target_folder.as_path())];
    if workspace.build_folder != workspace.target_folder {
        folders.push(("CARGO_BUILD_BUILD_DIR", &workspace.build_folder));
    }
    folders.retain(|(variable, folder)| std::env::var_os(variable).is_some() || !folder.starts_with(original));
    folders
}

impl Scratch<'_> {
    /// What a test's environment needs, so that a cargo which it runs builds in the copy.
    pub fn cargo_variables(&self) -> impl Iterator<Item = (&'static str, Utf8PathBuf)> {
        let shared = self.shared_folders.iter();
        shared.map(|(variable, folder)| (*variable, self.copy_as_seen.join(folder_in_copy(self, folder))))
    }

    /// Whether a test has had cargo compile a crate of the workspace since the copy was last restored.
    pub fn holds_a_build_of_the_source(&self) -> bool {
        let products = self.workspace.targets().filter(|target| source::is_product(target));
        let crate_names: Vec<_> = products.map(|target| target.name.replace('-', "_")).collect();
        let present = self.present();
        let added = present.keys().filter(|path| !self.wanted.contains_key(*path));
        // rustc lists what it read in `NAME-HASH.d`.
        let mut stems = added.filter_map(|path| path.file_name()?.to_str()?.strip_suffix(".d"));
        stems.any(|stem| crate_names.iter().any(|name| stem.split('-').next() == Some(name)))
    }
}
