use ::linked_hash_set::LinkedHashSet;

#[test]
fn equal_sets_have_equal_hashes() {
    let a: LinkedHashSet<_> = [1, 2].into_iter().collect();
    let b: LinkedHashSet<_> = [2, 1].into_iter().collect();
    assert!(a != b || crate::hash_of(&a) == crate::hash_of(&b));
}
