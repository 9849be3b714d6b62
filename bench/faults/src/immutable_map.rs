use ::immutable_map::TreeSet;

#[test]
fn the_size_hint_shrinks_as_items_are_taken() {
    let set = TreeSet::new().insert(1).insert(2);
    let mut iter = set.iter();
    iter.next();
    assert_eq!(iter.size_hint(), (1, Some(1)));
}

#[test]
fn the_length_of_a_reverse_iterator_shrinks_as_items_are_taken() {
    let set = TreeSet::new().insert(1).insert(2);
    let mut iter = set.rev_iter();
    iter.next();
    assert_eq!(iter.len(), 1);
}
