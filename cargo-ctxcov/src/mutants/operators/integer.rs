//! Adds one to an integer literal, and takes one from it.
//!
//! ```text
//! before: 5_u8
//! after:  6u8
//! after:  4u8
//! ```

use super::common::replace_literal;
use crate::mutants::operator::{Input, Operator, Patch, Preset};
use syn::Lit;

pub const OPERATOR: Operator =
    Operator { name: "integer", description: "an integer moves by one", preset: Preset::All, find };

fn find(input: &Input) -> Vec<Patch> {
    replace_literal(input, neighbours)
}

fn neighbours(literal: &Lit) -> Vec<String> {
    let Lit::Int(integer) = literal else { return Vec::new() };
    let Ok(value) = integer.base10_parse::<u128>() else { return Vec::new() };
    let neighbours = [value.checked_add(1), value.checked_sub(1)].into_iter().flatten();
    neighbours.map(|neighbour| format!("{neighbour}{}", integer.suffix())).collect()
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::mutants::testing::check;
    use insta::assert_snapshot;

    #[test]
    fn an_integer_moves_both_ways_and_keeps_its_suffix() {
        assert_snapshot!(check(&OPERATOR, "0x10_u8"), @"
        17u8
        15u8
        ");
    }

    #[test]
    fn zero_only_grows() {
        assert_snapshot!(check(&OPERATOR, "0"), @"1");
        assert_snapshot!(check(&OPERATOR, "[0]"), @"[1]");
    }

    #[test]
    fn floats_tuple_indices_and_constant_tables_stay() {
        assert_snapshot!(check(&OPERATOR, "g(1.5, a.0)"), @"no mutants");
        assert_snapshot!(check(&OPERATOR, "const A: &[u8] = &[1, 2];"), @"no mutants");
    }
}
