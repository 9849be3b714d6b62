//! `Iterator`: each provided method must give what calls of `next` would.

use super::walk::{End, Take, Walk, are_same, show_option};
use crate::log::{Check, Checked, Effect, Law};
use ctxcov_protocol::standard_traits::StandardTrait::{Clone, Iterator};

const NEXT: Law = Law {
    name: "next",
    rule: "`next` must give the items that are left, whatever was called before it.",
    traits: &[Iterator],
};
const SIZE_HINT: Law = Law {
    name: "size_hint",
    rule: "The number of items that are left must lie within the bounds that `size_hint` gives.",
    traits: &[Iterator],
};
const NTH: Law = Law {
    name: "nth",
    rule: "`nth(n)` must drop n of the items that are left and give the next, or else use them all up and give `None`.",
    traits: &[Iterator],
};
const COUNT: Law =
    Law { name: "count", rule: "`count` must give the number of items that are left.", traits: &[Iterator] };
const LAST: Law = Law { name: "last", rule: "`last` must give the last item that `next` would.", traits: &[Iterator] };
const FOLD: Law =
    Law { name: "fold", rule: "`fold` must visit the items that `next` would, in that order.", traits: &[Iterator] };
const CLONE: Law = Law {
    name: "iterator_clone",
    rule: "The clone of an iterator must give the items that the original has left.",
    traits: &[Clone],
};

pub fn next(walk: &mut Walk) -> Checked {
    walk.take(Take { law: &NEXT, method: "next", end: End::Front, skipped: None }, |iterator| iterator.next())
}

pub fn nth(walk: &mut Walk, skipped: usize) -> Checked {
    let take = Take { law: &NTH, method: "nth", end: End::Front, skipped: Some(skipped) };
    walk.take(take, |iterator| iterator.nth(skipped))
}

pub fn size_hint(walk: &mut Walk) -> Checked {
    let left = walk.remaining.len();
    let is_complete = walk.reference.is_complete;
    let expected = if is_complete { format!("bounds around {left}") } else { format!("no upper bound below {left}") };
    walk.ask(&SIZE_HINT, "size_hint", expected, |iterator| {
        let (lower, upper) = iterator.size_hint();
        let is_wrong = (is_complete && lower > left) || upper.is_some_and(|upper| upper < left);
        is_wrong.then(|| format!("({lower}, {upper:?})"))
    })
}

pub fn count(walk: &mut Walk) -> Checked {
    let left = walk.remaining.len();
    walk.ask(&COUNT, "count", left.to_string(), |iterator| {
        let count = iterator.count();
        (count != left).then(|| count.to_string())
    })
}

pub fn last(walk: &mut Walk) -> Checked {
    let expected = walk.remaining.last();
    walk.ask(&LAST, "last", show_option(expected), |iterator| {
        let last = iterator.last();
        (!are_same(expected, last.as_ref())).then(|| show_option(last.as_ref()))
    })
}

pub fn fold(walk: &mut Walk) -> Checked {
    walk.fold(&FOLD, "fold", End::Front)
}

/// The later calls show whether the clone is right.
pub fn go_on_with_clone(walk: &mut Walk) -> Checked {
    let call = "clone()".to_owned();
    walk.log.start(Check { law: &CLONE, method: "clone", call, effect: Effect::Moves, expected: "a clone".to_owned() });
    walk.iterator.replace_with_clone();
    walk.log.finish(None)
}

#[cfg(test)]
mod tests {
    use crate::test_support::check_iterator;
    use std::ops::Range;

    /// An iterator over a range, with these methods of its own.
    macro_rules! range_with {
        ($range:expr, $($methods:item),*) => {{
            struct Numbers(Range<u32>);
            impl Iterator for Numbers {
                type Item = u32;
                fn next(&mut self) -> Option<u32> {
                    self.0.next()
                }
                $($methods)*
            }
            check_iterator(|| Numbers($range))
        }};
    }

    #[test]
    fn a_size_hint_that_does_not_shrink_is_one_breach() {
        let breaches = range_with!(
            0..3,
            fn size_hint(&self) -> (usize, Option<usize>) {
                (3, Some(3))
            }
        );
        insta::assert_snapshot!(breaches, @"
        size_hint, by size_hint: next(), size_hint() gives (3, Some(3)), not bounds around 2
        ");
    }

    #[test]
    fn an_nth_that_leaves_items_or_overflows_is_a_breach() {
        let leaves_items = range_with!(
            0..3,
            fn nth(&mut self, n: usize) -> Option<u32> {
                if n < self.0.len() { self.0.nth(n) } else { None }
            }
        );
        insta::assert_snapshot!(leaves_items, @"next, by nth: nth(3), next() gives Some(0), not None");
        let overflows = range_with!(
            0..3,
            fn nth(&mut self, n: usize) -> Option<u32> {
                self.0.start = (self.0.start as usize + n).min(3) as u32;
                self.next()
            }
        );
        insta::assert_snapshot!(overflows, @"nth, by nth: next(), nth(usize::MAX) gives a panic: attempt to add with overflow, not None");
    }

    #[test]
    fn count_last_and_fold_must_start_where_next_left_off() {
        let breaches = range_with!(
            0..3,
            fn count(self) -> usize {
                self.0.end as usize
            },
            fn last(self) -> Option<u32> {
                Some(self.0.end - 1)
            },
            fn fold<B, F: FnMut(B, u32) -> B>(self, start: B, each: F) -> B {
                (0..u32::MAX).fold(start, each)
            }
        );
        insta::assert_snapshot!(breaches, @"
        fold, by fold: fold(..) gives at least [0, 1, 2, 3], not [0, 1, 2]
        count, by count: next(), count() gives 3, not 2
        last, by last: next() × 3, last() gives Some(2), not None
        ");
    }

    #[test]
    fn a_clone_that_starts_again_is_a_breach() {
        struct Rewinds(Range<u32>);
        impl Clone for Rewinds {
            fn clone(&self) -> Self {
                Self(0..self.0.end)
            }
        }
        impl Iterator for Rewinds {
            type Item = u32;
            fn next(&mut self) -> Option<u32> {
                self.0.next()
            }
        }
        insta::assert_snapshot!(check_iterator(|| Rewinds(0..2)), @"
        next, by clone: next(), clone(), next() gives Some(0), not Some(1)
        ");
    }

    #[test]
    fn loose_bounds_no_end_and_an_end_by_overflow_only_seem_wrong() {
        assert_eq!(check_iterator(|| (0..9).filter(|number| number % 2 == 0)), "sound");
        assert_eq!(check_iterator(|| std::iter::repeat(7)), "sound");
        assert_eq!(check_iterator(|| 250_u8..), "sound");
    }

    #[test]
    fn items_whose_order_differs_between_drains_are_only_counted() {
        assert_eq!(check_iterator(|| (0..40).collect::<std::collections::HashSet<_>>().into_iter()), "sound");
    }
}
