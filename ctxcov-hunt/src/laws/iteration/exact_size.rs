//! `ExactSizeIterator`: the iterator knows just how many items it has left.

use super::walk::Walk;
use crate::log::{Checked, Law};
use ctxcov_protocol::standard_traits::StandardTrait::{ExactSizeIterator, Iterator};

const LEN: Law =
    Law { name: "len", rule: "`len` must give the number of items that are left.", traits: &[ExactSizeIterator] };
const EXACT_SIZE_HINT: Law = Law {
    name: "exact_size_hint",
    rule: "Both bounds of an `ExactSizeIterator`'s `size_hint` must be the number of items that are left.",
    traits: &[ExactSizeIterator, Iterator],
};

/// Follows the check that the items which are left lie within the bounds of `size_hint`.
pub fn check(walk: &mut Walk) -> Checked {
    let left = walk.remaining.len();
    let expected =
        if walk.reference.is_complete { format!("({left}, Some({left}))") } else { "equal bounds".to_owned() };
    let mut hinted = 0;
    // This comes first, since the provided `len` would only panic at bounds that differ.
    walk.ask(&EXACT_SIZE_HINT, "size_hint", expected, |iterator| {
        let (lower, upper) = iterator.size_hint();
        hinted = lower;
        (upper != Some(lower)).then(|| format!("({lower}, {upper:?})"))
    })?;
    walk.ask(&LEN, "len", hinted.to_string(), |iterator| {
        let len = iterator.len();
        (len != hinted).then(|| len.to_string())
    })
}

#[cfg(test)]
mod tests {
    use crate::test_support::check_iterator;
    use std::ops::Range;

    /// Its `len` always gives 2.
    struct Pair<const HAS_HINT: bool>(Range<u32>);

    impl<const HAS_HINT: bool> Iterator for Pair<HAS_HINT> {
        type Item = u32;
        fn next(&mut self) -> Option<u32> {
            self.0.next()
        }
        fn size_hint(&self) -> (usize, Option<usize>) {
            if HAS_HINT { self.0.size_hint() } else { (0, None) }
        }
    }

    impl<const HAS_HINT: bool> ExactSizeIterator for Pair<HAS_HINT> {
        fn len(&self) -> usize {
            2
        }
    }

    #[test]
    fn an_exact_size_without_a_size_hint_is_a_breach() {
        insta::assert_snapshot!(check_iterator(|| Pair::<false>(0..2)), @"exact_size_hint, by size_hint: size_hint() gives (0, None), not (2, Some(2))");
    }

    #[test]
    fn a_length_that_does_not_shrink_is_a_breach() {
        insta::assert_snapshot!(check_iterator(|| Pair::<true>(0..2)), @"len, by len: next(), len() gives 2, not 1");
    }

    #[test]
    fn a_length_beyond_what_was_drained_only_seems_wrong() {
        assert_eq!(check_iterator(|| 0..1_000_000_u32), "sound");
    }
}
