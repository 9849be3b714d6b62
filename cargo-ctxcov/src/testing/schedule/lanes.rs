//! The threads that work through lanes of tests.

use super::plan::{self, Lane};
use crate::testing::cores::{Core, Cores};
use crate::testing::history::History;
use crate::testing::model::Test;
use crate::testing::policy::Policy;
use anyhow::Result;
use itertools::Itertools;
use std::collections::VecDeque;
use std::sync::Mutex;

/// Calls `run` with each of the `chosen` tests, side by side as far as the policy and the history allow.
pub fn for_each_test(
    chosen: &[usize],
    tests: &[Test],
    policy: &Policy,
    history: &History,
    run: &(dyn Fn(usize) -> Result<()> + Sync),
) -> Result<()> {
    let (alone, concurrent): (Vec<_>, Vec<_>) = chosen.iter().partition(|test| history.must_run_alone(&tests[**test]));
    in_lanes(plan::lanes(&concurrent, tests, policy, history), policy, &|test, _| run(test))?;
    alone.into_iter().try_for_each(run)
}

/// Is given the index of a test, and the core to run it on.
type RunTest<'a> = dyn Fn(usize, &Core) -> Result<()> + Sync + 'a;

/// Works through as many lanes at once as there are cores for, and through the tests of each lane in order.
pub(super) fn in_lanes(lanes: Vec<Lane>, policy: &Policy, run: &RunTest) -> Result<()> {
    // Only a test that is known to have no side effects lends its core.
    let max_sleeping = if policy.finds_side_effects { policy.max_sleeping } else { 0 };
    let worker_count = lanes.len().min(policy.jobs + max_sleeping);
    let cores = Cores::new(policy);
    let queue = Mutex::new(VecDeque::from(lanes));
    let lock_queue = || queue.lock().expect("no worker panics");
    let work = || {
        loop {
            // Take the core first, so that the lanes start in their order.
            let core = cores.acquire();
            let Some(lane) = lock_queue().pop_front() else { return Ok(()) };
            // An error empties the queue, which stops the other workers too.
            lane.into_iter().try_for_each(|test| run(test, &core)).inspect_err(|_| lock_queue().clear())?;
        }
    };
    std::thread::scope(|scope| {
        let workers = (0..worker_count).map(|_| scope.spawn(work)).collect_vec();
        workers.into_iter().try_for_each(|worker| worker.join().expect("no worker panics"))
    })
}
