//! Drops one operand of `&&` or `||`.
//!
//! ```text
//! before: a && b
//! after:  a
//! after:  b
//! ```

use crate::mutants::operator::{Input, Node, Operator, Patch, Preset};
use crate::mutants::syntax::has_let;
use syn::{BinOp, Expr};

pub const OPERATOR: Operator =
    Operator { name: "operand", description: "an operand of `&&` or `||` is dropped", preset: Preset::All, find };

fn find(input: &Input) -> Vec<Patch> {
    let Node::Expression(whole @ Expr::Binary(binary)) = input.node else { return Vec::new() };
    if !matches!(binary.op, BinOp::And(_) | BinOp::Or(_)) || has_let(whole) {
        return Vec::new();
    }
    [&binary.left, &binary.right].map(|kept| input.replace(whole, input.code.text_of(kept))).into()
}

#[cfg(test)]
mod tests {
    use super::OPERATOR;
    use crate::mutants::testing::check;
    use insta::assert_snapshot;

    #[test]
    fn each_operand_is_kept_alone() {
        assert_snapshot!(check(&OPERATOR, "g(a && b)"), @"
        g(a)
        g(b)
        ");
        assert_snapshot!(check(&OPERATOR, "g(a || b)"), @"
        g(a)
        g(b)
        ");
    }

    #[test]
    fn let_chains_and_bit_operators_stay() {
        assert_snapshot!(check(&OPERATOR, "if let A = a && b {}"), @"no mutants");
        assert_snapshot!(check(&OPERATOR, "a & b"), @"no mutants");
    }
}
