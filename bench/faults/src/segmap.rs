use ::segmap::SegmentMap;

#[test]
fn maps_that_differ_are_not_ordered_as_equal() {
    let [long, short] = [2..5, 2..3].map(|range| {
        let mut map = SegmentMap::new();
        map.set(range, true);
        map
    });
    assert_eq!(long.cmp(&short).is_eq(), long == short);
}
