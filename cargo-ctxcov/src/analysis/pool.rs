//! The pool: the tests that ran and passed, with what each covers, reaches and kills.

use crate::criteria::{Coverage, Criterion, Decisions, Goal};
use crate::run::{FunctionId, Mutant, Outcome, Run, SiteKind, Test};
use crate::statistics::Matrix;
use itertools::Itertools;
use std::collections::BTreeMap;

/// In every list of tests here, a test is its position in `tests`, and not its index in the run.
pub struct Pool<'a> {
    pub coverage: &'a Coverage<'a>,
    pub tests: Vec<&'a Test>,
    /// The goals of the coverage, and then one more for each operand that meets MC/DC. Such an operand takes two
    /// evaluations, so its own goal stands for the one in which it is true, and the added goal for the other.
    pub all_goals: Vec<Goal>,
    /// For each of `all_goals`, the tests that cover it.
    pub covering: Vec<Vec<u32>>,
    /// For each criterion, the indices of its goals in `all_goals`. The statement goals of `expression` are left
    /// out, because they repeat those of `statement`.
    pub goals: BTreeMap<Criterion, Vec<usize>>,
    /// The mutants that count in the score.
    pub mutants: Vec<PoolMutant<'a>>,
}

/// A mutant, with the tests of the pool that kill and reach it.
pub struct PoolMutant<'a> {
    pub mutant: &'a Mutant,
    /// `None` if the mutant is in a constant, or in a function without goals.
    pub function: Option<FunctionId>,
    pub killers: Vec<u32>,
    pub reachers: Vec<u32>,
    /// Those of `reachers` in which its value never differed.
    pub never_differs_in: Vec<u32>,
}

impl<'a> Pool<'a> {
    pub fn of(coverage: &'a Coverage<'a>) -> Self {
        let run = coverage.run;
        // A doctest that is compiled but never run also counts as passed. Its time of zero tells it apart.
        let ran_and_passed = |test: &Test| test.outcome == Outcome::Passed && test.seconds > 0.0;
        let run_indices = run.tests.iter().positions(ran_and_passed).collect_vec();
        let to_pool_positions = |tests: &[u32]| {
            let positions = tests.iter().filter_map(|test| run_indices.binary_search(&(*test as usize)).ok());
            positions.map(|position| position as u32).sorted_unstable().collect()
        };
        let functions = run.functions_by_place();
        let scored = coverage.mutants().filter(|mutant| mutant.verdict.status.is_scored());
        let mutants = scored.map(|mutant| PoolMutant {
            mutant,
            function: functions.around(mutant.place),
            killers: to_pool_positions(&mutant.verdict.killed_by),
            reachers: to_pool_positions(&mutant.verdict.reached_by),
            never_differs_in: to_pool_positions(&mutant.never_differs_in),
        });
        let tests = run_indices.iter().map(|index| &run.tests[*index]).collect_vec();
        let mut all_goals = coverage.goals.clone();
        let mut covering = coverage.tests_by_goal(tests.iter().copied());
        add_independence_pairs(coverage, &tests, &mut all_goals, &mut covering);
        let goals = own_goals_by_criterion(coverage.run, &all_goals);
        Self { coverage, tests, all_goals, covering, goals, mutants: mutants.collect() }
    }

    /// The mutants that some test of the pool kills.
    pub fn killable(&self) -> impl Iterator<Item = &PoolMutant<'a>> {
        self.mutants.iter().filter(|mutant| !mutant.killers.is_empty())
    }

    /// The criteria that have a goal which some test covers.
    pub fn criteria(&self) -> impl Iterator<Item = Criterion> {
        self.goals.keys().copied().filter(|criterion| self.covering_tests(*criterion).any(|tests| !tests.is_empty()))
    }

    pub(super) fn goals_of(&self, criterion: Criterion) -> impl Iterator<Item = &Goal> {
        self.goal_indices(criterion).map(|goal| &self.all_goals[goal])
    }

    /// For each goal of a criterion, the tests that cover it.
    pub(super) fn covering_tests(&self, criterion: Criterion) -> impl Iterator<Item = &[u32]> {
        self.goal_indices(criterion).map(|goal| self.covering[goal].as_slice())
    }

    fn goal_indices(&self, criterion: Criterion) -> impl Iterator<Item = usize> {
        self.goals.get(&criterion).into_iter().flatten().copied()
    }

    pub(super) fn goal_matrix(&self, criterion: Criterion) -> Matrix {
        Matrix::distinct(self.tests.len(), self.covering_tests(criterion))
    }

    pub(super) fn kill_matrix(&self, mutants: &[&PoolMutant]) -> Matrix {
        Matrix::new(self.tests.len(), mutants.iter().map(|mutant| mutant.killers.as_slice()))
    }

    pub(super) fn reach_matrix(&self, mutants: &[&PoolMutant]) -> Matrix {
        Matrix::new(self.tests.len(), mutants.iter().map(|mutant| mutant.reachers.as_slice()))
    }
}

/// Makes two goals of each operand that the pool's `tests` meet MC/DC for. Any tests that cover both meet it too.
fn add_independence_pairs(coverage: &Coverage, tests: &[&Test], goals: &mut Vec<Goal>, covering: &mut Vec<Vec<u32>>) {
    let decisions = Decisions::of(coverage.run, tests.iter().copied());
    let with_tests =
        (0..).zip(tests).flat_map(|(position, test)| test.evaluations.iter().map(move |each| (*each, position)));
    let tests_by_evaluation = with_tests.into_group_map();
    for (index, goal) in coverage.goals.iter().enumerate().filter(|(_, goal)| goal.criterion == Criterion::Mcdc) {
        if let Some(([if_true, if_false], site)) =
            decisions.independence_pair(goal.site).zip(decisions.false_site(goal.site))
        {
            covering[index].clone_from(&tests_by_evaluation[&if_true]);
            goals.push(Goal { site, ..*goal });
            covering.push(tests_by_evaluation[&if_false].clone());
        }
    }
}

fn own_goals_by_criterion(run: &Run, goals: &[Goal]) -> BTreeMap<Criterion, Vec<usize>> {
    let mut indices = BTreeMap::<_, Vec<_>>::new();
    for (index, goal) in goals.iter().enumerate() {
        let repeats_a_statement = goal.criterion == Criterion::Expression && run[goal.site].kind == SiteKind::Statement;
        if !repeats_a_statement {
            indices.entry(goal.criterion).or_default().push(index);
        }
    }
    indices
}
