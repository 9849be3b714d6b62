//! Parses and prints code from a `macro_rules!` without changing how its fragments group.
//!
//! rustc ignores an invisible group that a proc-macro has taken apart, so
//! `n * $e` with `1 + 2` would silently become `n * 1 + 2`.

use super::tokens::{as_group, flattened, is_punct, is_word, with_contents};
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Expr, ExprParen, Stmt, token};

/// Turns each invisible group around an expression into parentheses.
pub struct Parenthesise;

impl VisitMut for Parenthesise {
    fn visit_attribute_mut(&mut self, _: &mut Attribute) {}

    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        match statement {
            // A whole statement needs no parentheses, and a `$block` or `$stmt` would not compile in them.
            Stmt::Expr(Expr::Group(group), _) if is_statement_like(&group.expr) => self.visit_expr_mut(&mut group.expr),
            _ => visit_mut::visit_stmt_mut(self, statement),
        }
    }

    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        visit_mut::visit_expr_mut(self, expression);
        if let Expr::Group(group) = expression
            && !is_atom(&group.expr)
        {
            *expression = Expr::Paren(ExprParen {
                attrs: std::mem::take(&mut group.attrs),
                paren_token: token::Paren(group.group_token.span),
                expr: std::mem::replace(&mut group.expr, Box::new(Expr::PLACEHOLDER)),
            });
        }
    }
}

fn is_statement_like(expression: &Expr) -> bool {
    use Expr::{Block, ForLoop, If, Let, Loop, Macro, Match, Unsafe, While};
    match expression {
        Expr::Group(group) => is_statement_like(&group.expr),
        Block(_) | ForLoop(_) | If(_) | Let(_) | Loop(_) | Macro(_) | Match(_) | Unsafe(_) | While(_) => true,
        _ => false,
    }
}

/// Whether the expression is a path, a macro call or a literal without `-`. These need no parentheses, and may stand
/// where parentheses are not allowed, as a format string or a const argument does.
fn is_atom(expression: &Expr) -> bool {
    match expression {
        Expr::Group(group) => is_atom(&group.expr),
        Expr::Lit(literal) => !literal.to_token_stream().to_string().starts_with('-'),
        _ => matches!(expression, Expr::Path(_) | Expr::Macro(_)),
    }
}

/// What is between a function's braces.
pub struct Body {
    pub inner_attributes: Vec<Attribute>,
    pub statements: Vec<Stmt>,
}

impl Body {
    /// Applies [`Parenthesise`], which only a function from a macro needs.
    pub fn parenthesise(&mut self) {
        for statement in &mut self.statements {
            Parenthesise.visit_stmt_mut(statement);
        }
    }
}

pub fn parse_body(tokens: TokenStream) -> syn::Result<Body> {
    let parse = |input: ParseStream| {
        Ok(Body { inner_attributes: Attribute::parse_inner(input)?, statements: Block::parse_within(input)? })
    };
    parse.parse2(tokens.clone()).or_else(|_| parse.parse2(open_statement_fragments(tokens)))
}

/// Removes the invisible group from each `$block` and `$stmt` that starts a statement. Otherwise syn reads the fragment
/// as an expression that lacks its `;`.
fn open_statement_fragments(tokens: TokenStream) -> TokenStream {
    let mut output: Vec<TokenTree> = Vec::new();
    for token in tokens {
        let TokenTree::Group(group) = &token else {
            output.push(token);
            continue;
        };
        let starts_statement = output.last().is_none_or(|last| is_punct(last, ';') || is_braces(last));
        // As in `name!(...)` or `macro_rules! name {...}`.
        let is_macro_input = output.iter().rev().take(2).any(|before| is_punct(before, '!'));
        match group.delimiter() {
            Delimiter::None if starts_statement && holds_statement(group) => {
                output.extend(open_statement_fragments(group.stream()));
            }
            // Taking a macro's input apart would lose its grouping.
            Delimiter::Brace if !is_macro_input => {
                output.push(with_contents(group, open_statement_fragments(group.stream())).into());
            }
            _ => output.push(token),
        }
    }
    output.into_iter().collect()
}

fn holds_statement(fragment: &Group) -> bool {
    const KEYWORDS: [&str; 7] = ["let", "if", "match", "for", "while", "loop", "unsafe"];
    let contents = flattened(fragment.stream());
    contents.first().is_some_and(|first| is_braces(first) || KEYWORDS.iter().any(|word| is_word(first, word)))
}

fn is_braces(token: &TokenTree) -> bool {
    as_group(token, Delimiter::Brace).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::{pretty, tokens};
    use quote::quote;

    fn fragment(source: &str) -> Group {
        Group::new(Delimiter::None, tokens(source))
    }

    #[test]
    fn fragments_gain_parentheses_unless_they_are_atoms_or_statements() {
        let [sum, name, number, looping] = ["1 + 2", "a", "3", "loop {}"].map(fragment);
        let mut body = parse_body(quote!(#[cfg(a)] g(n * #sum, #name, #number); #looping;)).unwrap();
        body.parenthesise();
        let statements = body.statements;
        insta::assert_snapshot!(pretty(quote!(#(#statements)*)), @r"
        #[cfg(a)] g(n * (1 + 2), «a », «3 »);
        «loop {}
        »;
        ");
    }

    #[test]
    fn a_block_fragment_may_be_followed_by_a_statement() {
        let [block, decision] = ["{ a() }", "if b {}"].map(fragment);
        assert_eq!(parse_body(quote!(#block { #decision c() } d)).unwrap().statements.len(), 3);
    }
}
