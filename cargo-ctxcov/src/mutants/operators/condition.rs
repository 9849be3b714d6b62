//! Makes the condition of an `if` or `while` always or never hold.
//!
//! ```text
//! before: if n > 0 { .. }
//! after:  if true { .. }
//! after:  if false { .. }
//! ```

use super::common::force_condition;
use crate::mutants::operator::{Input, Node, Operator, Patch, Preset};
use crate::mutants::syntax::has_let;
use syn::Expr;

pub const OPERATOR: Operator = Operator {
    name: "condition",
    description: "the condition of an `if` or `while` becomes `true` or `false`",
    preset: Preset::Default,
    find,
};

fn find(input: &Input) -> Vec<Patch> {
    let condition = match input.node {
        Node::Expression(Expr::If(decision)) => &decision.cond,
        Node::Expression(Expr::While(while_loop)) => &while_loop.cond,
        _ => return Vec::new(),
    };
    // Without its `let`, the block would lack the variables that it uses.
    if has_let(condition) {
        return Vec::new();
    }
    force_condition(input, condition)
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::mutants::testing::check;
    use insta::assert_snapshot;

    #[test]
    fn a_condition_becomes_true_and_false() {
        assert_snapshot!(check(&OPERATOR, "if a {}"), @"
        if true {}
        if false {}
        ");
        assert_snapshot!(check(&OPERATOR, "while a {}"), @"
        while true {}
        while false {}
        ");
    }

    #[test]
    fn a_literal_does_not_become_itself() {
        assert_snapshot!(check(&OPERATOR, "if true {}"), @"if false {}");
    }

    #[test]
    fn a_condition_that_binds_stays() {
        assert_snapshot!(check(&OPERATOR, "if let A = a {}"), @"no mutants");
        assert_snapshot!(check(&OPERATOR, "while b && let A = a {}"), @"no mutants");
    }
}
