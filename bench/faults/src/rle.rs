use ::rle::{RleRun, merge_items};

#[test]
fn the_hint_counts_the_item_that_was_read_ahead() {
    let mut merged = merge_items([RleRun::new(5, 1), RleRun::new(15, 1)].into_iter());
    merged.next();
    assert_eq!(merged.size_hint().1, Some(merged.count()));
}
