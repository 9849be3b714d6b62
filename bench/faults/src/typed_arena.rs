use ::typed_arena::Arena;

#[test]
fn the_hint_shrinks_as_items_are_taken() {
    let mut arena = Arena::new();
    arena.alloc(1);
    let mut iter = arena.iter_mut();
    iter.next();
    assert_eq!(iter.size_hint().0, 0);
}
