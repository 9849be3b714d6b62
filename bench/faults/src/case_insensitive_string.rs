use ::case_insensitive_string::CaseInsensitiveString;
use std::borrow::Borrow;

#[test]
fn a_string_hashes_like_the_str_that_it_lends() {
    let string = CaseInsensitiveString::from("goodbye");
    assert_eq!(crate::hash_of(&string), crate::hash_of::<str>(string.borrow()));
}
