//! Which goals count. A goal belongs to a package, path or diff if its code does or its context does.

use crate::run::{Note, Place, Run};
use globset::GlobSet;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub struct Scope {
    pub excluded_paths: GlobSet,
    /// What a diff changed, if the figures are narrowed to one.
    pub changes: Option<Changes>,
}

/// The changed lines of each file, by its path from the workspace's root.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Changes(pub BTreeMap<String, FileChanges>);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FileChanges {
    pub added: BTreeSet<u32>,
    /// The lines just before which something was only removed.
    pub removed_before: BTreeSet<u32>,
}

impl Changes {
    /// A removal touches only what has lines on both sides of it.
    pub fn touches(&self, path: &str, line: u32, end_line: u32) -> bool {
        self.0.get(path).is_some_and(|file| {
            file.added.range(line..).next().is_some_and(|added| *added <= end_line)
                || file.removed_before.range(line + 1..).next().is_some_and(|next| *next <= end_line)
        })
    }
}

/// For each file of a run: whether its package is selected, and whether its path is excluded.
pub struct Selection(Vec<(bool, bool)>);

impl Selection {
    pub fn admits(&self, mut places: impl Iterator<Item = Place> + Clone) -> bool {
        places.clone().any(|place| self.0[place.file.index()].0) && !places.any(|place| self.0[place.file.index()].1)
    }
}

impl Scope {
    pub fn selection(&self, run: &Run) -> Selection {
        Selection(
            run.files
                .iter()
                .map(|file| (run.packages.contains(&file.package), self.excluded_paths.is_match(&file.path)))
                .collect(),
        )
    }

    pub fn admits_note(&self, run: &Run, note: &Note) -> bool {
        let is_changed = self.changes.as_ref().is_none_or(|changes| changes.0.contains_key(&note.file));
        run.packages.contains(&note.package) && !self.excluded_paths.is_match(&note.file) && is_changed
    }
}
