//! Replaces a bit operator or a shift with another, in an assignment such as `|=` too.
//!
//! ```text
//! before: a & b
//! after:  a | b
//! after:  a ^ b
//! ```

use super::common::{Swaps, swap_binary_operator};
use crate::mutants::operator::{Input, Operator, Patch, Preset};

pub const OPERATOR: Operator = Operator {
    name: "bitwise",
    description: "a bit operator or shift becomes another",
    preset: Preset::CargoMutants,
    find,
};

const SWAPS: Swaps = &[
    ("<<", &[">>"]),
    (">>", &["<<"]),
    ("&", &["|", "^"]),
    ("|", &["&", "^"]),
    ("^", &["|", "&"]),
    ("<<=", &[">>="]),
    (">>=", &["<<="]),
    ("&=", &["|="]),
    ("|=", &["&="]),
    ("^=", &["|=", "&="]),
];

fn find(input: &Input) -> Vec<Patch> {
    swap_binary_operator(input, SWAPS)
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::mutants::testing::check;
    use insta::assert_snapshot;

    #[test]
    fn an_operator_becomes_others() {
        assert_snapshot!(check(&OPERATOR, "a & b"), @"
        a | b
        a ^ b
        ");
        assert_snapshot!(check(&OPERATOR, "a << b"), @"a >> b");
        assert_snapshot!(check(&OPERATOR, "a |= b;"), @"a &= b;");
    }

    #[test]
    fn references_closures_and_patterns_stay() {
        assert_snapshot!(check(&OPERATOR, "g(&a, |b| b)"), @"no mutants");
        assert_snapshot!(check(&OPERATOR, "match a { 1 | 2 => b }"), @"no mutants");
    }
}
