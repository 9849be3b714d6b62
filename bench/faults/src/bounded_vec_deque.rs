use ::bounded_vec_deque::BoundedVecDeque;

#[test]
fn append_hints_at_the_items_that_it_displaces() {
    let mut full = BoundedVecDeque::from_iter([1, 2], 2);
    let mut more = BoundedVecDeque::from_iter([3, 4], 2);
    let displaced = full.append(&mut more);
    let hint = displaced.size_hint();
    assert_eq!(displaced.count(), 2);
    assert_eq!(hint, (2, Some(2)));
}
