//! Turns off panic backtraces in `#[should_panic]` tests, to save time.
//!
//! The first backtrace of a process reads the standard library's debug information, which takes longer than most
//! tests. Under cargo, that happens once for each binary. Here each test has its own process, and would pay again.

use super::list::test_names;
use super::model::{Method, Suite, Test};
use crate::build::TestBinary;
use crate::process::Launch;
use anyhow::Result;
use rayon::prelude::*;
use std::collections::HashSet;
use std::sync::Arc;

pub fn disable_backtraces(tests: &mut [Test], binaries: &[TestBinary]) {
    tests.par_chunk_by_mut(Test::is_in_suite_of).for_each(|tests| {
        if let Some(binary) = binaries.iter().find(|binary| binary.has_libtest && is_binary_of(binary, &tests[0].suite))
        {
            spare_backtraces_in(tests, binary);
        }
    });
}

fn is_binary_of(binary: &TestBinary, suite: &Suite) -> bool {
    binary.package == suite.package && binary.kind == suite.kind && binary.name == suite.name
}

fn spare_backtraces_in(tests: &mut [Test], binary: &TestBinary) {
    let Some(quiet_launch) = without_panic_backtraces(&binary.launch).map(Arc::new) else { return };
    // If libtest refuses the unstable flag, the tests are only slower.
    let Ok(expecting_no_panic) = tests_expecting_no_panic(binary) else { return };
    for test in tests.iter_mut().filter(|test| !expecting_no_panic.contains(&test.name)) {
        if let Method::ByName(launch) = &mut test.method {
            *launch = quiet_launch.clone();
        }
    }
}

/// The launch with panic backtraces off, or `None` if they are off already.
/// `Backtrace::capture` still follows the user's setting.
fn without_panic_backtraces(launch: &Launch) -> Option<Launch> {
    let setting = launch.variable("RUST_BACKTRACE").filter(|value| *value != "0")?;
    let mut quiet = launch.clone();
    quiet.environment.entry("RUST_LIB_BACKTRACE".into()).or_insert_with(|| setting.into());
    quiet.environment.insert("RUST_BACKTRACE".into(), "0".into());
    Some(quiet)
}

fn tests_expecting_no_panic(binary: &TestBinary) -> Result<HashSet<String>> {
    let mut unstable = binary.clone();
    unstable.launch.environment.insert("RUSTC_BOOTSTRAP".into(), "1".into());
    let names = test_names(&unstable, &["-Zunstable-options", "--exclude-should-panic"])?;
    Ok(names.into_iter().collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{HarnessArguments, fixtures};

    /// The backtrace variables of a plain test and of a `#[should_panic]` test.
    fn variables(setting: &str) -> Vec<String> {
        let mut binary = fixtures::binary("echo 'plain: test'");
        binary.launch.environment.insert("RUST_BACKTRACE".into(), setting.into());
        let mut tests = fixtures::tests_of(&fixtures::suite("binary"), binary.launch.clone(), &["plain", "panics"]);
        disable_backtraces(&mut tests, &[binary]);
        let describe = |test: &Test| {
            let launch = test.launch(&HarnessArguments::default()).unwrap();
            let [panic, library] =
                ["RUST_BACKTRACE", "RUST_LIB_BACKTRACE"].map(|name| launch.variable(name).unwrap_or("unset"));
            format!("panic {panic}, library {library}")
        };
        tests.iter().map(describe).collect()
    }

    #[test]
    fn only_a_test_that_should_panic_loses_the_backtrace_of_its_panic() {
        assert_eq!(variables("full"), ["panic full, library unset", "panic 0, library full"]);
        assert_eq!(variables("0"), ["panic 0, library unset", "panic 0, library unset"]);
    }
}
