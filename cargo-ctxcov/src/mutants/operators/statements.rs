//! Whole statements.

use super::{Finder, Node, Operator, Tier};
use crate::mutants::Carrier;
use crate::mutants::walk::is_capacity_hint;
use syn::{Expr, Stmt};

pub const OPERATORS: &[Operator] = &[
    Operator {
        name: "statement",
        meaning: "a call or an assignment is deleted",
        tier: Tier::Sensible,
        find: |node, finder| delete(has_effect, node, finder),
    },
    Operator {
        name: "return",
        meaning: "an early `return` is deleted",
        tier: Tier::Foolish,
        find: |node, finder| delete(is_return, node, finder),
    },
];

fn has_effect(expression: &Expr, finder: &Finder) -> bool {
    match expression {
        Expr::Try(syn::ExprTry { expr: inner, .. }) | Expr::Await(syn::ExprAwait { base: inner, .. }) => {
            matches!(**inner, Expr::Macro(_)) || has_effect(inner, finder)
        }
        Expr::Call(_) | Expr::MethodCall(_) => !is_capacity_hint(expression),
        Expr::Binary(binary) => finder
            .text(finder.bytes(&binary.op))
            .strip_suffix('=')
            .is_some_and(|rest| !["=", "!", "<", ">"].contains(&rest)),
        _ => matches!(expression, Expr::Assign(_)),
    }
}

fn is_return(expression: &Expr, _: &Finder) -> bool {
    matches!(expression, Expr::Return(_))
}

fn delete(applies: fn(&Expr, &Finder) -> bool, node: Node, finder: &mut Finder) {
    if let Node::Statement(statement @ Stmt::Expr(expression, Some(_))) = node
        && applies(expression, finder)
    {
        let bytes = finder.bytes_without_attributes(statement);
        finder.patch(finder.bytes(statement), "", Carrier::Statement { start: bytes.start, end: bytes.end });
    }
}
