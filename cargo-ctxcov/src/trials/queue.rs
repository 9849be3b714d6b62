//! Makes a batch wait until it may start.
//!
//! All workers share one scratch copy. So a test that may have side effects must not run in two workers at once, and
//! neither may two tests of one serial group.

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

pub struct Queue<'a> {
    tests: &'a [Test],
    policy: &'a Policy,
    held: Mutex<HashSet<Resource>>,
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
        Self { tests, policy, held: Mutex::default(), released: Condvar::new() }
    }

    /// Waits until one of `batches` can start, and claims the first that can.
    pub fn claim(&self, batches: &[Batch], may_have_side_effects: impl Fn(usize) -> bool) -> Claim<'_> {
        let mut held = self.held();
        loop {
            let mut needs = batches.iter().map(|batch| self.resources(batch, &may_have_side_effects));
            let is_free = |resources: &Vec<Resource>| resources.iter().all(|resource| !held.contains(resource));
            if let Some((position, resources)) = needs.find_position(is_free) {
                held.extend(&resources);
                return Claim { queue: self, resources, position };
            }
            held = self.released.wait(held).unwrap_or_else(PoisonError::into_inner);
        }
    }

    pub fn is_serial(&self, test: usize) -> bool {
        self.policy.serial_groups.iter().any(|group| group.matches(&self.tests[test]))
    }

    fn resources(&self, batch: &[usize], may_have_side_effects: impl Fn(usize) -> bool) -> Vec<Resource> {
        let all_groups = self.policy.serial_groups.iter();
        let groups = all_groups.positions(|group| batch.iter().any(|test| group.matches(&self.tests[*test])));
        let tests = batch.iter().copied().filter(|test| may_have_side_effects(*test)).map(Resource::Test);
        groups.map(Resource::SerialGroup).chain(tests).collect()
    }

    fn held(&self) -> MutexGuard<'_, HashSet<Resource>> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        let mut held = self.queue.held();
        for resource in &self.resources {
            held.remove(resource);
        }
        self.queue.released.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::fixtures::{named, tests_in};

    #[test]
    fn a_batch_waits_for_its_serial_group_and_its_tests_with_side_effects() {
        let tests = tests_in("one", &["writes", "db_read", "db_write", "pure"]);
        let policy = Policy { serial_groups: vec![named("db_")], ..Policy::default() };
        let queue = Queue::new(&tests, &policy);
        let claim = |batches: &[Batch]| queue.claim(batches, |test| test == 0);

        let first = claim(&[vec![0, 1, 3]]);
        assert_eq!(claim(&[vec![0], vec![2], vec![3]]).position, 2);

        std::thread::scope(|scope| {
            let waiting = scope.spawn(|| claim(&[vec![0], vec![2]]).position);
            drop(first);
            assert_eq!(waiting.join().unwrap(), 0);
        });
    }
}
