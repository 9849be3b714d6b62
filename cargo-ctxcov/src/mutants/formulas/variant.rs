//! What a patch makes of the formula that it changes. It goes by the patch alone, so operators need not know of it.

use super::formula::{Formula, SlotScope, is_literal, is_operation};
use super::surroundings::Surroundings;
use super::term::{Symbol, Term};

use crate::mutants::operator::{Node, Patch};
use crate::mutants::placement::Ancestry;
use crate::mutants::syntax::{has_let, is_compound_assignment, is_primitive};
use ctxcov_runtime::formula::Effect;
use std::ops::Range;
use std::sync::Arc;
use syn::{Expr, ReturnType, Stmt};

/// How a mutant's value can be compared with the original's.
#[derive(Clone)]
pub enum Comparable {
    Formula(Variant),
    /// The patch makes another literal of the one at these bytes, so the value differs wherever it is reached.
    Literal(Range<usize>),
}

/// A formula with one mutant's patch.
#[derive(Clone)]
pub struct Variant {
    pub formula: Arc<Formula>,
    pub term: Term,
    /// The effect of what the patch removes besides operands, such as the other statements of a body.
    pub also_removes: Effect,
}

/// A part of a formula, and what a mutant makes of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Pair<'a> {
    pub original: &'a Term,
    pub patched: &'a Term,
}

impl Variant {
    pub fn whole(&self) -> Pair<'_> {
        Pair { original: &self.formula.term, patched: &self.term }
    }

    /// The smallest part of the formula that the patch changes: `a + 1` in `a + 1 > b`.
    pub fn patched_part(&self) -> Pair<'_> {
        let (original, patched) = self.formula.term.differing_parts(&self.term);
        Pair { original, patched }
    }
}

/// The code whose value the patches of one node may change.
pub enum Subject {
    Formula { formula: Arc<Formula>, has_other_statements: bool },
    Literal(Range<usize>),
}

impl Subject {
    pub fn of(node: Node, ancestry: Ancestry, scope: &SlotScope) -> Option<Self> {
        let code = ancestry.code;
        let expression = match node {
            Node::Expression(literal) if is_literal(literal) => return Some(Self::Literal(code.bytes(literal))),
            Node::Expression(Expr::If(syn::ExprIf { cond, .. }) | Expr::While(syn::ExprWhile { cond, .. })) => cond,
            Node::Expression(operation) if is_operation(operation) => whole_operation(ancestry)?,
            Node::Guard(guard) => guard,
            Node::Statement(Stmt::Expr(statement @ Expr::Binary(binary), _)) if is_compound_assignment(binary) => {
                statement
            }
            Node::Body(ReturnType::Type(_, returned), body) if is_primitive(code.text_of(returned)) => {
                let Stmt::Expr(tail, None) = body.stmts.last()? else { return None };
                // A `cfg` may remove this tail, and leave the block before it as the body's value.
                (code.bytes(tail) == code.bytes_without_attributes(tail)).then_some(tail)?
            }
            _ => return None,
        };
        if has_let(expression) {
            return None;
        }
        let has_other_statements = matches!(node, Node::Body(_, body) if body.stmts.len() > 1);
        let surroundings = Surroundings::of(expression, ancestry);
        let formula = Formula { surroundings, ..Formula::of(expression, scope.clone(), code)? };
        Some(Self::Formula { formula: formula.into(), has_other_statements })
    }

    /// `None` if the patch does more than a formula can express.
    pub fn with_patch(&self, patch: &Patch) -> Option<Comparable> {
        let (formula, has_other_statements) = match self {
            Self::Literal(bytes) => return Some(Comparable::Literal(bytes.clone())),
            Self::Formula { formula, has_other_statements } => (formula, *has_other_statements),
        };
        let replaces_all = patch.bytes.start <= formula.bytes.start && formula.bytes.end <= patch.bytes.end;
        let (term, also_removes) = match &formula.term {
            _ if !replaces_all => (with_other_symbol(formula, patch)?, Effect::None),
            // An assignment is deleted, so its target keeps its value.
            Term::Binary(_, target, _) if patch.replacement.is_empty() => {
                (Term::clone(target), formula.operands[0].effect)
            }
            _ => (constant(&patch.replacement)?, if has_other_statements { Effect::Acts } else { Effect::None }),
        };
        Some(Comparable::Formula(Variant { formula: Arc::clone(formula), term, also_removes }))
    }
}

/// The largest operation around the expression, unless a probe in it would change its type or its lifetime.
fn whole_operation(ancestry: Ancestry<'_>) -> Option<&Expr> {
    let whole = ancestry.up(ancestry.parents().take_while(|parent| is_operation(parent)).count());
    whole.expression().filter(|_| whole.may_be_passed_through_a_call())
}

/// The formula, with the operator that the patch replaces or deletes.
fn with_other_symbol(formula: &Formula, patch: &Patch) -> Option<Term> {
    let mut symbols: Vec<_> = formula.symbols.iter().map(|(symbol, _)| Some(*symbol)).collect();
    let position = formula.symbols.iter().position(|(_, bytes)| *bytes == patch.bytes)?;
    symbols[position] = if patch.replacement.is_empty() { None } else { Some(Symbol::operator(&patch.replacement)?) };
    Term::parse(symbols.into_iter().flatten())
}

fn constant(text: &str) -> Option<Term> {
    match text {
        "true" | "false" => text.parse().ok().map(Term::Bool),
        "0" | "0.0" => Some(Term::Digit(0)),
        "1" | "1.0" => Some(Term::Digit(1)),
        _ => Some(Term::Negation(constant(text.strip_prefix('-')?)?.into())),
    }
}
