//! Runs the tests against mutants, in a scratch copy of the workspace.

mod batch;
mod confirmation;
mod journal;
mod limits;
mod queue;
mod relocation;
mod runner;
mod search;
pub mod verification;

pub use crate::build::scratch::Scratch;
pub use journal::Journal;
pub use limits::Limits;
pub use relocation::move_tests;
pub use runner::{Trial, TrialRunner};
pub use search::Depth;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MutantStatus {
    Killed,
    Timeout,
    OutOfMemory,
    Survived,
    Uncovered,
    Unviable,
    NotBuilt,
    Flaky,
    Skipped,
}

impl MutantStatus {
    pub fn is_detected(self) -> bool {
        self <= Self::OutOfMemory
    }

    pub fn is_undetected(self) -> bool {
        matches!(self, Self::Survived | Self::Uncovered)
    }

    pub fn is_scored(self) -> bool {
        self <= Self::Uncovered
    }
}

/// Tests are named by their indices in the run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MutantVerdict {
    pub status: MutantStatus,
    /// Why it is left out of the score.
    pub reason: Option<String>,
    pub killed_by: Vec<u32>,
    pub reached_by: Vec<u32>,
}

impl MutantVerdict {
    /// Takes in what further tests made of the mutant.
    pub fn add(&mut self, later: Self) {
        let rank = |status: MutantStatus| (!status.is_detected(), status != MutantStatus::Flaky, status);
        if rank(later.status) < rank(self.status) {
            (self.status, self.reason) = (later.status, later.reason);
        }
        self.killed_by.extend(later.killed_by);
    }

    pub fn untried(status: MutantStatus, reason: impl Into<String>) -> Self {
        Self { status, reason: Some(reason.into()), killed_by: Vec::new(), reached_by: Vec::new() }
    }
}
