//! A formula as a tree. It is parsed from the formula's symbols, so that a patch regroups it just as it does in Rust.

use crate::mutants::syntax::precedence;
use ctxcov_runtime::formula::Operator;
use std::iter::Peekable;

/// One token of a formula, where an operand counts as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symbol {
    /// Holds the operand's slot.
    Operand(usize),
    Not,
    Minus,
    Binary(Operator),
    /// Such as `+=`. Its value is what it assigns.
    Assignment(Operator),
    Open,
    Close,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Term {
    /// Holds the operand's slot.
    Operand(usize),
    Bool(bool),
    /// 0 or 1, in the type of the whole formula.
    Digit(u8),
    Not(Box<Term>),
    Negation(Box<Term>),
    Binary(Operator, Box<Term>, Box<Term>),
}

fn spelling(operator: Operator) -> &'static str {
    Operator::SPELLINGS.iter().find(|(known, _)| *known == operator).map_or("", |(_, text)| text)
}

impl Symbol {
    /// The binary operator or compound assignment that Rust spells in this way.
    pub fn operator(text: &str) -> Option<Self> {
        let spelt = |text: &str| Operator::SPELLINGS.iter().find(|(_, known)| *known == text).map(|(found, _)| *found);
        spelt(text).map(Self::Binary).or_else(|| spelt(text.strip_suffix('=')?).map(Self::Assignment))
    }

    /// The operator and its precedence, if the symbol stands between two terms.
    fn infix(self) -> Option<(Operator, usize)> {
        match self {
            Self::Binary(operator) => Some((operator, precedence(spelling(operator)))),
            Self::Assignment(operator) => Some((operator, 0)),
            _ => None,
        }
    }
}

impl Term {
    pub fn parse(symbols: impl Iterator<Item = Symbol>) -> Option<Self> {
        let mut symbols = symbols.peekable();
        let term = Self::parse_chain(&mut symbols, 0)?;
        symbols.next().is_none().then_some(term)
    }

    /// Parses terms that are joined by operators of at least this precedence.
    fn parse_chain(symbols: &mut Peekable<impl Iterator<Item = Symbol>>, min_precedence: usize) -> Option<Self> {
        let mut left = Self::parse_single(symbols)?;
        while let Some((operator, precedence)) = symbols.peek().and_then(|symbol| symbol.infix())
            && precedence >= min_precedence
        {
            symbols.next();
            left = Self::binary(operator, left, Self::parse_chain(symbols, precedence + 1)?);
        }
        Some(left)
    }

    fn parse_single(symbols: &mut Peekable<impl Iterator<Item = Symbol>>) -> Option<Self> {
        match symbols.next()? {
            Symbol::Operand(slot) => Some(Self::Operand(slot)),
            Symbol::Not => Some(Self::Not(Self::parse_single(symbols)?.into())),
            Symbol::Minus => Some(Self::Negation(Self::parse_single(symbols)?.into())),
            Symbol::Open => Self::parse_chain(symbols, 0).filter(|_| symbols.next() == Some(Symbol::Close)),
            Symbol::Binary(_) | Symbol::Assignment(_) | Symbol::Close => None,
        }
    }

    pub fn binary(operator: Operator, left: Self, right: Self) -> Self {
        Self::Binary(operator, left.into(), right.into())
    }

    /// The smallest parts of two terms outside which they are equal.
    pub fn differing_parts<'a>(&'a self, other: &'a Self) -> (&'a Self, &'a Self) {
        match (self, other) {
            (Self::Not(one), Self::Not(another)) | (Self::Negation(one), Self::Negation(another)) => {
                one.differing_parts(another)
            }
            (Self::Binary(operator, left, right), Self::Binary(other_operator, other_left, other_right))
                if operator == other_operator && (left == other_left || right == other_right) =>
            {
                if left == other_left {
                    right.differing_parts(other_right)
                } else {
                    left.differing_parts(other_left)
                }
            }
            _ => (self, other),
        }
    }

    /// This term and all that are in it, each before its own parts.
    pub fn parts(&self) -> Vec<&Self> {
        let inner = match self {
            Self::Operand(_) | Self::Bool(_) | Self::Digit(_) => Vec::new(),
            Self::Not(inner) | Self::Negation(inner) => inner.parts(),
            Self::Binary(_, left, right) => [left.parts(), right.parts()].concat(),
        };
        [vec![self], inner].concat()
    }

    /// The slots of its operands, from left to right.
    pub fn slots(&self) -> impl Iterator<Item = usize> {
        self.parts().into_iter().filter_map(|part| if let Self::Operand(slot) = part { Some(*slot) } else { None })
    }

    /// The operator and the two sides, if the term is a comparison.
    pub fn as_comparison(&self) -> Option<(Operator, &Self, &Self)> {
        match self {
            Self::Binary(operator, left, right) if operator.is_comparison() => Some((*operator, left, right)),
            _ => None,
        }
    }

    /// The term as Rust. `name` gives the text of the operand in a slot.
    pub fn to_rust(&self, name: &dyn Fn(usize) -> String) -> String {
        let enclosed = |inner: &Self, min_precedence: usize| match inner {
            Self::Binary(operator, ..) if precedence(spelling(*operator)) < min_precedence => {
                format!("({})", inner.to_rust(name))
            }
            _ => inner.to_rust(name),
        };
        match self {
            Self::Operand(slot) => name(*slot),
            Self::Bool(value) => value.to_string(),
            Self::Digit(digit) => digit.to_string(),
            Self::Not(inner) => format!("!{}", enclosed(inner, usize::MAX)),
            Self::Negation(inner) => format!("-{}", enclosed(inner, usize::MAX)),
            Self::Binary(operator, left, right) => {
                let level = precedence(spelling(*operator));
                // Comparisons do not chain.
                let left_level = level + usize::from(operator.is_comparison());
                format!("{} {} {}", enclosed(left, left_level), spelling(*operator), enclosed(right, level + 1))
            }
        }
    }
}
