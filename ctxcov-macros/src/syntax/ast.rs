//! Small ways to inspect, move and make syn's nodes.

use proc_macro2::{Ident, Span, TokenStream};
use syn::{Attribute, BinOp, Block, Expr, ExprBinary, ExprBlock, GenericParam, Stmt, token};

/// Moves an expression out, so that it can be put back inside another.
pub fn take(expression: &mut Expr) -> Expr {
    std::mem::replace(expression, Expr::PLACEHOLDER)
}

/// Makes a statement of `tokens`, which must include their own `;`.
pub fn verbatim_statement(tokens: TokenStream) -> Stmt {
    Stmt::Expr(Expr::Verbatim(tokens), None)
}

pub fn block(span: Span, statements: Vec<Stmt>) -> Block {
    Block { brace_token: token::Brace(span), stmts: statements }
}

pub fn block_expression(block: Block) -> Expr {
    Expr::Block(ExprBlock { attrs: Vec::new(), label: None, block })
}

/// The expression inside any parentheses and invisible groups.
pub fn ungrouped(expression: &mut Expr) -> &mut Expr {
    match expression {
        Expr::Group(group) => ungrouped(&mut group.expr),
        Expr::Paren(parentheses) => ungrouped(&mut parentheses.expr),
        other => other,
    }
}

/// The identifier, if the expression is just one, such as `a` or `(a)`.
pub fn as_name(expression: &mut Expr) -> Option<Ident> {
    match ungrouped(expression) {
        Expr::Path(path) if path.qself.is_none() => path.path.get_ident().cloned(),
        _ => None,
    }
}

/// Whether the operator is `&&` or `||`.
pub fn short_circuits(binary: &ExprBinary) -> bool {
    matches!(binary.op, BinOp::And(_) | BinOp::Or(_))
}

/// Whether a condition is a `let`, or a chain that has one. Such a condition cannot be passed to a function.
pub fn contains_let(condition: &Expr) -> bool {
    match condition {
        Expr::Let(_) => true,
        Expr::Binary(ExprBinary { op: BinOp::And(_), left, right, .. }) => contains_let(left) || contains_let(right),
        _ => false,
    }
}

/// A lifetime's name is given without its `'`.
pub fn parameter_name(parameter: &GenericParam) -> &Ident {
    match parameter {
        GenericParam::Lifetime(parameter) => &parameter.lifetime.ident,
        GenericParam::Type(parameter) => &parameter.ident,
        GenericParam::Const(parameter) => &parameter.ident,
    }
}

/// The attributes written before a statement. Empty for an item.
pub fn statement_attributes(statement: &Stmt) -> &[Attribute] {
    match statement {
        Stmt::Local(local) => &local.attrs,
        Stmt::Expr(expression, _) => leading_attributes(expression),
        Stmt::Macro(call) => &call.attrs,
        Stmt::Item(_) => &[],
    }
}

/// The attributes that apply to the whole of a subexpression. `#[cfg(x)] a + b` has none, since the `cfg`
/// applies to `a` alone.
pub fn expression_attributes(expression: &Expr) -> &[Attribute] {
    match expression {
        Expr::Assign(_) | Expr::Binary(_) => &[],
        _ => leading_attributes(expression),
    }
}

/// The attributes written before an expression. In `#[x] a = b`, syn attaches the attribute to `a`.
fn leading_attributes(expression: &Expr) -> &[Attribute] {
    macro_rules! attributes_of_variants {
        ($($variant:ident)*) => {
            match expression {
                Expr::Assign(inner) => leading_attributes(&inner.left),
                Expr::Binary(inner) => leading_attributes(&inner.left),
                Expr::Cast(inner) => leading_attributes(&inner.expr),
                $(Expr::$variant(inner) => &inner.attrs,)*
                _ => &[],
            }
        };
    }
    attributes_of_variants!(
        Array Async Await Block Break Call Closure Const Continue Field ForLoop Group If Index Lit Loop Macro Match
        MethodCall Paren Path Range RawAddr Reference Repeat Return Struct Try Tuple Unary Unsafe While
    )
}
