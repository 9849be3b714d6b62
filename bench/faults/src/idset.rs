use ::idset::{KeySet, KeyVec};

#[test]
fn a_set_iterator_has_no_items_after_nth_passes_the_end() {
    let set = KeySet::<u32, char>::new();
    let mut iter = set.iter_kv();
    assert_eq!(iter.nth(1), None);
    assert_eq!(iter.size_hint(), (0, Some(0)));
}

#[test]
fn a_used_up_set_iterator_has_no_last_item() {
    let mut set = KeySet::<u32, char>::new();
    set.get_or_intern('a');
    let mut iter = set.iter_kv();
    iter.next();
    assert_eq!(iter.last(), None);
}

#[test]
fn a_vec_iterator_has_no_items_after_nth_passes_the_end() {
    let vec = KeyVec::<u32, char>::new();
    let mut iter = vec.iter_kv();
    assert_eq!(iter.nth(1), None);
    assert_eq!(iter.size_hint(), (0, Some(0)));
}

#[test]
fn a_used_up_vec_iterator_has_no_last_item() {
    let mut vec = KeyVec::<u32, char>::new();
    vec.push('a');
    let mut iter = vec.iter_kv();
    iter.next();
    assert_eq!(iter.last(), None);
}
