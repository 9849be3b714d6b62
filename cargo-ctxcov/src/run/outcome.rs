//! How a test ended. These types are part of the saved format.

use serde::{Deserialize, Serialize};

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

/// One search for inputs that a test made with `ctxcov_runtime::explore`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Exploration {
    pub ending: ExplorationEnding,
    pub runs: u64,
    pub depth: u64,
    /// A set of inputs that covers as much as the whole search, and from which none can be dropped.
    pub inputs: Vec<String>,
}

/// Why a search for inputs stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ExplorationEnding {
    NoNewGoal,
    MostRuns,
    Exhausted,
    Depth,
    Failure,
}
