//! Which of a mutant's tests run together, in what order, and when they may start.

use super::runner::{Trial, TrialRunner};
use crate::testing::{Method, Remark};
use itertools::Itertools;
use std::sync::{Arc, PoisonError};

/// Tests that together take less than this share a process, since starting one takes about as long.
const BATCH_SECONDS: f64 = 0.02;
const LARGEST_BATCH: usize = 200;

impl TrialRunner<'_> {
    /// The likeliest killer by itself, and then the rest, cheapest first.
    pub(super) fn batches(&self, trial: &Trial, reaching: &[usize]) -> Vec<Vec<usize>> {
        let cost = |test: usize| (self.baseline[test].seconds - self.startup_seconds).max(0.0);
        let kills = reaching
            .iter()
            .map(|test| self.state().kills_in.get(&(trial.item.to_owned(), *test)).copied().unwrap_or(0))
            .collect_vec();
        let promise = |(test, kills): (&usize, &u32)| {
            if trial.old_killer == Some(*test) {
                f64::MAX
            } else {
                f64::from(1 + 4 * kills) / (cost(*test) + BATCH_SECONDS)
            }
        };
        let ordered = reaching.iter().zip(&kills).sorted_by(|one, other| promise(*other).total_cmp(&promise(*one)));

        let mut batches: Vec<(Vec<usize>, f64)> = Vec::new();
        for (rank, (&test, kills)) in ordered.enumerate() {
            let in_its_binary = |other: usize| Arc::ptr_eq(&self.tests[other].suite, &self.tests[test].suite);
            let can_share = matches!(self.tests[test].method, Method::ByName(_))
                && !self.shared_state.as_ref().is_some_and(|state| state.is_in(&self.tests[test].suite.name));
            let has_room = |(batch, seconds): &&mut (Vec<usize>, f64)| {
                can_share
                    && in_its_binary(batch[0])
                    && batch.len() < LARGEST_BATCH
                    && seconds + cost(test) < BATCH_SECONDS
            };
            if self.baseline[test].remark == Some(Remark::SharesProcess) {
                batches
                    .push((self.reaching(None).into_iter().filter(|other| in_its_binary(*other)).collect(), f64::MAX));
            } else if let Some((batch, seconds)) = batches.iter_mut().find(has_room) {
                batch.push(test);
                *seconds += cost(test);
            } else {
                let is_likely = rank == 0 && (*kills > 0 || trial.old_killer == Some(test));
                batches.push((vec![test], if is_likely { f64::MAX } else { cost(test) }));
            }
        }
        batches.into_iter().map(|(batch, _)| batch).unique().collect()
    }

    fn resources(&self, batch: &[usize]) -> Vec<usize> {
        let groups = self
            .policy
            .serial_groups
            .iter()
            .positions(|group| batch.iter().any(|test| group.matches(&self.tests[*test])));
        groups.map(|group| self.tests.len() + group).chain(batch.iter().copied()).collect()
    }

    /// Takes the first batch that can start. Workers share the scratch copy, so no test runs beside itself.
    pub(super) fn claim(&self, batches: &mut Vec<Vec<usize>>) -> Claim<'_> {
        let mut state = self.state();
        loop {
            if let Some(free) = batches
                .iter()
                .position(|batch| self.resources(batch).iter().all(|resource| !state.busy.contains(resource)))
                .filter(|_| state.processes < self.policy.jobs)
            {
                state.processes += 1;
                state.busy.extend(self.resources(&batches[free]));
                return Claim { runner: self, batch: batches.remove(free) };
            }
            state = self.released.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
    }
}

/// A batch whose tests may run. Dropping it lets others start.
pub(super) struct Claim<'a> {
    runner: &'a TrialRunner<'a>,
    pub batch: Vec<usize>,
}

impl Claim<'_> {
    pub fn release(self) -> Vec<usize> {
        self.batch.clone()
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        let resources = self.runner.resources(&self.batch);
        let mut state = self.runner.state();
        state.busy.retain(|resource| !resources.contains(resource));
        state.processes -= 1;
        self.runner.released.notify_all();
    }
}
