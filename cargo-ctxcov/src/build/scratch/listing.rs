//! Lists what a folder holds, in enough detail to detect any change.

use crate::build::folders::Folders;
use crate::files;
use crate::process::os;
use crate::workspace::Workspace;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// A folder with more entries than this is not fingerprinted, and so always counts as changed.
const MAX_FINGERPRINTED_ENTRIES: usize = 50_000;

/// Each entry below a folder, by its path relative to that folder.
pub type Listing = BTreeMap<PathBuf, Entry>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Entry {
    Folder,
    File {
        length_bytes: u64,
        modified: Option<SystemTime>,
        /// See [`os::change_stamp`].
        change_stamp: (i64, i64, u64),
    },
    /// A symbolic link, with its target.
    Link(PathBuf),
}

/// What [`list`] does with an entry.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Visit {
    Include,
    /// A folder is listed as if it were empty.
    SkipContents,
    Skip,
}

impl Entry {
    /// `None` for a socket, a device, or an entry that is gone.
    fn of(found: &walkdir::DirEntry) -> Option<Self> {
        let metadata = found.metadata().ok()?;
        if metadata.is_dir() {
            Some(Self::Folder)
        } else if metadata.is_file() {
            let change_stamp = os::change_stamp(&metadata);
            Some(Self::File { length_bytes: metadata.len(), modified: metadata.modified().ok(), change_stamp })
        } else {
            fs::read_link(found.path()).ok().map(Self::Link)
        }
    }
}

/// Lists the readable entries below `root`, without following links. `visit` gets each entry's path relative to `root`,
/// and decides whether to list the entry.
pub fn list(root: &Path, visit: impl Fn(&Path) -> Visit) -> Listing {
    let mut listing = Listing::new();
    let mut walk = walkdir::WalkDir::new(root).min_depth(1).into_iter();
    while let Some(found) = walk.next() {
        let Ok(found) = found else { continue };
        let Some(entry) = Entry::of(&found) else { continue };
        let path = found.path().strip_prefix(root).unwrap_or(found.path());
        let visit = visit(path);
        if entry == Entry::Folder && visit != Visit::Include {
            walk.skip_current_dir();
        }
        if visit != Visit::Skip {
            listing.insert(path.to_owned(), entry);
        }
    }
    listing
}

/// A hash that changes whenever a file at or below `path` changes. Links are followed.
///
/// Build output and git's own files do not count.
pub fn fingerprint_of(workspace: &Workspace, path: &Path) -> u64 {
    fingerprint(&Folders::of(workspace), path)
}

/// See [`fingerprint_of`].
pub fn fingerprint(workspace: &Folders, path: &Path) -> u64 {
    let counts = |found: &walkdir::DirEntry| {
        found.file_name() != ".git" && !workspace.is_build_output(found.path()) && !os::is_virtual(found.path())
    };
    let walk = walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name();
    let found = walk.into_iter().filter_entry(counts).flatten().take(MAX_FINGERPRINTED_ENTRIES + 1);
    let hashes: Vec<_> = found.map(|found| files::fingerprint((found.path(), Entry::of(&found)))).collect();
    let is_too_large = hashes.len() > MAX_FINGERPRINTED_ENTRIES;
    files::fingerprint((hashes, is_too_large.then(SystemTime::now)))
}
