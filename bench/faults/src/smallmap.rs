use ::smallmap::Map;

fn map_of_two() -> Map<char, ()> {
    Map::from_iter([('<', ()), ('>', ())])
}

fn assert_the_upper_bound_holds_after_one(mut iter: impl Iterator) {
    iter.next();
    assert!(iter.size_hint().1.is_none_or(|upper| upper >= iter.count()));
}

#[test]
fn the_hint_counts_the_current_page() {
    assert_the_upper_bound_holds_after_one(map_of_two().iter());
}

#[test]
fn the_mutable_hint_counts_the_current_page() {
    assert_the_upper_bound_holds_after_one(map_of_two().iter_mut());
}

#[test]
fn the_owning_hint_counts_the_current_page() {
    assert_the_upper_bound_holds_after_one(map_of_two().into_iter());
}
