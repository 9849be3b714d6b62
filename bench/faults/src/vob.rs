use ::vob::Vob;

#[test]
fn a_spent_iterator_counts_no_unset_bits() {
    let bits = Vob::from_elem(true, 1);
    let mut unset = bits.iter_unset_bits(..);
    unset.next();
    assert_eq!(unset.count(), 0);
}
