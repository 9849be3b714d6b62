//! Makes tests start in the scratch copy instead of the user's workspace.

use crate::build::scratch::Scratch;
use crate::process::Launch;
use crate::testing::{Method, Test};
use std::sync::Arc;

pub fn move_tests(tests: &mut [Test], scratch: &Scratch) {
    change_launches(tests, |launch| scratch.move_launch(launch));
}

/// Applies `change` to each test's launch. The tests of one binary still share one launch afterwards, which saves a
/// copy of the whole environment for each test.
fn change_launches(tests: &mut [Test], change: impl Fn(&mut Launch)) {
    for suite in tests.chunk_by_mut(Test::is_in_suite_of) {
        let mut shared = None;
        for test in suite {
            match &mut test.method {
                Method::ByName(launch) | Method::WholeBinary(launch) => {
                    let changed = shared.get_or_insert_with(|| {
                        let mut copy = Launch::clone(launch);
                        change(&mut copy);
                        Arc::new(copy)
                    });
                    *launch = Arc::clone(changed);
                }
                Method::Doctest { launch, .. } => change(launch),
                Method::Settled { .. } => {}
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{HarnessArguments, fixtures};

    #[test]
    fn each_launch_is_changed_once_and_stays_with_its_binary() {
        let mut tests = fixtures::tests_in("one", &["a", "b"]);
        tests.extend(fixtures::tests_in("two", &["c"]));
        tests.push(fixtures::test("d", Method::Doctest { launch: fixtures::launch("doc"), should_panic: false }));
        change_launches(&mut tests, |launch| launch.program.push("moved"));

        let programs: Vec<_> =
            tests.iter().map(|test| test.launch(&HarnessArguments::default()).unwrap().program).collect();
        assert_eq!(programs, ["one/moved", "one/moved", "two/moved", "doc/moved"].map(std::path::Path::new));
    }
}
