use ::tst::TSTMap;

fn map_of_four() -> TSTMap<u8> {
    TSTMap::from_iter([("abc", 1), ("abcd", 1), ("abce", 1), ("b", 1)])
}

#[test]
fn a_spent_prefix_iterator_hints_at_no_items() {
    let map = map_of_four();
    let mut iter = map.prefix_iter("abc");
    iter.by_ref().for_each(drop);
    assert_eq!(iter.size_hint().0, 0);
}

#[test]
fn a_spent_mutable_prefix_iterator_hints_at_no_items() {
    let mut map = map_of_four();
    let mut iter = map.prefix_iter_mut("abc");
    iter.by_ref().for_each(drop);
    assert_eq!(iter.size_hint().0, 0);
}
