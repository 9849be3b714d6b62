//! Makes a comparison strict, to find a boundary that no test tries.
//!
//! ```text
//! before: a <= b
//! after:  a < b
//! ```
//!
//! The opposite change, from `<` to `<=`, belongs to `comparison`, since cargo-mutants makes it.

use super::common::{Swaps, swap_binary_operator};
use crate::mutants::operator::{Input, Operator, Patch, Preset};

pub const OPERATOR: Operator =
    Operator { name: "boundary", description: "`<=` becomes `<`, and `>=` becomes `>`", preset: Preset::Default, find };

const SWAPS: Swaps = &[("<=", &["<"]), (">=", &[">"])];

fn find(input: &Input) -> Vec<Patch> {
    swap_binary_operator(input, SWAPS)
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::mutants::testing::check;
    use insta::assert_snapshot;

    #[test]
    fn a_comparison_becomes_strict() {
        assert_snapshot!(check(&OPERATOR, "a <= b"), @"a < b");
        assert_snapshot!(check(&OPERATOR, "a >= b"), @"a > b");
    }

    #[test]
    fn a_strict_comparison_stays() {
        assert_snapshot!(check(&OPERATOR, "a < b"), @"no mutants");
        assert_snapshot!(check(&OPERATOR, "a > b"), @"no mutants");
    }
}
