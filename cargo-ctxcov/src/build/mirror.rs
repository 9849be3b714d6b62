//! Keeps an overlay on disk: copies of the source files, and links to all that lies around them.
//!
//! The links let `include_str!("../../NOTICE")` and the like find what they always did.

use super::overlay::twin;
use crate::files;
use crate::process::os;
use crate::source::Sources;
use crate::workspace::Workspace;
use anyhow::{Context, Result};
use camino::Utf8Path;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

pub fn update(
    overlay_root: &Utf8Path,
    workspace: &Workspace,
    sources: &Sources,
    copies: &BTreeMap<&Utf8Path, &str>,
) -> Result<()> {
    let innermost = sources
        .files
        .iter()
        .filter_map(|file| file.path.parent())
        .chain(sources.folders_passed.iter().map(AsRef::as_ref));
    let folders: BTreeSet<_> = innermost.flat_map(Utf8Path::ancestors).collect();
    // Folders far above the workspace may be large, and no path in the source reaches them.
    let in_reach =
        sources.files.iter().flat_map(|file| file.path.ancestors().skip(1).take(file.outline.reach_upwards + 1));
    let in_reach: BTreeSet<_> = in_reach.collect();
    let is_made_here =
        |path: &Path| Utf8Path::from_path(path).is_some_and(|path| folders.contains(path) || copies.contains_key(path));

    // In this order a folder is real before anything is put in it, so nothing is written through a link.
    for &folder in &folders {
        let mut links = BTreeSet::new();
        if folder.starts_with(&workspace.root) || in_reach.contains(folder) {
            let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
            links.extend(entries.filter(|path| !is_made_here(path) && *path != workspace.target_folder));
        }
        let twin = twin(overlay_root, folder);
        let mut update = || -> std::io::Result<()> {
            fs::create_dir_all(&twin)?;
            for entry in fs::read_dir(&twin)? {
                let entry = entry?;
                let (original, kind) = (folder.as_std_path().join(entry.file_name()), entry.file_type()?);
                let is_wanted_folder = Utf8Path::from_path(&original).is_some_and(|path| folders.contains(path));
                let is_right = if kind.is_symlink() {
                    links.remove(&original)
                } else {
                    is_made_here(&original) && kind.is_dir() == is_wanted_folder
                };
                match (is_right, kind.is_dir()) {
                    (true, _) => {}
                    (false, true) => fs::remove_dir_all(entry.path())?,
                    (false, false) => fs::remove_file(entry.path())?,
                }
            }
            links.iter().try_for_each(|original| {
                os::replace_link(original, &twin.as_std_path().join(original.file_name().unwrap_or_default()))
            })
        };
        update().with_context(|| format!("cannot update {twin}"))?;
    }
    copies.iter().try_for_each(|(path, text)| files::write_if_changed(&twin(overlay_root, path), text.as_bytes()))
}
