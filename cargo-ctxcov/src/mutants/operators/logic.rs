//! Swaps `&&` and `||`.
//!
//! ```text
//! before: a && b
//! after:  a || b
//! ```

use super::common::{Swaps, swap_binary_operator};
use crate::mutants::operator::{Input, Operator, Patch, Preset};

pub const OPERATOR: Operator =
    Operator { name: "logic", description: "`&&` and `||` swap", preset: Preset::CargoMutants, find };

const SWAPS: Swaps = &[("&&", &["||"]), ("||", &["&&"])];

fn find(input: &Input) -> Vec<Patch> {
    swap_binary_operator(input, SWAPS)
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::mutants::testing::{check, switched};
    use insta::assert_snapshot;

    #[test]
    fn and_and_or_swap() {
        assert_snapshot!(check(&OPERATOR, "a && b || c"), @"
        a || b || c
        a && b && c
        ");
    }

    #[test]
    fn references_closures_and_bit_operators_stay() {
        assert_snapshot!(check(&OPERATOR, "g(&&a, || b, a & b)"), @"no mutants");
    }

    #[test]
    fn the_switch_encloses_all_that_the_patch_regroups() {
        assert_eq!(switched("logic", "g(a && b || c)"), ["a && b || c"]);
    }

    #[test]
    fn an_or_in_a_let_chain_is_not_rust() {
        assert_eq!(switched("logic", "if let A = a && b {}"), ["Unparsable"]);
    }
}
