//! What became of a mutant. The journal stores these types; the saved run has its own.

use serde::{Deserialize, Serialize};

/// The order matters: if a mutant's tests give different statuses, the one declared first here wins.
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
        matches!(self, Self::Killed | Self::Timeout | Self::OutOfMemory)
    }

    pub fn is_undetected(self) -> bool {
        matches!(self, Self::Survived | Self::Uncovered)
    }

    /// Whether the mutant counts towards the mutation score.
    pub fn is_scored(self) -> bool {
        self.is_detected() || self.is_undetected()
    }

    /// Whether this status replaces `other` when two sets of tests have tried the same mutant.
    fn outranks(self, other: Self) -> bool {
        // A flaky test may hide a kill, so `Flaky` ranks above every status that is not a detection.
        let rank = |status: Self| (!status.is_detected(), status != Self::Flaky, status);
        rank(self) < rank(other)
    }
}

/// A mutant's status, and the tests that reached and killed the mutant, as indices in the run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MutantVerdict {
    pub status: MutantStatus,
    /// Why the mutant was not tried, or is left out of the score.
    pub reason: Option<String>,
    pub killed_by: Vec<u32>,
    pub reached_by: Vec<u32>,
}

impl MutantVerdict {
    /// The verdict on a mutant that no test was run against.
    pub fn untried(status: MutantStatus, reason: impl Into<String>) -> Self {
        Self { status, reason: Some(reason.into()), killed_by: Vec::new(), reached_by: Vec::new() }
    }

    /// Merges in the verdict of further tests on the same mutant.
    pub fn add(&mut self, later: Self) {
        if later.status.outranks(self.status) {
            self.status = later.status;
            self.reason = later.reason;
        }
        self.killed_by.extend(later.killed_by);
    }
}

#[cfg(test)]
mod tests {
    use super::MutantStatus::*;
    use super::*;

    #[test]
    fn only_detected_and_undetected_mutants_are_scored() {
        let all = [Killed, Timeout, OutOfMemory, Survived, Uncovered, Unviable, NotBuilt, Flaky, Skipped];
        let those = |keep: fn(MutantStatus) -> bool| Vec::from_iter(all.into_iter().filter(|status| keep(*status)));
        assert_eq!(those(MutantStatus::is_detected), [Killed, Timeout, OutOfMemory]);
        assert_eq!(those(MutantStatus::is_undetected), [Survived, Uncovered]);
        assert_eq!(those(MutantStatus::is_scored), [Killed, Timeout, OutOfMemory, Survived, Uncovered]);
    }

    #[test]
    fn a_detection_outranks_flakiness_which_outranks_survival() {
        let table = [
            (Survived, Killed, Killed, "later"),
            (Killed, Timeout, Killed, "earlier"),
            (Uncovered, Survived, Survived, "later"),
            (Survived, Flaky, Flaky, "later"),
            (Flaky, Survived, Flaky, "earlier"),
            (Flaky, OutOfMemory, OutOfMemory, "later"),
            (Survived, Survived, Survived, "earlier"),
        ];
        for (earlier, later, status, reason) in table {
            let mut verdict = MutantVerdict::untried(earlier, "earlier");
            verdict.add(MutantVerdict::untried(later, "later"));
            assert_eq!(verdict.status, status, "{earlier:?}, then {later:?}");
            assert_eq!(verdict.reason.as_deref(), Some(reason), "{earlier:?}, then {later:?}");
        }
    }

    #[test]
    fn the_killers_of_both_verdicts_are_kept() {
        let killed_by = |test| MutantVerdict { killed_by: vec![test], ..MutantVerdict::untried(Killed, "") };
        let mut verdict = killed_by(3);
        verdict.add(killed_by(7));
        assert_eq!(verdict.killed_by, [3, 7]);
    }
}
