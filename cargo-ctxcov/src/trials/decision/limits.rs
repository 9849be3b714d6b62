//! When a test counts as having run away, blocked, or taken too much memory.

use crate::testing::{Bounds, TestResult};
use std::time::Duration;

/// Added to the limit on turns, so that a test with a tiny baseline has room too.
const EXTRA_TURNS: u64 = 1_000_000;
/// A batch is stopped at this many times its baseline turns, plus [`EXTRA_TURNS`]. Its tests then run one by one.
const BATCH_TURNS_FACTOR: u64 = 2;
const MIN_QUICK_RUN_TURNS: u64 = 1_000;
const MAX_QUICK_RUN_TURNS: u64 = 100_000;

/// How far a test may exceed its baseline, which is its run without any mutant.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub turns_factor: u64,
    pub time_factor: f64,
    pub extra_time: Duration,
    /// The bytes of resident memory that a test may take beyond its baseline.
    pub memory: u64,
}

/// How many calls and loop turns a process may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TurnBudget {
    Full,
    /// A lower limit, for tests that share a process only to save time and so can run again one by one.
    Batch,
    /// Enough to see whether a test fails soon.
    QuickRun,
}

/// The state of the user's `--time-budget`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeBudget {
    Unlimited,
    Left(Duration),
}

impl TimeBudget {
    pub fn is_spent(self) -> bool {
        self == Self::Left(Duration::ZERO)
    }
}

impl Limits {
    /// The bounds of one process. `baseline` has the baseline of each test in that process.
    pub fn bounds(&self, baseline: &[&TestResult], turn_budget: TurnBudget, time_budget: TimeBudget) -> Bounds {
        let seconds = baseline.iter().map(|result| result.seconds).sum();
        let turns = baseline.iter().map(|result| result.hits.turns).sum();
        let memory_bytes = baseline.iter().map(|result| result.peak_memory).max().unwrap_or(0);
        Bounds {
            time: Some(self.max_time(seconds, time_budget)),
            blocked_after: Some(self.max_time(seconds, TimeBudget::Unlimited)),
            turns: Some(self.max_turns(turns, turn_budget)),
            memory: Some(memory_bytes.saturating_add(self.memory)),
            ..Bounds::default()
        }
    }

    fn max_time(&self, baseline_seconds: f64, budget: TimeBudget) -> Duration {
        let limit = Duration::from_secs_f64(self.time_factor * baseline_seconds) + self.extra_time;
        match budget {
            TimeBudget::Unlimited => limit,
            TimeBudget::Left(left) => limit.min(left),
        }
    }

    fn max_turns(&self, baseline_turns: u64, budget: TurnBudget) -> u64 {
        let batch_turns = baseline_turns.saturating_mul(BATCH_TURNS_FACTOR.min(self.turns_factor));
        match budget {
            TurnBudget::Full => baseline_turns.saturating_mul(self.turns_factor).saturating_add(EXTRA_TURNS),
            TurnBudget::Batch => batch_turns.saturating_add(EXTRA_TURNS),
            TurnBudget::QuickRun => batch_turns.clamp(MIN_QUICK_RUN_TURNS, MAX_QUICK_RUN_TURNS),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Hits, fixtures};

    const LIMITS: Limits =
        Limits { turns_factor: 100, time_factor: 5.0, extra_time: Duration::from_secs(2), memory: 64 };

    #[test]
    fn times_and_turns_add_up_and_memory_does_not() {
        let test = |peak_memory| TestResult {
            hits: Hits { turns: 3_000, ..Hits::default() }.into(),
            peak_memory,
            ..fixtures::passed_in(1.0)
        };
        let bounds = LIMITS.bounds(&[&test(10), &test(7)], TurnBudget::Full, TimeBudget::Unlimited);
        assert_eq!(bounds.time, Some(Duration::from_secs(12)));
        assert_eq!(bounds.turns, Some(1_600_000));
        assert_eq!(bounds.memory, Some(74));
    }

    #[test]
    fn each_turn_budget_has_its_limit() {
        let table = [
            (6_000, TurnBudget::Full, 1_600_000),
            (6_000, TurnBudget::Batch, 1_012_000),
            (6_000, TurnBudget::QuickRun, 12_000),
            (1, TurnBudget::QuickRun, 1_000),
            (60_000, TurnBudget::QuickRun, 100_000),
            (u64::MAX, TurnBudget::Full, u64::MAX),
            (u64::MAX, TurnBudget::Batch, u64::MAX),
        ];
        for (baseline, budget, limit) in table {
            assert_eq!(LIMITS.max_turns(baseline, budget), limit, "{baseline} {budget:?}");
        }
    }

    #[test]
    fn a_batch_never_has_more_turns_than_the_user_allows() {
        assert_eq!(Limits { turns_factor: 1, ..LIMITS }.max_turns(6_000, TurnBudget::Batch), 1_006_000);
    }

    #[test]
    fn no_process_outlasts_the_time_budget() {
        let left = |seconds| TimeBudget::Left(Duration::from_secs(seconds));
        assert_eq!(LIMITS.max_time(1.0, left(3)), Duration::from_secs(3));
        assert_eq!(LIMITS.max_time(1.0, left(60)), Duration::from_secs(7));
        assert_eq!([TimeBudget::Unlimited, left(1), left(0)].map(TimeBudget::is_spent), [false, false, true]);
    }
}
