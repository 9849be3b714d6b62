//! Deletes the `!` or `-` before an operand.
//!
//! ```text
//! before: !done
//! after:  done
//! ```

use crate::mutants::operator::{Input, Node, Operator, Patch, Preset};
use syn::{Expr, UnOp};

pub const OPERATOR: Operator =
    Operator { name: "unary", description: "a `!` or `-` is deleted", preset: Preset::CargoMutants, find };

fn find(input: &Input) -> Vec<Patch> {
    match input.node {
        Node::Expression(Expr::Unary(unary)) if matches!(unary.op, UnOp::Not(_) | UnOp::Neg(_)) => {
            vec![input.replace(&unary.op, "")]
        }
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::mutants::testing::check;
    use insta::assert_snapshot;

    #[test]
    fn a_not_or_a_minus_is_deleted() {
        assert_snapshot!(check(&OPERATOR, "!a"), @"a");
        assert_snapshot!(check(&OPERATOR, "-a"), @"a");
    }

    #[test]
    fn dereferences_subtractions_and_patterns_stay() {
        assert_snapshot!(check(&OPERATOR, "*a - b"), @"no mutants");
        assert_snapshot!(check(&OPERATOR, "match a { -1 => b }"), @"no mutants");
    }
}
