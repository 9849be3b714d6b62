//! Keeps an overlay on disk: copies of the source files, and links to all that lies around them.
//!
//! The links keep relative paths working, as in `include_str!("../../NOTICE")`.

use super::folders::Folders;
use crate::files;
use crate::process::os;
use crate::source::Sources;
use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

/// Where `path` lies in a mirror of the whole file system: `/a/lib.rs` is at `MIRROR_ROOT/a/lib.rs`.
pub fn mirrored(mirror_root: &Utf8Path, path: &Utf8Path) -> Utf8PathBuf {
    mirror_root.join(path.strip_prefix("/").unwrap_or(path))
}

/// Brings the overlay up to date. `copies` has the text for each source file, by the user's path.
pub fn update(
    overlay_root: &Utf8Path,
    workspace: &Folders,
    sources: &Sources,
    copies: &BTreeMap<&Utf8Path, &str>,
) -> Result<()> {
    let real = RealEntries { folders: folders_leading_to(sources), copies };
    let reachable = folders_reachable_from(sources);
    // Parents sort first, so a folder is real before anything is put in it, and nothing is written through a link.
    for &folder in &real.folders {
        let mut links = BTreeSet::new();
        // Folders far above the workspace may be large, so they get no links unless the source can reach them.
        if folder.starts_with(workspace.root) || reachable.contains(folder) {
            let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
            links.extend(entries.filter(|path| real.kind_of(path).is_none() && path != workspace.target));
        }
        let mirror = mirrored(overlay_root, folder);
        update_folder(folder, &mirror, &real, links).with_context(|| format!("cannot update {mirror}"))?;
    }
    for (path, text) in copies {
        files::write_if_changed(&mirrored(overlay_root, path), text.as_bytes())?;
    }
    Ok(())
}

/// The entries of the overlay that are not links, by the user's paths.
struct RealEntries<'a> {
    folders: BTreeSet<&'a Utf8Path>,
    copies: &'a BTreeMap<&'a Utf8Path, &'a str>,
}

#[derive(PartialEq)]
enum Kind {
    Folder,
    File,
}

impl RealEntries<'_> {
    /// `None` if `path` is to be a link, or absent.
    fn kind_of(&self, path: &Path) -> Option<Kind> {
        let path = Utf8Path::from_path(path)?;
        if self.folders.contains(path) {
            return Some(Kind::Folder);
        }
        self.copies.contains_key(path).then_some(Kind::File)
    }
}

/// Every folder that rustc goes through on its way to a source file.
fn folders_leading_to(sources: &Sources) -> BTreeSet<&Utf8Path> {
    let parents = sources.files.iter().filter_map(|file| file.path.parent());
    let passed = sources.folders_passed.iter().map(Utf8PathBuf::as_path);
    parents.chain(passed).flat_map(Utf8Path::ancestors).collect()
}

/// Each source file's folder, and the folders above it that a string in the file can reach: two for `"../../NOTICE"`.
fn folders_reachable_from(sources: &Sources) -> BTreeSet<&Utf8Path> {
    let files = sources.files.iter();
    files.flat_map(|file| file.path.ancestors().skip(1).take(file.outline.reach_upwards + 1)).collect()
}

/// Removes from `mirror` what does not belong there, and makes a link to each of `links` that has none.
fn update_folder(
    folder: &Utf8Path,
    mirror: &Utf8Path,
    real: &RealEntries,
    mut links: BTreeSet<PathBuf>,
) -> io::Result<()> {
    fs::create_dir_all(mirror)?;
    for entry in fs::read_dir(mirror)? {
        let entry = entry?;
        let original = folder.as_std_path().join(entry.file_name());
        let file_type = entry.file_type()?;
        if file_type.is_symlink() {
            let is_wanted = links.remove(&original);
            if !is_wanted {
                fs::remove_file(entry.path())?;
            }
        } else if file_type.is_dir() {
            if real.kind_of(&original) != Some(Kind::Folder) {
                fs::remove_dir_all(entry.path())?;
            }
        } else if real.kind_of(&original) != Some(Kind::File) {
            fs::remove_file(entry.path())?;
        }
    }
    for original in links {
        os::replace_link(&original, &mirror.as_std_path().join(original.file_name().unwrap_or_default()))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::fixtures::{Sandbox, tree};
    use crate::source::tests::sources;

    /// Writes these source files, mirrors them with the text `edited`, and returns the mirror of the sandbox.
    fn mirror(sandbox: &Sandbox, files: &[(&str, &str)]) -> Utf8PathBuf {
        let paths = Vec::from_iter(files.iter().map(|(name, text)| sandbox.write(name, text)));
        let texts = Vec::from_iter(paths.iter().zip(files).map(|(path, (_, text))| (path.as_str(), *text)));
        let copies = paths.iter().map(|path| (path.as_path(), "edited")).collect();
        let overlay_root = sandbox.target.join("overlay");
        update(&overlay_root, &sandbox.folders(), &sources(&texts), &copies).unwrap();
        mirrored(&overlay_root, &sandbox.path)
    }

    #[test]
    fn source_files_are_copied_and_the_rest_is_linked_but_for_the_target_folder() {
        let sandbox = Sandbox::new();
        sandbox.write("data/input", "");
        sandbox.write("../NOTICE", "");
        let mirror = mirror(&sandbox, &[("src/lib.rs", "")]);
        assert_eq!(tree(&mirror), "project/ project/data@ project/src/ project/src/lib.rs");
        assert_eq!(fs::read_to_string(mirror.join("project/src/lib.rs")).unwrap(), "edited");
    }

    #[test]
    fn a_folder_above_the_workspace_gets_links_if_a_string_reaches_it() {
        let sandbox = Sandbox::new();
        sandbox.write("../NOTICE", "");
        let mirror = mirror(&sandbox, &[("src/lib.rs", r#"const N: &str = include_str!("../../NOTICE");"#)]);
        assert_eq!(tree(&mirror), "NOTICE@ project/ project/src/ project/src/lib.rs");
    }

    #[test]
    fn a_linked_folder_that_gains_a_module_is_not_written_through() {
        let sandbox = Sandbox::new();
        let module = sandbox.write("src/a/mod.rs", "");
        let without_module = [("src/lib.rs", "")];
        let source_folder = mirror(&sandbox, &without_module).join("project/src");
        assert_eq!(tree(&source_folder), "a@ lib.rs");

        mirror(&sandbox, &[("src/lib.rs", "mod a;"), ("src/a/mod.rs", "// original")]);
        assert_eq!(tree(&source_folder), "a/ a/mod.rs lib.rs");
        assert_eq!(fs::read_to_string(module).unwrap(), "// original");

        mirror(&sandbox, &without_module);
        assert_eq!(tree(&source_folder), "a@ lib.rs");
    }
}
