use ::num_iter::range_inclusive;

#[test]
fn an_empty_inclusive_range_hints_at_no_items() {
    assert_eq!(range_inclusive(5, 1).size_hint().0, 0);
}
