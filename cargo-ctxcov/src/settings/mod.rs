//! `ctxcov.toml`, and what of nextest's configuration applies. Flags win over both.

pub mod cargo_mutants;
mod document;
mod filterset;
mod gates;
pub mod nextest;
#[cfg(test)]
mod tests;

use crate::criteria::Criterion;
use crate::exit::BadUsage;
use crate::gates::Gate;
use crate::testing::MOST_JOBS;
use camino::{Utf8Path, Utf8PathBuf};
use document::{Document, Entry};
use globset::Glob;
use std::num::NonZeroU32;
use std::time::Duration;

pub const FILE_NAME: &str = "ctxcov.toml";

#[derive(Debug, Default)]
pub struct Settings {
    pub auto_states: bool,
    pub count_seen: bool,
    pub dataflow: bool,
    pub features: Vec<String>,
    pub all_features: bool,
    pub no_default_features: bool,
    pub jobs: Option<usize>,
    pub retries: Option<u32>,
    pub serial: Vec<String>,
    pub test_timeout: Option<Duration>,
    pub exclude_tests: Vec<String>,
    pub skip_failing: bool,
    pub ignore_nextest: bool,
    pub ignore_cargo_mutants: bool,
    pub cfg_coverage: bool,
    pub exclude_from_copy: Vec<Glob>,
    pub exclude_paths: Vec<Glob>,
    pub baseline: Option<Utf8PathBuf>,
    pub baseline_criteria: Vec<Criterion>,
    pub gates: Vec<Gate>,
    pub operators: Vec<String>,
    pub errors: Vec<String>,
    pub exclude_functions: Vec<String>,
    pub turns_factor: Option<NonZeroU32>,
    pub time_factor: Option<NonZeroU32>,
    pub extra_time: Option<Duration>,
    pub memory_cap: Option<NonZeroU32>,
}

const KEYS: &[&str] = &[
    "all-features",
    "auto-states",
    "baseline",
    "baseline-criteria",
    "count-seen",
    "dataflow",
    "exclude-paths",
    "exclude-tests",
    "fail-under",
    "features",
    "ignore-nextest",
    "ignore-cargo-mutants",
    "cfg-coverage",
    "exclude-from-copy",
    "jobs",
    "no-default-features",
    "retries",
    "serial",
    "skip-failing",
    "test-timeout",
    "operators",
    "errors",
    "exclude-functions",
    "turns-factor",
    "time-factor",
    "extra-time",
    "memory-cap",
];

/// The text of a file that may be absent.
fn read(path: &Utf8Path) -> Result<Option<String>, BadUsage> {
    match std::fs::read_to_string(path) {
        Ok(text) => Ok(Some(text)),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(BadUsage(format!("cannot read {path}: {error}; it must be a text file saved as UTF-8"))),
    }
}

impl Settings {
    pub fn load(root: &Utf8Path) -> Result<Self, BadUsage> {
        read(&root.join(FILE_NAME))?.map_or_else(|| Ok(Self::default()), |text| Self::parse(&text, root))
    }

    fn parse(text: &str, root: &Utf8Path) -> Result<Self, BadUsage> {
        let mut settings = Self::default();
        Document::parse(text, FILE_NAME)?.entries().iter().try_for_each(|entry| settings.set(entry, root))?;
        Ok(settings)
    }

    fn set(&mut self, entry: &Entry, root: &Utf8Path) -> Result<(), BadUsage> {
        match entry.key {
            "auto-states" => self.auto_states = entry.boolean()?,
            "count-seen" => self.count_seen = entry.boolean()?,
            "dataflow" => self.dataflow = entry.boolean()?,
            "features" => self.features = entry.list(|text| Ok(text.to_owned()))?,
            "all-features" => self.all_features = entry.boolean()?,
            "no-default-features" => self.no_default_features = entry.boolean()?,
            "jobs" => {
                self.jobs =
                    Some(entry.number(&format!("a whole number from 1 to {MOST_JOBS}"), |text| jobs(text).ok())?)
            }
            "retries" => self.retries = Some(entry.number("a whole number", |text| text.parse().ok())?),
            "serial" => self.serial = entry.list(|text| Ok(text.to_owned()))?,
            "test-timeout" => self.test_timeout = Some(entry.number("a number of seconds above 0", seconds)?),
            "exclude-tests" => self.exclude_tests = entry.list(|text| Ok(text.to_owned()))?,
            "skip-failing" => self.skip_failing = entry.boolean()?,
            "ignore-nextest" => self.ignore_nextest = entry.boolean()?,
            "ignore-cargo-mutants" => self.ignore_cargo_mutants = entry.boolean()?,
            "cfg-coverage" => self.cfg_coverage = entry.boolean()?,
            "exclude-from-copy" => self.exclude_from_copy = entry.list(crate::gates::path_glob)?,
            "exclude-paths" => self.exclude_paths = entry.list(crate::gates::path_glob)?,
            "baseline" => self.baseline = Some(root.join(entry.string()?)),
            "baseline-criteria" => self.baseline_criteria = entry.list(crate::gates::criterion_named)?,
            "operators" => self.operators = entry.list(crate::mutants::operators::known_name)?,
            "errors" => self.errors = entry.list(crate::mutants::operators::expression)?,
            "exclude-functions" => self.exclude_functions = entry.list(|text| Ok(text.to_owned()))?,
            "turns-factor" => {
                self.turns_factor = Some(entry.number("a whole number above 0", |text| text.parse().ok())?)
            }
            "time-factor" => self.time_factor = Some(entry.number("a whole number above 0", |text| text.parse().ok())?),
            "extra-time" => self.extra_time = Some(entry.number("a number of seconds above 0", seconds)?),
            "memory-cap" => {
                self.memory_cap = Some(entry.number("a whole number of MiB above 0", |text| text.parse().ok())?)
            }
            "fail-under" => self.gates = gates::read(entry)?,
            key => {
                let nearest = crate::console::nearest(key, KEYS.iter().copied()).unwrap_or_default();
                let is_criterion = crate::gates::subject_named(key).is_ok();
                let hint = if is_criterion {
                    "a gate goes in the table `[fail-under]`".to_owned()
                } else {
                    format!("did you mean `{nearest}`?")
                };
                return Err(entry.complaint(format!("there is no setting `{key}`; {hint}")));
            }
        }
        Ok(())
    }
}

pub fn jobs(text: &str) -> Result<usize, String> {
    let jobs = text.parse().ok().filter(|jobs| (1..=MOST_JOBS).contains(jobs));
    jobs.ok_or_else(|| format!("write a whole number from 1 to {MOST_JOBS}"))
}

pub fn seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(text.parse().ok()?)
        .ok()
        .filter(|duration| !duration.is_zero() && duration.as_secs() < u32::MAX.into())
}

/// A flag's list replaces the setting's.
pub fn or_setting<'a, T>(flag: &'a [T], setting: &'a [T]) -> &'a [T] {
    if flag.is_empty() { setting } else { flag }
}
