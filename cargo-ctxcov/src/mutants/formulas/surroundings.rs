//! What the code around a comparison says about its two sides.

use super::term::Symbol;
use crate::mutants::placement::Ancestry;
use crate::mutants::syntax::Code;
use std::cmp::Ordering;
use syn::{Block, Expr, ExprBinary, ExprIf, Stmt};

#[derive(Clone, Default)]
pub struct Surroundings {
    /// Whether the comparison only picks the smaller or the larger of its sides, as in `if a < b { a } else { b }` and
    /// `if len > longest { longest = len; }`.
    pub picks_a_side: bool,
    /// The orders of the sides that an `if` around it has just excluded: `Equal` in `if a != b { return a < b; }`.
    pub ruled_out: Vec<Ordering>,
}

impl Surroundings {
    /// `ancestry` ends at the `comparison`, or at the `if` whose condition that is.
    pub fn of(comparison: &Expr, ancestry: Ancestry) -> Self {
        let Expr::Binary(binary) = comparison else { return Self::default() };
        if !has_plain_sides(binary) {
            return Self::default();
        }
        let code = ancestry.code;
        let outwards = ancestry.steps.iter().rev().map(|step| step.expression);
        let mut surroundings = Self::default();
        let mut inner = comparison;
        for outer in outwards.skip_while(|outer| std::ptr::eq(*outer, comparison)) {
            match outer {
                Expr::Return(_) => {}
                Expr::If(decision) if std::ptr::eq(&*decision.cond, inner) => {
                    surroundings.picks_a_side = picks_a_side(decision, binary, code);
                }
                Expr::If(decision) => {
                    let Some((condition, holds)) = condition_just_before(decision, inner) else { break };
                    surroundings.ruled_out.extend(excluded_orderings(condition, holds, binary, code));
                }
                _ => break,
            }
            inner = outer;
        }
        surroundings
    }
}

/// The condition of an `if` and its outcome, if `next` runs right after it and the condition changes nothing.
fn condition_just_before<'a>(decision: &'a ExprIf, next: &Expr) -> Option<(&'a ExprBinary, bool)> {
    let Expr::Binary(condition) = &*decision.cond else { return None };
    let starts_with_next =
        |block: &Block| matches!(block.stmts.first(), Some(Stmt::Expr(first, _)) if std::ptr::eq(first, next));
    let is_in_else = match else_branch(decision) {
        Some(Expr::Block(otherwise)) => starts_with_next(&otherwise.block),
        chained => chained.is_some_and(|chained| std::ptr::eq(chained, next)),
    };
    let runs_next = is_in_else || starts_with_next(&decision.then_branch);
    (runs_next && has_plain_sides(condition)).then_some((condition, !is_in_else))
}

fn excluded_orderings(condition: &ExprBinary, holds: bool, comparison: &ExprBinary, code: Code) -> Vec<Ordering> {
    let Some(Symbol::Binary(operator)) = Symbol::operator(code.text_of(&condition.op)) else { return Vec::new() };
    let [left, right] = sides(condition, code);
    let is_reversed = sides(comparison, code) == [right, left];
    if !operator.is_comparison() || !(is_reversed || sides(comparison, code) == [left, right]) {
        return Vec::new();
    }
    let all = [Ordering::Less, Ordering::Equal, Ordering::Greater].into_iter();
    let excluded = all.filter(|ordering| operator.holds_for(Some(*ordering)) != holds);
    excluded.map(|ordering| if is_reversed { ordering.reverse() } else { ordering }).collect()
}

fn picks_a_side(decision: &ExprIf, comparison: &ExprBinary, code: Code) -> bool {
    let are_the_sides = |one: &Expr, other: &Expr| {
        let [one, other] = [one, other].map(|each| code.text_of(each));
        [[one, other], [other, one]].contains(&sides(comparison, code))
    };
    match (only_expression(&decision.then_branch), else_branch(decision)) {
        (Some(Expr::Assign(assignment)), None) => are_the_sides(&assignment.left, &assignment.right),
        (Some(one), Some(Expr::Block(rest))) => only_expression(&rest.block).is_some_and(|it| are_the_sides(one, it)),
        _ => false,
    }
}

fn sides<'a>(binary: &ExprBinary, code: Code<'a>) -> [&'a str; 2] {
    [code.text_of(&binary.left), code.text_of(&binary.right)]
}

fn else_branch(decision: &ExprIf) -> Option<&Expr> {
    decision.else_branch.as_ref().map(|(_, otherwise)| &**otherwise)
}

fn only_expression(block: &Block) -> Option<&Expr> {
    match &block.stmts[..] {
        [Stmt::Expr(expression, _)] => Some(expression),
        _ => None,
    }
}

fn has_plain_sides(binary: &ExprBinary) -> bool {
    is_plain(&binary.left) && is_plain(&binary.right)
}

/// Whether an expression gives the same value when it is evaluated again.
fn is_plain(expression: &Expr) -> bool {
    match expression {
        Expr::Field(field) => is_plain(&field.base),
        _ => matches!(expression, Expr::Path(_) | Expr::Lit(_)),
    }
}
