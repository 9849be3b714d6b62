use ::multi_reader::MultiReader;
use std::io::Read;

#[test]
fn a_read_into_an_empty_buffer_loses_no_bytes() {
    let mut reader = MultiReader::new([&b"abc"[..]].into_iter());
    assert_eq!(reader.read(&mut []).unwrap(), 0);
    assert_eq!(std::io::read_to_string(reader).unwrap(), "abc");
}
