//! `minimize`: a quick set of tests that keeps the coverage of some criteria, or all kills.

use super::pool::Pool;
use crate::criteria::{Criterion, Plain, Subject};
use crate::run::{ContextKind, PassCondition, Test};
use crate::statistics::{Matrix, set_cover};
use itertools::Itertools;

/// The least cost of a test. Shorter times differ only by noise, and should not decide which test is chosen.
const MIN_COST_SECONDS: f64 = 0.005;
/// Added to the cost of a doctest, which is compiled each time that it is run.
const DOCTEST_COMPILE_SECONDS: f64 = 0.5;

/// The positions in the pool of the chosen tests, in ascending order.
pub fn minimize(pool: &Pool, kept: &[Subject]) -> Vec<usize> {
    let mut criteria = Vec::new();
    let mut keeps_kills = false;
    for subject in kept {
        match *subject {
            Subject::Criterion(criterion) => criteria.extend(criteria_that_keep(criterion)),
            Subject::Mutation | Subject::ContextMutation => keeps_kills = true,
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

/// The criteria whose goals must stay covered to keep the figure of `criterion` unchanged.
fn criteria_that_keep(criterion: Criterion) -> Vec<Criterion> {
    match criterion {
        // A goal of `once_full` may take several tests to cover, so keep the implementor goals that it is made of.
        Criterion::OnceFull => [Plain::Function, Plain::Statement, Plain::Branch]
            .map(|plain| Criterion::Context(ContextKind::Implementor, plain))
            .to_vec(),
        // `expression` also counts statements, but the pool lists them only under `statement`.
        Criterion::Expression => vec![criterion, Criterion::Plain(Plain::Statement)],
        _ => vec![criterion],
    }
}

fn cost_seconds(test: &Test) -> f64 {
    let compile_seconds = if test.is_doctest() { DOCTEST_COMPILE_SECONDS } else { 0.0 };
    test.seconds.max(MIN_COST_SECONDS) + compile_seconds
}

/// `chosen`, plus all tests of each binary in which a chosen test passes only if the rest share its process.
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
