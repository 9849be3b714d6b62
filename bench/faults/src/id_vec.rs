use ::id_vec::IdVec;

#[test]
fn a_finished_iterator_hints_at_no_items() {
    let vec = IdVec::from_vec(vec![1]);
    let mut iter = vec.iter();
    iter.by_ref().for_each(drop);
    assert_eq!(iter.size_hint().0, 0);
}

#[test]
fn a_finished_owned_id_iterator_hints_at_no_items() {
    let mut ids = IdVec::from_vec(vec![1]).get_ids();
    ids.by_ref().for_each(drop);
    assert_eq!(ids.size_hint().0, 0);
}
