use ::hamt_rs::HamtMap;

#[test]
fn the_hint_counts_only_the_entries_that_are_left() {
    let map = HamtMap::<u8, u8>::new().plus(1, 1).plus(2, 2);
    let mut iter = map.iter();
    iter.next();
    assert!(iter.size_hint().0 <= iter.count());
}
