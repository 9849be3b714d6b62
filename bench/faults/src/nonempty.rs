use ::nonempty::NonEmpty;

#[test]
fn the_iterator_hints_at_its_exact_length() {
    assert_eq!(NonEmpty::new(1).iter().size_hint(), (1, Some(1)));
}
