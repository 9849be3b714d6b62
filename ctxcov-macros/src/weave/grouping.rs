//! Keeps the grouping of a macro's `$e:expr`.
//!
//! rustc ignores an invisible group that a proc-macro has taken apart, so
//! `n * $e` with `1 + 2` would silently become `n * 1 + 2`.

use crate::item::{flattened, group, is_punct, is_word, refilled};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Expr, ExprParen, Stmt, token};

pub struct Parenthesise;

impl VisitMut for Parenthesise {
    fn visit_attribute_mut(&mut self, _: &mut Attribute) {}

    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        match statement {
            // A whole statement needs none, and `$block` or `$stmt` would not compile with them.
            Stmt::Expr(Expr::Group(group), _) if is_statement(&group.expr) => self.visit_expr_mut(&mut group.expr),
            _ => visit_mut::visit_stmt_mut(self, statement),
        }
    }

    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        visit_mut::visit_expr_mut(self, expression);
        if let Expr::Group(group) = expression
            && !is_single_token(&group.expr)
        {
            *expression = Expr::Paren(ExprParen {
                attrs: std::mem::take(&mut group.attrs),
                paren_token: token::Paren(group.group_token.span),
                expr: std::mem::replace(&mut group.expr, Box::new(Expr::PLACEHOLDER)),
            });
        }
    }
}

fn is_statement(expression: &Expr) -> bool {
    use Expr::{Block, ForLoop, If, Let, Loop, Macro, Match, Unsafe, While};
    match expression {
        Expr::Group(group) => is_statement(&group.expr),
        _ => matches!(
            expression,
            Block(_) | ForLoop(_) | If(_) | Let(_) | Loop(_) | Macro(_) | Match(_) | Unsafe(_) | While(_)
        ),
    }
}

/// These may stand where parentheses may not: as a format string, or a const argument.
fn is_single_token(expression: &Expr) -> bool {
    match expression {
        Expr::Group(group) => is_single_token(&group.expr),
        Expr::Lit(literal) => !quote::quote!(#literal).to_string().starts_with('-'),
        _ => matches!(expression, Expr::Path(_) | Expr::Macro(_)),
    }
}

/// The expression inside any parentheses and invisible groups.
pub fn ungrouped(expression: &mut Expr) -> &mut Expr {
    match expression {
        Expr::Group(group) => ungrouped(&mut group.expr),
        Expr::Paren(parentheses) => ungrouped(&mut parentheses.expr),
        other => other,
    }
}

/// The inner attributes and the statements of a function.
pub fn parse_body(tokens: TokenStream) -> syn::Result<(Vec<Attribute>, Vec<Stmt>)> {
    let parse = |input: ParseStream| Ok((Attribute::parse_inner(input)?, syn::Block::parse_within(input)?));
    parse.parse2(tokens.clone()).or_else(|_| parse.parse2(with_statements_opened(tokens)))
}

/// Opens each `$block` and `$stmt` that starts a statement. syn takes those for expressions that lack their `;`.
fn with_statements_opened(tokens: TokenStream) -> TokenStream {
    const STARTS: [&str; 7] = ["let", "if", "match", "for", "while", "loop", "unsafe"];
    let is_block = |token: &TokenTree| group(token, Delimiter::Brace).is_some();
    let mut opened: Vec<TokenTree> = Vec::new();
    for token in tokens {
        let TokenTree::Group(inner) = &token else {
            opened.push(token);
            continue;
        };
        let starts_statement = opened.last().is_none_or(|last| is_punct(last, ';') || is_block(last));
        let is_statement = || {
            flattened(inner.stream())
                .first()
                .is_some_and(|first| is_block(first) || STARTS.iter().any(|word| is_word(first, word)))
        };
        match inner.delimiter() {
            Delimiter::None if starts_statement && is_statement() => {
                opened.extend(with_statements_opened(inner.stream()))
            }
            // Taking a macro call's input apart would lose its grouping.
            _ if opened.iter().rev().take(2).any(|before| is_punct(before, '!')) => opened.push(token),
            Delimiter::Brace => opened.push(refilled(inner, with_statements_opened(inner.stream())).into()),
            _ => opened.push(token),
        }
    }
    opened.into_iter().collect()
}
