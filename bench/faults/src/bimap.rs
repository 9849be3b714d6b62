use ::bimap::BiBTreeMap;

#[test]
fn a_left_range_knows_its_length() {
    let map = BiBTreeMap::from_iter([(1, 'a'), (2, 'b')]);
    assert_eq!(map.left_range(2..).len(), 1);
}

#[test]
fn a_right_range_knows_its_length() {
    let map = BiBTreeMap::from_iter([(1, 'a'), (2, 'b')]);
    assert_eq!(map.right_range('b'..).len(), 1);
}
