//! Moves tests into the scratch copy.

use super::Scratch;
use crate::testing::{Method, Test};
use std::sync::Arc;

pub fn move_tests(tests: &mut [Test], scratch: &Scratch) {
    for suite in tests.chunk_by_mut(|one, other| Arc::ptr_eq(&one.suite, &other.suite)) {
        let mut shared = None;
        for test in suite {
            match &mut test.method {
                Method::ByName(launch) | Method::WholeBinary(launch) => {
                    let moved = || {
                        let mut moved = (**launch).clone();
                        scratch.move_launch(&mut moved);
                        Arc::new(moved)
                    };
                    *launch = shared.get_or_insert_with(moved).clone();
                }
                Method::Doctest { launch, .. } => scratch.move_launch(launch),
                Method::Settled { .. } => {}
            }
        }
    }
}
