use ::lexical_sort::iter::iterate_lexical_char;

#[test]
fn nth_past_the_end_uses_up_the_iterator() {
    let mut iter = iterate_lexical_char('a');
    assert_eq!(iter.nth(1), None);
    assert_eq!(iter.size_hint(), (0, Some(0)));
}

#[test]
fn next_back_gives_the_last_letter_of_a_transliteration() {
    assert_eq!(iterate_lexical_char('æ').next_back(), Some('e'));
}
