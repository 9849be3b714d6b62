//! Comparisons between two types, such as `PartialEq<str> for Name`. They have the laws of `PartialEq` and `PartialOrd`.

use super::table::Table;
use super::{Comparison, judge_tables, kept};
use crate::detect;
use crate::laws::Visit;
use crate::log::Log;
use crate::marker::Written;
use std::any::type_name;

/// Which of the two types may stand on the left of a comparison.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Directions {
    OwnOnTheLeft,
    Both,
}

/// Visits the experiments on a value of the workspace's type and one of another, and on those that were kept earlier.
pub fn visit<T: ?Sized, U: ?Sized>(own: &T, other: &U, visit: &mut Visit) {
    // A fault in the impls of one direction then shows alone, and is not blamed on those of the other.
    let experiments = [
        (Directions::OwnOnTheLeft, const { Written::one_way::<T, U>() }),
        (Directions::Both, const { Written::both_ways::<T, U>() }),
    ];
    for (directions, written) in experiments {
        let judge = &|log: &mut Log| {
            let mut own_values = vec![own];
            let mut other_values = vec![other];
            kept::add_to(&mut own_values);
            kept::add_to(&mut other_values);
            judge_values(&own_values, &other_values, directions, log);
        };
        visit(type_name::<T>(), &written, &Comparison { judge, has_laws: true });
    }
}

pub fn keep_clones<T: ?Sized, U: ?Sized>(own: &T, other: &U) {
    kept::keep_clone(own);
    kept::keep_clone(other);
}

fn judge_values<T: ?Sized, U: ?Sized>(own: &[&T], others: &[&U], directions: Directions, log: &mut Log) {
    let show = |index: usize| match own.get(index) {
        Some(value) => detect::shown(*value),
        None => detect::shown(others[index - own.len()]),
    };
    judge_tables(&Table::of_two_types(own, others, directions), &[], &show, log);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::check_with;
    use std::cmp::Ordering;

    /// A length that compares with `u8` in both directions. The test gives the order with the `u8` on the left.
    macro_rules! check_meters {
        (|$number:ident, $meters:ident| $order:expr) => {{
            #[derive(Debug)]
            struct Meters(u8);
            impl PartialEq<u8> for Meters {
                fn eq(&self, number: &u8) -> bool {
                    self.0 == *number
                }
            }
            impl PartialEq<Meters> for u8 {
                fn eq(&self, meters: &Meters) -> bool {
                    meters == self
                }
            }
            impl PartialOrd<u8> for Meters {
                fn partial_cmp(&self, number: &u8) -> Option<Ordering> {
                    self.0.partial_cmp(number)
                }
            }
            impl PartialOrd<Meters> for u8 {
                fn partial_cmp(&self, $meters: &Meters) -> Option<Ordering> {
                    let $number = self;
                    $order
                }
            }
            check_with(|log| judge_values(&[&Meters(1)], &[&1u8, &2], Directions::Both, log))
        }};
    }

    #[test]
    fn an_order_that_swaps_its_sides_and_not_its_result_is_a_breach() {
        insta::assert_snapshot!(check_meters!(|number, meters| meters.partial_cmp(number)), @"order_duality, by partial_cmp: a = Meters(1), b = 2, a.partial_cmp(&b) is Some(Less), b.partial_cmp(&a) gives Some(Less), not Some(Greater)");
    }

    #[test]
    fn an_order_that_swaps_both_only_seems_wrong() {
        assert_eq!(check_meters!(|number, meters| meters.partial_cmp(number).map(Ordering::reverse)), "sound");
    }

    #[test]
    fn values_of_one_type_are_not_compared_with_each_other() {
        struct AnyCase(&'static str);
        impl PartialEq<str> for AnyCase {
            fn eq(&self, text: &str) -> bool {
                self.0.eq_ignore_ascii_case(text)
            }
        }
        impl PartialEq<AnyCase> for str {
            fn eq(&self, name: &AnyCase) -> bool {
                name == self
            }
        }
        assert_eq!(check_with(|log| judge_values(&[&AnyCase("a")], &["a", "A"], Directions::Both, log)), "sound");
    }
}
