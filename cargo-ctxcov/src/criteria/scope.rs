//! Which goals count. A goal belongs to a package, path or diff if its code does or its context does.

use crate::run::{File, Note, Place, Run};
use globset::GlobSet;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// How the user narrowed a run's figures. The default keeps everything in the run's selected packages.
#[derive(Default)]
pub struct Scope {
    pub excluded_paths: GlobSet,
    /// What a diff changed, if the figures are narrowed to one.
    pub changes: Option<Changes>,
}

/// The changed lines of each file, by its path from the workspace's root.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Changes(pub BTreeMap<String, FileChanges>);

/// Line numbers are those of the new text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FileChanges {
    pub added: BTreeSet<u32>,
    /// Each line that has removed lines just before it. A line that replaces another is both here and in `added`.
    pub removed_before: BTreeSet<u32>,
    /// Each hunk of the diff, as the runs of changed lines in it.
    pub hunks: Vec<Vec<Replacement>>,
}

/// Lines that a diff put in place of others.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replacement {
    /// The numbers of the new lines. For a deletion, the empty range at the line that follows it.
    pub new: Range<u32>,
    pub old: String,
}

impl Changes {
    /// Whether a line was added in `line..=end_line`, or removed from between two of those lines.
    pub fn touches(&self, path: &str, line: u32, end_line: u32) -> bool {
        let has_line_from =
            |lines: &BTreeSet<u32>, start: u32| lines.range(start..).next().is_some_and(|first| *first <= end_line);
        let file = self.0.get(path);
        file.is_some_and(|file| has_line_from(&file.added, line) || has_line_from(&file.removed_before, line + 1))
    }
}

/// For each file of a run, whether it is selected or excluded. This saves matching the globs again for every goal.
pub struct Selection(Vec<FileSelection>);

struct FileSelection {
    is_in_selected_package: bool,
    is_excluded: bool,
}

impl Selection {
    /// Whether one of the places is in a selected package, and none is in an excluded path.
    pub fn includes(&self, places: impl IntoIterator<Item = Place, IntoIter: Clone>) -> bool {
        let mut files = places.into_iter().map(|place| &self.0[place.file.index()]);
        files.clone().any(|file| file.is_in_selected_package) && !files.any(|file| file.is_excluded)
    }
}

impl Scope {
    pub fn selection(&self, run: &Run) -> Selection {
        let select = |file: &File| FileSelection {
            is_in_selected_package: run.packages.contains(&file.package),
            is_excluded: self.excluded_paths.is_match(&file.path),
        };
        Selection(run.files.iter().map(select).collect())
    }

    /// Always true if the scope has no diff.
    pub(super) fn is_in_diff(&self, run: &Run, place: Place) -> bool {
        self.changes.as_ref().is_none_or(|changes| changes.touches(&run[place.file].path, place.line, place.end_line))
    }

    /// Whether a note is in the scope. A note counts as part of a diff if its file is changed anywhere.
    pub(super) fn includes_note(&self, run: &Run, note: &Note) -> bool {
        let is_in_diff = self.changes.as_ref().is_none_or(|changes| changes.0.contains_key(&note.file));
        run.packages.contains(&note.package) && !self.excluded_paths.is_match(&note.file) && is_in_diff
    }
}
