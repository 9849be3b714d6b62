use ::disjoint::DisjointSet;

#[test]
fn separate_elements_differ_from_joined_ones() {
    let mut joined = DisjointSet::with_len(2);
    joined.join(0, 1);
    assert_ne!(DisjointSet::with_len(2), joined);
}
