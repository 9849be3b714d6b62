//! How a test ended. These types are part of the saved format.

use serde::{Deserialize, Serialize};

/// The order of the variants matters: when `merge` combines two results of a test, it prefers a failure, and then the
/// earlier variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Passed,
    Failed,
    TimedOut,
    /// The test exited its process with status 0, before its harness could report that it passed.
    Exited,
    Ignored,
    /// The user's settings leave the test out.
    Excluded,
    /// The run was interrupted before the test's turn.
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

/// What it took to pass a test that failed at first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PassCondition {
    /// The test failed, and passed on a retry.
    Flaky,
    /// The test passes only when no other test is running.
    RunsAlone,
    /// The test passes only in one process with the rest of its binary, and has the hits of them all.
    SharesProcess,
}

/// One search for inputs that a test made with `ctxcov_runtime::explore`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Exploration {
    pub ending: ExplorationEnding,
    pub runs: u64,
    pub depth: u64,
    /// Inputs that together cover as much as the whole search did. None of them is redundant.
    pub inputs: Vec<String>,
}

/// Why a search for inputs stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ExplorationEnding {
    NoNewGoal,
    /// The search reached its limit on runs.
    MostRuns,
    Exhausted,
    Depth,
    Failure,
}
