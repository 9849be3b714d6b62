//! A boolean matrix with a row for each test, and a column for each item: a goal, a mutant or an assertion.

use fixedbitset::FixedBitSet;
use std::collections::HashMap;

/// A cell is set if the test covers the goal, kills or reaches the mutant, or runs the assertion.
pub struct Matrix {
    /// For each test, its columns.
    pub rows: Vec<FixedBitSet>,
    /// For each column, its tests.
    pub columns: Vec<FixedBitSet>,
    /// For each column, how many items it stands for.
    weights: Vec<usize>,
}

impl Matrix {
    /// Makes a column of each list of tests.
    pub fn new<'a>(test_count: usize, lists: impl IntoIterator<Item = &'a [u32]>) -> Self {
        let lists: Vec<_> = lists.into_iter().collect();
        let mut matrix = Self {
            rows: vec![FixedBitSet::with_capacity(lists.len()); test_count],
            columns: vec![FixedBitSet::with_capacity(test_count); lists.len()],
            weights: vec![1; lists.len()],
        };
        for (column, list) in lists.into_iter().enumerate() {
            for test in list.iter().map(|test| *test as usize) {
                matrix.rows[test].insert(column);
                matrix.columns[column].insert(test);
            }
        }
        matrix
    }

    /// Like [`Self::new`], but equal lists share one weighted column, and empty lists get none.
    ///
    /// Most goals have the same tests as some other goal, so this matrix is much smaller.
    pub fn distinct<'a>(test_count: usize, lists: impl IntoIterator<Item = &'a [u32]>) -> Self {
        let mut distinct_lists = Vec::new();
        let mut weights = Vec::new();
        let mut column_of_list = HashMap::new();
        for list in lists.into_iter().filter(|list| !list.is_empty()) {
            let column = *column_of_list.entry(list).or_insert_with(|| {
                distinct_lists.push(list);
                weights.push(0);
                distinct_lists.len() - 1
            });
            weights[column] += 1;
        }
        Self { weights, ..Self::new(test_count, distinct_lists) }
    }

    pub fn empty_row(&self) -> FixedBitSet {
        FixedBitSet::with_capacity(self.columns.len())
    }

    /// The columns that any of these tests has.
    pub fn union(&self, tests: impl IntoIterator<Item = usize>) -> FixedBitSet {
        let mut union = self.empty_row();
        for test in tests {
            union.union_with(&self.rows[test]);
        }
        union
    }

    /// How many items these columns stand for.
    pub fn weight(&self, columns: impl IntoIterator<Item = usize>) -> usize {
        columns.into_iter().map(|column| self.weights[column]).sum()
    }

    /// How many items all the columns stand for.
    pub fn total_weight(&self) -> usize {
        self.weights.iter().sum()
    }
}
