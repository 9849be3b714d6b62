//! Adds the tests of one run to those of another.

use super::model::Test;
use std::collections::HashMap;

/// Identifies a test across runs.
#[derive(PartialEq, Eq, Hash)]
pub struct TestKey {
    suite: String,
    name: String,
}

impl TestKey {
    pub fn of(test: &Test) -> Self {
        Self { suite: test.suite.clone(), name: test.name.clone() }
    }
}

/// Appends each of `others` that `tests` lacks, and calls `combine(known, other)` for the rest.
///
/// Gives the index in `tests` of each of `others`.
pub fn extend(tests: &mut Vec<Test>, others: Vec<Test>, combine: impl Fn(&mut Test, Test)) -> Vec<u32> {
    let known_indices: HashMap<_, u32> = tests.iter().map(TestKey::of).zip(0..).collect();
    let mut indices = Vec::new();
    for other in others {
        if let Some(&index) = known_indices.get(&TestKey::of(&other)) {
            combine(&mut tests[index as usize], other);
            indices.push(index);
        } else {
            indices.push(tests.len() as u32);
            tests.push(other);
        }
    }
    indices
}
