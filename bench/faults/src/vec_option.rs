use ::vec_option::VecOption;

#[test]
fn the_mutable_iterator_gives_every_item() {
    let mut vector = VecOption::from_iter([Some(1); 16]);
    assert_eq!(vector.iter_mut().count(), 16);
}

#[test]
fn next_gives_nothing_after_nth_past_the_end() {
    crate::in_child_process(|| {
        let vector = VecOption::from_iter([Some(10)]);
        let mut iter = vector.iter();
        assert_eq!([iter.nth(1), iter.next()], [None, None]);
    });
}
