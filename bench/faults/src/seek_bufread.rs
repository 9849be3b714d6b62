use ::seek_bufread::BufReader;
use std::io::{Cursor, Seek, SeekFrom};

#[test]
fn a_seek_to_before_the_start_is_an_error() {
    let mut reader = BufReader::new(Cursor::new([5, 6, 7]));
    assert!(reader.seek(SeekFrom::Current(-1)).is_err());
}
