//! Guesses what evaluating an operand may do. Only [`Effect::None`] is certain, and only that spares a test its run.

use crate::mutants::syntax::{called_name, is_compound_assignment};
use ctxcov_runtime::formula::Effect;
use std::collections::HashSet;
use syn::{Expr, UnOp};

/// The functions and methods that by convention change nothing.
const READING_NAMES: &[&str] = &[
    "abs",
    "align_of",
    "capacity",
    "count_ones",
    "ends_with",
    "eq",
    "get",
    "leading_zeros",
    "len",
    "max",
    "min",
    "needs_drop",
    "size_of",
    "starts_with",
    "trailing_zeros",
    "unwrap",
];
const READING_PREFIXES: &[&str] =
    &["as_", "checked_", "contains", "has_", "is_", "len_", "remaining", "saturating_", "wrapping_"];

/// `acting_names` are the workspace's own methods that change something.
pub fn of(expression: &Expr, acting_names: &HashSet<String>) -> Effect {
    let of = |part: &Expr| of(part, acting_names);
    let reading = |parts: &[&Expr]| parts.iter().map(|part| of(part)).fold(Effect::Reads, Effect::max);
    match expression {
        Expr::Lit(_) | Expr::Path(_) => Effect::None,
        Expr::Paren(inner) => of(&inner.expr),
        Expr::Cast(cast) => of(&cast.expr),
        Expr::Reference(reference) => of(&reference.expr),
        Expr::Unary(unary) if matches!((unary.op, &*unary.expr), (UnOp::Neg(_), Expr::Lit(_))) => Effect::None,
        // Each of these may call an impl of `Deref`, of `Index` or of an operator.
        Expr::Unary(unary) => reading(&[&unary.expr]),
        Expr::Field(field) => reading(&[&field.base]),
        Expr::Index(index) => reading(&[&index.expr, &index.index]),
        Expr::Binary(binary) if !is_compound_assignment(binary) => reading(&[&binary.left, &binary.right]),
        Expr::Range(range) => reading(&range.start.iter().chain(&range.end).map(|end| &**end).collect::<Vec<_>>()),
        Expr::Call(call) if has_reading_name(expression, acting_names) => {
            reading(&call.args.iter().collect::<Vec<_>>())
        }
        Expr::MethodCall(call) if has_reading_name(expression, acting_names) => {
            reading(&call.args.iter().chain([&*call.receiver]).collect::<Vec<_>>())
        }
        _ => Effect::Acts,
    }
}

/// A capitalised name is that of a constructor, such as `Some`.
fn has_reading_name(call: &Expr, acting_names: &HashSet<String>) -> bool {
    let name = called_name(call).map(ToString::to_string).unwrap_or_default();
    let seems_to_read = READING_NAMES.contains(&name.as_str())
        || READING_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || name.starts_with(char::is_uppercase);
    seems_to_read && !acting_names.contains(&name)
}
