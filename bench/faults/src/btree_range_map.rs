use ::btree_range_map::AnyRange;

#[test]
fn equal_ranges_hash_alike_with_or_without_a_lower_bound() {
    let (open, closed) = (AnyRange::from(..10_u8), AnyRange::from(0..10_u8));
    assert_eq!(open, closed);
    assert_eq!(crate::hash_of(&open), crate::hash_of(&closed));
}
