//! Deletes a `return` statement, so that the function carries on.
//!
//! ```text
//! before: if done { return; }
//! after:  if done { }
//! ```

use super::common::delete_statement;
use crate::mutants::operator::{Input, Operator, Patch, Preset};
use syn::Expr;

pub const OPERATOR: Operator =
    Operator { name: "return", description: "an early `return` is deleted", preset: Preset::All, find };

fn find(input: &Input) -> Vec<Patch> {
    delete_statement(input, |expression| matches!(expression, Expr::Return(_)))
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::mutants::testing::check;
    use insta::assert_snapshot;

    #[test]
    fn a_return_statement_is_deleted() {
        assert_snapshot!(check(&OPERATOR, "if a { return b; } c"), @"if a { } c");
    }

    #[test]
    fn a_return_that_is_not_a_statement_stays() {
        assert_snapshot!(check(&OPERATOR, "match a { A => return b, _ => g() };"), @"no mutants");
    }
}
