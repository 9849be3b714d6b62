//! Divides an expression into the operands that probes record, and the operators between them.

use super::effect;
use super::surroundings::Surroundings;
use super::term::{Symbol, Term};
use crate::mutants::syntax::{Code, has_let, is_compound_assignment};
use ctxcov_runtime::formula::{Effect, MAX_SLOTS, Operator, Token};
use itertools::Itertools;
use std::ops::Range;
use syn::{Expr, UnOp};

/// Bounds the work on a long chain of operators, which has too many slots anyway.
const MAX_DEPTH: usize = 2 * MAX_SLOTS;

pub struct Formula {
    pub bytes: Range<usize>,
    pub scope: SlotScope,
    /// By slot. Each comparison has a slot after those of its sides, and the last slot is that of the whole formula.
    pub operands: Vec<Operand>,
    pub term: Term,
    /// Each comparison, and the slot of its result.
    pub comparisons: Vec<(Term, usize)>,
    /// Says nothing unless the formula is one comparison.
    pub surroundings: Surroundings,
    pub(super) symbols: Vec<(Symbol, Range<usize>)>,
}

/// Where a formula's slots are declared. No closure lies between there and the formula, so none captures them.
#[derive(Clone, Debug)]
pub enum SlotScope {
    /// The offset at which a block's statements start.
    Block(usize),
    /// The body of a closure, where that is not a block.
    Closure(Range<usize>),
}

pub struct Operand {
    pub bytes: Range<usize>,
    pub access: Access,
    pub effect: Effect,
    pub kind: OperandKind,
}

/// How the operator takes the operand. Its probe must take it in the same way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Value,
    Compared,
    Assigned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandKind {
    Literal,
    /// A name in capitals, such as `usize::MAX`.
    Constant,
    /// Its place shows that it is a `bool`.
    Condition,
    Other,
}

/// Whether an expression is made of an operator and other parts of a formula, and so is not itself an operand.
pub fn is_operation(expression: &Expr) -> bool {
    match expression {
        Expr::Binary(_) => !has_let(expression),
        Expr::Unary(unary) => matches!(unary.op, UnOp::Not(_) | UnOp::Neg(_)) && !is_literal(expression),
        Expr::Paren(inner) => is_operation(&inner.expr),
        _ => false,
    }
}

/// `-128_i8` counts as one literal, since its number does not fit the type without the sign.
pub fn is_literal(expression: &Expr) -> bool {
    match expression {
        Expr::Unary(unary) => matches!((unary.op, &*unary.expr), (UnOp::Neg(_), Expr::Lit(_))),
        _ => matches!(expression, Expr::Lit(_)),
    }
}

fn is_constant(expression: &Expr) -> bool {
    let Expr::Path(named) = expression else { return false };
    named.path.segments.last().is_some_and(|last| !last.ident.to_string().contains(char::is_lowercase))
}

impl Formula {
    /// `None` if the expression needs more than [`MAX_SLOTS`].
    pub(super) fn of(mut expression: &Expr, scope: SlotScope, code: Code) -> Option<Self> {
        while let Expr::Paren(inner) = expression {
            expression = &inner.expr;
        }
        let mut parts = Parts { code, operands: Vec::new(), symbols: Vec::new(), comparisons: Vec::new() };
        parts.add(expression, Access::Value, OperandKind::Other, 0)?;
        let bytes = code.bytes_without_attributes(expression);
        if parts.operands.last()?.bytes != bytes {
            parts.add_slot(expression, Access::Value, OperandKind::Other)?;
        }
        let Parts { operands, symbols, comparisons, .. } = parts;
        let term = Term::parse(symbols.iter().map(|(symbol, _)| *symbol))?;
        Some(Self { bytes, scope, operands, term, comparisons, surroundings: Surroundings::default(), symbols })
    }

    /// A term of this formula or of one of its variants, as the runtime evaluates it.
    pub fn program(&self, term: &Term) -> String {
        self.tokens(term).iter().join("")
    }

    fn tokens(&self, term: &Term) -> Vec<Token> {
        let prefixed = |token, inner| [vec![token], self.tokens(inner)].concat();
        match term {
            Term::Operand(slot) => vec![Token::Operand { slot: *slot, effect: self.operands[*slot].effect }],
            Term::Bool(value) => vec![Token::Bool(*value)],
            Term::Digit(digit) => vec![Token::Digit { digit: *digit, type_of_slot: self.operands.len() - 1 }],
            Term::Not(inner) => prefixed(Token::Not, inner),
            Term::Negation(inner) => prefixed(Token::Negate, inner),
            Term::Binary(operator, left, right) => {
                let computed = [prefixed(Token::Binary(*operator), left), self.tokens(right)].concat();
                match self.recorded_result(term) {
                    Some(recorded) => [vec![Token::OrElse], computed, self.tokens(&recorded)].concat(),
                    None => computed,
                }
            }
        }
    }

    /// The value of a comparison in terms of a recorded result, which serves whatever the types of its sides.
    fn recorded_result(&self, comparison: &Term) -> Option<Term> {
        let (operator, left, right) = comparison.as_comparison()?;
        self.comparisons.iter().find_map(|(recorded, slot)| {
            let (recorded_operator, ..) =
                recorded.as_comparison().filter(|(_, one, other)| (*one, *other) == (left, right))?;
            match (recorded_operator, operator) {
                (Operator::Equal, Operator::NotEqual) | (Operator::NotEqual, Operator::Equal) => {
                    Some(Term::Not(Term::Operand(*slot).into()))
                }
                _ => (recorded_operator == operator).then_some(Term::Operand(*slot)),
            }
        })
    }
}

/// What has been found of a formula so far.
struct Parts<'a> {
    code: Code<'a>,
    operands: Vec<Operand>,
    symbols: Vec<(Symbol, Range<usize>)>,
    comparisons: Vec<(Term, usize)>,
}

impl Parts<'_> {
    /// `access` and `kind` are what the operator around the expression says about it.
    fn add(&mut self, expression: &Expr, access: Access, kind: OperandKind, depth: usize) -> Option<()> {
        if depth > MAX_DEPTH {
            return None;
        }
        match expression {
            Expr::Binary(binary) if is_operation(expression) => self.add_binary(expression, binary, depth)?,
            Expr::Unary(unary) if is_operation(expression) => {
                let symbol = if matches!(unary.op, UnOp::Not(_)) { Symbol::Not } else { Symbol::Minus };
                self.symbols.push((symbol, self.code.bytes(&unary.op)));
                self.add(&unary.expr, Access::Value, kind, depth + 1)?;
            }
            Expr::Paren(inner) if is_operation(expression) => {
                self.symbols.push((Symbol::Open, self.code.bytes(&inner.paren_token.span.open())));
                self.add(&inner.expr, access, kind, depth + 1)?;
                self.symbols.push((Symbol::Close, self.code.bytes(&inner.paren_token.span.close())));
            }
            _ => {
                let slot = self.add_slot(expression, access, kind)?;
                self.symbols.push((Symbol::Operand(slot), self.operands[slot].bytes.clone()));
            }
        }
        Some(())
    }

    fn add_binary(&mut self, expression: &Expr, binary: &syn::ExprBinary, depth: usize) -> Option<()> {
        // The value of an assignment is `()`, and not what it assigns. So only a whole formula may be one.
        if depth > 0 && is_compound_assignment(binary) {
            return None;
        }
        let symbol = Symbol::operator(self.code.text_of(&binary.op))?;
        let is_comparison = matches!(symbol, Symbol::Binary(operator) if operator.is_comparison());
        let (left_access, right_access) = match symbol {
            Symbol::Assignment(_) => (Access::Assigned, Access::Value),
            _ if is_comparison => (Access::Compared, Access::Compared),
            _ => (Access::Value, Access::Value),
        };
        let is_logical = matches!(symbol, Symbol::Binary(Operator::And | Operator::Or));
        let kind = if is_logical { OperandKind::Condition } else { OperandKind::Other };
        let first_symbol = self.symbols.len();
        self.add(&binary.left, left_access, kind, depth + 1)?;
        self.symbols.push((symbol, self.code.bytes(&binary.op)));
        self.add(&binary.right, right_access, kind, depth + 1)?;
        if is_comparison {
            let term = Term::parse(self.symbols[first_symbol..].iter().map(|(symbol, _)| *symbol))?;
            let slot = self.add_slot(expression, Access::Value, OperandKind::Condition)?;
            self.comparisons.push((term, slot));
        }
        Some(())
    }

    fn add_slot(&mut self, expression: &Expr, access: Access, kind: OperandKind) -> Option<usize> {
        let kind = match expression {
            _ if is_literal(expression) => OperandKind::Literal,
            _ if is_constant(expression) => OperandKind::Constant,
            _ => kind,
        };
        let bytes = self.code.bytes_without_attributes(expression);
        self.operands.push(Operand { bytes, access, effect: effect::of(expression, self.code.acting_names), kind });
        (self.operands.len() <= MAX_SLOTS).then(|| self.operands.len() - 1)
    }
}
