//! `DoubleEndedIterator`: both ends take from the same items, and the iterator is done when they meet.

use super::walk::{End, Take, Walk};
use crate::log::{Checked, Law};
use ctxcov_protocol::standard_traits::StandardTrait::DoubleEndedIterator;

const NEXT_BACK: Law = Law {
    name: "next_back",
    rule: "`next_back` must give the last of the items that are left, and none that the front has taken.",
    traits: &[DoubleEndedIterator],
};
const NTH_BACK: Law = Law {
    name: "nth_back",
    rule: "`nth_back(n)` must drop n items from the back and give the next, or else use them all up and give `None`.",
    traits: &[DoubleEndedIterator],
};
const RFOLD: Law = Law {
    name: "rfold",
    rule: "`rfold` must visit the items that are left, from the last to the first.",
    traits: &[DoubleEndedIterator],
};

pub fn next_back(walk: &mut Walk) -> Checked {
    let take = Take { law: &NEXT_BACK, method: "next_back", end: End::Back, skipped: None };
    walk.take(take, |iterator| iterator.next_back())
}

pub fn nth_back(walk: &mut Walk, skipped: usize) -> Checked {
    let take = Take { law: &NTH_BACK, method: "nth_back", end: End::Back, skipped: Some(skipped) };
    walk.take(take, |iterator| iterator.nth_back(skipped))
}

pub fn rfold(walk: &mut Walk) -> Checked {
    walk.fold(&RFOLD, "rfold", End::Back)
}

#[cfg(test)]
mod tests {
    use crate::test_support::check_iterator;
    use std::ops::Range;

    #[test]
    fn ends_that_cross_are_a_breach() {
        struct Crosses(Range<u32>, Range<u32>);
        impl Iterator for Crosses {
            type Item = u32;
            fn next(&mut self) -> Option<u32> {
                self.0.next()
            }
        }
        impl DoubleEndedIterator for Crosses {
            fn next_back(&mut self) -> Option<u32> {
                self.1.next_back()
            }
        }
        insta::assert_snapshot!(check_iterator(|| Crosses(0..2, 0..2)), @"
        next, by next_back: next(), next_back(), next() gives Some(1), not None
        rfold, by rfold: next(), rfold(..) gives at least [1, 0], not [1]
        next, by nth_back: nth_back(1), next() gives Some(0), not None
        ");
    }

    #[test]
    fn long_items_that_start_alike_are_said_to_differ() {
        struct FrontOnly(Range<u32>);
        impl Iterator for FrontOnly {
            type Item = ([u8; 40], u32);
            fn next(&mut self) -> Option<Self::Item> {
                self.0.next().map(|number| ([0; 40], number))
            }
        }
        impl DoubleEndedIterator for FrontOnly {
            fn next_back(&mut self) -> Option<Self::Item> {
                self.next()
            }
        }
        let breaches = check_iterator(|| FrontOnly(0..2));
        assert!(breaches.contains("…), which differs in a part that is not shown"), "{breaches}");
    }

    #[test]
    fn an_iterator_that_starts_again_after_its_ends_have_met_only_seems_wrong() {
        struct Restarts(Range<u32>);
        impl Restarts {
            fn or_restart(&mut self, item: Option<u32>) -> Option<u32> {
                if item.is_none() {
                    self.0 = 0..3;
                }
                item
            }
        }
        impl Iterator for Restarts {
            type Item = u32;
            fn next(&mut self) -> Option<u32> {
                let item = self.0.next();
                self.or_restart(item)
            }
        }
        impl DoubleEndedIterator for Restarts {
            fn next_back(&mut self) -> Option<u32> {
                let item = self.0.next_back();
                self.or_restart(item)
            }
        }
        assert_eq!(check_iterator(|| Restarts(0..3)), "sound");
    }

    #[test]
    fn the_standard_librarys_iterators_are_sound_at_every_short_length() {
        for length in 0..7 {
            let text = &"aé\nc d\n"[..length + usize::from(length > 1)];
            assert_eq!(check_iterator(|| 0..length), "sound");
            assert_eq!(check_iterator(|| text.chars()), "sound");
            assert_eq!(check_iterator(|| text.as_bytes().chunks(2)), "sound");
            assert_eq!(check_iterator(|| (0..length).chain(0..2).step_by(2)), "sound");
            assert_eq!(check_iterator(|| std::collections::BTreeSet::from_iter(0..length).into_iter()), "sound");
        }
    }
}
