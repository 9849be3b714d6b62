//! Saved runs on disk.

use super::format::decode;
use crate::files;
use crate::run::model::Run;
use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;
use std::fs;

/// How many runs a project keeps.
pub const MAX_RUNS: usize = 50;

pub fn load(path: &Utf8Path) -> Result<Run> {
    let read = || decode(&fs::read_to_string(path)?);
    read().with_context(|| format!("cannot open the run {path}"))
}

/// The folder of a project's runs: `0001.json`, `0002.json` and so on, in the order in which they were made.
pub struct RunStore {
    folder: Utf8PathBuf,
}

impl RunStore {
    /// `own_folder` is where ctxcov keeps all its files for the project.
    pub fn in_folder(own_folder: &Utf8Path) -> Self {
        Self { folder: own_folder.join("runs") }
    }

    fn path(&self, number: u64) -> Utf8PathBuf {
        self.folder.join(format!("{number:04}.json"))
    }

    /// Empty if the folder cannot be read.
    fn numbers_latest_first(&self) -> Vec<u64> {
        let entries = self.folder.read_dir_utf8().into_iter().flatten().filter_map(Result::ok);
        let numbers = entries.filter_map(|entry| entry.file_name().strip_suffix(".json")?.parse().ok());
        numbers.sorted_unstable().rev().collect()
    }

    /// A file that exists from the start of a run until the run is saved.
    fn unfinished_marker(&self) -> Utf8PathBuf {
        self.folder.join("unfinished")
    }

    /// Records that a run has started. The caller must hold the project's lock.
    pub fn start_run(&self) -> Result<()> {
        files::write_atomically(&self.unfinished_marker(), b"")
    }

    /// Whether a run has started since the latest was saved.
    pub fn has_unfinished_run(&self) -> bool {
        self.unfinished_marker().exists()
    }

    /// The saved runs, latest first. Those that cannot be opened are skipped.
    pub fn runs(&self) -> impl Iterator<Item = Run> {
        self.numbers_latest_first().into_iter().filter_map(|number| load(&self.path(number)).ok())
    }

    /// The latest run that is wanted, or else the latest of all.
    ///
    /// It is an error if the latest of all cannot be opened. Earlier runs that cannot be opened are skipped.
    pub fn latest(&self, is_wanted: impl Fn(&Run) -> bool) -> Result<Run> {
        let mut paths = self.numbers_latest_first().into_iter().map(|number| self.path(number));
        let latest_path = paths
            .next()
            .with_context(|| format!("there is no saved run in {}; run `cargo ctxcov` first", self.folder))?;
        let latest = load(&latest_path)?;
        if is_wanted(&latest) {
            return Ok(latest);
        }
        let mut earlier_runs = paths.filter_map(|path| load(&path).ok());
        Ok(earlier_runs.find(is_wanted).unwrap_or(latest))
    }

    /// Saves a run, and removes the oldest beyond [`MAX_RUNS`]. The caller must hold the project's lock.
    pub fn add(&self, encoded: &str) -> Result<Utf8PathBuf> {
        let earlier_numbers = self.numbers_latest_first();
        let path = self.path(earlier_numbers.first().map_or(1, |latest| latest.saturating_add(1)));
        files::write_atomically(&path, encoded.as_bytes())?;
        fs::remove_file(self.unfinished_marker()).ok();
        for number in earlier_numbers.into_iter().skip(MAX_RUNS - 1) {
            fs::remove_file(self.path(number))?;
        }
        Ok(path)
    }
}
