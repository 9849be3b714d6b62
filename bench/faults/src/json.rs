use ::json::object::Object;

#[test]
fn the_entry_iterator_hints_at_its_exact_length() {
    let mut object = Object::new();
    object.insert("a", 1.into());
    assert_eq!(object.iter().size_hint(), (1, Some(1)));
}

#[test]
fn the_mutable_entry_iterator_hints_at_its_exact_length() {
    let mut object = Object::new();
    object.insert("a", 1.into());
    assert_eq!(object.iter_mut().size_hint(), (1, Some(1)));
}
