//! Deletes a statement that is a call or an assignment.
//!
//! ```text
//! before: items.push(1); items
//! after:  items
//! ```

use super::common::delete_statement;
use crate::mutants::operator::{Input, Operator, Patch, Preset};
use crate::mutants::syntax::{is_capacity_hint, is_compound_assignment};
use syn::Expr;

pub const OPERATOR: Operator =
    Operator { name: "statement", description: "a call or an assignment is deleted", preset: Preset::Default, find };

fn find(input: &Input) -> Vec<Patch> {
    delete_statement(input, has_effect)
}

fn has_effect(expression: &Expr) -> bool {
    match expression {
        Expr::Try(syn::ExprTry { expr: inner, .. }) | Expr::Await(syn::ExprAwait { base: inner, .. }) => {
            matches!(**inner, Expr::Macro(_)) || has_effect(inner)
        }
        Expr::Call(_) | Expr::MethodCall(_) => !is_capacity_hint(expression),
        Expr::Binary(binary) => is_compound_assignment(binary),
        _ => matches!(expression, Expr::Assign(_)),
    }
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::mutants::testing::check;
    use insta::assert_snapshot;

    #[test]
    fn calls_and_assignments_are_deleted() {
        assert_snapshot!(check(&OPERATOR, "g(); z"), @"z");
        assert_snapshot!(check(&OPERATOR, "a.g().await?; z"), @"z");
        assert_snapshot!(check(&OPERATOR, "write!(a, b)?; z"), @"z");
        assert_snapshot!(check(&OPERATOR, "a = b; z"), @"z");
        assert_snapshot!(check(&OPERATOR, "a <<= b; z"), @"z");
    }

    #[test]
    fn tails_bindings_hints_and_plain_macro_calls_stay() {
        assert_snapshot!(check(&OPERATOR, "g()"), @"no mutants");
        assert_snapshot!(check(&OPERATOR, "let a = g();"), @"no mutants");
        assert_snapshot!(check(&OPERATOR, "a.reserve(b);"), @"no mutants");
        assert_snapshot!(check(&OPERATOR, "a <= b; a?;"), @"no mutants");
        assert_snapshot!(check(&OPERATOR, "println!();"), @"no mutants");
    }
}
