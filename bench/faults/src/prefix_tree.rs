use ::prefix_tree::{PrefixMap, PrefixSet};

fn map_of_one() -> PrefixMap<u8, i32> {
    let mut map = PrefixMap::new();
    map.insert("a", 42);
    map
}

#[test]
fn an_emptied_map_hints_at_no_items() {
    let mut map = map_of_one();
    map.remove("a");
    assert_eq!(map.iter().size_hint(), (0, Some(0)));
}

#[test]
fn an_emptied_map_differs_from_one_with_an_entry() {
    let mut map = map_of_one();
    map.remove("a");
    assert_ne!(map, map_of_one());
}

#[test]
fn the_keys_hint_at_their_exact_number() {
    assert_eq!(map_of_one().keys().size_hint(), (1, Some(1)));
}

#[test]
fn the_values_hint_at_their_exact_number() {
    assert_eq!(map_of_one().values().size_hint(), (1, Some(1)));
}

#[test]
fn a_set_hints_at_its_exact_size() {
    let mut set = PrefixSet::<u8>::new();
    set.insert("a");
    assert_eq!(set.iter().size_hint(), (1, Some(1)));
}
