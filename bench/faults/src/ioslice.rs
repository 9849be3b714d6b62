use ::ioslice::{IoSlice, IoSliceMut};
use std::borrow::Borrow;

#[test]
fn an_io_slice_hashes_like_the_bytes_it_lends() {
    let slice: IoSlice = IoSlice::new(b"abc");
    let borrowed: &[u8] = slice.borrow();
    assert_eq!(crate::hash_of(&slice), crate::hash_of(borrowed));
}

#[test]
fn a_mutable_io_slice_hashes_like_the_bytes_it_lends() {
    let mut bytes = *b"abc";
    let slice: IoSliceMut = IoSliceMut::new(&mut bytes);
    let borrowed: &[u8] = slice.borrow();
    assert_eq!(crate::hash_of(&slice), crate::hash_of(borrowed));
}
