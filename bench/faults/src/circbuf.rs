use ::circbuf::CircBuf;
use std::io::{Read, Write};

#[test]
fn a_read_into_an_empty_slice_gives_no_bytes() {
    let mut buffer = CircBuf::new();
    buffer.write_all(b"a").unwrap();
    assert_eq!(buffer.read(&mut []).unwrap(), 0);
}

#[test]
fn a_peek_into_an_empty_slice_gives_no_bytes() {
    let mut buffer = CircBuf::new();
    buffer.write_all(b"a").unwrap();
    assert_eq!(buffer.reader_peek().read(&mut []).unwrap(), 0);
}
