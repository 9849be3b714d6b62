use ::rustc_hex::{FromHexIter, ToHexIter};

#[test]
fn the_hint_counts_the_second_digit_of_a_byte() {
    let mut digits = ToHexIter::new([0_u8].iter());
    digits.next();
    assert_eq!(digits.size_hint().1, Some(digits.count()));
}

#[test]
fn the_hint_counts_the_error_for_an_odd_length() {
    let bytes = FromHexIter::new("666");
    assert_eq!(bytes.size_hint().1, Some(bytes.count()));
}
