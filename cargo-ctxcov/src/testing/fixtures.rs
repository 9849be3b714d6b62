//! Made-up tests and results, for unit tests.

use super::{Attempt, Ending, Hits, Method, Outcome, Row, Suite, Test, TestFilter, TestResult, name_pattern};
use crate::build::{DoctestTarget, TestBinary};
use crate::process::Launch;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::Arc;

pub fn launch(program: &str) -> Launch {
    let environment = std::env::vars_os().filter(|(name, _)| name == "PATH").collect();
    Launch { program: program.into(), arguments: Vec::new(), folder: "/".into(), environment }
}

/// Runs `script` with `sh`. The script has any further arguments as `$1` and so on.
pub fn shell(script: &str) -> Launch {
    Launch { arguments: vec!["-c".into(), script.into(), "sh".into()], ..launch("sh") }
}

/// An integration test binary of the package `package`.
pub fn suite(name: &str) -> Arc<Suite> {
    Arc::new(Suite {
        package: "package".into(),
        kind: "test".into(),
        name: name.into(),
        runner: Vec::new(),
        links_runtime: false,
        can_fork: false,
    })
}

/// A test that is the only one in its suite.
pub fn test(name: &str, method: Method) -> Test {
    Test { name: name.into(), suite: suite(name), method }
}

/// A test that passes if a shell script succeeds.
pub fn script(name: &str, script: &str) -> Test {
    test(name, Method::WholeBinary(Arc::new(shell(script))))
}

/// The tests of a libtest binary that does not exist.
pub fn tests_in(binary: &str, names: &[&str]) -> Vec<Test> {
    tests_of(&suite(binary), launch(binary), names)
}

/// The tests of the libtest binary that `launch` starts.
pub fn tests_of(suite: &Arc<Suite>, launch: Launch, names: &[&str]) -> Vec<Test> {
    let launch = Arc::new(launch);
    let test =
        |name: &&str| Test { name: name.to_string(), suite: suite.clone(), method: Method::ByName(launch.clone()) };
    names.iter().map(test).collect()
}

pub fn named(pattern: &str) -> TestFilter {
    TestFilter::Name(name_pattern(pattern).unwrap())
}

pub fn passed_in(seconds: f64) -> TestResult {
    TestResult { seconds, ..TestResult::without_running(Outcome::Passed) }
}

/// The result of a test that passed, and hit these slots of one function.
pub fn with_hits(function: u64, slots: &[u32]) -> TestResult {
    let row = Row { function, contexts: Default::default(), slots: slots.to_vec() };
    TestResult { hits: Arc::new(Hits { rows: vec![row], ..Hits::default() }), ..passed_in(0.0) }
}

pub fn exit_code(code: i32) -> Ending {
    Ending::Exited(ExitStatus::from_raw(code << 8))
}

pub fn attempt(ending: Ending, output: &str) -> Attempt {
    Attempt {
        ending,
        seconds: 1.5,
        seconds_asleep: 0.0,
        peak_memory_bytes: 0,
        output: output.into(),
        hits: Hits::default(),
    }
}

/// A libtest binary called `binary`, for which a shell script stands in.
pub fn binary(script: &str) -> TestBinary {
    TestBinary {
        package: "package".into(),
        kind: "test".into(),
        name: "binary".into(),
        has_libtest: true,
        links_runtime: false,
        launch: shell(script),
        runner: Vec::new(),
    }
}

/// A library called `library`, for whose rustdoc a shell script stands in.
pub fn doctest_target(script: &str) -> DoctestTarget {
    DoctestTarget {
        package: "package".into(),
        name: "library".into(),
        rustdoc: shell(script),
        libraries: Vec::new(),
        runner: Vec::new(),
        compilation: Default::default(),
    }
}
