use ::rbtree::RBTree;

#[test]
fn the_only_entry_is_also_the_last() {
    let mut tree = RBTree::new();
    tree.insert(2, "two");
    assert_eq!(tree.iter_mut().next_back(), Some((&2, &mut "two")));
}

#[test]
fn an_owning_iterator_gives_items_from_both_ends() {
    crate::in_child_process(|| {
        let mut iter = RBTree::from_iter([(1, 1), (2, 2), (3, 3)]).into_iter();
        assert_eq!([iter.next(), iter.next_back(), iter.next()], [Some((1, 1)), Some((3, 3)), Some((2, 2))]);
    });
}
