#[test]
fn an_empty_arc_list_has_no_last_item() {
    assert_eq!(::fral::Fral::<u8>::new().iter().last(), None);
}

#[test]
fn an_empty_rc_list_has_no_last_item() {
    assert_eq!(::fral::rc::Fral::<u8>::new().iter().last(), None);
}
