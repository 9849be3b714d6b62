//! The copy of the workspace that mutated tests run in, since they may write or delete anything.

use crate::process::{Launch, os};
use crate::workspace::Workspace;
use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Each entry below a folder, by its path from there.
type Listing = BTreeMap<PathBuf, Entry>;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Entry {
    Folder,
    File { length: u64, modified: Option<SystemTime>, is_read_only: bool },
    Link(PathBuf),
}

pub struct Scratch {
    original: Utf8PathBuf,
    /// Stands for the root of the file system.
    top: Utf8PathBuf,
    /// The copy of the workspace. Its path is compiled in, so it is the same in every run.
    pub root: Utf8PathBuf,
    wanted: Listing,
}

/// git's objects are large and never change, so the copy borrows them.
const BORROWED: &str = ".git/objects";

fn list(root: &Path, is_entered: impl Fn(&Path) -> bool) -> Listing {
    let mut listing = Listing::new();
    let mut entries = walkdir::WalkDir::new(root).min_depth(1).into_iter();
    while let Some(found) = entries.next() {
        let Some((found, metadata)) =
            found.ok().and_then(|found| found.metadata().ok().map(|metadata| (found, metadata)))
        else {
            continue;
        };
        let path = found.path().strip_prefix(root).unwrap_or(found.path());
        let entry = if metadata.is_dir() {
            if !is_entered(path) {
                entries.skip_current_dir();
            }
            Entry::Folder
        } else if metadata.is_file() {
            Entry::File {
                length: metadata.len(),
                modified: metadata.modified().ok(),
                is_read_only: metadata.permissions().readonly(),
            }
        } else if let Ok(target) = fs::read_link(found.path()) {
            Entry::Link(target)
        } else {
            continue;
        };
        listing.insert(path.to_owned(), entry);
    }
    listing
}

impl Scratch {
    pub fn plan(workspace: &Workspace) -> Self {
        let top = workspace.own_folder().join("scratch");
        let root = top.join(workspace.root.strip_prefix("/").unwrap_or(&workspace.root));
        Self { original: workspace.root.clone(), top, root, wanted: Listing::new() }
    }

    /// Notes what the workspace holds now, ignored files included.
    fn survey(&mut self, workspace: &Workspace) {
        let is_build_output = |path: &Path| {
            let path = self.original.as_std_path().join(path);
            path == workspace.target_folder
                || path == workspace.build_folder
                || path.ends_with("target") && path.join("CACHEDIR.TAG").exists()
        };
        self.wanted = list(self.original.as_std_path(), |path| !is_build_output(path) && path != BORROWED);
        // A link into the workspace must lead to the copy.
        for entry in self.wanted.values_mut() {
            if let Entry::Link(target) = entry
                && let Ok(inside) = target.strip_prefix(&self.original)
            {
                *target = self.root.as_std_path().join(inside);
            }
        }
    }

    /// Of all that a test could read in the workspace, but for `outputs`, which this run writes.
    pub fn fingerprint(&self, outputs: &[Utf8PathBuf]) -> u64 {
        const LARGEST_HASHED: u64 = 1 << 20;
        let files = self
            .wanted
            .iter()
            .filter(|(path, _)| !path.starts_with(".git"))
            .map(|(path, entry)| (self.original.as_std_path().join(path), entry));
        let digests = files
            .filter(|(path, _)| {
                !outputs
                    .iter()
                    .any(|output| path.starts_with(output) || output.as_std_path().starts_with(path) && path.is_dir())
            })
            .map(|(path, entry)| match entry {
                Entry::File { length: ..=LARGEST_HASHED, .. } => {
                    crate::files::fingerprint((&path, fs::read(&path).ok()))
                }
                _ => crate::files::fingerprint((&path, entry)),
            });
        crate::files::fingerprint(digests.collect::<Vec<_>>())
    }

    /// Of the names, sizes and times of what is at `path`.
    pub fn fingerprint_outside(path: &Utf8Path) -> u64 {
        let own = path.metadata().ok().filter(fs::Metadata::is_file).map(|file| (file.len(), file.modified().ok()));
        crate::files::fingerprint((
            own,
            list(path.as_std_path(), |inner| !inner.ends_with("target") && !inner.ends_with(".git")),
        ))
    }

    fn present(&self) -> Listing {
        list(self.root.as_std_path(), |path| path != BORROWED)
    }

    pub fn has_changed(&self) -> bool {
        self.present() != self.wanted
    }

    /// Makes the copy, and links to what lies around the workspace so that `../data` still opens.
    pub fn create(&mut self, workspace: &Workspace) -> Result<()> {
        self.survey(workspace);
        let mut inner = self.original.as_path();
        fs::create_dir_all(&self.root).with_context(|| format!("cannot make {}", self.root))?;
        for (folder, twin) in self
            .original
            .ancestors()
            .zip(self.root.ancestors())
            .skip(1)
            .take_while(|(_, twin)| twin.starts_with(&self.top))
        {
            for entry in fs::read_dir(folder).into_iter().flatten().flatten().filter(|entry| entry.path() != inner) {
                // What a test made there, in place of the link, stays.
                os::replace_link(&entry.path(), &twin.as_std_path().join(entry.file_name())).ok();
            }
            inner = folder;
        }
        self.restore()
    }

    /// No test may be running.
    pub fn restore(&self) -> Result<()> {
        let (present, root) = (self.present(), self.root.as_std_path());
        // Outer entries go first, so that nothing is ever reached through a link.
        let mut removed: Option<&Path> = None;
        for (path, entry) in present.iter().filter(|(path, entry)| self.wanted.get(*path) != Some(entry)) {
            if !removed.is_some_and(|folder| path.starts_with(folder)) {
                let removal = if *entry == Entry::Folder {
                    fs::remove_dir_all(root.join(path))
                } else {
                    fs::remove_file(root.join(path))
                };
                removal.with_context(|| format!("cannot remove {}", root.join(path).display()))?;
                removed = Some(path);
            }
        }
        fs::create_dir_all(root)?;
        for (path, entry) in self.wanted.iter().filter(|(path, entry)| present.get(*path) != Some(entry)) {
            self.copy(path, entry).with_context(|| format!("cannot copy {} to {root:?}", path.display()))?;
        }
        Ok(())
    }

    fn copy(&self, path: &Path, entry: &Entry) -> std::io::Result<()> {
        let (original, copy) = (self.original.as_std_path().join(path), self.root.as_std_path().join(path));
        match entry {
            Entry::Folder if path == BORROWED => {
                fs::create_dir_all(copy.join("info"))?;
                fs::write(copy.join("info/alternates"), format!("{}\n", original.display()))
            }
            Entry::Folder => fs::create_dir(copy),
            Entry::Link(target) => os::replace_link(target, &copy),
            Entry::File { modified, .. } => {
                if original.metadata()?.modified().ok() != *modified {
                    return Err(std::io::Error::other(
                        "it was changed during the run; run again, and leave it as it is",
                    ));
                }
                fs::copy(original, &copy)?;
                modified.map_or(Ok(()), |time| fs::File::open(copy)?.set_modified(time))
            }
        }
    }

    /// Makes a launch start in the copy, and take that for its package.
    pub fn move_launch(&self, launch: &mut Launch) {
        let moved = |path: &Path| {
            path.strip_prefix(&self.original)
                .map_or_else(|_| path.to_owned(), |inside| self.root.as_std_path().join(inside).components().collect())
        };
        launch.folder = moved(&launch.folder);
        for (_, value) in launch
            .environment
            .iter_mut()
            .filter(|(name, _)| ["CARGO_MANIFEST_DIR", "CARGO_MANIFEST_PATH", "PWD"].iter().any(|known| name == known))
        {
            *value = moved(Path::new(value)).into();
        }
        // Nobody reads the backtrace of a kill, and it takes longer than most tests.
        launch.environment.insert("RUST_BACKTRACE".into(), "0".into());
    }
}
