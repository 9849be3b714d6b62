//! `minimize`: a quick set of tests that keeps the coverage of some criteria, or all kills.

use super::pool::Pool;
use crate::criteria::{Criterion, Plain, Subject};
use crate::run::{ContextKind, PassCondition, Test};
use crate::statistics::{Matrix, set_cover};
use itertools::Itertools;

/// Below this, the times of tests differ only by noise.
const MIN_COST_SECONDS: f64 = 0.005;
/// A doctest must be compiled each time that it is run.
const DOCTEST_COMPILE_SECONDS: f64 = 0.5;

/// The positions in the pool of the chosen tests, in ascending order.
pub fn minimize(pool: &Pool, kept: &[Subject]) -> Vec<usize> {
    let mut criteria = Vec::new();
    let mut keeps_kills = false;
    for subject in kept {
        match *subject {
            Subject::Criterion(criterion) => criteria.extend(criteria_that_keep(criterion)),
            Subject::Mutation => keeps_kills = true,
        }
    }
    let mut tests_by_item = criteria.into_iter().unique().flat_map(|each| pool.covering_tests(each)).collect_vec();
    if keeps_kills {
        tests_by_item.extend(pool.killable().map(|mutant| mutant.killers.as_slice()));
    }
    let costs = pool.tests.iter().map(|test| cost_seconds(test)).collect_vec();
    let chosen = set_cover::greedy(&Matrix::distinct(pool.tests.len(), tests_by_item), &costs);
    add_process_sharers(&pool.tests, &chosen)
}

/// The criteria whose goals in the pool must stay covered, for the figure of `criterion` to stay as it is.
fn criteria_that_keep(criterion: Criterion) -> Vec<Criterion> {
    match criterion {
        // No single test covers a goal of this one, so keep all the goals that it is made of.
        Criterion::OnceFull => [Plain::Function, Plain::Statement, Plain::Branch]
            .map(|plain| Criterion::Context(ContextKind::Implementor, plain))
            .to_vec(),
        // The pool lists this one's statements only under `statement`.
        Criterion::Expression => vec![criterion, Criterion::Plain(Plain::Statement)],
        _ => vec![criterion],
    }
}

fn cost_seconds(test: &Test) -> f64 {
    let compile_seconds = if test.is_doctest() { DOCTEST_COMPILE_SECONDS } else { 0.0 };
    test.seconds.max(MIN_COST_SECONDS) + compile_seconds
}

/// A chosen test that passes only in one process with the rest of its binary brings all that binary's tests along.
fn add_process_sharers(tests: &[&Test], chosen: &[usize]) -> Vec<usize> {
    let sharers = chosen
        .iter()
        .map(|index| tests[*index])
        .filter(|test| test.pass_condition == Some(PassCondition::SharesProcess));
    let whole_suites = sharers.map(|test| &test.suite).collect_vec();
    let is_kept = |index: &usize| chosen.binary_search(index).is_ok() || whole_suites.contains(&&tests[*index].suite);
    (0..tests.len()).filter(is_kept).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::tests::passed_test;

    #[test]
    fn a_cost_has_a_minimum_and_a_doctest_pays_for_compiling() {
        let cost = |suite, seconds| cost_seconds(&Test { seconds, ..passed_test(suite, "test") });
        assert_eq!(cost("app", 2.0), 2.0);
        assert_eq!(cost("app", 0.001), 0.005);
        assert_eq!(cost("app::doc/app", 2.0), 2.5);
    }

    #[test]
    fn a_test_that_needs_its_binary_brings_that_binarys_tests() {
        let sharer = Test { pass_condition: Some(PassCondition::SharesProcess), ..passed_test("app", "second") };
        let tests = [&passed_test("app", "first"), &sharer, &passed_test("other", "third")];
        assert_eq!(add_process_sharers(&tests, &[1]), [0, 1]);
        assert_eq!(add_process_sharers(&tests, &[0, 2]), [0, 2]);
    }
}
