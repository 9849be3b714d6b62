//! A small set of tests that keeps some criteria, or all kills.

use super::Pool;
use crate::criteria::{Criterion, Plain};
use crate::run::{ContextKind, Remark, Test};
use crate::statistics::{Matrix, cover};
use itertools::Itertools;

/// In seconds. Below this, the times of tests differ by noise.
const LEAST_COST: f64 = 0.005;
/// A doctest must be compiled each time that it is run.
const COST_OF_COMPILING: f64 = 0.5;

/// Gives positions in the pool. Nothing among `kept` stands for the kills.
pub fn minimize(pool: &Pool, kept: &[Option<Criterion>]) -> Vec<usize> {
    let criteria = kept.iter().flatten().flat_map(|criterion| match criterion {
        Criterion::OnceFull => [Plain::Function, Plain::Statement, Plain::Branch]
            .map(|plain| Criterion::Context(ContextKind::Implementor, plain))
            .to_vec(),
        Criterion::Expression => vec![*criterion, Criterion::Plain(Plain::Statement)],
        other => vec![*other],
    });
    let kills = pool.killable().filter(|_| kept.contains(&None)).map(|tried| tried.killers.as_slice());
    let lists = criteria.unique().flat_map(|criterion| pool.lists(criterion)).chain(kills);
    let cost = |test: &&Test| test.seconds.max(LEAST_COST) + if test.is_doctest() { COST_OF_COMPILING } else { 0.0 };
    let chosen = cover::greedy(&Matrix::distinct(pool.tests.len(), lists), &pool.tests.iter().map(cost).collect_vec());

    let needs_its_binary = |index: &&usize| pool.tests[**index].remark == Some(Remark::SharesProcess);
    let whole = chosen.iter().filter(needs_its_binary).map(|index| &pool.tests[*index].suite).collect_vec();
    let is_kept = |index: &usize| chosen.binary_search(index).is_ok() || whole.contains(&&pool.tests[*index].suite);
    (0..pool.tests.len()).filter(is_kept).collect()
}
