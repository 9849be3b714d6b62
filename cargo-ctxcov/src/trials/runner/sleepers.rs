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
/// A long sleep is treated as overdue after this, since more processes then cost little beside the time that they save.
const MAX_WAIT_UNTIL_OVERDUE: Duration = Duration::from_millis(500);
/// How many of the tests that sleep run side by side for one mutant.
const MAX_LANES: usize = 16;

/// A run that was made before the judge asked for it.
pub(super) struct EarlyRun {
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

    /// A test that stalls must do so twice, and may need a control. Both start while the first run waits out its time
    /// limit, and are left in `early` for the requests that follow.
    pub(super) fn run_or_take_early(&self, request: Request, lane: Lane, early: &mut Vec<EarlyRun>) -> Result<Event> {
        if let Some(position) = early.iter().position(|run| run.request == request) {
            return Ok(early.remove(position).event);
        }
        let test = request.tests[0];
        let is_plain = request.purpose == Purpose::FullRun && request.isolation == Isolation::Concurrent;
        if !is_plain || !self.is_sleeper(test) {
            return self.run(&request, lane);
        }
        let overdue = Duration::from_secs_f64(self.baseline.results[test].seconds * OVERDUE_FACTOR);
        let overdue = overdue.min(MAX_WAIT_UNTIL_OVERDUE);
        let early_lane = Lane { is_cancelled: &AtomicBool::new(false), ..lane };
        std::thread::scope(|scope| {
            // Each waits for its sender to be dropped, which tells that the first run has ended.
            let start_when_overdue = |purpose| {
                let request = Request { purpose, ..request.clone() };
                let (sender, receiver) = mpsc::channel::<()>();
                let run = move || match receiver.recv_timeout(overdue) {
                    Err(RecvTimeoutError::Timeout) => {
                        Ok(Some(EarlyRun { event: self.run(&request, early_lane)?, request }))
                    }
                    _ => anyhow::Ok(None),
                };
                (sender, scope.spawn(run))
            };
            let (senders, threads): (Vec<_>, Vec<_>) =
                [Purpose::FullRun, Purpose::Control].map(start_when_overdue).into_iter().unzip();
            let first = self.run(&request, lane);
            let has_stalled = first.as_ref().is_ok_and(Event::has_stalled);
            early_lane.is_cancelled.store(!has_stalled, Ordering::Relaxed);
            drop(senders);
            early.clear();
            for thread in threads {
                early.extend(thread.join().expect("no run panics")?.filter(|_| has_stalled));
            }
            first
        })
    }
}
