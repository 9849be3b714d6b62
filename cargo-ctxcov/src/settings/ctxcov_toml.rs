//! Reads `ctxcov.toml`.

use super::document::{Document, Entry, read_or_empty};
use super::{gates, values};
use crate::criteria::Criterion;
use crate::exit::BadUsage;
use crate::gates::{Gate, criterion_named, path_glob, subject_named};
use crate::mutants::operators;
use crate::testing::MAX_JOBS;
use camino::{Utf8Path, Utf8PathBuf};
use globset::Glob;
use std::num::NonZeroU32;
use std::time::Duration;

const FILE_NAME: &str = "ctxcov.toml";

/// Each field holds the key of the same name, which `docs/settings.md` describes.
#[derive(Debug, Default)]
pub struct Settings {
    pub auto_states: bool,
    pub infer_states: bool,
    pub mcdc: bool,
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
    /// The table `[fail-under]`.
    pub gates: Vec<Gate>,
    pub fail_on_findings: bool,
    pub operators: Vec<String>,
    pub errors: Vec<String>,
    pub exclude_functions: Vec<String>,
    pub turns_factor: Option<NonZeroU32>,
    pub time_factor: Option<NonZeroU32>,
    pub extra_time: Option<Duration>,
    /// In MiB.
    pub memory_cap: Option<NonZeroU32>,
}

/// Every key that [`Settings::set`] knows, for suggesting one after a misspelling.
const KEYS: &[&str] = &[
    "all-features",
    "auto-states",
    "baseline",
    "baseline-criteria",
    "count-seen",
    "dataflow",
    "exclude-paths",
    "exclude-tests",
    "fail-on-findings",
    "fail-under",
    "features",
    "ignore-nextest",
    "ignore-cargo-mutants",
    "infer-states",
    "mcdc",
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

impl Settings {
    /// Reads the file in the workspace's root. Without one, every setting has its default.
    pub fn load(root: &Utf8Path) -> Result<Self, BadUsage> {
        let text = read_or_empty(&root.join(FILE_NAME))?;
        Self::parse(&text, root)
    }

    pub(super) fn parse(text: &str, root: &Utf8Path) -> Result<Self, BadUsage> {
        let mut settings = Self::default();
        for entry in Document::parse(text, FILE_NAME)?.entries() {
            settings.set(&entry, root)?;
        }
        Ok(settings)
    }

    fn set(&mut self, entry: &Entry, root: &Utf8Path) -> Result<(), BadUsage> {
        match entry.key {
            "auto-states" => self.auto_states = entry.boolean()?,
            "count-seen" => self.count_seen = entry.boolean()?,
            "dataflow" => self.dataflow = entry.boolean()?,
            "infer-states" => self.infer_states = entry.boolean()?,
            "mcdc" => self.mcdc = entry.boolean()?,
            "features" => self.features = entry.strings()?,
            "all-features" => self.all_features = entry.boolean()?,
            "no-default-features" => self.no_default_features = entry.boolean()?,
            "jobs" => self.jobs = Some(job_count(entry)?),
            "retries" => self.retries = Some(entry.number("a whole number", |text| text.parse().ok())?),
            "serial" => self.serial = entry.strings()?,
            "test-timeout" => self.test_timeout = Some(duration(entry)?),
            "exclude-tests" => self.exclude_tests = entry.strings()?,
            "fail-on-findings" => self.fail_on_findings = entry.boolean()?,
            "skip-failing" => self.skip_failing = entry.boolean()?,
            "ignore-nextest" => self.ignore_nextest = entry.boolean()?,
            "ignore-cargo-mutants" => self.ignore_cargo_mutants = entry.boolean()?,
            "cfg-coverage" => self.cfg_coverage = entry.boolean()?,
            "exclude-from-copy" => self.exclude_from_copy = entry.list(path_glob)?,
            "exclude-paths" => self.exclude_paths = entry.list(path_glob)?,
            "baseline" => self.baseline = Some(root.join(entry.string()?)),
            "baseline-criteria" => self.baseline_criteria = entry.list(criterion_named)?,
            "operators" => self.operators = entry.list(operators::known_name)?,
            "errors" => self.errors = entry.list(operators::expression)?,
            "exclude-functions" => self.exclude_functions = entry.strings()?,
            "turns-factor" => self.turns_factor = Some(factor(entry)?),
            "time-factor" => self.time_factor = Some(factor(entry)?),
            "extra-time" => self.extra_time = Some(duration(entry)?),
            "memory-cap" => self.memory_cap = Some(mebibytes(entry)?),
            "fail-under" => self.gates = gates::read(entry)?,
            _ => return Err(unknown_key(entry)),
        }
        Ok(())
    }
}

fn job_count(entry: &Entry) -> Result<usize, BadUsage> {
    entry.number(&format!("a whole number from 1 to {MAX_JOBS}"), |text| values::jobs(text).ok())
}

fn duration(entry: &Entry) -> Result<Duration, BadUsage> {
    entry.number("a number of seconds above 0", values::seconds)
}

fn factor(entry: &Entry) -> Result<NonZeroU32, BadUsage> {
    entry.number("a whole number above 0", |text| text.parse().ok())
}

fn mebibytes(entry: &Entry) -> Result<NonZeroU32, BadUsage> {
    entry.number("a whole number of MiB above 0", |text| text.parse().ok())
}

fn unknown_key(entry: &Entry) -> BadUsage {
    let key = entry.key;
    let is_misplaced_gate = subject_named(key).is_ok();
    let hint = if is_misplaced_gate {
        "a gate goes in the table `[fail-under]`".to_owned()
    } else {
        let nearest = crate::console::nearest(key, KEYS.iter().copied()).unwrap_or_default();
        format!("did you mean `{nearest}`?")
    };
    entry.error(format!("there is no setting `{key}`; {hint}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::tests::Folder;

    #[test]
    fn every_key_that_is_suggested_is_known_and_checks_its_value() {
        for key in KEYS {
            let error = Settings::parse(&format!("{key} = 2000-01-01"), "/project".into()).unwrap_err();
            assert!(error.0.starts_with(&format!("ctxcov.toml:1: `{key}` takes ")), "{error}");
        }
    }

    #[test]
    fn a_missing_file_gives_defaults_but_an_unreadable_one_is_an_error() {
        let folder = Folder::with(&[("good/ctxcov.toml", "jobs = 2"), ("bad/ctxcov.toml/is-a-folder", "")]);
        assert_eq!(Settings::load(&folder.join("good")).unwrap().jobs, Some(2));
        assert_eq!(Settings::load(&folder.join("missing")).unwrap().jobs, None);
        assert!(Settings::load(&folder.join("bad")).unwrap_err().0.starts_with("cannot read "));
    }
}
