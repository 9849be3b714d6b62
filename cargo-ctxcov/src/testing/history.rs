//! What earlier runs showed about each test. Tests are named by [`Test::key`].

use super::model::{Outcome, PassCondition, Test, TestResult};
use crate::files;
use anyhow::Result;
use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// A test that is quicker than this is not worth starting first, and its time is not kept.
const MIN_KEPT_MILLISECONDS: u64 = 20;

#[derive(Default, Serialize, Deserialize)]
pub struct History {
    /// How long each slow test took.
    milliseconds: BTreeMap<String, u64>,
    /// The tests that failed beside others and passed alone.
    colliding: BTreeSet<String>,
    /// A fingerprint of the build and arguments that `hits` and `varying` are about.
    build: u64,
    /// A fingerprint of each test's hits.
    hits: BTreeMap<String, u64>,
    /// The tests whose hits have differed between runs.
    varying: BTreeSet<String>,
}

impl History {
    /// A missing or damaged file gives an empty history, which costs only time.
    pub fn load(path: &Utf8Path) -> Self {
        files::read_cache(path).unwrap_or_default()
    }

    pub fn save(&self, path: &Utf8Path) -> Result<()> {
        files::write_cache(path, self)
    }

    pub(super) fn must_run_alone(&self, test: &Test) -> bool {
        self.colliding.contains(&test.key())
    }

    pub(super) fn expected_milliseconds(&self, test: &Test) -> u64 {
        self.milliseconds.get(&test.key()).copied().unwrap_or(1)
    }

    /// Records how long the tests took, and which had to run alone.
    pub(super) fn add_results(&mut self, tests: &[Test], results: &[TestResult]) {
        for (test, result) in tests.iter().zip(results).filter(|(_, result)| result.outcome.has_run()) {
            if result.pass_condition == Some(PassCondition::RunsAlone) {
                self.colliding.insert(test.key());
            }
            let milliseconds = (result.seconds * 1000.0) as u64;
            if milliseconds < MIN_KEPT_MILLISECONDS {
                self.milliseconds.remove(&test.key());
            } else {
                self.milliseconds.insert(test.key(), milliseconds);
            }
        }
    }

    /// Records the hits of a coverage run. Returns the tests whose hits have varied since `build` last changed.
    pub fn compare_hits<'a>(&mut self, build: u64, tests: &'a [Test], results: &[TestResult]) -> Vec<&'a Test> {
        if self.build != build {
            self.build = build;
            self.hits.clear();
            self.varying.clear();
        }
        for (test, result) in tests.iter().zip(results).filter(|(_, result)| result.outcome == Outcome::Passed) {
            let current = files::fingerprint(result.hits.slots());
            let previous = self.hits.insert(test.key(), current);
            if previous.is_some_and(|previous| previous != current) {
                self.varying.insert(test.key());
            }
        }
        tests.iter().filter(|test| self.varying.contains(&test.key())).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::fixtures::{passed_in, tests_in, with_hits};

    #[test]
    fn slow_and_colliding_tests_are_remembered_between_runs() {
        let folder = tempfile::tempdir().unwrap();
        let path = Utf8Path::from_path(folder.path()).unwrap().join("history");
        let tests = tests_in("one", &["slow", "colliding"]);
        let mut history = History::load(&path);
        history.add_results(&tests, &[passed_in(1.0), passed_in(1.0)]);
        let colliding = TestResult { pass_condition: Some(PassCondition::RunsAlone), ..passed_in(0.01) };
        history.add_results(&tests, &[TestResult::without_running(Outcome::NotRun), colliding]);
        history.save(&path).unwrap();

        let history = History::load(&path);
        assert_eq!([0, 1].map(|test| history.expected_milliseconds(&tests[test])), [1000, 1]);
        assert_eq!([0, 1].map(|test| history.must_run_alone(&tests[test])), [false, true]);
    }

    #[test]
    fn a_test_whose_hits_differ_counts_as_varying_until_the_build_changes() {
        let tests = tests_in("one", &["a"]);
        let mut history = History::default();
        let mut varies = |build, slot| !history.compare_hits(build, &tests, &[with_hits(0, &[slot])]).is_empty();
        assert!(!varies(1, 5));
        assert!(!varies(1, 5));
        assert!(varies(1, 6));
        assert!(varies(1, 6));
        assert!(!varies(2, 7));
    }
}
