//! Whether the tests check what they run.

use super::pool::{Pool, PoolMutant};
use crate::criteria::{Criterion, Figure, Plain};
use crate::run::{FileId, Mutant, MutantStatus};
use crate::statistics::Matrix;
use crate::statistics::correlation::{self, Correlation};
use itertools::Itertools;
use serde::Serialize;
use std::collections::{BTreeMap, HashMap, HashSet};

/// The operator that removes a function's body.
const BODY_OPERATOR: &str = "body";
/// The operator that removes a statement.
const STATEMENT_OPERATOR: &str = "statement";

pub struct Oracles<'a> {
    /// How the number of distinct assertions that a suite runs correlates with its kills.
    pub assertions: Measure,
    /// How the number of removed functions and statements that a suite detects correlates with its other kills.
    pub required: Measure,
    pub functions: Removable<'a>,
    pub statements: Removable<'a>,
    /// The largest gap comes first.
    pub files: Vec<OracleGap>,
}

/// A count of items in a suite, such as its assertions, and how that correlates with the suite's kills.
#[derive(Serialize)]
pub struct Measure {
    /// How many items there are in all.
    pub count: usize,
    /// How many tests the suites were drawn from.
    pub tests: usize,
    pub correlation: Vec<Correlation>,
}

/// The functions, or the statements, that tests reach and that a mutant removes.
#[derive(Default)]
pub struct Removable<'a> {
    /// For each function or statement whose removal no test detects, a mutant that removes it.
    pub pseudo_tested: Vec<&'a Mutant>,
    /// For each function or statement whose removal is detected, the tests that detect it.
    pub required: Vec<Vec<u32>>,
}

/// How much of a file the tests run, beside how much of it they check.
pub struct OracleGap {
    pub file: FileId,
    pub statements: Figure,
    pub mutants: Figure,
}

impl<'a> Oracles<'a> {
    pub fn of(pool: &Pool<'a>, seed: u64) -> Self {
        let functions = Removable::of(pool, BODY_OPERATOR);
        let statements = Removable::of(pool, STATEMENT_OPERATOR);
        let required = [functions.required.as_slice(), &statements.required].concat();
        Self {
            assertions: Measure::of_assertions(pool, seed),
            required: Measure::of_required_code(pool, &required, seed),
            functions,
            statements,
            files: oracle_gaps(pool),
        }
    }
}

impl Measure {
    fn of_assertions(pool: &Pool, seed: u64) -> Self {
        let mut tests_by_assertion = HashMap::<_, Vec<_>>::new();
        for (position, test) in (0..).zip(&pool.tests) {
            for assertion in test.assertions.iter().flatten() {
                tests_by_assertion.entry(assertion).or_default().push(position);
            }
        }
        let counted_tests = pool.tests.iter().positions(|test| test.assertions.is_some()).collect_vec();
        let tests_by_item = tests_by_assertion.into_values().collect_vec();
        Self::of(pool, &counted_tests, &tests_by_item, &pool.killable().collect_vec(), seed)
    }

    /// Scores only the mutants that are not removals. The measure counts detected removals, so scoring them too would
    /// correlate the measure with itself.
    fn of_required_code(pool: &Pool, tests_by_item: &[Vec<u32>], seed: u64) -> Self {
        let is_removal = |mutant: &Mutant| [BODY_OPERATOR, STATEMENT_OPERATOR].contains(&mutant.operator.as_str());
        let other_mutants = pool.killable().filter(|each| !is_removal(each.mutant)).collect_vec();
        let all_tests = (0..pool.tests.len()).collect_vec();
        Self::of(pool, &all_tests, tests_by_item, &other_mutants, seed)
    }

    /// Suites are drawn from `tests`, and scored over `mutants`.
    fn of(pool: &Pool, tests: &[usize], tests_by_item: &[Vec<u32>], mutants: &[&PoolMutant], seed: u64) -> Self {
        let suites = if mutants.is_empty() {
            Vec::new()
        } else {
            correlation::suites(tests, &pool.kill_matrix(mutants), &pool.reach_matrix(mutants), seed)
        };
        let items = Matrix::distinct(pool.tests.len(), tests_by_item.iter().map(Vec::as_slice));
        let measures = correlation::measures(&suites, &[&items]);
        let correlation = correlation::correlate(&suites, &measures, &[]);
        Self { count: tests_by_item.len(), tests: tests.len(), correlation }
    }
}

impl<'a> Removable<'a> {
    /// Classifies the code that `operator` removes. A body has one mutant for each value that may replace it. The body
    /// is required if any of these mutants is detected, and cannot be pseudo-tested if any was skipped.
    fn of(pool: &Pool<'a>, operator: &str) -> Self {
        let is_skipped =
            |mutant: &&Mutant| mutant.operator == operator && mutant.verdict.status == MutantStatus::Skipped;
        let partly_skipped: HashSet<_> =
            pool.coverage.mutants().filter(is_skipped).map(|mutant| mutant.place).collect();
        let mut mutants_by_place = BTreeMap::<_, Vec<_>>::new();
        for each in pool.mutants.iter().filter(|each| each.mutant.operator == operator) {
            mutants_by_place.entry(each.mutant.place).or_default().push(each);
        }

        let mut removable = Self::default();
        for (place, mutants) in &mutants_by_place {
            let statuses = mutants.iter().map(|each| each.mutant.verdict.status).collect_vec();
            if statuses.iter().any(|status| status.is_detected()) {
                removable.required.push(mutants.iter().flat_map(|each| &each.killers).copied().collect());
            } else if statuses.contains(&MutantStatus::Survived) && !partly_skipped.contains(place) {
                removable.pseudo_tested.push(mutants[0].mutant);
            }
        }
        removable
    }
}

impl OracleGap {
    fn empty(file: FileId) -> Self {
        Self { file, statements: Figure::default(), mutants: Figure::default() }
    }

    /// Statement coverage minus the mutation score.
    pub fn size(&self) -> f64 {
        self.statements.share() - self.mutants.share()
    }
}

/// The oracle gap of each file that has both statements and scored mutants, largest first.
fn oracle_gaps(pool: &Pool) -> Vec<OracleGap> {
    let run = pool.coverage.run;
    let mut gaps = (0..run.files.len() as u32).map(FileId).map(OracleGap::empty).collect_vec();
    for goal in pool.goals_of(Criterion::Plain(Plain::Statement)) {
        gaps[run[goal.site].place.file.index()].statements.add(goal.covered);
    }
    for PoolMutant { mutant, .. } in &pool.mutants {
        gaps[mutant.place.file.index()].mutants.add(mutant.verdict.status.is_detected());
    }
    gaps.retain(|gap| gap.statements.total > 0 && gap.mutants.total > 0);
    gaps.sort_by(|one, other| other.size().total_cmp(&one.size()));
    gaps
}
