use ::fixedvec::FixedVec;

#[test]
fn equal_vectors_hash_alike_whatever_their_spare_room() {
    let (mut small, mut large) = ([0_u8; 1], [0_u8; 2]);
    let (a, b) = (FixedVec::new(&mut small), FixedVec::new(&mut large));
    assert_eq!(a, b);
    assert_eq!(crate::hash_of(&a), crate::hash_of(&b));
}
