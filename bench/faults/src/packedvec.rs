use ::packedvec::PackedVec;

#[test]
fn a_spent_iterator_hints_at_no_items() {
    let packed = PackedVec::<u16>::new(vec![]);
    let mut iter = packed.iter();
    iter.next();
    assert_eq!(iter.size_hint(), (0, Some(0)));
}
