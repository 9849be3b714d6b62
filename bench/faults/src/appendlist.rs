use ::appendlist::AppendList;

#[test]
fn an_iterator_that_has_ended_hints_at_no_items() {
    let list = AppendList::<u8>::new();
    let mut iter = list.iter();
    assert_eq!(iter.next(), None);
    assert_eq!(iter.size_hint().0, 0);
}
