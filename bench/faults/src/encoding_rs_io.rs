use ::encoding_rs_io::DecodeReaderBytes;
use std::io::Read;

#[test]
fn reads_of_one_byte_give_the_whole_of_a_final_replacement_character() {
    let mut reader = DecodeReaderBytes::new(&b"\xff\xfea\0\0"[..]);
    let (mut byte, mut bytes) = ([0], Vec::new());
    while reader.read(&mut byte).unwrap() == 1 {
        bytes.push(byte[0]);
    }
    assert_eq!(bytes, "a\u{fffd}".as_bytes());
}
