//! Replaces an arithmetic operator with another, in an assignment such as `+=` too.
//!
//! ```text
//! before: a + b
//! after:  a - b
//! after:  a * b
//! ```

use super::common::{Swaps, swap_binary_operator};
use crate::mutants::operator::{Input, Operator, Patch, Preset};

pub const OPERATOR: Operator = Operator {
    name: "arithmetic",
    description: "an arithmetic operator becomes another",
    preset: Preset::CargoMutants,
    find,
};

const SWAPS: Swaps = &[
    ("+", &["-", "*"]),
    ("-", &["+", "/"]),
    ("*", &["+", "/"]),
    ("/", &["%", "*"]),
    ("%", &["/", "+"]),
    ("+=", &["-=", "*="]),
    ("-=", &["+=", "/="]),
    ("*=", &["+=", "/="]),
    ("/=", &["%=", "*="]),
    ("%=", &["/=", "+="]),
];

fn find(input: &Input) -> Vec<Patch> {
    swap_binary_operator(input, SWAPS)
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::mutants::testing::{check, switched};
    use insta::assert_snapshot;

    #[test]
    fn an_operator_becomes_two_others() {
        assert_snapshot!(check(&OPERATOR, "a + b"), @"
        a - b
        a * b
        ");
        assert_snapshot!(check(&OPERATOR, "a %= b;"), @"
        a /= b;
        a += b;
        ");
    }

    #[test]
    fn negations_and_dereferences_stay() {
        assert_snapshot!(check(&OPERATOR, "g(-a, *b)"), @"no mutants");
    }

    #[test]
    fn the_switch_encloses_all_that_the_patch_regroups() {
        assert_eq!(switched("arithmetic", "a < b - c * d"), ["b - c * d", "c * d"]);
    }
}
