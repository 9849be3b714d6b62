//! Selects tests for the goals that they cover.

use super::matrix::Matrix;
use fixedbitset::FixedBitSet;
use itertools::Itertools;

/// The goals of a criterion.
#[derive(Clone, Copy)]
pub struct Goals<'a> {
    pub own: &'a Matrix,
    /// For a context criterion, the goals of the plain criterion that it refines.
    pub plain: Option<&'a Matrix>,
}

impl Goals<'_> {
    /// Goes through the tests in `order`, and keeps each that covers a new goal, whether own or plain.
    pub(super) fn adequate_set(self, order: &[usize]) -> Vec<usize> {
        self.shuffled_adequate_set(order, &self.plain_positions(order), |test| test)
    }

    /// The adequate set if each test had the own goals of the test `donor(test)`. Plain goals stay with their tests.
    ///
    /// `plain_positions` is the result of [`Self::plain_positions`], which is the same for every shuffle.
    pub(super) fn shuffled_adequate_set(
        self,
        order: &[usize],
        plain_positions: &[usize],
        donor: impl Fn(usize) -> usize,
    ) -> Vec<usize> {
        // A test is kept if it is the first to cover some goal. So the tests for own goals and for plain goals can be
        // selected separately, and then merged.
        let own_positions = adequate(order.iter().map(|test| &self.own.rows[donor(*test)]));
        own_positions.iter().merge(plain_positions).dedup().map(|position| order[*position]).collect()
    }

    /// The positions in `order` of the tests that cover a new plain goal.
    pub(super) fn plain_positions(self, order: &[usize]) -> Vec<usize> {
        self.plain.map_or_else(Vec::new, |plain| adequate(order.iter().map(|test| &plain.rows[*test])))
    }

    /// All the tests, [`stacked`] by the plain goals. `None` for a plain criterion.
    pub(super) fn plain_stack(self, order: &[usize]) -> Option<Vec<usize>> {
        let plain = self.plain?;
        let positions = stacked(order.iter().map(|test| &plain.rows[*test]));
        Some(positions.into_iter().map(|position| order[position]).collect())
    }
}

/// The positions of the `rows` that cover a goal which no earlier row covers.
fn adequate<'a>(rows: impl IntoIterator<Item = &'a FixedBitSet>) -> Vec<usize> {
    let mut covered = FixedBitSet::new();
    let mut kept = Vec::new();
    for (position, row) in rows.into_iter().enumerate() {
        if !row.is_subset(&covered) {
            covered.union_with(row);
            kept.push(position);
        }
    }
    kept
}

/// One adequate set of a stack.
struct Layer {
    covered: FixedBitSet,
    positions: Vec<usize>,
}

/// Orders the positions of `rows` in layers: an adequate set, then an adequate set of the remaining rows, and so on.
/// Rows without a goal come last.
pub fn stacked<'a>(rows: impl IntoIterator<Item = &'a FixedBitSet>) -> Vec<usize> {
    let mut layers = Vec::<Layer>::new();
    let mut without_goals = Vec::new();
    for (position, row) in rows.into_iter().enumerate() {
        // A row enters a layer only if every earlier layer already covers it. Each layer therefore covers a subset of
        // the one before, and a binary search finds the first layer to which this row adds a goal.
        let depth = layers.partition_point(|layer| row.is_subset(&layer.covered));
        match layers.get_mut(depth) {
            Some(layer) => {
                layer.covered.union_with(row);
                layer.positions.push(position);
            }
            None if row.is_clear() => without_goals.push(position),
            None => layers.push(Layer { covered: row.clone(), positions: vec![position] }),
        }
    }
    layers.into_iter().flat_map(|layer| layer.positions).chain(without_goals).collect()
}
