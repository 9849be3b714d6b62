use ::unicode_bidi::utf16::Utf16CharIter;

#[test]
fn the_front_stops_at_what_the_back_has_taken() {
    let mut letters = Utf16CharIter::new(&[0x61]);
    assert_eq!([letters.next_back(), letters.next()], [Some('a'), None]);
}
