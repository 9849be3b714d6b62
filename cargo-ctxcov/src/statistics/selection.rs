//! Picks tests for the goals that they cover.

use fixedbitset::FixedBitSet;

/// The positions, among the tests' `rows`, of those that cover a goal which none before them did.
pub fn adequate<'a>(rows: impl IntoIterator<Item = &'a FixedBitSet>) -> Vec<usize> {
    let (mut covered, mut kept) = (FixedBitSet::new(), Vec::new());
    for (position, row) in rows.into_iter().enumerate() {
        if !row.is_subset(&covered) {
            covered.union_with(row);
            kept.push(position);
        }
    }
    kept
}

/// All positions: those of the adequate set, then those of the adequate set of the rest, and so on.
/// Tests without a goal come last.
pub fn stacked<'a>(rows: impl IntoIterator<Item = &'a FixedBitSet>) -> Vec<usize> {
    let (mut layers, mut idle) = (Vec::<(FixedBitSet, Vec<usize>)>::new(), Vec::new());
    for (position, row) in rows.into_iter().enumerate() {
        // A layer gets only what the one before it had no use for, so it covers no more, and one pass makes them all.
        let depth = layers.partition_point(|(covered, _)| row.is_subset(covered));
        match layers.get_mut(depth) {
            Some((covered, kept)) => {
                covered.union_with(row);
                kept.push(position);
            }
            None if row.is_clear() => idle.push(position),
            None => layers.push((row.clone(), vec![position])),
        }
    }
    layers.into_iter().flat_map(|(_, kept)| kept).chain(idle).collect()
}
