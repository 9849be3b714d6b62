//! Decides, from samples of a running process, whether to stop it. Times are counted from the start of the process.

use super::attempt::Ending;
use super::bounds::Bounds;
use super::hits::Hits;
use std::time::Duration;

/// The time between two samples is a quarter of the process's age, within these bounds.
const MIN_POLL_INTERVAL: Duration = Duration::from_millis(5);
const MAX_POLL_INTERVAL: Duration = Duration::from_millis(40);
/// Many processes may sleep at once, and sampling them all must not take a core.
const MAX_POLL_INTERVAL_ASLEEP: Duration = Duration::from_millis(200);
/// A state or context function counts as blocked if it is in the same call at two checks this far apart.
const BLOCK_CHECK_INTERVAL: Duration = Duration::from_secs(5);
/// A test that runs for this long gets a warning.
pub const SLOW_TEST: Duration = Duration::from_secs(60);
/// A process that slept for this share of its time was not held up by a busy machine.
const IDLE_SHARE: f64 = 0.8;

pub struct Watchdog<'a> {
    bounds: &'a Bounds,
    pub peak_memory_bytes: u64,
    pub time_asleep: Duration,
    last_sample: Duration,
    was_asleep: bool,
    last_block_check: Duration,
    hits_at_last_check: Hits,
    is_slow: bool,
}

impl<'a> Watchdog<'a> {
    pub fn new(bounds: &'a Bounds) -> Self {
        Self {
            bounds,
            peak_memory_bytes: 0,
            time_asleep: Duration::ZERO,
            last_sample: Duration::ZERO,
            was_asleep: false,
            last_block_check: Duration::ZERO,
            hits_at_last_check: Hits::default(),
            is_slow: false,
        }
    }

    pub fn time_to_next_poll(&self, elapsed: Duration) -> Duration {
        let max_interval = if self.was_asleep { MAX_POLL_INTERVAL_ASLEEP } else { MAX_POLL_INTERVAL };
        let interval = (elapsed / 4).clamp(MIN_POLL_INTERVAL, max_interval);
        self.bounds.time.map_or(interval, |limit| limit.saturating_sub(elapsed).min(interval))
    }

    pub fn add_sample(&mut self, is_asleep: bool, elapsed: Duration) {
        if is_asleep {
            self.time_asleep += elapsed - self.last_sample;
        }
        self.was_asleep = is_asleep;
        self.last_sample = elapsed;
    }

    pub fn exceeded_limit(&mut self, memory_bytes: u64, elapsed: Duration) -> Option<Ending> {
        self.peak_memory_bytes = self.peak_memory_bytes.max(memory_bytes);
        if self.bounds.time.is_some_and(|limit| elapsed >= limit) {
            let has_blocked = self.bounds.blocked_after.is_some_and(|limit| elapsed >= limit);
            let was_idle = self.time_asleep >= elapsed.mul_f64(IDLE_SHARE);
            Some(if has_blocked && was_idle { Ending::Stalled } else { Ending::TimedOut })
        } else if self.bounds.memory.is_some_and(|limit| self.peak_memory_bytes > limit) {
            Some(Ending::OutOfMemory)
        } else {
            None
        }
    }

    pub fn is_block_check_due(&self, elapsed: Duration) -> bool {
        elapsed >= self.last_block_check + BLOCK_CHECK_INTERVAL
    }

    /// The id of a state or context function that is still in the call that it was in at the last check.
    pub fn blocked_context_function(&mut self, hits: Hits, elapsed: Duration) -> Option<u64> {
        let earlier = &self.hits_at_last_check.unfinished_context_functions;
        let blocked =
            hits.unfinished_context_functions.iter().find(|function| earlier.contains(function)).map(|(id, _)| *id);
        self.hits_at_last_check =
            Hits { unfinished_context_functions: hits.unfinished_context_functions, ..Hits::default() };
        self.last_block_check = elapsed;
        blocked
    }

    pub fn has_just_become_slow(&mut self, elapsed: Duration) -> bool {
        let was_slow = self.is_slow;
        self.is_slow = elapsed >= SLOW_TEST;
        self.is_slow && !was_slow
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    #[test]
    fn a_process_that_slept_through_its_time_has_stalled_unless_the_time_budget_cut_it_short() {
        let table = [(10, true, Ending::Stalled), (10, false, Ending::TimedOut), (20, true, Ending::TimedOut)];
        for (blocked_after, is_asleep, ending) in table {
            let bounds =
                Bounds { time: Some(10 * SECOND), blocked_after: Some(blocked_after * SECOND), ..Bounds::default() };
            let mut watchdog = Watchdog::new(&bounds);
            watchdog.add_sample(is_asleep, 10 * SECOND);
            assert_eq!(watchdog.exceeded_limit(0, 10 * SECOND), Some(ending));
        }
    }

    #[test]
    fn memory_counts_at_its_peak_and_time_is_checked_first() {
        let bounds = Bounds { time: Some(10 * SECOND), memory: Some(100), ..Bounds::default() };
        let mut watchdog = Watchdog::new(&bounds);
        assert_eq!(watchdog.exceeded_limit(100, SECOND), None);
        assert_eq!(watchdog.exceeded_limit(101, SECOND), Some(Ending::OutOfMemory));
        assert_eq!(watchdog.exceeded_limit(0, 10 * SECOND), Some(Ending::TimedOut));
        assert_eq!(watchdog.peak_memory_bytes, 101);
    }

    #[test]
    fn a_context_function_is_blocked_if_it_has_not_returned_between_two_checks() {
        let after_returns = |returns| Hits { unfinished_context_functions: vec![(7, returns)], ..Hits::default() };
        let bounds = Bounds::default();
        let mut watchdog = Watchdog::new(&bounds);
        assert_eq!(watchdog.blocked_context_function(after_returns(1), 5 * SECOND), None);
        assert!(!watchdog.is_block_check_due(9 * SECOND));
        assert!(watchdog.is_block_check_due(10 * SECOND));
        assert_eq!(watchdog.blocked_context_function(after_returns(2), 10 * SECOND), None);
        assert_eq!(watchdog.blocked_context_function(after_returns(2), 15 * SECOND), Some(7));
    }

    #[test]
    fn a_slow_test_is_warned_of_once() {
        let bounds = Bounds::default();
        let mut watchdog = Watchdog::new(&bounds);
        assert_eq!([55, 60, 65].map(|seconds| watchdog.has_just_become_slow(seconds * SECOND)), [false, true, false]);
    }
}
