//! How the process of a batch failed.

use super::verdict::MutantStatus;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// The test that failed first or, if none reported a failure, the one that started last.
    pub test: usize,
    pub cause: Cause,
    /// Whether the output named `test`. If not, `test` is only the first of the batch.
    pub is_named: bool,
    /// The tests that failed after `test`.
    pub failed_later: Vec<usize>,
    /// The other tests of the batch that have no result.
    pub unfinished: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The test failed, crashed or exited early.
    Failed,
    /// The test exceeded its limit on calls and loop turns.
    RanAway,
    /// The test exceeded its time limit, which a busy machine can also cause.
    Blocked,
    /// The test slept until its time limit, or was certain to.
    Stalled,
    OutOfMemory,
}

impl Cause {
    /// The status of a mutant that caused such a failure.
    pub fn status(self) -> MutantStatus {
        match self {
            Self::Failed => MutantStatus::Killed,
            Self::RanAway | Self::Blocked | Self::Stalled => MutantStatus::Timeout,
            Self::OutOfMemory => MutantStatus::OutOfMemory,
        }
    }
}
