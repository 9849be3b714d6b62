//! `FusedIterator`: once the iterator has ended, it stays so. [`Walk::take`](super::walk::Walk::take) checks this.

use crate::log::Law;
use ctxcov_protocol::standard_traits::StandardTrait::FusedIterator;

pub const FUSED: Law = Law {
    name: "fused",
    rule: "A `FusedIterator` that has given `None` must give `None` ever after.",
    traits: &[FusedIterator],
};

#[cfg(test)]
mod tests {
    use crate::test_support::check_iterator;
    use std::iter::FusedIterator;

    /// Gives two items and then `None`, over and over.
    struct Restarts<const CLAIMS_TO_BE_FUSED: bool>(u32);

    impl<const CLAIMS_TO_BE_FUSED: bool> Iterator for Restarts<CLAIMS_TO_BE_FUSED> {
        type Item = u32;
        fn next(&mut self) -> Option<u32> {
            self.0 = (self.0 + 1) % 3;
            (self.0 > 0).then_some(self.0)
        }
    }

    impl FusedIterator for Restarts<true> {}

    #[test]
    fn starting_again_is_a_breach_only_for_an_iterator_that_claims_to_be_fused() {
        insta::assert_snapshot!(check_iterator(|| Restarts::<true>(0)), @"
        fused, by next: next() × 3, next() gives Some(1), not None
        ");
        assert_eq!(check_iterator(|| Restarts::<false>(0)), "sound");
    }
}
