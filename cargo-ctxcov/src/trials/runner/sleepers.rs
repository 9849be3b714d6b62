//! Tests that mostly sleep need no core, so they run side by side, and the waiting for each overlaps.

use super::{Lane, TrialRunner};
use crate::trials::decision::{Event, Isolation, MutantVerdict, Purpose, Request};
use anyhow::Result;
use itertools::Itertools;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

/// A test that sleeps is overdue at this many times its usual time.
const OVERDUE_FACTOR: f64 = 1.2;
/// How many of the tests that sleep run side by side for one mutant.
const MAX_LANES: usize = 16;

/// The second run of a test that stalled, which was made before the judge asked for it.
pub(super) struct EarlyRerun {
    request: Request,
    event: Event,
}

impl TrialRunner<'_> {
    /// Whether the test sleeps, and may run beside any other and beside itself.
    pub(super) fn is_sleeper(&self, test: usize) -> bool {
        self.lends_cores && self.baseline.is_sleeper(test) && !self.queue.is_serial(test)
    }

    /// Divides the tests into lanes, and gives each lane's verdict. The first that settles it cancels the rest.
    pub(super) fn judge_side_by_side(&self, lane: Lane, sleepers: &[usize]) -> Result<Vec<Option<MutantVerdict>>> {
        let judge_lane = |tests| {
            let verdict = self.judge_in_turn(lane, tests)?;
            if verdict.as_ref().is_some_and(|verdict| self.is_settled(verdict)) {
                lane.is_cancelled.store(true, Ordering::Relaxed);
            }
            Ok(verdict)
        };
        std::thread::scope(|scope| {
            let lanes = sleepers.chunks(sleepers.len().div_ceil(MAX_LANES));
            let threads = lanes.map(|tests| scope.spawn(move || judge_lane(tests))).collect_vec();
            threads.into_iter().map(|thread| thread.join().expect("no lane panics")).collect()
        })
    }

    /// A test that stalls must do so twice. So its second run starts as soon as the first is overdue, and the two wait
    /// out the time limit together. That run is left in `early`, for the request that follows.
    pub(super) fn run_or_take_early_rerun(
        &self,
        request: Request,
        lane: Lane,
        early: &mut Option<EarlyRerun>,
    ) -> Result<Event> {
        if let Some(rerun) = early.take().filter(|rerun| rerun.request == request) {
            return Ok(rerun.event);
        }
        let test = request.tests[0];
        let is_plain = request.purpose == Purpose::FullRun && request.isolation == Isolation::Concurrent;
        if !is_plain || !self.is_sleeper(test) {
            return self.run(&request, lane);
        }
        let overdue = Duration::from_secs_f64(self.baseline.results[test].seconds * OVERDUE_FACTOR);
        let second_lane = Lane { is_cancelled: &AtomicBool::new(false), ..lane };
        let (first_is_running, first_has_ended) = mpsc::channel::<()>();
        let (first, second) = std::thread::scope(|scope| {
            let request = &request;
            let second = scope.spawn(move || {
                let is_overdue = first_has_ended.recv_timeout(overdue) == Err(RecvTimeoutError::Timeout);
                is_overdue.then(|| self.run(request, second_lane)).transpose()
            });
            let first = self.run(request, lane);
            second_lane.is_cancelled.store(!first.as_ref().is_ok_and(Event::has_stalled), Ordering::Relaxed);
            drop(first_is_running);
            (first, second.join().expect("no run panics"))
        });
        let first = first?;
        *early = second?.filter(|_| first.has_stalled()).map(|event| EarlyRerun { request, event });
        Ok(first)
    }
}
