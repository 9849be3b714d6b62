use ::array_tool::string::GraphemeBytesIter;

#[test]
fn an_exact_size_iterator_gives_an_exact_hint() {
    assert_eq!(GraphemeBytesIter::new("ab").size_hint(), (2, Some(2)));
}

#[test]
fn len_counts_only_the_graphemes_that_are_left() {
    let mut iter = GraphemeBytesIter::new("ab");
    iter.next();
    assert_eq!(iter.len(), 1);
}
