//! `PartialOrd`: the order agrees with `==` and with its operators, reverses with its sides, and is transitive.

use super::judge::{Claim, Judge};
use crate::log::Law;
use ctxcov_protocol::standard_traits::StandardTrait::{Ord, PartialEq, PartialOrd};
use std::cmp::Ordering::{self, Equal, Less};

// `partial_cmp` often just calls `cmp`, so a written `Ord` is the likelier place of a fault.
const EQUALITY: Law = Law {
    name: "order_equality",
    rule: "`partial_cmp` must give `Some(Equal)` exactly when `a == b`.",
    traits: &[Ord, PartialOrd, PartialEq],
};
const DUALITY: Law = Law {
    name: "order_duality",
    rule: "Swapping the sides of a comparison must reverse its result.",
    traits: &[Ord, PartialOrd],
};
const TRANSITIVITY: Law =
    Law { name: "order_transitivity", rule: "If `a < b` and `b < c`, then `a < c`.", traits: &[Ord, PartialOrd] };
const OPERATORS: Law = Law {
    name: "order_operators",
    rule: "`<`, `<=`, `>` and `>=` must agree with `partial_cmp`.",
    traits: &[PartialOrd],
};

pub fn check(judge: &mut Judge) {
    judge.for_all(&EQUALITY, "partial_cmp", |table, [a, b]| {
        let order = table.pair(a, b).partial_cmp?;
        let given = format!("a.partial_cmp(&b) is {order:?}");
        Some(Claim::new(given, "a == b", order == Some(Equal), table.pair(a, b).eq?))
    });
    judge.for_all(&DUALITY, "partial_cmp", |table, [a, b]| {
        let order = table.pair(a, b).partial_cmp?;
        let given = format!("a.partial_cmp(&b) is {order:?}");
        Some(Claim::new(given, "b.partial_cmp(&a)", order.map(Ordering::reverse), table.pair(b, a).partial_cmp?))
    });
    judge.for_all(&TRANSITIVITY, "partial_cmp", |table, [a, b, c]| {
        let is_chain = table.pair(a, b).partial_cmp? == Some(Less) && table.pair(b, c).partial_cmp? == Some(Less);
        let got = table.pair(a, c).partial_cmp?;
        is_chain.then(|| Claim::new("a < b, b < c", "a.partial_cmp(&c)", Some(Less), got))
    });
    judge.for_all(&OPERATORS, "partial_cmp", |table, [a, b]| {
        let order = table.pair(a, b).partial_cmp?;
        let expected =
            [Ordering::is_lt, Ordering::is_le, Ordering::is_gt, Ordering::is_ge].map(|is| order.is_some_and(is));
        let given = format!("a.partial_cmp(&b) is {order:?}");
        Some(Claim::new(given, "[a < b, a <= b, a > b, a >= b]", expected, table.pair(a, b).operators?))
    });
}

#[cfg(test)]
mod tests {
    use crate::test_support::check_values;
    use std::cmp::Ordering;

    /// A set of bits, ordered by the function that the test gives.
    macro_rules! check_order {
        ($values:expr, |$a:ident, $b:ident| $order:expr) => {{
            #[derive(Debug, PartialEq)]
            struct Bits(u8);
            impl PartialOrd for Bits {
                fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                    let [$a, $b] = [self.0, other.0];
                    $order
                }
            }
            check_values(&$values.map(Bits))
        }};
    }

    #[test]
    fn an_order_that_ignores_what_equality_compares_is_a_breach() {
        insta::assert_snapshot!(check_order!([1, 2], |a, b| a.count_ones().partial_cmp(&b.count_ones())), @"
        order_equality, by partial_cmp: a = Bits(1), b = Bits(2), a.partial_cmp(&b) is Some(Equal), a == b gives false, not true
        ");
    }

    #[test]
    fn an_order_that_goes_round_is_a_breach() {
        let breaches = check_order!([0, 1, 2], |a, b| Some(
            [Ordering::Equal, Ordering::Greater, Ordering::Less][usize::from(3 + a - b) % 3]
        ));
        insta::assert_snapshot!(breaches, @"
        order_transitivity, by partial_cmp: a = Bits(0), b = Bits(1), c = Bits(2), a < b, b < c, a.partial_cmp(&c) gives Some(Greater), not Some(Less)
        ");
    }

    #[test]
    fn an_order_by_subsets_only_seems_wrong() {
        let breaches = check_order!([0, 1, 2, 3], |a, b| (a & b == a || a & b == b).then(|| a.cmp(&b)));
        assert_eq!(breaches, "sound");
    }
}
