//! `Ord`: `cmp` is the order that `partial_cmp` gives. The laws of `PartialOrd` then hold for it too.

use super::judge::{Claim, Judge};
use crate::log::Law;
use ctxcov_protocol::standard_traits::StandardTrait::{Ord, PartialOrd};

const AGREEMENT: Law =
    Law { name: "cmp", rule: "`partial_cmp` must give `Some` of what `cmp` gives.", traits: &[Ord, PartialOrd] };

pub fn check(judge: &mut Judge) {
    judge.for_all(&AGREEMENT, "cmp", |table, [a, b]| {
        let order = table.pair(a, b).cmp?;
        Some(Claim::new(
            format!("a.cmp(&b) is {order:?}"),
            "a.partial_cmp(&b)",
            Some(order),
            table.pair(a, b).partial_cmp?,
        ))
    });
}

#[cfg(test)]
mod tests {
    use crate::test_support::check_values;
    use std::cmp::{Ordering, Reverse};

    #[test]
    #[allow(clippy::derive_ord_xor_partial_ord)]
    fn a_reversed_cmp_beside_a_derived_partial_cmp_is_a_breach() {
        #[derive(Debug, PartialEq, Eq, PartialOrd)]
        struct Priority(u8);
        impl Ord for Priority {
            fn cmp(&self, other: &Self) -> Ordering {
                other.0.cmp(&self.0)
            }
        }
        insta::assert_snapshot!(check_values(&[Priority(1), Priority(2)]), @"
        cmp, by cmp: a = Priority(1), b = Priority(2), a.cmp(&b) is Greater, a.partial_cmp(&b) gives Some(Less), not Some(Greater)
        ");
    }

    #[test]
    fn an_order_that_is_reversed_throughout_only_seems_wrong() {
        assert_eq!(check_values(&[1, 2, 2, 3].map(Reverse)), "sound");
    }
}
