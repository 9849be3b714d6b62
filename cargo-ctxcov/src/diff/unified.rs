//! Splits a unified diff, from git or from `diff -u`, into the patches of its files.

use super::tree::Tree;
use crate::criteria::Changes;
use crate::exit::BadUsage;
use diffy::patch_set::{FileOperation, ParseOptions, PatchSet};

/// The lines of `tree` that `diff` changed. `name` is what messages call the diff.
pub fn changes(diff: &str, name: &str, tree: &Tree) -> Result<Changes, BadUsage> {
    let diff = diff.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    if let Some(line) = diff.lines().find(|line| says_rust_file_is_binary(line)) {
        return Err(BadUsage(format!("{name} does not show what changed: `{line}`; make it with `git diff --text`")));
    }
    let mut changes = Changes::default();
    // diffy refuses a diff that has no patch in it.
    if diff.lines().all(is_blank_or_remark) {
        return Ok(changes);
    }
    let is_from_git = diff.lines().any(|line| line.starts_with("diff --git "));
    let options = if is_from_git { ParseOptions::gitdiff() } else { ParseOptions::unidiff() };
    // The diff is parsed as bytes, because git escapes each byte of a path by itself: `ö` is `\303\266`.
    for file in PatchSet::parse_bytes(diff.as_bytes(), options) {
        let file = file.map_err(|error| {
            BadUsage(format!("cannot read {name} as a unified diff in UTF-8, without colours: {error}"))
        })?;
        let new_path = match file.operation() {
            FileOperation::Delete(_) => continue,
            FileOperation::Create(path) | FileOperation::Modify { modified: path, .. } => path,
            FileOperation::Rename { to, .. } | FileOperation::Copy { to, .. } => to,
        };
        let new_path = String::from_utf8_lossy(new_path);
        if file.patch().is_binary() && new_path.ends_with(".rs") {
            let message = format!("{name} does not show what changed in {new_path}; make it with `git diff --text`");
            return Err(BadUsage(message));
        }
        let Some(patch) = file.patch().as_text().filter(|patch| !patch.hunks().is_empty()) else { continue };
        let located = tree.locate(new_path.trim_end().into(), patch).map_err(|mismatch| {
            let advice = "make the diff again, from the old source to this one";
            BadUsage(format!("{name} does not match the source: {mismatch}; {advice}"))
        })?;
        if let Some(located) = located {
            let lines = changes.0.entry(located.path).or_default();
            lines.added.extend(located.lines.added);
            lines.hunks.extend(located.lines.hunks);
            lines.removed_before.extend(located.lines.removed_before);
        }
    }
    Ok(changes)
}

/// Matches `Binary files a/lib.rs and b/lib.rs differ`, whose paths may be in quotes.
fn says_rust_file_is_binary(line: &str) -> bool {
    line.starts_with("Binary files ") && line.trim_end_matches(" differ").trim_end_matches('"').ends_with(".rs")
}

/// `diff -r` writes remarks about the files for which it has no patch.
fn is_blank_or_remark(line: &str) -> bool {
    line.trim().is_empty() || line.starts_with("Only in ") || line.starts_with("Binary files ")
}
