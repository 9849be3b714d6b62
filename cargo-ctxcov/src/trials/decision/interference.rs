//! Works out whether another process could have made a test fail, or changed the scratch copy.
//!
//! A process under the seccomp filter can do neither, so only the *unfiltered* processes are counted.

use std::collections::HashSet;

#[derive(Default)]
pub struct Interference {
    /// The tests that cannot run under the filter.
    unfiltered_tests: HashSet<usize>,
    /// How many unfiltered processes have started.
    started: u64,
    /// How many unfiltered processes have ended.
    ended: u64,
    /// When the scratch copy was last known to be unchanged.
    clean_at: Moment,
}

/// A point in time, measured as the number of unfiltered processes that had ended by then.
#[derive(Clone, Copy, Default)]
pub struct Moment(u64);

/// A process that has started and not yet ended.
pub struct Running {
    pub is_unfiltered: bool,
    started_at: Moment,
}

impl Interference {
    /// From now on, each batch that has this test runs without the filter.
    pub fn add_unfiltered(&mut self, test: usize) {
        self.unfiltered_tests.insert(test);
    }

    pub fn is_unfiltered(&self, test: usize) -> bool {
        self.unfiltered_tests.contains(&test)
    }

    pub fn now(&self) -> Moment {
        Moment(self.ended)
    }

    pub fn start(&mut self, batch: &[usize]) -> Running {
        let is_unfiltered = batch.iter().any(|test| self.is_unfiltered(*test));
        self.started += u64::from(is_unfiltered);
        Running { is_unfiltered, started_at: self.now() }
    }

    /// Returns whether another unfiltered process ran at any time during this one.
    pub fn end(&mut self, process: Running) -> bool {
        let own_count = u64::from(process.is_unfiltered);
        self.ended += own_count;
        self.count_since(process.started_at) > own_count
    }

    pub fn may_have_changed_scratch(&self) -> bool {
        self.count_since(self.clean_at) > 0
    }

    pub fn mark_scratch_clean(&mut self, moment: Moment) {
        self.clean_at = moment;
    }

    /// How many unfiltered processes were running at `moment`, or have started since.
    fn count_since(&self, moment: Moment) -> u64 {
        self.started - moment.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILTERED: &[usize] = &[0];
    const UNFILTERED: &[usize] = &[0, 1];

    fn interference() -> Interference {
        let mut interference = Interference::default();
        interference.add_unfiltered(1);
        interference
    }

    #[test]
    fn only_another_unfiltered_process_disturbs() {
        let table = [
            (FILTERED, FILTERED, [false, false]),
            (FILTERED, UNFILTERED, [true, false]),
            (UNFILTERED, FILTERED, [false, true]),
            (UNFILTERED, UNFILTERED, [true, true]),
        ];
        for (outer_batch, inner_batch, disturbed) in table {
            let mut interference = interference();
            let outer = interference.start(outer_batch);
            let inner = interference.start(inner_batch);
            let was_inner_disturbed = interference.end(inner);
            let was_outer_disturbed = interference.end(outer);
            assert_eq!([was_outer_disturbed, was_inner_disturbed], disturbed, "{outer_batch:?} {inner_batch:?}");
        }
    }

    #[test]
    fn a_process_that_ended_earlier_does_not_disturb() {
        let mut interference = interference();
        for batch in [UNFILTERED, UNFILTERED, FILTERED] {
            let process = interference.start(batch);
            assert_eq!(process.is_unfiltered, batch == UNFILTERED);
            assert!(!interference.end(process));
        }
    }

    #[test]
    fn the_scratch_copy_is_in_doubt_until_checked_after_the_last_unfiltered_process() {
        let mut interference = interference();
        interference.start(FILTERED);
        assert!(!interference.may_have_changed_scratch());

        let process = interference.start(UNFILTERED);
        interference.mark_scratch_clean(interference.now());
        assert!(interference.may_have_changed_scratch());

        interference.end(process);
        interference.mark_scratch_clean(interference.now());
        assert!(!interference.may_have_changed_scratch());
    }
}
