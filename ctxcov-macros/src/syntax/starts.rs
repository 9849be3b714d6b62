//! The span of the first token of a statement, pattern or expression.
//!
//! Attributes are skipped, except on the few kinds of node that fall back to syn, such as a closure or a literal.
//!
//! syn's `Spanned` is avoided because it prints the whole node, which takes time quadratic in the depth of nesting.

use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::{Expr, Label, Pat, Path, Stmt};

pub fn of_statement(statement: &Stmt) -> Span {
    match statement {
        Stmt::Local(local) => local.let_token.span,
        Stmt::Expr(expression, _) => of_expression(expression),
        Stmt::Macro(call) => of_path(&call.mac.path),
        Stmt::Item(item) => item.span(),
    }
}

/// A leading `|` does not count.
pub fn of_pattern(pattern: &Pat) -> Span {
    match pattern {
        Pat::Guard(guarded) => of_pattern(&guarded.pat),
        Pat::Or(alternatives) => alternatives.cases.first().map_or_else(|| pattern.span(), of_pattern),
        _ => pattern.span(),
    }
}

pub fn of_path(path: &Path) -> Span {
    match (&path.leading_colon, path.segments.first()) {
        (None, Some(first)) => first.ident.span(),
        _ => path.span(),
    }
}

pub fn of_closure(closure: &syn::ExprClosure) -> Span {
    closure.capture.map_or(closure.inputs_begin.span, |keyword| keyword.span)
}

pub fn of_expression(expression: &Expr) -> Span {
    let labelled = |label: &Option<Label>, span| label.as_ref().map_or(span, |label| label.name.apostrophe);
    match expression {
        Expr::Assign(inner) => of_expression(&inner.left),
        Expr::Await(inner) => of_expression(&inner.base),
        Expr::Binary(inner) => of_expression(&inner.left),
        Expr::Call(inner) => of_expression(&inner.func),
        Expr::Cast(inner) => of_expression(&inner.expr),
        Expr::Field(inner) => of_expression(&inner.base),
        Expr::Index(inner) => of_expression(&inner.expr),
        Expr::MethodCall(inner) => of_expression(&inner.receiver),
        Expr::Try(inner) => of_expression(&inner.expr),
        Expr::Range(syn::ExprRange { start: Some(start), .. }) => of_expression(start),
        Expr::Array(inner) => inner.bracket_token.span.open(),
        Expr::Async(inner) => inner.async_token.span,
        Expr::Block(inner) => labelled(&inner.label, inner.block.brace_token.span.open()),
        Expr::Break(inner) => inner.break_token.span,
        Expr::ForLoop(inner) => labelled(&inner.label, inner.for_token.span),
        Expr::Group(inner) => inner.group_token.span,
        Expr::If(inner) => inner.if_token.span,
        Expr::Let(inner) => inner.let_token.span,
        Expr::Loop(inner) => labelled(&inner.label, inner.loop_token.span),
        Expr::Macro(inner) => of_path(&inner.mac.path),
        Expr::Match(inner) => inner.match_token.span,
        Expr::Paren(inner) => inner.paren_token.span.join(),
        Expr::Path(inner) if inner.qself.is_none() => of_path(&inner.path),
        Expr::Reference(inner) => inner.and_token.span,
        Expr::Return(inner) => inner.return_token.span,
        Expr::Struct(inner) if inner.qself.is_none() => of_path(&inner.path),
        Expr::Tuple(inner) => inner.paren_token.span.open(),
        Expr::Unary(inner) => inner.op.span(),
        Expr::Unsafe(inner) => inner.unsafe_token.span,
        Expr::While(inner) => labelled(&inner.label, inner.while_token.span),
        other => other.span(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::grouping::parse_body;
    use crate::test_support::tokens;

    #[test]
    fn a_statement_starts_after_its_attributes() {
        for source in ["let a = 1;", "a.b()?[0] = c;", "'a: loop {}", "::a::b!();", "-a as u8..b", "S { a }"] {
            let body = parse_body(tokens(&format!("#[a] {source}"))).unwrap();
            assert_eq!(of_statement(&body.statements[0]).start().column, "#[a] ".len(), "{source}");
        }
    }
}
