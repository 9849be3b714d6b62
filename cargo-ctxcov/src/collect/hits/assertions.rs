//! Numbers the assertions that the tests reached.

use crate::testing;
use ctxcov_runtime::map::Fact;
use std::collections::HashMap;

/// Replaces the runtime's 64-bit ids with numbers from 0, in the order in which tests first reach them.
#[derive(Default)]
pub struct AssertionNumbers(HashMap<u64, u32>);

impl AssertionNumbers {
    pub fn reached_in(&mut self, recorded: &testing::Hits) -> Vec<u32> {
        let mut numbers = Vec::new();
        for (_, [id, _]) in recorded.facts.iter().filter(|(fact, _)| *fact == Fact::Assertion) {
            let next = self.0.len() as u32;
            numbers.push(*self.0.entry(*id).or_insert(next));
        }
        numbers
    }
}
