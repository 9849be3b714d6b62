//! Swaps the literals `true` and `false`.
//!
//! ```text
//! before: done = true
//! after:  done = false
//! ```

use super::common::replace_literal;
use crate::mutants::operator::{Input, Operator, Patch, Preset};
use syn::Lit;

pub const OPERATOR: Operator =
    Operator { name: "bool", description: "`true` and `false` swap", preset: Preset::Default, find };

fn find(input: &Input) -> Vec<Patch> {
    replace_literal(input, |literal| match literal {
        Lit::Bool(literal) => vec![(!literal.value).to_string()],
        _ => Vec::new(),
    })
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::mutants::testing::check;
    use insta::assert_snapshot;

    #[test]
    fn true_and_false_swap() {
        assert_snapshot!(check(&OPERATOR, "g(true, false)"), @"
        g(false, false)
        g(true, true)
        ");
    }

    #[test]
    fn patterns_and_other_literals_stay() {
        assert_snapshot!(check(&OPERATOR, "match a { true => 1 }"), @"no mutants");
    }
}
