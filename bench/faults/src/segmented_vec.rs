use ::segmented_vec::SegmentedVec;

fn one_two_three() -> SegmentedVec<u8> {
    SegmentedVec::from_iter([1, 2, 3])
}

#[test]
fn a_window_far_past_the_end_is_none() {
    assert!(one_two_three().windows(1).nth(usize::MAX).is_none());
}

#[test]
fn a_chunk_far_past_the_end_is_none() {
    assert!(one_two_three().chunks_exact(1).nth(usize::MAX).is_none());
}

#[test]
fn the_only_window_is_also_the_last() {
    let vector = SegmentedVec::from_iter([1]);
    assert!(vector.windows(1).next_back().is_some());
}

#[test]
fn the_last_chunk_from_the_right_is_the_short_one() {
    let vector = one_two_three();
    assert_eq!(vector.rchunks(2).next_back().map(|chunk| chunk.len()), Some(1));
}
