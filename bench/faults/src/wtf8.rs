use ::wtf8::Wtf8;

#[test]
fn the_hint_counts_the_second_half_of_a_pair() {
    let mut units = Wtf8::from_str("\u{1f4a9}").to_ill_formed_utf16();
    units.next();
    assert_eq!(units.size_hint().1, Some(units.count()));
}
