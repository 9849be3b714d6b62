//! Replaces a comparison with another.
//!
//! ```text
//! before: a < b
//! after:  a == b
//! after:  a > b
//! after:  a <= b
//! ```

use super::common::{Swaps, swap_binary_operator};
use crate::mutants::operator::{Input, Operator, Patch, Preset};

pub const OPERATOR: Operator =
    Operator { name: "comparison", description: "a comparison becomes another", preset: Preset::CargoMutants, find };

const SWAPS: Swaps = &[
    ("==", &["!="]),
    ("!=", &["=="]),
    ("<", &["==", ">", "<="]),
    (">", &["==", "<", ">="]),
    ("<=", &[">"]),
    (">=", &["<"]),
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
    fn a_comparison_becomes_others() {
        assert_snapshot!(check(&OPERATOR, "a == b"), @"a != b");
        assert_snapshot!(check(&OPERATOR, "a != b"), @"a == b");
        assert_snapshot!(check(&OPERATOR, "a <= b"), @"a > b");
        assert_snapshot!(check(&OPERATOR, "a >= b"), @"a < b");
        assert_snapshot!(check(&OPERATOR, "a < b"), @"
        a == b
        a > b
        a <= b
        ");
        assert_snapshot!(check(&OPERATOR, "a > b"), @"
        a == b
        a < b
        a >= b
        ");
    }

    #[test]
    fn shifts_and_angle_brackets_stay() {
        assert_snapshot!(check(&OPERATOR, "a << b"), @"no mutants");
        assert_snapshot!(check(&OPERATOR, "g::<T>()"), @"no mutants");
    }

    #[test]
    fn a_less_than_after_a_cast_is_not_rust() {
        assert_eq!(switched("comparison", "a as u8 > b"), ["a as u8 > b", "Unparsable", "a as u8 > b"]);
    }
}
