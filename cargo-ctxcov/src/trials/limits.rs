//! When a test counts as having run away, blocked, or taken too much memory.

use crate::testing::{Bounds, TestResult};
use std::ops::RangeInclusive;
use std::time::Duration;

const EXTRA_TURNS: u64 = 1_000_000;
/// A batch is stopped at this many times its turns without a mutant, and its tests are then run one by one.
const TURNS_FACTOR_OF_A_BATCH: u64 = 2;
/// A quick look has a batch's turns, but within this range.
const TURNS_OF_A_QUICK_LOOK: RangeInclusive<u64> = 1_000..=100_000;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub turns_factor: u64,
    pub time_factor: f64,
    pub extra_time: Duration,
    /// In bytes, beyond what the test takes without a mutant.
    pub memory: u64,
}

/// How many calls and loop turns a process may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TurnBudget {
    Full,
    /// For tests that share a process only to save time.
    Batch,
    /// Enough to see whether a test fails soon.
    QuickLook,
}

impl Limits {
    /// For one process. `baseline` has how its tests did without any mutant.
    pub fn bounds(&self, baseline: &[&TestResult], budget: TurnBudget) -> Bounds {
        let seconds: f64 = baseline.iter().map(|result| result.seconds).sum();
        let turns: u64 = baseline.iter().map(|result| result.hits.turns).sum();
        let memory = baseline.iter().map(|result| result.peak_memory).max().unwrap_or(0);
        let of_a_batch = turns.saturating_mul(TURNS_FACTOR_OF_A_BATCH.min(self.turns_factor));
        let most_turns = match budget {
            TurnBudget::Full => turns.saturating_mul(self.turns_factor).saturating_add(EXTRA_TURNS),
            TurnBudget::Batch => of_a_batch.saturating_add(EXTRA_TURNS),
            TurnBudget::QuickLook => of_a_batch.clamp(*TURNS_OF_A_QUICK_LOOK.start(), *TURNS_OF_A_QUICK_LOOK.end()),
        };
        Bounds {
            time: Some(Duration::from_secs_f64(self.time_factor * seconds) + self.extra_time),
            turns: Some(most_turns),
            memory: Some(memory.saturating_add(self.memory)),
            ..Bounds::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Hits, Outcome};

    #[test]
    fn times_and_turns_add_up_and_memory_does_not() {
        let limits = Limits { turns_factor: 100, time_factor: 5.0, extra_time: Duration::from_secs(2), memory: 64 };
        let test = TestResult {
            outcome: Outcome::Passed,
            seconds: 1.0,
            output: String::new(),
            hits: Hits { turns: 3_000, ..Hits::default() }.into(),
            peak_memory: 10,
            remark: None,
        };
        let bounds = |budget| limits.bounds(&[&test, &test], budget);
        assert_eq!(bounds(TurnBudget::Full).time, Some(Duration::from_secs(12)));
        assert_eq!(bounds(TurnBudget::Full).memory, Some(74));
        let turns = [TurnBudget::Full, TurnBudget::Batch, TurnBudget::QuickLook].map(|budget| bounds(budget).turns);
        assert_eq!(turns, [1_600_000, 1_012_000, 12_000].map(Some));
    }
}
