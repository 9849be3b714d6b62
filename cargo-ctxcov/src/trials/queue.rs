//! Makes a batch wait until it may start.
//!
//! All workers share one scratch copy.
//! So a test must not run in two workers at once, and neither may two tests of one serial group.

use super::decision::Batch;
use crate::testing::{Policy, Test};
use itertools::Itertools;
use std::collections::HashSet;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// What only one batch may hold at a time.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Resource {
    Test(usize),
    SerialGroup(usize),
}

#[derive(Default)]
struct Usage {
    held: HashSet<Resource>,
    claims: usize,
}

pub struct Queue<'a> {
    tests: &'a [Test],
    policy: &'a Policy,
    usage: Mutex<Usage>,
    released: Condvar,
}

/// Permission to run a batch. Dropping it lets others start.
pub struct Claim<'a> {
    queue: &'a Queue<'a>,
    resources: Vec<Resource>,
    /// The position of the claimed batch among those given to [`Queue::claim`].
    pub position: usize,
}

impl<'a> Queue<'a> {
    pub fn new(tests: &'a [Test], policy: &'a Policy) -> Self {
        Self { tests, policy, usage: Mutex::default(), released: Condvar::new() }
    }

    /// Waits until one of `batches` can start, and claims the first that can.
    pub fn claim(&self, batches: &[Batch]) -> Claim<'_> {
        let mut usage = self.usage();
        loop {
            if let Some(position) = self.first_free(batches, &usage) {
                let resources = self.resources(&batches[position]);
                usage.held.extend(&resources);
                usage.claims += 1;
                return Claim { queue: self, resources, position };
            }
            usage = self.released.wait(usage).unwrap_or_else(PoisonError::into_inner);
        }
    }

    fn first_free(&self, batches: &[Batch], usage: &Usage) -> Option<usize> {
        if usage.claims >= self.policy.jobs {
            return None;
        }
        batches.iter().position(|batch| self.resources(batch).iter().all(|resource| !usage.held.contains(resource)))
    }

    fn resources(&self, batch: &[usize]) -> Vec<Resource> {
        let all_groups = self.policy.serial_groups.iter();
        let groups = all_groups.positions(|group| batch.iter().any(|test| group.matches(&self.tests[*test])));
        let tests = batch.iter().copied().map(Resource::Test);
        groups.map(Resource::SerialGroup).chain(tests).collect()
    }

    fn usage(&self) -> MutexGuard<'_, Usage> {
        self.usage.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        let mut usage = self.queue.usage();
        for resource in &self.resources {
            usage.held.remove(resource);
        }
        usage.claims -= 1;
        self.queue.released.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::fixtures::{named, tests_in};

    #[test]
    fn a_batch_waits_for_its_tests_its_serial_group_and_a_free_job() {
        let tests = tests_in("one", &["a", "db_read", "db_write", "b", "c"]);
        let policy = Policy { jobs: 2, serial_groups: vec![named("db_")], ..Policy::default() };
        let queue = Queue::new(&tests, &policy);
        let offered = [vec![0], vec![2], vec![3], vec![4]];

        let first = queue.claim(&[vec![0, 1]]);
        let second = queue.claim(&offered);
        assert_eq!(second.position, 2);
        assert_eq!(queue.first_free(&offered, &queue.usage()), None);

        std::thread::scope(|scope| {
            let waiting = scope.spawn(|| queue.claim(&offered).position);
            drop(first);
            assert_eq!(waiting.join().unwrap(), 0);
        });
    }
}
