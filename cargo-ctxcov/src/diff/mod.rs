//! Reads a unified diff into the lines that it changed, and refuses one that is not about this source.

mod git;
#[cfg(test)]
mod tests;

pub use git::since;

use crate::criteria::{Changes, FileChanges};
use crate::exit::BadUsage;
use crate::files::normalised;
use crate::run::Run;
use camino::{Utf8Path, Utf8PathBuf};
use diffy::patch_set::{FileOperation, ParseOptions, PatchSet};
use diffy::{Line, Patch};
use itertools::Itertools;
use std::borrow::Cow;

/// The source that a diff should lead to.
pub struct Tree<'a> {
    /// The workspace's root. A saved run can be read without one.
    pub root: Option<&'a Utf8Path>,
    /// The run whose own copies of the files count, in place of those on disk.
    pub saved: Option<&'a Run>,
}

/// A file that a diff's path may mean.
struct Candidate<'a> {
    /// From the workspace's root.
    path: String,
    text: Cow<'a, str>,
    /// Whether the figures would be wrong if the diff were about another version of it.
    must_match: bool,
}

/// `name` is for messages.
pub fn changes(diff: &str, name: &str, tree: &Tree) -> Result<Changes, BadUsage> {
    let diff = diff.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let mut changes = Changes::default();
    if let Some(line) = diff.lines().find(|line| {
        line.starts_with("Binary files ") && line.trim_end_matches(" differ").trim_end_matches('"').ends_with(".rs")
    }) {
        return Err(BadUsage(format!("{name} does not show what changed: `{line}`; make it with `git diff --text`")));
    }
    if diff
        .lines()
        .all(|line| line.trim().is_empty() || line.starts_with("Only in ") || line.starts_with("Binary files "))
    {
        return Ok(changes);
    }
    let is_gits = diff.lines().any(|line| line.starts_with("diff --git "));
    // As bytes, because git quotes a path's bytes one by one.
    for file in
        PatchSet::parse_bytes(diff.as_bytes(), if is_gits { ParseOptions::gitdiff() } else { ParseOptions::unidiff() })
    {
        let file = file.map_err(|error| {
            BadUsage(format!("cannot read {name} as a unified diff in UTF-8, without colours: {error}"))
        })?;
        let path = match file.operation() {
            FileOperation::Delete(_) => continue,
            FileOperation::Create(path) | FileOperation::Modify { modified: path, .. } => path,
            FileOperation::Rename { to, .. } | FileOperation::Copy { to, .. } => to,
        };
        if file.patch().is_binary() && path.ends_with(b".rs") {
            let path = String::from_utf8_lossy(path);
            return Err(BadUsage(format!(
                "{name} does not show what changed in {path}; make it with `git diff --text`"
            )));
        }
        let Some(patch) = file.patch().as_text().filter(|patch| !patch.hunks().is_empty()) else { continue };
        let path = String::from_utf8_lossy(path);
        let mismatch = |what: String| {
            BadUsage(format!(
                "{name} does not match the source: {what}; make the diff again, from the old source to this one"
            ))
        };
        if let Some((path, lines)) = locate(path.trim_end().into(), patch, tree).map_err(mismatch)? {
            let known = changes.0.entry(path).or_default();
            known.added.extend(lines.added);
            known.removed_before.extend(lines.removed_before);
        }
    }
    Ok(changes)
}

/// Finds the file that a patch is for. Its path may have a prefix such as `b/`, and start above the workspace.
fn locate(path: &Utf8Path, patch: &Patch<[u8]>, tree: &Tree) -> Result<Option<(String, FileChanges)>, String> {
    let is_rust = path.extension() == Some("rs");
    let components: Vec<_> = path.iter().collect();
    for tail in (0..components.len()).map(|stripped| components[stripped..].iter().collect::<Utf8PathBuf>()) {
        if let Some(link) = tree.link_changed_by(&tail, patch) {
            return Ok(Some((link, FileChanges::default())));
        }
        let attempts: Vec<_> = tree
            .candidates(&tail)
            .into_iter()
            .map(|candidate| (changed_lines(patch, &candidate.text), candidate))
            .collect();
        let mismatch = attempts.iter().find_map(|(lines, candidate)| {
            Some((*lines.as_ref().err().filter(|_| candidate.must_match)?, candidate.path.clone()))
        });
        let is_any_file = !attempts.is_empty();
        if let Some(found) = attempts.into_iter().find_map(|(lines, candidate)| Some((candidate.path, lines.ok()?))) {
            return Ok(Some(found));
        } else if let Some((line, path)) = mismatch {
            return Err(format!("{path}:{line} is not as the diff has it"));
        } else if is_any_file && (tail != path || !is_rust) {
            return Ok(None);
        }
    }
    // `diff -N` writes a deletion as a change that leaves nothing.
    let leaves_nothing = patch.hunks().iter().all(|hunk| hunk.new_range().is_empty());
    if is_rust && tree.saved.is_none() && !leaves_nothing { Err(format!("there is no file {path}")) } else { Ok(None) }
}

/// Gives each source file that is behind a link the changes of the file that it leads to.
///
/// Where the link itself is new or leads elsewhere, all of the file has changed.
pub fn follow_links<'a>(changes: &mut Changes, root: &Utf8Path, sources: impl Iterator<Item = &'a Utf8Path>) {
    let changed_links = changes.0.keys().map(|path| root.join(path)).filter(|path| path.is_symlink()).collect_vec();
    for source in sources {
        let Some(path) = pathdiff::diff_utf8_paths(source, root) else { continue };
        let real = crate::files::without_links(root, &path).filter(|real| *real != path);
        if changed_links.iter().any(|link| source.starts_with(link)) {
            changes.0.insert(path.into_string(), whole_file(source));
        } else if let Some(lines) = real.and_then(|real| changes.0.get(real.as_str())) {
            changes.0.insert(path.into_string(), lines.clone());
        }
    }
}

/// The folders that a diff's paths may start from: the workspace's root, and those above it in its repository.
fn bases(root: &Utf8Path) -> impl Iterator<Item = &Utf8Path> {
    root.ancestors().take_while_inclusive(|base| !base.join(".git").exists())
}

fn whole_file(path: &Utf8Path) -> FileChanges {
    let lines = std::fs::read(path).map_or(0, |content| memchr::memchr_iter(b'\n', &content).count() + 1);
    FileChanges { added: (1..=lines as u32).collect(), ..FileChanges::default() }
}

impl Tree<'_> {
    /// The link that a patch is about, from the workspace's root. For git, a link's one line is where it leads.
    fn link_changed_by(&self, tail: &Utf8Path, patch: &Patch<[u8]>) -> Option<String> {
        let root = self.root?;
        let is_about = |link: &Utf8PathBuf| {
            let mut lines = patch.hunks().iter().flat_map(|hunk| hunk.lines());
            link.read_link_utf8()
                .is_ok_and(|target| lines.any(|line| *line == Line::Insert(target.as_str().as_bytes())))
        };
        let link = bases(root).map(|base| normalised(&base.join(tail))).find(is_about)?;
        Some(pathdiff::diff_utf8_paths(link, root)?.into_string())
    }

    fn candidates(&self, tail: &Utf8Path) -> Vec<Candidate<'_>> {
        let saved = |path: &str| {
            let file = self.saved?.files.iter().find(|file| file.path == path)?;
            Some(Candidate { path: file.path.clone(), text: file.text.as_str().into(), must_match: true })
        };
        let Some(root) = self.root else { return saved(normalised(tail).as_str()).into_iter().collect() };
        let candidates = bases(root).filter_map(|base| {
            let absolute = normalised(&base.join(tail));
            let path = pathdiff::diff_utf8_paths(&absolute, root)?.into_string();
            saved(&path).or_else(|| {
                let text = String::from_utf8_lossy(&std::fs::read(absolute.is_file().then_some(&absolute)?).ok()?)
                    .into_owned();
                let must_match =
                    self.saved.is_none() && absolute.starts_with(root) && absolute.extension() == Some("rs");
                Some(Candidate { path, text: text.into(), must_match })
            })
        });
        candidates.collect()
    }
}

/// An error is the first line of `text` that the patch has otherwise.
fn changed_lines(patch: &Patch<[u8]>, text: &str) -> Result<FileChanges, u32> {
    let plain = |line: &str| line.trim_start_matches('\u{feff}').trim_end_matches(['\n', '\r']).to_owned();
    let lines: Vec<_> = text.lines().collect();
    let mut changes = FileChanges::default();
    for hunk in patch.hunks() {
        // A hunk that only removes is numbered for the line before it.
        let first = hunk.new_range().start().saturating_add(usize::from(hunk.new_range().is_empty()));
        let mut number = u32::try_from(first)
            .ok()
            .filter(|first| (1..=lines.len() + 1).contains(&(*first as usize)))
            .ok_or(lines.len() as u32)?;
        for line in hunk.lines() {
            let (Line::Context(expected) | Line::Insert(expected)) = line else {
                changes.removed_before.insert(number);
                continue;
            };
            if lines.get(number as usize - 1).map(|line| plain(line)) != Some(plain(&String::from_utf8_lossy(expected)))
            {
                return Err(number);
            }
            changes.added.extend(matches!(line, Line::Insert(_)).then_some(number));
            number += 1;
        }
    }
    Ok(changes)
}
