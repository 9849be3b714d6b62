//! Which tests have which things: cover a goal, kill a mutant, or run an assertion.

use fixedbitset::FixedBitSet;
use std::collections::HashMap;

pub struct Matrix {
    /// For each test, its columns.
    pub rows: Vec<FixedBitSet>,
    /// For each column, its tests.
    pub columns: Vec<FixedBitSet>,
    /// For each column, how many things it stands for.
    weights: Vec<usize>,
}

impl Matrix {
    /// A column for each list of tests.
    pub fn new<'a>(tests: usize, lists: impl IntoIterator<Item = &'a [u32]>) -> Self {
        let lists: Vec<_> = lists.into_iter().collect();
        let mut matrix = Self {
            rows: vec![FixedBitSet::with_capacity(lists.len()); tests],
            columns: vec![FixedBitSet::with_capacity(tests); lists.len()],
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

    /// Lists that are alike share a column, and empty ones have none. Most goals are covered together with others.
    pub fn distinct<'a>(tests: usize, lists: impl IntoIterator<Item = &'a [u32]>) -> Self {
        let (mut kept, mut weights, mut columns) = (Vec::new(), Vec::new(), HashMap::new());
        for list in lists.into_iter().filter(|list| !list.is_empty()) {
            let column = *columns.entry(list).or_insert_with(|| {
                kept.push(list);
                weights.push(0);
                kept.len() - 1
            });
            weights[column] += 1;
        }
        Self { weights, ..Self::new(tests, kept) }
    }

    /// A set of columns with none in it.
    pub fn no_columns(&self) -> FixedBitSet {
        FixedBitSet::with_capacity(self.columns.len())
    }

    /// The columns that any of these tests has.
    pub fn union(&self, tests: impl IntoIterator<Item = usize>) -> FixedBitSet {
        let mut union = self.no_columns();
        tests.into_iter().for_each(|test| union.union_with(&self.rows[test]));
        union
    }

    /// How many things some columns stand for.
    pub fn weight(&self, columns: impl IntoIterator<Item = usize>) -> usize {
        columns.into_iter().map(|column| self.weights[column]).sum()
    }
}
