//! A formula as a string that a probe can evaluate without allocating. Each operator stands before its operands, so
//! `a + 1 > b` is `>+abc`.

use super::value::{NOT_EVALUATED, Operator, Slot, Value};
use std::fmt;

/// A slot is named by a small letter.
pub const MAX_SLOTS: usize = 26;

/// What evaluating an operand may do besides giving its value. It matters if a mutant leaves the operand out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// A variable or a literal.
    None,
    /// It may run code, but by its looks only reads: `self.len`, `items.is_empty()`.
    Reads,
    /// Anything else, such as `self.next()`.
    Acts,
}

/// One part of a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    Operand {
        slot: usize,
        effect: Effect,
    },
    Bool(bool),
    /// 0 or 1, in the type of the value in a slot.
    Digit {
        digit: u8,
        type_of_slot: usize,
    },
    Not,
    Negate,
    Binary(Operator),
    /// The first of the two terms that follow or, if that has no value, the second. A comparison of values that are
    /// not primitive falls back on its recorded result in this way.
    OrElse,
}

/// How a mutant's value compares with the original's in one evaluation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The same value, from the same code. The mutant changes nothing here.
    Identical,
    /// The same value, but the mutant leaves out an operand that [`Effect::Reads`].
    SameValue,
    Differs,
    /// The mutant needs an operand that is not known, or overflows, or leaves out one that [`Effect::Acts`].
    Unknown,
}

impl Outcome {
    /// Its bit in a set of outcomes.
    pub const fn bit(self) -> u8 {
        1 << self as u8
    }
}

impl fmt::Display for Token {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let letter = |slot: usize| char::from(b'a' + slot as u8);
        match *self {
            Self::Operand { slot, effect: Effect::None } => write!(formatter, "{}", letter(slot)),
            Self::Operand { slot, effect: Effect::Reads } => write!(formatter, "?{}", letter(slot)),
            Self::Operand { slot, effect: Effect::Acts } => write!(formatter, "${}", letter(slot)),
            Self::Bool(value) => formatter.write_str(if value { "T" } else { "F" }),
            Self::Digit { digit, type_of_slot } => write!(formatter, "{digit}{}", letter(type_of_slot)),
            Self::Not => formatter.write_str("!"),
            Self::Negate => formatter.write_str("~"),
            Self::Binary(operator) => write!(formatter, "{}", char::from(operator as u8)),
            Self::OrElse => formatter.write_str("@"),
        }
    }
}

const OPERATORS_BY_BYTE: [Option<Operator>; 256] = {
    let mut table = [None; 256];
    let mut index = 0;
    while index < Operator::SPELLINGS.len() {
        let (operator, _) = Operator::SPELLINGS[index];
        table[operator as usize] = Some(operator);
        index += 1;
    }
    table
};

/// The operands that an evaluation has read. Each set has a bit for each slot.
#[derive(Clone, Copy, Default)]
struct Reads {
    all: u32,
    reading: u32,
    acting: u32,
    needed_one_not_evaluated: bool,
}

/// Is told each comparison of two primitive values: its position in the program, and its two sides.
pub(super) type OnComparison<'a> = &'a mut dyn FnMut(usize, Value, Value);

struct Evaluator<'a> {
    program: &'a [u8],
    position: usize,
    slots: &'a [Slot],
    reads: Reads,
    on_comparison: Option<OnComparison<'a>>,
}

/// The value of a program, or `None` if it cannot be known.
pub fn evaluate(program: &str, slots: &[Slot]) -> Option<Value> {
    Evaluator::new(program, slots).term()
}

pub(super) fn visit_comparisons<'a>(program: &'a str, slots: &'a [Slot], on_comparison: OnComparison<'a>) {
    Evaluator { on_comparison: Some(on_comparison), ..Evaluator::new(program, slots) }.term();
}

/// `slots` are of an evaluation of the formula that `original` is part of.
pub fn compare(original: &str, patched: &str, slots: &[Slot]) -> Outcome {
    let mut before = Evaluator::new(original, slots);
    let original_value = before.term();
    // This part of the formula was skipped, and the mutant would skip it too.
    if before.reads.needed_one_not_evaluated {
        return Outcome::Identical;
    }
    let mut after = Evaluator::new(patched, slots);
    let Some((original_value, patched_value)) = original_value.zip(after.term()) else { return Outcome::Unknown };
    let left_out = before.reads.all & !after.reads.all;
    if !original_value.is_same_as(patched_value) {
        Outcome::Differs
    } else if left_out & before.reads.acting != 0 {
        Outcome::Unknown
    } else if left_out & before.reads.reading != 0 {
        Outcome::SameValue
    } else {
        Outcome::Identical
    }
}

impl<'a> Evaluator<'a> {
    fn new(program: &'a str, slots: &'a [Slot]) -> Self {
        Self { program: program.as_bytes(), position: 0, slots, reads: Reads::default(), on_comparison: None }
    }

    fn byte(&mut self) -> Option<u8> {
        self.position += 1;
        self.program.get(self.position - 1).copied()
    }

    fn slot(&mut self) -> Option<usize> {
        Some(self.byte()?.wrapping_sub(b'a').into())
    }

    fn token(&mut self) -> Option<Token> {
        Some(match self.byte()? {
            letter @ b'a'..=b'z' => Token::Operand { slot: (letter - b'a').into(), effect: Effect::None },
            b'?' => Token::Operand { slot: self.slot()?, effect: Effect::Reads },
            b'$' => Token::Operand { slot: self.slot()?, effect: Effect::Acts },
            b'T' => Token::Bool(true),
            b'F' => Token::Bool(false),
            digit @ (b'0' | b'1') => Token::Digit { digit: digit - b'0', type_of_slot: self.slot()? },
            b'!' => Token::Not,
            b'~' => Token::Negate,
            b'@' => Token::OrElse,
            other => Token::Binary(OPERATORS_BY_BYTE[usize::from(other)]?),
        })
    }

    /// Evaluates the next term. It always moves past the whole term, even one that has no value.
    fn term(&mut self) -> Option<Value> {
        let start = self.position;
        match self.token()? {
            Token::Operand { slot, effect } => self.operand(slot, effect),
            Token::Bool(value) => Some(Value::Bool(value)),
            Token::Digit { digit, type_of_slot } => {
                Value::from_slot(*self.slots.get(type_of_slot)?)?.with_number(digit.into())
            }
            Token::Not => self.term()?.inverted(),
            Token::Negate => self.term()?.negated(),
            Token::OrElse => match self.term() {
                None => self.term(),
                known => self.skip_term(known),
            },
            Token::Binary(operator @ (Operator::And | Operator::Or)) => {
                let left = self.term();
                let needs_right = left == Some(Value::Bool(operator == Operator::And));
                if needs_right { self.term() } else { self.skip_term(left) }
            }
            Token::Binary(operator) => {
                let left = self.term();
                let (left, right) = left.zip(self.term())?;
                if let Some(on_comparison) = self.on_comparison.as_mut().filter(|_| operator.is_comparison()) {
                    on_comparison(start, left, right);
                }
                left.apply(operator, right)
            }
        }
    }

    /// Moves past the next term without reading its operands, and returns `value`.
    fn skip_term(&mut self, value: Option<Value>) -> Option<Value> {
        let mut missing_terms = 1;
        while missing_terms > 0 {
            missing_terms += match self.token()? {
                Token::Binary(_) | Token::OrElse => 1,
                Token::Not | Token::Negate => 0,
                Token::Operand { .. } | Token::Bool(_) | Token::Digit { .. } => -1,
            };
        }
        value
    }

    fn operand(&mut self, index: usize, effect: Effect) -> Option<Value> {
        let slot = *self.slots.get(index)?;
        let bit = 1 << index;
        self.reads.all |= bit;
        self.reads.needed_one_not_evaluated |= slot == NOT_EVALUATED;
        match effect {
            Effect::None => {}
            Effect::Reads => self.reads.reading |= bit,
            Effect::Acts => self.reads.acting |= bit,
        }
        Value::from_slot(slot)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formula::{Integer, OPAQUE};

    const TRUE: Slot = 3 << 64 | 1;
    const FALSE: Slot = 3 << 64;

    fn byte(number: i128) -> Slot {
        Value::Integer(Integer { number, bits: 8, is_signed: false }).to_slot()
    }

    #[test]
    fn a_mutant_is_compared_by_its_value_and_by_what_it_leaves_out() {
        for (original, patched, slots, expected) in [
            ("]ab", ">ab", &[byte(17), byte(18)][..], Outcome::Identical),
            ("]ab", ">ab", &[byte(18), byte(18)], Outcome::Differs),
            ("+ab", "-ab", &[byte(1), byte(2)], Outcome::Unknown),
            ("a", "T", &[TRUE], Outcome::Identical),
            ("?a", "T", &[TRUE], Outcome::SameValue),
            ("$a", "T", &[TRUE], Outcome::Unknown),
            ("$a", "F", &[TRUE], Outcome::Differs),
            ("a", "1a", &[byte(1)], Outcome::Identical),
            ("Aab", "Oab", &[FALSE, NOT_EVALUATED], Outcome::Unknown),
            ("Aa$b", "Oa$b", &[TRUE, TRUE], Outcome::Unknown),
            ("Aab", "Oab", &[TRUE, FALSE], Outcome::Differs),
            ("!b", "b", &[FALSE, NOT_EVALUATED], Outcome::Identical),
            ("@=ab?c", "@#ab!?c", &[OPAQUE, OPAQUE, TRUE], Outcome::Differs),
            ("@<ab?c", "[ab", &[OPAQUE, OPAQUE, TRUE], Outcome::Unknown),
            ("@<ab?c", "T", &[OPAQUE, OPAQUE, TRUE], Outcome::SameValue),
        ] {
            assert_eq!(compare(original, patched, slots), expected, "{original} {patched}");
        }
    }

    #[test]
    fn a_skipped_term_is_passed_whole() {
        let slots = [FALSE, NOT_EVALUATED, NOT_EVALUATED, NOT_EVALUATED, TRUE];
        assert_eq!(evaluate("OAa!@<~b0c?de", &slots), Some(Value::Bool(true)));
    }

    #[test]
    fn each_token_reads_back_as_it_is_written() {
        let operands = [Effect::None, Effect::Reads, Effect::Acts].map(|effect| Token::Operand { slot: 25, effect });
        let others = [Token::Bool(true), Token::Digit { digit: 1, type_of_slot: 2 }, Token::Negate, Token::OrElse];
        let operators = Operator::SPELLINGS.map(|(operator, _)| Token::Binary(operator));
        for token in operands.into_iter().chain(others).chain(operators) {
            assert_eq!(Evaluator::new(&token.to_string(), &[]).token(), Some(token));
        }
    }
}
