//! Whether the tests check what they run.

use super::pool::{Pool, Tried};
use crate::criteria::{Criterion, Figure, Plain};
use crate::run::{FileId, Mutant, MutantStatus};
use crate::statistics::Matrix;
use crate::statistics::correlation::{self, Correlation};
use itertools::Itertools;
use serde::Serialize;
use std::collections::{BTreeMap, HashSet};

pub struct Oracles<'a> {
    /// The distinct assertion sites that a suite runs.
    pub assertions: Measure,
    /// The functions and statements whose removal a suite notices, against its kills of the other mutants.
    pub required: Measure,
    pub functions: Removable<'a>,
    pub statements: Removable<'a>,
    /// The largest gap first.
    pub files: Vec<OracleGap>,
}

/// Something that suites have more or less of, other than coverage.
#[derive(Serialize)]
pub struct Measure {
    /// How many there are, and among how many tests they were counted.
    pub count: usize,
    pub tests: usize,
    pub correlation: Vec<Correlation>,
}

/// Code that tests reach, and that a mutant removes.
#[derive(Default)]
pub struct Removable<'a> {
    /// For each that no test misses, a mutant that removes it.
    pub pseudo_tested: Vec<&'a Mutant>,
    /// For each of the others, the tests that do.
    pub required: Vec<Vec<u32>>,
}

pub struct OracleGap {
    pub file: FileId,
    pub statements: Figure,
    pub mutants: Figure,
}

const REMOVES_FUNCTION: &str = "body";
const REMOVES_STATEMENT: &str = "statement";

impl<'a> Oracles<'a> {
    pub fn of(pool: &Pool<'a>, seed: u64) -> Self {
        let functions = Removable::of(pool, REMOVES_FUNCTION);
        let statements = Removable::of(pool, REMOVES_STATEMENT);

        let counted = pool.tests.iter().positions(|test| test.assertions.is_some()).collect_vec();
        let ran =
            pool.tests.iter().zip(0..).flat_map(|(test, position)| {
                test.assertions.iter().flatten().map(move |assertion| (assertion, position))
            });
        let assertions = ran.into_group_map().into_values().collect_vec();
        let is_removal =
            |tried: &Tried| [REMOVES_FUNCTION, REMOVES_STATEMENT].contains(&tried.mutant.operator.as_str());
        let others = pool.killable().filter(|tried| !is_removal(tried)).collect_vec();
        let required = [functions.required.as_slice(), &statements.required].concat();
        Self {
            assertions: Measure::of(pool, &counted, &assertions, &pool.killable().collect_vec(), seed),
            required: Measure::of(pool, &(0..pool.tests.len()).collect_vec(), &required, &others, seed),
            functions,
            statements,
            files: oracle_gaps(pool),
        }
    }
}

impl Measure {
    /// `lists` has the tests of each thing. Suites are drawn from `tests`.
    fn of(pool: &Pool, tests: &[usize], lists: &[Vec<u32>], mutants: &[&Tried], seed: u64) -> Self {
        let [kills, reaches] = pool.matrices(mutants);
        let suites = if mutants.is_empty() { Vec::new() } else { correlation::suites(tests, &kills, &reaches, seed) };
        let matrix = Matrix::distinct(pool.tests.len(), lists.iter().map(Vec::as_slice));
        let correlation = correlation::correlate(&suites, &correlation::measures(&suites, &[&matrix]), &[]);
        Self { count: lists.len(), tests: tests.len(), correlation }
    }
}

impl<'a> Removable<'a> {
    /// A body has a mutant for each value that may stand in for it, and one kill shows that it is needed.
    fn of(pool: &Pool<'a>, operator: &str) -> Self {
        let skipped = pool
            .coverage
            .mutants()
            .filter(|mutant| mutant.operator == operator && mutant.verdict.status == MutantStatus::Skipped);
        let partly_tried: HashSet<_> = skipped.map(|mutant| mutant.place).collect();
        let (mut removable, mut by_place) = (Self::default(), BTreeMap::<_, Vec<_>>::new());
        let mutants = pool.mutants.iter().filter(|tried| tried.mutant.operator == operator);
        mutants.for_each(|tried| by_place.entry(tried.mutant.place).or_default().push(tried));
        for (place, alike) in &by_place {
            match alike.iter().map(|tried| tried.mutant.verdict.status).min() {
                Some(MutantStatus::Survived) if !partly_tried.contains(place) => {
                    removable.pseudo_tested.push(alike[0].mutant)
                }
                Some(MutantStatus::Survived | MutantStatus::Uncovered) => {}
                _ => removable.required.push(alike.iter().flat_map(|tried| &tried.killers).copied().collect()),
            }
        }
        removable
    }
}

impl OracleGap {
    /// Statement coverage less the mutation score.
    pub fn size(&self) -> f64 {
        self.statements.share() - self.mutants.share()
    }
}

fn oracle_gaps(pool: &Pool) -> Vec<OracleGap> {
    let (coverage, mut files) = (pool.coverage, BTreeMap::<_, [Figure; 2]>::new());
    for goal in coverage.goals.iter().filter(|goal| goal.criterion == Criterion::Plain(Plain::Statement)) {
        files.entry(coverage.run[goal.site].place.file).or_default()[0].add(goal.covered);
    }
    for Tried { mutant, .. } in &pool.mutants {
        files.entry(mutant.place.file).or_default()[1].add(mutant.verdict.status.is_detected());
    }
    let gaps = files.into_iter().map(|(file, [statements, mutants])| OracleGap { file, statements, mutants });
    gaps.filter(|gap| gap.statements.total > 0 && gap.mutants.total > 0)
        .sorted_by(|one, other| other.size().total_cmp(&one.size()))
        .collect()
}
