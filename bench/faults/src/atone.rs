use ::atone::Vc;

#[test]
fn equal_vectors_hash_alike_while_one_is_growing() {
    let mut vector = Vc::new();
    for item in 0..40 {
        vector.push(item);
        let clone = vector.clone();
        assert_eq!(vector, clone);
        assert_eq!(crate::hash_of(&vector), crate::hash_of(&clone));
    }
}
