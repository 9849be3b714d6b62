//! Keeps a list of what the builds put in the folder that they share with the user's, so that `clean` can find it.

use crate::workspace::Workspace;
use anyhow::{Context, Result};
use camino::Utf8Path;
use itertools::Itertools;
use std::fs;
use std::io::Write;

const LIST: &str = "leftovers";

/// Notes that the entries of `folder` with `mark` in their name are ours. `mark` is one of cargo's hashes, or a whole name.
pub fn note(builder_folder: &Utf8Path, folder: &Utf8Path, mark: &str) -> Result<()> {
    let (path, line) = (builder_folder.join(LIST), format!("{mark} {folder}\n"));
    if !fs::read_to_string(&path).is_ok_and(|list| list.contains(&line)) {
        fs::File::options().create(true).append(true).open(&path)?.write_all(line.as_bytes())?;
    }
    Ok(())
}

/// Removes those, and then the tool's own folder.
pub fn remove(workspace: &Workspace) -> Result<()> {
    const SHORTEST_MARK: usize = 16;
    let own_folder = workspace.own_folder();
    let lists = own_folder
        .read_dir_utf8()?
        .flatten()
        .filter_map(|builder| fs::read_to_string(builder.path().join(LIST)).ok())
        .join("");
    let noted =
        lists.lines().filter_map(|line| line.split_once(' ')).map(|(mark, folder)| (mark, Utf8Path::new(folder)));
    let noted = noted
        .filter(|(mark, folder)| mark.len() >= SHORTEST_MARK && folder.starts_with(&workspace.build_folder))
        .flat_map(|(mark, folder)| {
            let profile = folder.ancestors().find(|profile| profile.join(".fingerprint").is_dir());
            let beside = profile.into_iter().flat_map(|profile| [profile.join(".fingerprint"), profile.join("build")]);
            beside.chain([folder.to_owned()]).map(move |folder| (folder, mark))
        });
    for (folder, marks) in noted.into_group_map() {
        for entry in folder
            .read_dir_utf8()
            .into_iter()
            .flatten()
            .flatten()
            .filter(|entry| marks.iter().any(|mark| entry.file_name().contains(mark)))
        {
            let removal = if entry.file_type()?.is_dir() {
                fs::remove_dir_all(entry.path())
            } else {
                fs::remove_file(entry.path())
            };
            removal.with_context(|| format!("cannot remove {}", entry.path()))?;
        }
    }
    fs::remove_dir_all(&own_folder).with_context(|| format!("cannot remove {own_folder}"))
}
