use ::btree_vec::BTreeVec;

// The clone points into the original's leaves, so the original must neither shrink nor be dropped here.
#[test]
fn a_clone_keeps_its_items_when_the_original_changes() {
    let mut original = BTreeVec::<u8, 4>::create();
    (0..16).for_each(|item| original.push(item));
    let clone = original.clone();
    original.iter_mut().for_each(|item| *item = 99);
    assert_eq!(clone.iter().copied().collect::<Vec<_>>(), Vec::from_iter(0..16));
}
