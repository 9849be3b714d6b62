use ::double_ended_peekable::DoubleEndedPeekableExt;

#[test]
fn a_peek_at_the_end_adds_nothing_to_the_hint() {
    let mut iter = std::iter::empty::<u8>().double_ended_peekable();
    assert_eq!(iter.peek_back(), None);
    assert_eq!(iter.size_hint().0, 0);
}
