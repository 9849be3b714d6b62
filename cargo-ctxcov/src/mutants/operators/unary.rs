//! `!` and `-` before an operand.

use super::{Finder, Node, Operator, Tier};
use syn::{Expr, UnOp};

pub const OPERATORS: &[Operator] =
    &[Operator { name: "unary", meaning: "a `!` or `-` is deleted", tier: Tier::Shared, find: delete }];

fn delete(node: Node, finder: &mut Finder) {
    if let Some((Expr::Unary(unary), path)) = node.expression()
        && matches!(unary.op, UnOp::Not(_) | UnOp::Neg(_))
    {
        finder.patch(finder.bytes(&unary.op), "", finder.around(path));
    }
}
