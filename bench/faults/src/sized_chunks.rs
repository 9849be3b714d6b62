use ::sized_chunks::{Chunk, InlineArray};
use std::borrow::Borrow;

#[test]
fn an_inline_array_hashes_like_the_slice_it_lends() {
    let mut array = InlineArray::<u32, [usize; 4]>::new();
    array.push(1);
    let borrowed: &[u32] = array.borrow();
    assert_eq!(crate::hash_of(&array), crate::hash_of(borrowed));
}

#[test]
fn a_chunk_hashes_like_the_slice_it_lends() {
    let chunk = Chunk::<u32, 4>::unit(1);
    let borrowed: &[u32] = chunk.borrow();
    assert_eq!(crate::hash_of(&chunk), crate::hash_of(borrowed));
}
