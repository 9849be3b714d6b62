//! `ExactSizeIterator`: the iterator knows just how many items it has left.

use super::walk::Walk;
use crate::log::{Checked, Law};
use ctxcov_protocol::standard_traits::StandardTrait::ExactSizeIterator;

const LEN: Law =
    Law { name: "len", rule: "`len` must give the number of items that are left.", traits: &[ExactSizeIterator] };
const EXACT_SIZE_HINT: Law = Law {
    name: "exact_size_hint",
    rule: "Both bounds of an `ExactSizeIterator`'s `size_hint` must be the number of items that are left.",
    traits: &[ExactSizeIterator],
};

pub fn len(walk: &mut Walk) -> Checked {
    let left = walk.remaining.len();
    let is_complete = walk.reference.is_complete;
    let expected = if is_complete { left.to_string() } else { format!("{left} or more") };
    let mut len = 0;
    walk.ask(&LEN, "len", expected, |iterator| {
        len = iterator.len();
        (len < left || (is_complete && len > left)).then(|| len.to_string())
    })?;
    // Adapters such as `map` and `enumerate` work out their own `len` from this, and panic if the bounds differ.
    let exact = (len, Some(len));
    walk.ask(&EXACT_SIZE_HINT, "size_hint", format!("{exact:?}"), |iterator| {
        let hint = iterator.size_hint();
        (hint != exact).then(|| format!("{hint:?}"))
    })
}

#[cfg(test)]
mod tests {
    use crate::test_support::check_iterator;
    use std::ops::Range;

    struct NoHint<const HAS_LEN: bool>(Range<u32>);

    impl<const HAS_LEN: bool> Iterator for NoHint<HAS_LEN> {
        type Item = u32;
        fn next(&mut self) -> Option<u32> {
            self.0.next()
        }
    }

    impl ExactSizeIterator for NoHint<false> {}

    impl ExactSizeIterator for NoHint<true> {
        fn len(&self) -> usize {
            self.0.len()
        }
    }

    #[test]
    fn an_exact_size_without_a_size_hint_is_a_breach() {
        insta::assert_snapshot!(check_iterator(|| NoHint::<false>(0..2)), @"
        len, by len: len() gives a panic: assertion `left == right` failed
          left: None
         right: Some(0), not 2
        ");
        insta::assert_snapshot!(check_iterator(|| NoHint::<true>(0..2)), @"
        exact_size_hint, by size_hint: size_hint() gives (0, None), not (2, Some(2))
        ");
    }

    #[test]
    fn a_length_beyond_what_was_drained_only_seems_wrong() {
        assert_eq!(check_iterator(|| 0..1_000_000_u32), "sound");
    }
}
