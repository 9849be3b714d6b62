use ::tiny_vec::TinyVec;

#[test]
fn nth_past_the_end_uses_up_the_items() {
    let mut iter = TinyVec::<u8, 8>::from_array([0, 1, 2]).into_iter();
    iter.nth(7);
    assert_eq!(iter.next(), None);
}
