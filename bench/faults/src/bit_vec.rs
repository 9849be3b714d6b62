use ::bit_vec::BitVec;

#[test]
fn the_owning_iterator_knows_its_length() {
    assert_eq!(BitVec::from_elem(4, true).into_iter().len(), 4);
}
