use ::avl::AvlTreeMap;

#[test]
fn an_empty_map_differs_from_one_with_an_entry() {
    let mut map = AvlTreeMap::new();
    map.insert(1, "one");
    assert_ne!(AvlTreeMap::new(), map);
}
