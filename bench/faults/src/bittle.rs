use ::bittle::Bits;

#[test]
fn the_exact_size_iterator_over_ones_gives_an_exact_hint() {
    assert_eq!(0b101_u8.iter_ones().size_hint(), (2, Some(2)));
}
