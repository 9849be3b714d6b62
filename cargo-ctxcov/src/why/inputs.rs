//! Makes up values for a formula's operands: those that tests gave, those near them, and the ends of each type.

use super::values::Source;
use crate::mutants::formulas::{OperandKind, Term};
use ctxcov_runtime::formula::{Effect, OPAQUE, Slot, Value};
use itertools::Itertools;

/// Once this many inputs are reached, each further variable keeps the value that a test gave it.
const MAX_INPUTS: usize = 5000;
/// The values up to this far from each known number are tried. That gives this many variables every order against each
/// other and against the literals.
const NEIGHBOURS: i128 = 2;

pub struct Inputs {
    /// The first slot of each variable.
    pub variables: Vec<usize>,
    /// Each has the slots of one made-up evaluation.
    pub all: Vec<Vec<Slot>>,
    /// Whether any other values would make each comparison and condition come out as one of these does.
    pub stand_for_all_values: bool,
}

/// The operands that are spelt alike, and so are taken to have one value.
struct Variable {
    slots: Vec<usize>,
    candidates: Vec<Value>,
}

impl Inputs {
    /// The `samples` give the operands' types. An operand that has no primitive value in any of them stays opaque.
    pub fn of(source: Source, samples: &[&[Slot]]) -> Self {
        let formula = source.formula;
        let mut base = known_slots(source, samples);
        let known = base.iter().filter_map(|slot| Value::from_slot(*slot)).collect_vec();
        let mut free_slots = formula.term.slots().collect_vec();
        for (comparison, result) in &formula.comparisons {
            base[*result] = OPAQUE;
            // The sides of this comparison cannot be made up, but its result can.
            if source.value(comparison, &base).is_none() {
                free_slots.retain(|slot| !comparison.slots().contains(slot));
                free_slots.push(*result);
                base[*result] = Value::Bool(false).to_slot();
            }
        }
        free_slots.retain(|slot| formula.operands[*slot].kind != OperandKind::Literal);

        let mut variables = variables(source, &free_slots, &base, &known);
        let mut stand_for_all_values = are_only_compared(source, &variables);
        let mut all = vec![base];
        for Variable { slots, candidates } in &mut variables {
            if all.len() * candidates.len() > MAX_INPUTS {
                stand_for_all_values = false;
                candidates.truncate(1);
            }
            if !candidates.is_empty() {
                let combinations = all.iter().cartesian_product(candidates.iter());
                all = combinations.map(|(input, value)| with_value(input, slots, *value)).collect();
            }
        }
        Self { variables: variables.iter().map(|variable| variable.slots[0]).collect(), all, stand_for_all_values }
    }
}

fn with_value(input: &[Slot], slots: &[usize], value: Value) -> Vec<Slot> {
    let mut changed = input.to_vec();
    slots.iter().for_each(|slot| changed[*slot] = value.to_slot());
    changed
}

/// For each slot, the first primitive value that any sample has.
fn known_slots(source: Source, samples: &[&[Slot]]) -> Vec<Slot> {
    let slots = source.formula.operands.iter().enumerate().map(|(slot, operand)| {
        let seen = samples.iter().find_map(|sample| Value::from_slot(*sample.get(slot)?));
        let value = seen.or((operand.kind == OperandKind::Condition).then_some(Value::Bool(false)));
        value.map_or(OPAQUE, Value::to_slot)
    });
    slots.collect()
}

fn variables(source: Source, free_slots: &[usize], base: &[Slot], known: &[Value]) -> Vec<Variable> {
    let operands = &source.formula.operands;
    let mut variables: Vec<Variable> = Vec::new();
    for &slot in free_slots {
        let is_alike = |other: &&mut Variable| source.operand_text(other.slots[0]) == source.operand_text(slot);
        if let Some(variable) = variables.iter_mut().find(is_alike).filter(|_| operands[slot].effect < Effect::Acts) {
            variable.slots.push(slot);
            continue;
        }
        let mut candidates = Value::from_slot(base[slot]).map(|seen| candidates(seen, known)).unwrap_or_default();
        if operands[slot].kind == OperandKind::Constant {
            candidates.truncate(1);
        }
        variables.push(Variable { slots: vec![slot], candidates });
    }
    variables
}

/// Values of the type of `seen`, that one first.
fn candidates(seen: Value, known: &[Value]) -> Vec<Value> {
    let of_same_type = known.iter().copied().filter(|other| seen.ordering(*other).is_some());
    let others = match seen {
        Value::Bool(value) => vec![Value::Bool(!value)],
        Value::Integer(integer) => {
            let numbers =
                known.iter().filter_map(|each| if let Value::Integer(it) = each { Some(it.number) } else { None });
            let centres = numbers.chain([1, integer.min(), integer.max()]);
            let near = centres.flat_map(|centre| centre - NEIGHBOURS..=centre + NEIGHBOURS);
            near.filter_map(|number| seen.with_number(number)).collect()
        }
        Value::Char(_) => {
            let codes = of_same_type.map(|each| each.to_slot() as u32);
            codes
                .flat_map(|code| code.saturating_sub(1)..=code + 1)
                .filter_map(char::from_u32)
                .map(Value::Char)
                .collect()
        }
        Value::F32(_) | Value::F64(_) => of_same_type.chain((-1..=3).filter_map(|it| seen.with_number(it))).collect(),
    };
    std::iter::once(seen).chain(others).unique_by(|value| value.to_slot()).collect()
}

/// Whether nothing matters about the variables but whether they are true, or how they are ordered.
fn are_only_compared(source: Source, variables: &[Variable]) -> bool {
    let formula = source.formula;
    let is_operand = |side: &Term| matches!(side, Term::Operand(_));
    let comparisons = formula.comparisons.iter().filter_map(|(comparison, _)| comparison.as_comparison());
    let direct = comparisons.filter(|(_, left, right)| is_operand(left) && is_operand(right));
    let compared = direct.flat_map(|(_, left, right)| left.slots().chain(right.slots())).collect_vec();

    let is_bool = |variable: &&Variable| matches!(variable.candidates[..], [Value::Bool(_), _]);
    let is_compared_integer = |variable: &&Variable| {
        matches!(variable.candidates[..], [Value::Integer(_), _, ..])
            && variable.slots.iter().all(|slot| compared.contains(slot))
    };
    let others = variables.iter().filter(|variable| !is_bool(variable)).collect_vec();
    // Code that runs between two uses of a variable may change it.
    let has_repeats = variables.iter().any(|variable| variable.slots.len() > 1);
    let may_run_code = formula.term.slots().any(|slot| formula.operands[slot].effect != Effect::None);
    others.len() <= NEIGHBOURS as usize && others.iter().all(is_compared_integer) && !(has_repeats && may_run_code)
}
