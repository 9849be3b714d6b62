//! Finds the file that a patch is for.
//!
//! A path in a diff may have any prefix, such as `b/` or `/home/new/`, and may start from the repository's root
//! rather than the workspace's. So each suffix of the path is tried, longest first, until a file agrees with the patch.

use super::hunks::{Mismatch, changed_lines};
use crate::criteria::FileChanges;
use crate::files::normalised;
use crate::run::Run;
use camino::{Utf8Path, Utf8PathBuf};
use diffy::{Line, Patch};
use itertools::Itertools;
use std::borrow::Cow;

/// The source that should be the new side of a diff.
pub struct Tree<'a> {
    /// The workspace's root. `None` when a saved run is read outside its workspace.
    pub root: Option<&'a Utf8Path>,
    /// A saved run, whose copies of the files are used in place of those on disk.
    pub saved: Option<&'a Run>,
}

/// A file, and what a patch changed in it.
pub struct Located {
    /// Relative to the workspace's root.
    pub path: String,
    pub lines: FileChanges,
}

/// A file that a diff's path may mean.
struct Candidate<'a> {
    /// Relative to the workspace's root.
    path: String,
    text: Cow<'a, str>,
    /// Whether a mismatch with the patch is an error. It is for a file that may be measured, because a patch for
    /// another version of the file would give wrong figures.
    must_match: bool,
}

impl Tree<'_> {
    /// Finds the file for a patch whose header has `path`.
    ///
    /// Gives `None` if the patch cannot affect any figure. An error says how the patch disagrees with the source.
    pub(super) fn locate(&self, path: &Utf8Path, patch: &Patch<[u8]>) -> Result<Option<Located>, String> {
        let is_rust = path.extension() == Some("rs");
        let components: Vec<_> = path.iter().collect();
        for prefix_length in 0..components.len() {
            let suffix: Utf8PathBuf = components[prefix_length..].iter().collect();
            if let Some(link) = self.link_changed_by(&suffix, patch) {
                return Ok(Some(Located { path: link, lines: FileChanges::default() }));
            }
            let candidates = self.candidates(&suffix);
            if candidates.is_empty() {
                continue;
            }
            if let Some(located) = first_match(candidates, patch)? {
                return Ok(Some(located));
            }
            // A patch for `src/lib.rs` has the path `b/src/lib.rs`, and a file of that name may exist outside the
            // workspace by chance. So if the whole path does not match, its suffixes are still tried.
            let may_still_have_prefix = is_rust && suffix == path;
            if !may_still_have_prefix {
                return Ok(None);
            }
        }
        // `diff -N` writes a deletion as a change that leaves no lines.
        let is_deletion = patch.hunks().iter().all(|hunk| hunk.new_range().is_empty());
        let must_exist = is_rust && self.saved.is_none() && !is_deletion;
        if must_exist { Err(format!("there is no file {path}")) } else { Ok(None) }
    }

    /// If a patch changes a symbolic link, the link's path from the workspace's root.
    ///
    /// git writes a link as a file whose one line is the link's target.
    fn link_changed_by(&self, suffix: &Utf8Path, patch: &Patch<[u8]>) -> Option<String> {
        let root = self.root?;
        let is_patched_link = |path: &Utf8PathBuf| {
            let Ok(target) = path.read_link_utf8() else { return false };
            let mut lines = patch.hunks().iter().flat_map(|hunk| hunk.lines());
            lines.any(|line| *line == Line::Insert(target.as_str().as_bytes()))
        };
        let link = possible_paths(root, suffix).find(is_patched_link)?;
        Some(pathdiff::diff_utf8_paths(link, root)?.into_string())
    }

    fn candidates(&self, suffix: &Utf8Path) -> Vec<Candidate<'_>> {
        match self.root {
            Some(root) => possible_paths(root, suffix).filter_map(|path| self.candidate_at(root, &path)).collect(),
            None => self.saved_candidate(normalised(suffix).as_str()).into_iter().collect(),
        }
    }

    /// The saved run's copy of a file, or else the file on disk.
    fn candidate_at(&self, root: &Utf8Path, absolute_path: &Utf8Path) -> Option<Candidate<'_>> {
        let path = pathdiff::diff_utf8_paths(absolute_path, root)?.into_string();
        if let Some(candidate) = self.saved_candidate(&path) {
            return Some(candidate);
        }
        if !absolute_path.is_file() {
            return None;
        }
        let content = std::fs::read(absolute_path).ok()?;
        let text = String::from_utf8_lossy(&content).into_owned();
        let is_workspace_source = absolute_path.starts_with(root) && absolute_path.extension() == Some("rs");
        Some(Candidate { path, text: text.into(), must_match: is_workspace_source && self.saved.is_none() })
    }

    fn saved_candidate(&self, path: &str) -> Option<Candidate<'_>> {
        let file = self.saved?.files.iter().find(|file| file.path == path)?;
        Some(Candidate { path: file.path.clone(), text: file.text.as_str().into(), must_match: true })
    }
}

/// `suffix`, joined to the workspace's root and to each folder above it, up to the root of its repository.
fn possible_paths(root: &Utf8Path, suffix: &Utf8Path) -> impl Iterator<Item = Utf8PathBuf> {
    let bases = root.ancestors().take_while_inclusive(|base| !base.join(".git").exists());
    bases.map(move |base| normalised(&base.join(suffix)))
}

/// The first candidate that agrees with the patch. If none agrees, a candidate with `must_match` makes it an error.
fn first_match(candidates: Vec<Candidate>, patch: &Patch<[u8]>) -> Result<Option<Located>, String> {
    let mut first_error = None;
    for Candidate { path, text, must_match } in candidates {
        match changed_lines(patch, &text) {
            Ok(lines) => return Ok(Some(Located { path, lines })),
            Err(Mismatch { line }) if must_match && first_error.is_none() => {
                first_error = Some(format!("{path}:{line} is not as the diff has it"));
            }
            Err(_) => {}
        }
    }
    first_error.map_or(Ok(None), Err)
}
