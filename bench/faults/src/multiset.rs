use ::multiset::HashMultiSet;

#[test]
fn equality_is_symmetric_after_remove_all() {
    let full: HashMultiSet<_> = [5].into_iter().collect();
    let mut emptied = full.clone();
    emptied.remove_all(&5);
    assert_eq!(emptied == full, full == emptied);
}
