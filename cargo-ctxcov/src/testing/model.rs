//! What a test is, and what came of running it.

use super::hits::Hits;
use crate::process::{Launch, seccomp};
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::sync::Arc;

/// A test binary, or the doctests of a library.
#[derive(Clone)]
pub struct Suite {
    pub package: String,
    /// `lib`, `bin`, `test`, `doc` or the like.
    pub kind: String,
    pub name: String,
    /// The user's runner and its arguments. Empty if there is no runner.
    pub runner: Vec<OsString>,
    /// Whether the binary links ctxcov's runtime, so that each of its tests must open the hit map.
    pub links_runtime: bool,
    /// Whether the binary can be a fork server.
    pub can_fork: bool,
}

pub struct Test {
    pub name: String,
    pub suite: Arc<Suite>,
    pub method: Method,
}

/// How a test is run.
pub enum Method {
    /// By its name, in a binary whose harness takes libtest's arguments.
    ByName(Arc<Launch>),
    /// As a whole binary, whose harness cannot list its tests.
    WholeBinary(Arc<Launch>),
    Doctest {
        launch: Launch,
        should_panic: bool,
    },
    /// Not run, since the outcome is known: the test is ignored,
    /// or is a doctest that is only compiled or fails to compile.
    Settled {
        outcome: Outcome,
        output: String,
    },
}

/// How a test ended. The cache of compiled doctests stores this type; the saved run has its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Passed,
    Failed,
    TimedOut,
    /// The test ended its process, with success, before its harness could report a pass.
    Exited,
    Ignored,
    /// The user's settings leave the test out.
    Excluded,
    /// The test has not run yet, or the run was interrupted before it.
    NotRun,
}

impl Outcome {
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::TimedOut)
    }

    pub fn has_run(self) -> bool {
        matches!(self, Self::Passed | Self::Failed | Self::TimedOut | Self::Exited)
    }
}

#[derive(Clone)]
pub struct TestResult {
    pub outcome: Outcome,
    pub seconds: f64,
    /// What the test wrote. Empty unless it failed.
    pub output: String,
    pub hits: Arc<Hits>,
    /// Resident memory in bytes. Zero for a test that ended before its memory was first sampled.
    pub peak_memory: u64,
    pub pass_condition: Option<PassCondition>,
    pub side_effects: SideEffects,
    /// The part of `seconds` in which it was seen asleep. Only a test without side effects is watched for that.
    pub seconds_asleep: f64,
    /// False if no process opened a source file while the test ran.
    pub may_read_source: bool,
    /// Whether the result is that of an earlier run, which no edit since can have changed.
    pub is_reused: bool,
}

/// Whether a test changes a file, opens a socket or starts a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SideEffects {
    /// It ran to its end under the seccomp filter.
    None,
    /// The filter stopped it.
    Some,
    Unknown,
}

/// How a test that failed at first came to pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PassCondition {
    /// The test failed, and passed on a retry.
    Flaky,
    /// The test passes only when no other is running.
    RunsAlone,
    /// The test passes only in one process with the rest of its binary. Its hits are those of the whole process.
    SharesProcess,
}

impl Suite {
    /// The name that nextest gives a binary: `package`, `package::test` or `package::bin/name`.
    pub fn label(&self) -> String {
        match self.kind.as_str() {
            "lib" | "proc-macro" => self.package.clone(),
            "test" => format!("{}::{}", self.package, self.name),
            kind => format!("{}::{kind}/{}", self.package, self.name),
        }
    }
}

impl Test {
    /// A name that no other test in the workspace has, and that stays the same between runs.
    pub fn key(&self) -> String {
        format!("{} {}", self.suite.label(), self.name)
    }

    /// False if a user's runner would hide the signal by which the seccomp filter stops the test.
    pub fn takes_filter(&self) -> bool {
        self.suite.runner.is_empty() && seccomp::filter().is_some()
    }

    pub fn is_in_suite_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.suite, &other.suite)
    }
}

impl TestResult {
    pub fn without_running(outcome: Outcome) -> Self {
        Self {
            outcome,
            seconds: 0.0,
            output: String::new(),
            hits: Arc::default(),
            peak_memory: 0,
            pass_condition: None,
            side_effects: SideEffects::Unknown,
            seconds_asleep: 0.0,
            may_read_source: true,
            is_reused: false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::fixtures;

    #[test]
    fn a_suite_is_labelled_as_nextest_labels_it() {
        let label = |kind: &str| Suite { kind: kind.into(), ..Arc::into_inner(fixtures::suite("a")).unwrap() }.label();
        assert_eq!(
            ["lib", "proc-macro", "test", "bin"].map(label),
            ["package", "package", "package::a", "package::bin/a"]
        );
    }
}
