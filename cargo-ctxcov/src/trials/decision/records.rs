//! What the trials of all mutants so far have shown about each test.

use super::search::Depth;
use std::collections::{HashMap, HashSet};

/// How many of a test's first failures each get a control.
const FIRST_CONTROLS: u32 = 5;
/// After [`FIRST_CONTROLS`], every nth failure of the test gets a control.
const CONTROL_INTERVAL: u32 = 5;
/// The interval for the kill matrix. Each test fails far more often there, so it still gets enough controls.
const MATRIX_CONTROL_INTERVAL: u32 = 25;

#[derive(Default)]
pub struct TestRecords {
    /// For each test, how many times it has failed with a mutant on.
    failures: HashMap<usize, u32>,
    /// `kills[item][test]` is how many mutants of the item the test has killed.
    kills: HashMap<String, HashMap<usize, u32>>,
    /// The tests that also fail without a mutant. The mutants that they seemed to kill must be tried again.
    flaky: HashSet<usize>,
}

impl TestRecords {
    pub fn add_failure(&mut self, test: usize) {
        *self.failures.entry(test).or_default() += 1;
    }

    /// Whether the test's latest failure gets a control. A control for every failure would double the time of a kill.
    pub fn is_control_due(&self, test: usize, depth: Depth) -> bool {
        let failures = self.failures.get(&test).copied().unwrap_or_default();
        let interval = match depth {
            Depth::FirstKiller => CONTROL_INTERVAL,
            Depth::EveryKiller => MATRIX_CONTROL_INTERVAL,
        };
        failures <= FIRST_CONTROLS || failures.is_multiple_of(interval)
    }

    pub fn add_kill(&mut self, item: &str, test: usize) {
        let kills_by_test = self.kills.entry(item.to_owned()).or_default();
        *kills_by_test.entry(test).or_default() += 1;
    }

    /// For each test, how many mutants of `item` it has killed.
    pub fn kills_in(&self, item: &str) -> HashMap<usize, u32> {
        self.kills.get(item).cloned().unwrap_or_default()
    }

    pub fn add_flaky(&mut self, test: usize) {
        self.flaky.insert(test);
    }

    pub fn is_flaky(&self, test: usize) -> bool {
        self.flaky.contains(&test)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Which of a test's first 26 failures get a control.
    fn controlled_failures(depth: Depth) -> Vec<u32> {
        let mut records = TestRecords::default();
        let mut controlled = Vec::new();
        for failure in 1..=26 {
            records.add_failure(0);
            if records.is_control_due(0, depth) {
                controlled.push(failure);
            }
        }
        controlled
    }

    #[test]
    fn the_first_failures_get_a_control_and_later_ones_now_and_then() {
        assert_eq!(controlled_failures(Depth::FirstKiller), [1, 2, 3, 4, 5, 10, 15, 20, 25]);
        assert_eq!(controlled_failures(Depth::EveryKiller), [1, 2, 3, 4, 5, 25]);
    }

    #[test]
    fn kills_are_counted_by_item_and_test() {
        let mut records = TestRecords::default();
        for (item, test) in [("parse", 1), ("parse", 1), ("parse", 2), ("print", 3)] {
            records.add_kill(item, test);
        }
        assert_eq!(records.kills_in("parse"), HashMap::from([(1, 2), (2, 1)]));
        assert_eq!(records.kills_in("other"), HashMap::new());
    }
}
