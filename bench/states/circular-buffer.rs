//! Tests that `fill_spare` leaves a full buffer alone, as its docs promise.
//! Put this file at `src/states_test.rs` in circular-buffer 2.0.1,
//! and add `#[cfg(test)] mod states_test;` to `src/lib.rs`.

use crate::FixedCircularBuffer;

// A push into a full buffer evicts the front, so one push too many would lose an element silently.
#[test]
fn fill_spare_leaves_a_full_buffer_alone() {
    let mut buf = FixedCircularBuffer::<u32, 3>::from([1, 2, 3]);
    buf.fill_spare(9);
    assert_eq!(buf, [1, 2, 3]);
}
