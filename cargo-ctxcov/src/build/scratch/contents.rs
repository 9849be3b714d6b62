//! Keeps the files of the scratch copy equal to the user's, copying only those that a test or an edit has changed.

use super::listing::{Entry, Listing, Visit, list};
use super::location::CopyLocation;
use crate::files;
use crate::process::os;
use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock};
use std::{fs, io};

/// git's objects are large and never change, so the copy borrows them through git's `alternates` file.
pub const GIT_OBJECTS: &str = ".git/objects";

/// What the copy should hold. All paths in listings are from the copy's top folder.
pub struct Contents {
    original: PathBuf,
    copy: PathBuf,
    pub wanted: Listing,
    /// The [`pair_hash`] of each entry, as it was just after it was copied.
    copied: RwLock<BTreeSet<u64>>,
}

/// A hash that changes if either the user's file or its copy does.
fn pair_hash(path: &Path, wanted: &Entry, present: &Entry) -> u64 {
    files::fingerprint((path, wanted, present))
}

impl Contents {
    pub fn new(location: &CopyLocation) -> Self {
        Self {
            original: location.original.clone().into(),
            copy: location.copy.clone().into(),
            wanted: Listing::new(),
            copied: RwLock::default(),
        }
    }

    /// Loads the record of what an earlier run copied. A file is then kept if neither it nor its original has changed.
    pub fn load_record(&mut self, path: &Utf8Path) {
        self.copied = RwLock::new(files::read_cache(path).unwrap_or_default());
    }

    pub fn save_record(&self, path: &Utf8Path) -> Result<()> {
        files::write_cache(path, &*self.copied.read().unwrap_or_else(PoisonError::into_inner))
    }

    /// What the copy holds now. The `skipped` folders are listed as if they were empty.
    pub fn present(&self, skipped: &[Utf8PathBuf]) -> Listing {
        let is_skipped = |path: &Path| path == GIT_OBJECTS || skipped.iter().any(|folder| folder == path);
        list(&self.copy, |path| if is_skipped(path) { Visit::SkipContents } else { Visit::Include })
    }

    pub fn has_changed(&self) -> bool {
        let present = self.present(&[]);
        present.len() != self.wanted.len() || !present.iter().all(|(path, entry)| self.is_intact(path, entry))
    }

    /// Whether an entry of the copy is as it should be.
    fn is_intact(&self, path: &Path, present: &Entry) -> bool {
        let Some(wanted) = self.wanted.get(path) else { return false };
        match present {
            Entry::File { .. } => {
                let copied = self.copied.read().unwrap_or_else(PoisonError::into_inner);
                copied.contains(&pair_hash(path, wanted, present))
            }
            Entry::Folder | Entry::Link(_) => present == wanted,
        }
    }

    /// Makes the copy match `self.wanted`. `present` is what the copy holds now. The `kept` folders stay as they are.
    pub fn restore(&self, present: Listing, kept: &[Utf8PathBuf]) -> Result<()> {
        let is_kept = |path: &Path| kept.iter().any(|folder| path.starts_with(folder));
        let present = present.into_iter().filter(|(path, _)| !is_kept(path));
        let (intact, unwanted): (Listing, Listing) = present.partition(|(path, entry)| self.is_intact(path, entry));
        let missing: Vec<_> =
            self.wanted.iter().filter(|(path, _)| !intact.contains_key(*path) && !is_kept(path)).collect();
        if unwanted.is_empty() && missing.is_empty() {
            return Ok(());
        }
        self.remove(&unwanted)?;
        fs::create_dir_all(&self.copy)?;
        for (path, entry) in missing {
            self.copy_entry(path, entry)
                .with_context(|| format!("cannot copy {} to {:?}", path.display(), self.copy))?;
        }
        let restored = self.present(kept);
        let hashes = restored.iter().filter_map(|(path, entry)| Some(pair_hash(path, self.wanted.get(path)?, entry)));
        *self.copied.write().unwrap_or_else(PoisonError::into_inner) = hashes.collect();
        Ok(())
    }

    /// Removes `entries` from the copy. A listing has each folder before its contents, so no removal follows a link.
    fn remove(&self, entries: &Listing) -> Result<()> {
        let mut last_removed: Option<&Path> = None;
        for (path, entry) in entries {
            if last_removed.is_some_and(|folder| path.starts_with(folder)) {
                continue;
            }
            let in_copy = self.copy.join(path);
            let removal =
                if *entry == Entry::Folder { fs::remove_dir_all(&in_copy) } else { fs::remove_file(&in_copy) };
            removal.with_context(|| format!("cannot remove {}", in_copy.display()))?;
            last_removed = Some(path);
        }
        Ok(())
    }

    fn copy_entry(&self, path: &Path, entry: &Entry) -> io::Result<()> {
        let original = self.original.join(path);
        let copy = self.copy.join(path);
        match entry {
            Entry::Folder if path == GIT_OBJECTS => {
                fs::create_dir_all(copy.join("info"))?;
                fs::write(copy.join("info/alternates"), format!("{}\n", original.display()))
            }
            Entry::Folder => fs::create_dir(copy),
            Entry::Link(target) => os::replace_link(target, &copy),
            Entry::File { modified, .. } => {
                if original.metadata()?.modified().ok() != *modified {
                    return Err(io::Error::other("it was changed during the run; run again, and leave it as it is"));
                }
                fs::copy(original, &copy)?;
                match modified {
                    Some(time) => fs::File::open(copy)?.set_modified(*time),
                    None => Ok(()),
                }
            }
        }
    }
}
