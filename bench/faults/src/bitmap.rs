use ::bitmap::{Bitmap, OneBit};

#[test]
fn the_hint_counts_only_the_slices_that_are_left() {
    let bitmap = Bitmap::<Vec<usize>, OneBit>::from_storage(2, (), vec![0]).unwrap();
    let mut iter = bitmap.iter();
    iter.next();
    assert!(iter.size_hint().0 <= iter.count());
}
