//! The tests that ran and passed, with what each covers, reaches and kills.

use crate::criteria::{Coverage, Criterion};
use crate::run::{FunctionId, Mutant, Outcome, SiteKind, Test};
use crate::statistics::Matrix;
use itertools::Itertools;
use std::collections::BTreeMap;

/// A list of tests holds their positions in the pool.
pub struct Pool<'a> {
    pub coverage: &'a Coverage<'a>,
    pub tests: Vec<&'a Test>,
    /// For each goal of the coverage.
    pub covering: Vec<Vec<u32>>,
    /// The indices of each criterion's goals. Those of `expression` are without the statements.
    pub goals: BTreeMap<Criterion, Vec<usize>>,
    /// Those that count in the score.
    pub mutants: Vec<Tried<'a>>,
}

pub struct Tried<'a> {
    pub mutant: &'a Mutant,
    /// Nothing if it is in a constant, or in a function without goals.
    pub function: Option<FunctionId>,
    pub killers: Vec<u32>,
    pub reachers: Vec<u32>,
}

impl<'a> Pool<'a> {
    pub fn of(coverage: &'a Coverage<'a>) -> Self {
        let run = coverage.run;
        // A doctest that is only compiled passes, in no time.
        let members = run.tests.iter().positions(|test| test.outcome == Outcome::Passed && test.seconds > 0.0);
        let members = members.collect_vec();
        let in_pool = |tests: &[u32]| {
            let positions = tests.iter().filter_map(|test| members.binary_search(&(*test as usize)).ok());
            positions.map(|position| position as u32).sorted_unstable().collect()
        };
        let functions = run.functions_by_place();
        let mutants = coverage.mutants().filter(|mutant| mutant.verdict.status.is_scored()).map(|mutant| Tried {
            mutant,
            function: functions.around(mutant.place),
            killers: in_pool(&mutant.verdict.killed_by),
            reachers: in_pool(&mutant.verdict.reached_by),
        });
        let tests = members.iter().map(|index| &run.tests[*index]).collect_vec();
        let is_own = |index: &usize| {
            let goal = &coverage.goals[*index];
            goal.criterion != Criterion::Expression || run[goal.site].kind != SiteKind::Statement
        };
        let goals =
            (0..coverage.goals.len()).filter(is_own).into_group_map_by(|index| coverage.goals[*index].criterion);
        Self {
            coverage,
            covering: coverage.tests_by_goal(tests.iter().copied()),
            tests,
            goals: goals.into_iter().collect(),
            mutants: mutants.collect(),
        }
    }

    pub fn killable(&self) -> impl Iterator<Item = &Tried<'a>> {
        self.mutants.iter().filter(|tried| !tried.killers.is_empty())
    }

    /// For each goal of a criterion, the tests that cover it.
    pub fn lists(&self, criterion: Criterion) -> impl Iterator<Item = &[u32]> {
        self.goals.get(&criterion).into_iter().flatten().map(|goal| self.covering[*goal].as_slice())
    }

    pub fn matrix(&self, criterion: Criterion) -> Matrix {
        Matrix::distinct(self.tests.len(), self.lists(criterion))
    }

    /// Those of which some test covers a goal.
    pub fn criteria(&self) -> impl Iterator<Item = Criterion> {
        self.goals.keys().copied().filter(|criterion| self.lists(*criterion).any(|tests| !tests.is_empty()))
    }

    /// The kills and the reach of some mutants.
    pub fn matrices(&self, mutants: &[&Tried]) -> [Matrix; 2] {
        [
            Matrix::new(self.tests.len(), mutants.iter().map(|tried| tried.killers.as_slice())),
            Matrix::new(self.tests.len(), mutants.iter().map(|tried| tried.reachers.as_slice())),
        ]
    }
}
