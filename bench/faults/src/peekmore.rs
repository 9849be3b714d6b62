use ::peekmore::PeekMore;

#[test]
fn len_gives_the_number_of_items() {
    assert_eq!([1, 2].iter().peekmore().len(), 2);
}
