use ::bit_array::BitArray;
use ::typenum::U4;

#[test]
fn the_owning_iterator_knows_its_length() {
    assert_eq!(BitArray::<u32, U4>::new().into_iter().len(), 4);
}
