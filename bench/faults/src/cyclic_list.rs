use ::cyclic_list::List;

#[test]
fn clone_from_copies_a_longer_list() {
    let source = List::from_iter(0..5);
    let mut target = List::new();
    target.clone_from(&source);
    assert_eq!(target, source);
}
