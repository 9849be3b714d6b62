use ::json_number::Number;
use std::borrow::Borrow;

#[test]
fn a_number_hashes_like_the_str_it_lends() {
    let number = Number::new("-1").unwrap();
    let borrowed: &str = number.borrow();
    assert_eq!(crate::hash_of(number), crate::hash_of(borrowed));
}
