use ::partitions::PartitionVec;

#[test]
fn equality_is_symmetric() {
    let apart = PartitionVec::from(vec![0, 0]);
    let mut joined = apart.clone();
    joined.union(0, 1);
    assert_eq!(apart == joined, joined == apart);
}

#[test]
fn the_last_set_is_the_same_from_either_end() {
    let mut elements = PartitionVec::from(vec!['a', 'b', 'c']);
    elements.union(0, 2);
    let forwards: Vec<_> = elements.all_sets().map(Iterator::count).collect();
    let last = elements.all_sets().next_back().map(Iterator::count);
    assert_eq!(last, forwards.last().copied());
}

#[test]
fn the_last_mutable_set_is_the_same_from_either_end() {
    let mut elements = PartitionVec::from(vec!['a', 'b', 'c']);
    elements.union(0, 2);
    let forwards: Vec<_> = elements.all_sets_mut().map(Iterator::count).collect();
    let last = elements.all_sets_mut().next_back().map(Iterator::count);
    assert_eq!(last, forwards.last().copied());
}
