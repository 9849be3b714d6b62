use ::bv::{BitVec, bit_vec};
use std::cmp::Ordering;

#[test]
fn unequal_vectors_do_not_compare_as_equal() {
    let (long, short): (BitVec, BitVec) = (bit_vec![true, true, false], bit_vec![true, true]);
    assert_ne!(long, short);
    assert_ne!(long.partial_cmp(&short), Some(Ordering::Equal));
}
