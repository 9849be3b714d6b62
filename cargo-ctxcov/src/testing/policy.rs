//! How the user wants the tests run.

use super::arguments::HarnessArguments;
use super::filter::TestFilter;
use super::model::Test;
use crate::files::CacheUse;
use std::time::Duration;

/// The upper limit on test processes at once.
pub const MAX_JOBS: usize = 4096;

#[derive(Clone, Default)]
pub struct Policy {
    /// How many test processes may be awake at once.
    pub jobs: usize,
    /// How many more may run while they sleep.
    pub max_sleeping: usize,
    /// How many fork servers may wait for a test. With none, each test starts its binary anew.
    pub max_idle_servers: usize,
    /// Whether each test first runs under the seccomp filter, to learn whether it has side effects.
    pub finds_side_effects: bool,
    pub arguments: HarnessArguments,
    /// The first filter that matches a test gives its number of retries.
    pub retries: Vec<(TestFilter, u32)>,
    /// The tests that match one of these filters run one at a time.
    pub serial_groups: Vec<TestFilter>,
    pub excluded: Vec<TestFilter>,
    pub time_limit: Option<Duration>,
    /// Whether coverage decides when an exploration ends.
    pub guides_exploration: bool,
    /// How many evaluations of each formula a test records.
    pub max_evaluations: u64,
    pub cache_use: CacheUse,
}

impl Policy {
    pub(super) fn retries_of(&self, test: &Test) -> u32 {
        self.retries.iter().find(|(filter, _)| filter.matches(test)).map_or(0, |(_, retries)| *retries)
    }

    pub(super) fn excludes(&self, test: &Test) -> bool {
        self.excluded.iter().any(|filter| filter.matches(test))
    }
}
