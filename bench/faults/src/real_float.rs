use ::real_float::{Finite, NonNeg};
use std::cmp::Ordering;

#[test]
fn swapping_the_sides_reverses_the_order() {
    let negative = Finite::new(-0.0_f32);
    let zero = NonNeg::new(0.0_f32);
    assert_eq!(zero.partial_cmp(&negative), negative.partial_cmp(&zero).map(Ordering::reverse));
}
