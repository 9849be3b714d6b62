//! Proves that no input can tell a mutant from the original.

use super::conditions::ORDERINGS;
use super::inputs::Inputs;
use super::values::Source;
use crate::mutants::formulas::{Pair, Surroundings, Term, Variant};
use crate::run::Equivalence;
use ctxcov_runtime::formula::{Effect, Operator, Outcome, Slot, Value};
use std::cmp::Ordering;

/// `outcomes` are those of the whole formula for each of `inputs`.
///
/// Each proof rests on the types that the operands had in tests. So none holds for code that a macro may also
/// write for other types.
pub fn prove(source: Source, variant: &Variant, inputs: &Inputs, outcomes: &[Outcome]) -> Option<Equivalence> {
    let sample = inputs.all.first().filter(|_| variant.also_removes == Effect::None)?;
    if has_neutral_operand(source, variant.patched_part(), sample) {
        Some(Equivalence::NeutralOperand)
    } else if inputs.stand_for_all_values && outcomes.iter().all(|outcome| *outcome == Outcome::Identical) {
        Some(Equivalence::SameForAllValues)
    } else {
        prove_by_surroundings(source, variant.whole(), sample)
    }
}

/// The operators before and after, and the sides that they share, if the patch changes only an operator.
fn swapped_operators<'a>(pair: Pair<'a>) -> Option<([Operator; 2], &'a Term, &'a Term)> {
    let Pair { original: Term::Binary(before, left, right), patched: Term::Binary(after, same_left, same_right) } =
        pair
    else {
        return None;
    };
    (left == same_left && right == same_right).then_some(([*before, *after], left, right))
}

fn has_neutral_operand(source: Source, pair: Pair, sample: &[Slot]) -> bool {
    use Operator::*;
    let Some((operators, left, right)) = swapped_operators(pair) else { return false };
    let Some(value) = source.value(right, sample).filter(|_| source.is_literal(right)) else { return false };
    let is_neutral = |operator: &Operator| match operator {
        Multiply | Divide => value.with_number(1) == Some(value),
        // For a float, `-0.0 + 0.0` is not `-0.0 - 0.0`.
        Add | Subtract | ShiftLeft | ShiftRight | BitOr | BitXor => {
            matches!(value, Value::Integer(integer) if integer.number == 0)
        }
        _ => false,
    };
    operators.iter().all(is_neutral) && source.value(left, sample).is_some()
}

/// Floats are left out: a NaN has no order, and 0.0 and -0.0 are equal and yet not the same.
fn prove_by_surroundings(source: Source, pair: Pair, sample: &[Slot]) -> Option<Equivalence> {
    let (operator, left, _) = pair.original.as_comparison()?;
    if !matches!(source.value(left, sample)?, Value::Integer(_) | Value::Char(_)) {
        return None;
    }
    let patched_holds = |ordering: Ordering| match pair.patched {
        Term::Bool(value) => Some(*value),
        _ => swapped_operators(pair).map(|([_, patched], ..)| patched.holds_for(Some(ordering))),
    };
    let Surroundings { picks_a_side, ruled_out } = &source.formula.surroundings;
    let possible = ORDERINGS.into_iter().filter(|ordering| !ruled_out.contains(ordering));
    let differing = possible.filter(|each| patched_holds(*each) != Some(operator.holds_for(Some(*each))));
    match differing.collect::<Vec<_>>()[..] {
        [] => Some(Equivalence::RuledOut),
        [Ordering::Equal] if *picks_a_side => Some(Equivalence::HarmlessTie),
        _ => None,
    }
}
