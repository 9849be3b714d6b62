//! Lists what ctxcov's builds put in the build folder that they share with the user's, so that `clean` can remove it.

use super::folders::Folders;
use crate::workspace::Workspace;
use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;
use std::fs;
use std::io::Write;

/// The list in each builder's folder. It has one [`ArtifactPattern`] to a line.
const LIST_FILE: &str = "leftovers";

/// The length of cargo's hashes. A shorter `name_part`, from a damaged list, could match the user's own files.
const MIN_NAME_PART_BYTES: usize = 16;

/// The entries of `folder` whose name contains `name_part`.
#[derive(Debug, PartialEq)]
pub struct ArtifactPattern {
    folder: Utf8PathBuf,
    /// One of cargo's hashes, or a whole file name.
    name_part: String,
}

impl ArtifactPattern {
    pub fn new(folder: &Utf8Path, name_part: &str) -> Self {
        Self { folder: folder.to_owned(), name_part: name_part.to_owned() }
    }

    /// Adds the pattern to a builder's list. It appends, because several runs of the wrapper may write at once.
    pub fn record(&self, builder_folder: &Utf8Path) -> Result<()> {
        let path = builder_folder.join(LIST_FILE);
        let line = format!("{} {}\n", self.name_part, self.folder);
        let is_listed = fs::read_to_string(&path).is_ok_and(|list| list.contains(&line));
        if !is_listed {
            let mut list = fs::File::options().create(true).append(true).open(&path)?;
            list.write_all(line.as_bytes())?;
        }
        Ok(())
    }

    fn parse(line: &str) -> Option<Self> {
        let (name_part, folder) = line.split_once(' ')?;
        Some(Self::new(folder.into(), name_part))
    }

    /// The pattern's own folder, and the two in which cargo keeps more files under the same hash.
    fn folders_to_search(&self) -> Vec<Utf8PathBuf> {
        let mut folders = Vec::new();
        if let Some(profile) = self.folder.ancestors().find(|folder| folder.join(".fingerprint").is_dir()) {
            folders.extend([profile.join(".fingerprint"), profile.join("build")]);
        }
        folders.push(self.folder.clone());
        folders
    }
}

/// Removes the artifacts that were recorded, and then ctxcov's own folder.
pub fn remove(workspace: &Workspace) -> Result<()> {
    remove_in(&Folders::of(workspace))
}

fn remove_in(folders: &Folders) -> Result<()> {
    let builders = folders.own.read_dir_utf8()?.flatten();
    let lists = builders.filter_map(|builder| fs::read_to_string(builder.path().join(LIST_FILE)).ok()).join("");
    let is_safe = |pattern: &ArtifactPattern| {
        pattern.name_part.len() >= MIN_NAME_PART_BYTES && pattern.folder.starts_with(folders.build)
    };
    let patterns = lists.lines().filter_map(ArtifactPattern::parse).filter(is_safe).collect_vec();
    let searches = patterns
        .iter()
        .flat_map(|pattern| pattern.folders_to_search().into_iter().map(|folder| (folder, pattern.name_part.as_str())));
    for (folder, name_parts) in searches.into_group_map() {
        remove_matching(&folder, &name_parts)?;
    }
    fs::remove_dir_all(&folders.own).with_context(|| format!("cannot remove {}", folders.own))
}

fn remove_matching(folder: &Utf8Path, name_parts: &[&str]) -> Result<()> {
    // The folder may be gone already, if it matched a pattern itself.
    let Ok(entries) = folder.read_dir_utf8() else { return Ok(()) };
    for entry in entries.flatten().filter(|entry| name_parts.iter().any(|part| entry.file_name().contains(part))) {
        let path = entry.path();
        let removal = if entry.file_type()?.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
        removal.with_context(|| format!("cannot remove {path}"))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::fixtures::{Sandbox, tree};

    const HASH: &str = "0123456789abcdef";

    fn builder_folder(sandbox: &Sandbox) -> Utf8PathBuf {
        let folder = sandbox.folders().own.join("coverage-1");
        fs::create_dir_all(&folder).unwrap();
        folder
    }

    #[test]
    fn a_pattern_is_recorded_once_and_read_back() {
        let sandbox = Sandbox::new();
        let builder = builder_folder(&sandbox);
        let pattern = ArtifactPattern::new("/my project/deps".into(), HASH);
        pattern.record(&builder).unwrap();
        pattern.record(&builder).unwrap();
        let list = fs::read_to_string(builder.join(LIST_FILE)).unwrap();
        assert_eq!(list.lines().map(ArtifactPattern::parse).collect_vec(), [Some(pattern)]);
    }

    #[test]
    fn what_has_a_recorded_hash_is_removed_and_the_users_artifacts_stay() {
        let sandbox = Sandbox::new();
        for folder in ["deps", "build", ".fingerprint"] {
            sandbox.write(format!("target/debug/{folder}/a-{HASH}/file"), "");
        }
        sandbox.write(format!("target/debug/deps/liba-{HASH}.rlib"), "");
        sandbox.write("target/debug/deps/liba-ffff.rlib", "");
        ArtifactPattern::new(&sandbox.target.join("debug/deps"), HASH).record(&builder_folder(&sandbox)).unwrap();

        remove_in(&sandbox.folders()).unwrap();
        assert_eq!(
            tree(&sandbox.target),
            "debug/ debug/.fingerprint/ debug/build/ debug/deps/ debug/deps/liba-ffff.rlib"
        );
    }

    #[test]
    fn a_pattern_that_is_short_or_outside_the_build_folder_removes_nothing() {
        let sandbox = Sandbox::new();
        let builder = builder_folder(&sandbox);
        let artifact = sandbox.write("target/debug/liba.rlib", "");
        let source = sandbox.write(format!("src/{HASH}.rs"), "");
        ArtifactPattern::new(&sandbox.target.join("debug"), "a").record(&builder).unwrap();
        ArtifactPattern::new(&sandbox.root.join("src"), HASH).record(&builder).unwrap();

        remove_in(&sandbox.folders()).unwrap();
        assert!(artifact.exists() && source.exists());
    }
}
