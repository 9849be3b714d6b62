//! What a folder holds, in enough detail to tell any change.

use crate::files;
use crate::process::os;
use crate::workspace::Workspace;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// A folder with more entries than this is not fingerprinted, and so counts as changed.
const MOST_FINGERPRINTED: usize = 50_000;

/// Each entry below a folder, by its path from there.
pub type Listing = BTreeMap<PathBuf, Entry>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Entry {
    Folder,
    File { length: u64, modified: Option<SystemTime>, change_stamp: (i64, i64, u64) },
    Link(PathBuf),
}

/// What a walk does with an entry.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Visit {
    Whole,
    /// A folder is listed as if it were empty.
    WithoutContent,
    Not,
}

impl Entry {
    /// Nothing for a socket, a device, or what is gone.
    fn of(found: &walkdir::DirEntry) -> Option<Self> {
        let metadata = found.metadata().ok()?;
        if metadata.is_dir() {
            Some(Self::Folder)
        } else if metadata.is_file() {
            let change_stamp = os::change_stamp(&metadata);
            Some(Self::File { length: metadata.len(), modified: metadata.modified().ok(), change_stamp })
        } else {
            fs::read_link(found.path()).ok().map(Self::Link)
        }
    }
}

/// `visit` is given each path from `root`.
pub fn list(root: &Path, visit: impl Fn(&Path) -> Visit) -> Listing {
    let mut listing = Listing::new();
    let mut entries = walkdir::WalkDir::new(root).min_depth(1).into_iter();
    while let Some(found) = entries.next() {
        let Some((entry, found)) = found.ok().and_then(|found| Some((Entry::of(&found)?, found))) else { continue };
        let path = found.path().strip_prefix(root).unwrap_or(found.path());
        let visit = visit(path);
        if entry == Entry::Folder && visit != Visit::Whole {
            entries.skip_current_dir();
        }
        if visit != Visit::Not {
            listing.insert(path.to_owned(), entry);
        }
    }
    listing
}

pub fn is_build_output(workspace: &Workspace, path: &Path) -> bool {
    path == workspace.target_folder
        || path == workspace.build_folder
        || path.ends_with("target") && path.join("CACHEDIR.TAG").exists()
}

/// Changes whenever a file at or below `path` does, also behind a link. Build output and git's files do not count.
pub fn fingerprint(workspace: &Workspace, path: &Path) -> u64 {
    let counts = |found: &walkdir::DirEntry| {
        found.file_name() != ".git" && !is_build_output(workspace, found.path()) && !os::is_virtual(found.path())
    };
    let walk = walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(counts);
    let entries = walk.flatten().map(|found| files::fingerprint((found.path(), Entry::of(&found))));
    let entries: Vec<_> = entries.take(MOST_FINGERPRINTED + 1).collect();
    let is_too_large = entries.len() > MOST_FINGERPRINTED;
    files::fingerprint((entries, is_too_large.then(SystemTime::now)))
}
