use ::segment_tree::SegmentPoint;
use ::segment_tree::ops::Add;

#[test]
fn trees_with_different_values_are_unequal() {
    assert!(SegmentPoint::build(vec![1], Add) != SegmentPoint::build(vec![2], Add));
}
