//! Tests fixed-vec-deque 0.1.11 against its docs when the deque is empty or full. A failing test marks a fault.
//! Put this file at `tests/states.rs` in the crate, and run `cargo test --test states`.

extern crate fixed_vec_deque;

use fixed_vec_deque::FixedVecDeque;

type Deque = FixedVecDeque<[u32; 4]>;

// The zeros are evicted, which leaves [1, 2, 3, 4] with its front at slot `offset` of the ring.
fn full(offset: usize) -> Deque {
    (0..offset).map(|_| 0).chain(1..5).collect()
}

#[test]
fn remove_from_empty_returns_none() {
    assert_eq!(Deque::new().remove(0), None);
}

#[test]
fn remove_from_full_keeps_the_other_elements() {
    for offset in 0..4 {
        for index in 0..4 {
            let mut deque = full(offset);
            let mut expected = vec![1, 2, 3, 4];
            assert_eq!(deque.remove(index).copied(), Some(expected.remove(index)));
            assert_eq!(deque, expected, "offset {}, index {}", offset, index);
        }
    }
}

// The ends of the ring coincide both when it is empty and when it is full.
#[test]
fn as_mut_slices_tells_full_from_empty() {
    for offset in 0..4 {
        let mut deque = full(offset);
        let (front, back) = deque.as_mut_slices();
        for (element, addend) in front.iter_mut().chain(back).zip((10..).step_by(10)) {
            *element += addend;
        }
        assert_eq!(deque, [11, 22, 33, 44]);

        deque.truncate(0);
        let (front, back) = deque.as_mut_slices();
        assert!(front.is_empty() && back.is_empty());
    }
}

// Popped values stay in the ring, and must not be handed out again.
#[test]
fn back_mut_follows_the_back_until_empty() {
    let mut deque = full(2);
    for mut expected in (1..5).rev() {
        assert_eq!(deque.back_mut(), Some(&mut expected));
        deque.pop_back();
    }
    assert_eq!(deque.back_mut(), None);
}

#[test]
#[should_panic]
fn swap_on_empty_panics() {
    Deque::new().swap(0, 1);
}

#[test]
fn swap_on_full_exchanges_the_ends() {
    for offset in 0..4 {
        let mut deque = full(offset);
        deque.swap(0, 3);
        assert_eq!(deque, [4, 2, 3, 1]);
    }
}

// The docs allow a panic only for a length beyond the capacity.
#[test]
fn resize_empty_to_capacity_fills_it() {
    let mut deque = Deque::new();
    deque.resize(4, 9);
    assert_eq!(deque, [9, 9, 9, 9]);
}

#[test]
fn resize_full_to_its_own_length_changes_nothing() {
    let mut deque = full(0);
    deque.resize(4, 9);
    assert_eq!(deque, [1, 2, 3, 4]);
}
