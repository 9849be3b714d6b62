//! What earlier runs showed about each test, by [`super::Test::key`].

use super::{Outcome, Test, TestResult};
use crate::files;
use anyhow::Result;
use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default, Serialize, Deserialize)]
pub struct History {
    /// Of the tests slow enough to be worth starting first.
    pub milliseconds: BTreeMap<String, u64>,
    /// The tests that failed beside others and passed alone.
    pub colliding: BTreeSet<String>,
    /// Of the build and the arguments that the next two are about.
    build: u64,
    /// A fingerprint of each test's hits.
    hits: BTreeMap<String, u64>,
    /// The tests whose hits have differed between runs.
    varying: BTreeSet<String>,
}

impl History {
    /// Losing it costs only time, so a damaged file counts as none.
    pub fn load(path: &Utf8Path) -> Self {
        files::recall(path).unwrap_or_default()
    }

    /// Notes the hits of a coverage run, and gives the tests whose hits have varied since `build` last changed.
    pub fn compare_hits<'a>(&mut self, build: u64, tests: &'a [Test], results: &[TestResult]) -> Vec<&'a Test> {
        if self.build != build {
            self.build = build;
            self.hits.clear();
            self.varying.clear();
        }
        for (test, result) in tests.iter().zip(results).filter(|(_, result)| result.outcome == Outcome::Passed) {
            let now = files::fingerprint(result.hits.slots());
            if self.hits.insert(test.key(), now).is_some_and(|before| before != now) {
                self.varying.insert(test.key());
            }
        }
        tests.iter().filter(|test| self.varying.contains(&test.key())).collect()
    }

    pub fn save(&self, path: &Utf8Path) -> Result<()> {
        files::note(path, self)
    }
}
