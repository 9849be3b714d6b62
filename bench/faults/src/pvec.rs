use ::pvec::PVec;
use ::pvec::core::RbVec;

#[test]
fn a_clone_equals_its_original() {
    let vector = PVec::<u8>::new();
    assert_eq!(vector.clone(), vector);
}

#[test]
fn the_back_has_items_after_one_is_taken_from_the_front() {
    let mut vector = RbVec::new();
    (0..32).for_each(|item| vector.push(item));
    let mut iter = vector.into_iter();
    iter.next();
    assert_eq!(iter.next_back(), Some(31));
}
