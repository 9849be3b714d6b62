//! A cheap set of tests that has all that the whole has.

use super::Matrix;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Picks by gain over cost, and then drops what became redundant, the dearest first. Every cost is above zero.
pub fn greedy(matrix: &Matrix, costs: &[f64]) -> Vec<usize> {
    let (mut covered, mut chosen) = (matrix.no_columns(), Vec::new());
    // The bits of a positive float sort as it does.
    let worth = |test: usize, covered: &_| {
        (matrix.weight(matrix.rows[test].difference(covered)) as f64 / costs[test]).to_bits()
    };
    let mut queue: BinaryHeap<_> = (0..costs.len()).map(|test| (worth(test, &covered), Reverse(test))).collect();
    // A gain only shrinks, so one that is still what it was is the best.
    while let Some((before @ 1.., Reverse(test))) = queue.pop() {
        let now = worth(test, &covered);
        if now == before {
            covered.union_with(&matrix.rows[test]);
            chosen.push(test);
        } else {
            queue.push((now, Reverse(test)));
        }
    }

    let mut holders = vec![0; matrix.columns.len()];
    chosen.iter().flat_map(|test| matrix.rows[*test].ones()).for_each(|column| holders[column] += 1);
    chosen.sort_by(|one, other| costs[*other].total_cmp(&costs[*one]));
    chosen.retain(|test| {
        let is_needed = matrix.rows[*test].ones().any(|column| holders[column] == 1);
        if !is_needed {
            matrix.rows[*test].ones().for_each(|column| holders[column] -= 1);
        }
        is_needed
    });
    chosen.sort_unstable();
    chosen
}
