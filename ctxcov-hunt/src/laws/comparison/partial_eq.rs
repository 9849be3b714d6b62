//! `PartialEq`: `==` is symmetric and transitive, and `!=` is its opposite. A value need not equal itself.

use super::judge::{Claim, Judge};
use crate::log::Law;
use ctxcov_protocol::standard_traits::StandardTrait::PartialEq;

const SYMMETRY: Law = Law { name: "eq_symmetry", rule: "If `a == b`, then `b == a`.", traits: &[PartialEq] };
const TRANSITIVITY: Law =
    Law { name: "eq_transitivity", rule: "If `a == b` and `b == c`, then `a == c`.", traits: &[PartialEq] };
const NE: Law = Law { name: "ne", rule: "`a != b` must be the opposite of `a == b`.", traits: &[PartialEq] };

pub fn check(judge: &mut Judge) {
    judge.for_all(&SYMMETRY, "eq", |table, [a, b]| {
        let got = table.pair(b, a).eq?;
        table.pair(a, b).eq?.then(|| Claim::new("a == b", "b == a", true, got))
    });
    judge.for_all(&TRANSITIVITY, "eq", |table, [a, b, c]| {
        let got = table.pair(a, c).eq?;
        (table.pair(a, b).eq? && table.pair(b, c).eq?).then(|| Claim::new("a == b, b == c", "a == c", true, got))
    });
    judge.for_all(&NE, "ne", |table, [a, b]| {
        let is_equal = table.pair(a, b).eq?;
        Some(Claim::new(format!("a == b is {is_equal}"), "a != b", !is_equal, table.pair(a, b).ne?))
    });
}

#[cfg(test)]
mod tests {
    use crate::test_support::check_values;

    #[test]
    fn equality_by_prefix_is_a_breach() {
        #[derive(Debug)]
        struct Prefix(&'static str);
        impl PartialEq for Prefix {
            fn eq(&self, other: &Self) -> bool {
                other.0.starts_with(self.0)
            }
        }
        insta::assert_snapshot!(check_values(&[Prefix("a"), Prefix("ab")]), @r#"
        eq_symmetry, by eq: a = Prefix("a"), b = Prefix("ab"), a == b, b == a gives false, not true
        "#);
    }

    #[test]
    fn equality_within_a_tolerance_is_a_breach() {
        #[derive(Debug)]
        struct Roughly(u8);
        impl PartialEq for Roughly {
            fn eq(&self, other: &Self) -> bool {
                self.0.abs_diff(other.0) <= 1
            }
        }
        insta::assert_snapshot!(check_values(&[Roughly(1), Roughly(2), Roughly(3)]), @"
        eq_transitivity, by eq: a = Roughly(1), b = Roughly(2), c = Roughly(3), a == b, b == c, a == c gives false, not true
        ");
    }

    #[test]
    fn a_value_that_equals_nothing_only_seems_wrong() {
        assert_eq!(check_values(&[f64::NAN, 0.0, -0.0, 1.0]), "sound");
    }
}
