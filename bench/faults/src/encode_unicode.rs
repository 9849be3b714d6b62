use ::encode_unicode::{SliceExt, Utf8Char, Utf16Char};
use std::borrow::Borrow;

#[test]
fn a_bad_byte_has_the_same_offset_from_either_end() {
    let offsets: Vec<_> = b"ab\x80".utf8char_indices().rev().map(|(offset, ..)| offset).collect();
    assert_eq!(offsets, [2, 1, 0]);
}

#[test]
fn a_utf8_char_hashes_like_the_bytes_that_it_lends() {
    let letter = Utf8Char::from('a');
    assert_eq!(crate::hash_of(&letter), crate::hash_of::<[u8]>(letter.borrow()));
}

#[test]
fn a_utf8_char_hashes_like_the_text_that_it_lends() {
    let letter = Utf8Char::from('a');
    assert_eq!(crate::hash_of(&letter), crate::hash_of::<str>(letter.borrow()));
}

#[test]
fn a_utf16_char_hashes_like_the_units_that_it_lends() {
    let letter = Utf16Char::from('a');
    assert_eq!(crate::hash_of(&letter), crate::hash_of::<[u16]>(letter.borrow()));
}
