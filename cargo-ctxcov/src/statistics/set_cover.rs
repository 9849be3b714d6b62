//! Weighted set cover: a cheap set of tests that has every column of a matrix.

use super::matrix::Matrix;
use fixedbitset::FixedBitSet;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Repeatedly picks the test that adds the most items for its cost, and then drops the tests that became redundant.
/// Returns the tests in ascending order.
///
/// Every cost must be above zero.
pub fn greedy(matrix: &Matrix, costs: &[f64]) -> Vec<usize> {
    let mut chosen = pick_by_gain_per_cost(matrix, costs);
    drop_redundant(matrix, costs, &mut chosen);
    chosen.sort_unstable();
    chosen
}

fn pick_by_gain_per_cost(matrix: &Matrix, costs: &[f64]) -> Vec<usize> {
    // The heap needs `Ord`, which `f64` lacks. The bits of a float that is not negative sort as the float does.
    let priority = |test: usize, covered: &FixedBitSet| {
        let gain = matrix.weight(matrix.rows[test].difference(covered));
        (gain as f64 / costs[test]).to_bits()
    };
    let mut covered = matrix.empty_row();
    let mut chosen = Vec::new();
    let mut queue: BinaryHeap<_> = (0..costs.len()).map(|test| (priority(test, &covered), Reverse(test))).collect();
    // Priorities are updated lazily. They only fall, so if the top entry is up to date, no other can beat it.
    // A priority of zero at the top means that all is covered.
    while let Some((queued_priority @ 1.., Reverse(test))) = queue.pop() {
        let current_priority = priority(test, &covered);
        if current_priority == queued_priority {
            covered.union_with(&matrix.rows[test]);
            chosen.push(test);
        } else {
            queue.push((current_priority, Reverse(test)));
        }
    }
    chosen
}

/// Drops each test that adds no column to the remaining tests, starting with the most costly.
fn drop_redundant(matrix: &Matrix, costs: &[f64], chosen: &mut Vec<usize>) {
    let mut tests_per_column = vec![0; matrix.columns.len()];
    for column in chosen.iter().flat_map(|test| matrix.rows[*test].ones()) {
        tests_per_column[column] += 1;
    }
    chosen.sort_by(|one, other| costs[*other].total_cmp(&costs[*one]));
    chosen.retain(|test| {
        let is_needed = matrix.rows[*test].ones().any(|column| tests_per_column[column] == 1);
        if !is_needed {
            for column in matrix.rows[*test].ones() {
                tests_per_column[column] -= 1;
            }
        }
        is_needed
    });
}
