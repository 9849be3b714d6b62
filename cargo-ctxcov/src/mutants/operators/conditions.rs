//! Conditions, guards and their operands.

use super::{Finder, Node, Operator, Tier};
use crate::mutants::{Carrier, Wrapping};
use syn::{BinOp, Expr};

pub const OPERATORS: &[Operator] = &[
    Operator { name: "guard", meaning: "a guard becomes `true` or `false`", tier: Tier::Shared, find: fix_guard },
    Operator {
        name: "condition",
        meaning: "the condition of an `if` or `while` becomes `true` or `false`",
        tier: Tier::Sensible,
        find: fix_condition,
    },
    Operator {
        name: "operand",
        meaning: "an operand of `&&` or `||` is dropped",
        tier: Tier::Foolish,
        find: drop_operand,
    },
];

/// Whether a condition is `let`, or a chain that holds one. No switch can stand around that.
pub fn binds(condition: &Expr) -> bool {
    match condition {
        Expr::Binary(binary) => matches!(binary.op, BinOp::And(_)) && (binds(&binary.left) || binds(&binary.right)),
        _ => matches!(condition, Expr::Let(_)),
    }
}

fn fix(condition: &Expr, finder: &mut Finder) {
    let bytes = finder.bytes(condition);
    let carrier = if binds(condition) {
        Carrier::None
    } else {
        Carrier::Expression { start: bytes.start, end: bytes.end, wrapping: Wrapping::Parentheses }
    };
    for value in ["true", "false"] {
        if finder.text(bytes.clone()) != value {
            finder.patch(bytes.clone(), value, carrier.clone());
        }
    }
}

fn fix_guard(node: Node, finder: &mut Finder) {
    if let Node::Guard(guard) = node {
        fix(guard, finder);
    }
}

fn fix_condition(node: Node, finder: &mut Finder) {
    if let Some((Expr::If(syn::ExprIf { cond, .. }) | Expr::While(syn::ExprWhile { cond, .. }), _)) = node.expression()
        && !binds(cond)
    {
        fix(cond, finder);
    }
}

fn drop_operand(node: Node, finder: &mut Finder) {
    let Some((whole @ Expr::Binary(binary), path)) = node.expression() else { return };
    if matches!(binary.op, BinOp::And(_) | BinOp::Or(_)) && !binds(whole) {
        for kept in [&binary.left, &binary.right] {
            finder.patch(finder.bytes(whole), finder.text(finder.bytes(kept)), finder.around(path));
        }
    }
}
