use ::buffer_redux::BufReader;
use std::io::{BufRead, Read};

#[test]
fn a_read_of_no_bytes_keeps_the_buffered_bytes() {
    let mut reader = BufReader::new(&b"abc"[..]);
    reader.fill_buf().unwrap();
    let mut rest = reader.unbuffer();
    assert_eq!(rest.read(&mut []).unwrap(), 0);
    assert_eq!(std::io::read_to_string(rest).unwrap(), "abc");
}
