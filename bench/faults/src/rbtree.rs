use ::rbtree::RBTree;

#[test]
fn the_only_entry_is_also_the_last() {
    let mut tree = RBTree::new();
    tree.insert(2, "two");
    assert_eq!(tree.iter_mut().next_back(), Some((&2, &mut "two")));
}

// Taking from both ends crashes, so the calls are made in a process of their own.
#[test]
fn an_owning_iterator_gives_items_from_both_ends() {
    const IN_CHILD: &str = "RBTREE_IN_CHILD";
    if std::env::var_os(IN_CHILD).is_some() {
        let mut iter = RBTree::from_iter([(1, 1), (2, 2), (3, 3)]).into_iter();
        assert_eq!([iter.next(), iter.next_back(), iter.next()], [Some((1, 1)), Some((3, 3)), Some((2, 2))]);
        return;
    }
    let mut child = std::process::Command::new(std::env::current_exe().unwrap());
    child.arg("an_owning_iterator_gives_items_from_both_ends").env(IN_CHILD, "1");
    let status = child.output().unwrap().status;
    assert!(status.success(), "{status}");
}
