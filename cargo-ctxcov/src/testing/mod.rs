//! Finds the tests of a build, and runs each in a process of its own.

mod arguments;
mod backtraces;
pub mod doctests;
mod execute;
mod filter;
mod history;
mod hits;
mod list;
mod schedule;

pub use arguments::HarnessArguments;
pub use backtraces::spare_backtraces;
pub use execute::{Attempt, Bounds, Ending};
pub use filter::{TestFilter, name_pattern};
pub use history::History;
pub use hits::{Exploration, Hits, Row};
pub use list::list;
pub use schedule::{Policy, run_again, run_all};

use crate::process::Launch;
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::sync::Arc;

/// The most test processes at once.
pub const MOST_JOBS: usize = 4096;

/// A test binary, or the doctests of a library.
pub struct Suite {
    pub package: String,
    /// `lib`, `bin`, `test`, `doc` or the like.
    pub kind: String,
    pub name: String,
    /// The user's runner and its arguments, or nothing.
    pub runner: Vec<OsString>,
    /// Whether each of its tests must open the hit map.
    pub links_runtime: bool,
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
    /// A binary whose harness cannot list its tests.
    WholeBinary(Arc<Launch>),
    Doctest {
        launch: Launch,
        should_panic: bool,
    },
    /// There is nothing to run.
    Settled {
        outcome: Outcome,
        output: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Passed,
    Failed,
    TimedOut,
    /// It ended its process, with success, before its harness could say that it passed.
    Exited,
    Ignored,
    /// The user's settings leave it out.
    Excluded,
    /// The run was interrupted first.
    NotRun,
}

impl Outcome {
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::TimedOut)
    }

    pub fn has_run(self) -> bool {
        self <= Self::Exited
    }
}

pub struct TestResult {
    pub outcome: Outcome,
    pub seconds: f64,
    /// What it wrote, if it failed.
    pub output: String,
    pub hits: Arc<Hits>,
    /// In bytes. A short test is never weighed.
    pub peak_memory: u64,
    pub remark: Option<Remark>,
}

/// What it took to make a test pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Remark {
    /// It failed, and passed on a retry.
    Flaky,
    /// It passes only when no other test is running.
    RunsAlone,
    /// It passes only in one process with the rest of its binary, and has the hits of them all.
    SharesProcess,
}

impl Suite {
    /// As nextest names a binary: `package`, `package::test` or `package::bin/name`.
    pub fn label(&self) -> String {
        match self.kind.as_str() {
            "lib" | "proc-macro" => self.package.clone(),
            "test" => format!("{}::{}", self.package, self.name),
            kind => format!("{}::{kind}/{}", self.package, self.name),
        }
    }
}

impl Test {
    /// Tells the test from all others in the workspace.
    pub fn key(&self) -> String {
        format!("{} {}", self.suite.label(), self.name)
    }
}

impl TestResult {
    fn without_running(outcome: Outcome, output: String) -> Self {
        Self { outcome, seconds: 0.0, output, hits: Arc::default(), peak_memory: 0, remark: None }
    }
}
