//! Uses the values that the runs without any mutant recorded: to spare tests a run, and to explain survivors.

use super::results::Results;
use super::switched_build::SwitchedBuild;
use crate::build::switching::{Numbers, Probed};
use crate::mutants::Found;
use crate::mutants::formulas::Variant;
use crate::source::{SharedState, Sources};
use crate::trials::{Depth, MutantStatus};
use crate::why::{self, Recording, Survivor};
use itertools::Itertools;

pub struct Comparisons<'a> {
    recording: Recording,
    found: &'a Found,
    sources: &'a Sources,
    /// By the mutant's index.
    numbers: &'a [Numbers],
    /// For each test, whether it can be trusted to run again as it was recorded.
    is_steady: Vec<bool>,
    /// For each test, whether another test of its binary may leave it other values than it had by itself.
    shares_state: Vec<bool>,
}

impl<'a> Comparisons<'a> {
    pub fn new(recording: Recording, build: &'a SwitchedBuild, found: &'a Found, sources: &'a Sources) -> Self {
        let shared_state = SharedState::of(sources);
        Self {
            is_steady: recording.0.iter().map(|runs| !runs.vary()).collect(),
            shares_state: build.tests.iter().map(|test| shared_state.is_in(&test.suite.name)).collect(),
            numbers: &build.switched.numbers,
            recording,
            found,
            sources,
        }
    }

    /// Those of the `reaching` tests that would run with the mutant just as they did without.
    pub fn unaffected_tests(&self, mutant: usize, reaching: &[usize]) -> Vec<usize> {
        let trusted = reaching.iter().copied().filter(|test| self.is_steady[*test] && !self.shares_state[*test]);
        self.select(mutant, trusted, Recording::cannot_kill)
    }

    /// Those of the `reaching` tests in which the mutant had the original's value.
    pub fn unlikely_killers(&self, mutant: usize, reaching: &[usize]) -> Vec<usize> {
        let is_same =
            |recording: &Recording, test, probed, variant: &Variant| recording.compare(test, probed, variant).is_same();
        self.select(mutant, reaching.iter().copied(), is_same)
    }

    fn never_differs_in(&self, mutant: usize, reached_by: &[u32]) -> Vec<u32> {
        let steady = reached_by.iter().map(|test| *test as usize).filter(|test| self.is_steady[*test]);
        self.select(mutant, steady, Recording::never_differs).into_iter().map(|test| test as u32).collect()
    }

    /// Empty if the mutant's value was not recorded.
    fn select(
        &self,
        mutant: usize,
        tests: impl Iterator<Item = usize>,
        holds: impl Fn(&Recording, usize, Probed, &Variant) -> bool,
    ) -> Vec<usize> {
        let Some((probed, variant)) = self.numbers[mutant].probed.zip(self.found.mutants[mutant].variant()) else {
            return Vec::new();
        };
        tests.filter(|test| holds(&self.recording, *test, probed, variant)).collect()
    }

    /// Adds the explanation of each survivor to `results`, and what the kill matrix shows of the comparisons.
    pub fn explain(&self, results: &mut Results, depth: Depth) {
        let judged =
            results.verdicts.iter().enumerate().filter_map(|(index, verdict)| Some((index, verdict.as_ref()?)));
        let survived = judged.clone().filter(|(_, verdict)| verdict.status == MutantStatus::Survived);
        let survivors = survived.map(|(index, verdict)| Survivor {
            mutant: &self.found.mutants[index],
            is_switched: self.numbers[index].own.is_some(),
            probed: self.numbers[index].probed,
            reached_by: &verdict.reached_by,
        });
        results.explanations = why::explain_all(&survivors.collect_vec(), &self.recording, self.sources);
        if depth == Depth::EveryKiller {
            let by_mutant = judged.map(|(index, verdict)| (index, self.never_differs_in(index, &verdict.reached_by)));
            results.never_differs_in = by_mutant.collect();
        }
    }
}
