use ::btreemultimap::BTreeMultiMap;

#[test]
fn iter_hints_at_values_and_not_at_keys() {
    let map = BTreeMultiMap::from_iter([(1, 'a'), (1, 'b')]);
    assert_eq!(map.iter().size_hint(), (2, Some(2)));
}

#[test]
fn iter_gives_the_last_entry_from_the_back_after_next() {
    let map = BTreeMultiMap::from_iter([(1, 'a'), (1, 'b'), (2, 'c')]);
    let mut iter = map.iter();
    iter.next();
    assert_eq!((iter.clone().last(), iter.next_back()), (Some((&2, &'c')), Some((&2, &'c'))));
}

#[test]
fn iter_mut_hints_at_values_and_not_at_keys() {
    let mut map = BTreeMultiMap::from_iter([(1, 'a'), (1, 'b')]);
    assert!(map.iter_mut().size_hint().1.is_none_or(|most| most >= 2));
}

#[test]
fn iter_mut_gives_the_last_entry_from_the_back_after_next() {
    let mut map = BTreeMultiMap::from_iter([(1, 'a'), (1, 'b'), (2, 'c')]);
    let mut iter = map.iter_mut();
    iter.next();
    assert_eq!(iter.next_back(), Some((&2, &mut 'c')));
}

#[test]
fn last_of_iter_mut_is_the_last_entry_after_next() {
    let mut map = BTreeMultiMap::from_iter([(1, 'a'), (1, 'b'), (2, 'c')]);
    let mut iter = map.iter_mut();
    iter.next();
    assert_eq!(iter.last(), Some((&2, &mut 'c')));
}
