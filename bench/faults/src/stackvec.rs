use ::stackvec::StackVec;

#[test]
fn the_back_gives_an_item_only_once() {
    let mut iter = StackVec::from([7_u8]).into_iter();
    assert_eq!([iter.next_back(), iter.next_back()], [Some(7), None]);
}
