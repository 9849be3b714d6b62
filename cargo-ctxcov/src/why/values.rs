//! Writes the terms of a formula, and the values that they had, as text.

use crate::mutants::formulas::{Formula, OperandKind, Term};
use crate::run::{self, Values};
use ctxcov_runtime::formula::{self, Slot, Value};
use itertools::Itertools;

/// The most evaluations that are shown of one formula.
const MAX_ROWS: usize = 3;

/// A formula, with the text of its file.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub formula: &'a Formula,
    pub text: &'a str,
}

impl<'a> Source<'a> {
    pub fn operand_text(self, slot: usize) -> &'a str {
        &self.text[self.formula.operands[slot].bytes.clone()]
    }

    pub fn to_rust(self, term: &Term) -> String {
        term.to_rust(&|slot| run::abbreviate(self.operand_text(slot)))
    }

    pub fn value(self, term: &Term, slots: &[Slot]) -> Option<Value> {
        formula::evaluate(&self.formula.program(term), slots)
    }

    pub fn is_literal(self, term: &Term) -> bool {
        term.slots().all(|slot| self.formula.operands[slot].kind == OperandKind::Literal)
    }

    /// The values of `terms` in each of `samples`. A literal gets no column, nor does a term without values.
    pub fn table(self, terms: impl IntoIterator<Item = Term>, samples: &[&[Slot]]) -> Values {
        let has_value = |term: &Term| samples.iter().any(|slots| self.value(term, slots).is_some());
        let shown = terms.into_iter().filter(|term| !self.is_literal(term) && has_value(term));
        let shown = shown.unique_by(|term| self.to_rust(term)).collect_vec();
        let row = |slots: &&[Slot]| shown.iter().map(|term| Some(self.value(term, slots)?.to_string())).collect_vec();
        let rows = samples.iter().map(row).filter(|row| row.iter().any(Option::is_some));
        Values {
            names: shown.iter().map(|term| self.to_rust(term)).collect(),
            rows: rows.unique().take(MAX_ROWS).collect(),
        }
    }

    /// The sides of a comparison, or the operands of any other term.
    pub fn inputs_of(self, term: &Term, samples: &[&[Slot]]) -> Values {
        match term {
            Term::Operand(_) => Values::default(),
            Term::Not(inner) => self.inputs_of(inner, samples),
            Term::Binary(operator, left, right) if operator.is_comparison() => {
                self.table([Term::clone(left), Term::clone(right)], samples)
            }
            _ => self.table(term.slots().map(Term::Operand), samples),
        }
    }

    /// For each order of a comparison's sides, the sample in which they are nearest. Empty for any other term.
    pub fn nearest<'s>(self, term: &Term, samples: &[&'s [Slot]]) -> Vec<&'s [Slot]> {
        let Some((_, left, right)) = term.as_comparison() else { return Vec::new() };
        let programs = [left, right].map(|side| self.formula.program(side));
        let measured = samples.iter().filter_map(|slots| {
            let [left, right] = programs.each_ref().map(|program| formula::evaluate(program, slots));
            let (left, right) = left.zip(right)?;
            Some((left.ordering(right)??, left.distance_to(right), *slots))
        });
        measured.sorted().unique_by(|(ordering, ..)| *ordering).map(|(.., slots)| slots).collect()
    }
}
