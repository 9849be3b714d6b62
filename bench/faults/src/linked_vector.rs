use ::linked_vector::LinkedVector;

#[test]
#[allow(clippy::double_ended_iterator_last, reason = "`last` is the call under test")]
fn last_skips_an_item_taken_from_the_back() {
    let list = LinkedVector::from([1, 2, 3]);
    let mut iter = list.iter();
    iter.next_back();
    assert_eq!(iter.last(), Some(&2));
}

#[test]
#[allow(clippy::double_ended_iterator_last, reason = "`last` is the call under test")]
fn mutable_last_skips_an_item_taken_from_the_back() {
    let mut list = LinkedVector::from([1, 2, 3]);
    let mut iter = list.iter_mut();
    iter.next_back();
    assert_eq!(iter.last(), Some(&mut 2));
}
