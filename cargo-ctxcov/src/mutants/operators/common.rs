//! The ways of patching that several operators share.

use crate::mutants::operator::{Input, Node, Patch};
use crate::mutants::switch_site::{SwitchSite, Wrapping};
use crate::mutants::syntax::{has_let, precedence};
use syn::{Arm, Expr, Lit, Pat, Stmt};

/// Pairs of a binary operator and its replacements.
pub type Swaps = &'static [(&'static str, &'static [&'static str])];

pub fn swap_binary_operator(input: &Input, swaps: Swaps) -> Vec<Patch> {
    let Node::Expression(Expr::Binary(binary)) = input.node else { return Vec::new() };
    let bytes = input.code.bytes(&binary.op);
    let original = input.code.text(bytes.clone());
    let Some((_, replacements)) = swaps.iter().find(|(operator, _)| *operator == original) else { return Vec::new() };
    let patches = replacements.iter().map(|replacement| {
        let chain = input.ancestry.up(regrouped_parents(input, original, replacement));
        // Only `&&` may join a `let` to other conditions.
        let site = if chain.expression().is_some_and(has_let) { SwitchSite::Unparsable } else { chain.default_site() };
        Patch::new(bytes.clone(), *replacement, site)
    });
    patches.collect()
}

/// How many expressions around a binary operator may group differently once it is replaced.
///
/// Replacing `*` with `+` in `b - c * d` gives `(b - c) + d`. A switch around just `c * d` would give `b - (c + d)`.
fn regrouped_parents(input: &Input, original: &str, replacement: &str) -> usize {
    if precedence(original) == precedence(replacement) {
        return 0;
    }
    let loosest = precedence(original).min(precedence(replacement));
    let regroups = |parent: &&Expr| match parent {
        Expr::Binary(parent) => precedence(input.code.text_of(&parent.op)) >= loosest,
        _ => false,
    };
    input.ancestry.parents().take_while(regroups).count()
}

/// Replaces a condition with `true` and with `false`.
pub fn force_condition(input: &Input, condition: &Expr) -> Vec<Patch> {
    let bytes = input.code.bytes(condition);
    let original = input.code.text(bytes.clone());
    let site = if has_let(condition) {
        SwitchSite::None
    } else {
        SwitchSite::expression(bytes.clone(), Wrapping::Parentheses)
    };
    let values = ["true", "false"].into_iter().filter(|value| *value != original);
    values.map(|value| Patch::new(bytes.clone(), value, site.clone())).collect()
}

/// Deletes the statement `expression;` if `applies` holds for the expression.
pub fn delete_statement(input: &Input, applies: impl Fn(&Expr) -> bool) -> Vec<Patch> {
    let Node::Statement(statement @ Stmt::Expr(expression, Some(_))) = input.node else { return Vec::new() };
    if !applies(expression) {
        return Vec::new();
    }
    let switched = input.code.bytes_without_attributes(statement);
    let site = SwitchSite::Statement { start: switched.start, end: switched.end };
    vec![Patch::new(input.code.bytes(statement), "", site)]
}

/// Replaces a literal with each of its `replacements`.
pub fn replace_literal(input: &Input, replacements: impl Fn(&Lit) -> Vec<String>) -> Vec<Patch> {
    let Node::Expression(Expr::Lit(literal)) = input.node else { return Vec::new() };
    // Skip the entries of a constant array, since each mutant there would need a build of its own.
    if input.is_constant && input.ancestry.parents().any(|parent| matches!(parent, Expr::Array(_))) {
        return Vec::new();
    }
    replacements(&literal.lit).into_iter().map(|replacement| input.replace(&literal.lit, replacement)).collect()
}

pub fn pattern_without_guard(arm: &Arm) -> &Pat {
    match &arm.pat {
        Pat::Guard(guarded) => &guarded.pat,
        pattern => pattern,
    }
}
