use ::ordered_hash_map::OrderedHashMap;

#[test]
fn an_empty_map_differs_from_one_with_an_entry() {
    let mut map = OrderedHashMap::new();
    map.insert(1, "one");
    assert_ne!(OrderedHashMap::new(), map);
}
