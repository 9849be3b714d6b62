//! Makes the saved explanation of each survivor.

use super::conditions::differs_if;
use super::equivalence;
use super::inputs::Inputs;
use super::recording::{Comparison, Recording, is_same};
use super::values::Source;
use crate::build::switching::Probed;
use crate::mutants::formulas::{Comparable, Pair, Term, Variant};
use crate::mutants::{Mutant, SwitchSite};
use crate::run::{self, Difference, Equivalence, Explanation, Need, Values, Why};
use crate::source::Sources;
use ctxcov_runtime::formula::{self, Outcome, Slot, Value};
use itertools::Itertools;
use std::collections::HashMap;

pub struct Survivor<'a> {
    pub mutant: &'a Mutant,
    /// Whether it has a switch. A mutant with a build of its own is never compared.
    pub is_switched: bool,
    pub probed: Option<Probed>,
    /// The indices of the tests that reach it.
    pub reached_by: &'a [u32],
}

/// By the mutant's id, the explanation of each survivor that has one.
pub fn explain_all(survivors: &[Survivor], recording: &Recording, sources: &Sources) -> HashMap<String, Explanation> {
    let mut explanations = HashMap::new();
    for survivor in survivors.iter().filter(|survivor| survivor.is_switched) {
        let text = sources[survivor.mutant.file].tokens.text.as_str();
        explanations.extend(without_formula(survivor, text).map(|found| (survivor.mutant.id.clone(), found)));
    }
    let probed = survivors.iter().filter_map(|survivor| {
        Some(ProbedSurvivor { survivor, probed: survivor.probed?, variant: survivor.mutant.variant()? })
    });
    for (number, group) in probed.into_group_map_by(|each| each.probed.formula) {
        explanations.extend(FormulaExplainer::new(number, &group, recording, sources).explain_all(&group));
    }
    explanations
}

/// The explanation of a mutant whose value is known from the build alone.
fn without_formula(Survivor { mutant, reached_by, .. }: &Survivor, text: &str) -> Option<Explanation> {
    if let SwitchSite::Constant { start, end, .. } = mutant.switch_site {
        return Some(Explanation {
            why: Some(Why::NeverDiffers),
            expression: run::abbreviate(&text[start..end]),
            equivalence: Some(Equivalence::SameConstant),
            ..Explanation::default()
        });
    }
    let Some(Comparable::Literal(bytes)) = &mutant.comparable else { return None };
    let original = run::abbreviate(&text[bytes.clone()]);
    let patched = run::abbreviate(&mutant.patched(text, bytes.clone()));
    Some(Explanation {
        why: Some(Why::Unchecked),
        expression: original.clone(),
        difference: Some(Difference { test: *reached_by.first()?, original, patched, operands: Values::default() }),
        ..Explanation::default()
    })
}

struct ProbedSurvivor<'a> {
    survivor: &'a Survivor<'a>,
    probed: Probed,
    variant: &'a Variant,
}

/// An explanation, with what it takes to tell which other survivors the same test would kill.
struct Explained<'a> {
    id: &'a str,
    explanation: Explanation,
    whole: Pair<'a>,
    /// The outcome of the whole formula for each of the made-up inputs.
    outcomes: Vec<Outcome>,
    /// The operands that the advice points to: those of a test, or the example.
    advised: Option<&'a [Slot]>,
}

/// Explains the survivors in one formula.
struct FormulaExplainer<'a> {
    source: Source<'a>,
    recording: &'a Recording,
    /// Each evaluation that was kept, with the index of a test that made it.
    samples: Vec<(u32, &'a [Slot])>,
    inputs: Inputs,
    is_in_macro: bool,
}

impl<'a> FormulaExplainer<'a> {
    fn new(number: u32, group: &[ProbedSurvivor<'a>], recording: &'a Recording, sources: &'a Sources) -> Self {
        let mutant = group[0].survivor.mutant;
        let file = &sources[mutant.file];
        let source = Source { formula: &group[0].variant.formula, text: file.tokens.text.as_str() };
        let tests = group.iter().flat_map(|each| each.survivor.reached_by).copied().sorted().dedup();
        let samples = tests.flat_map(|test| recording.samples(test as usize, number).map(move |slots| (test, slots)));
        let samples = samples.unique_by(|(_, slots)| *slots).collect_vec();
        let inputs = Inputs::of(source, &samples.iter().map(|(_, slots)| *slots).collect_vec());
        let is_in_macro = mutant.function.is_none_or(|function| sources[function].is_in_macro());
        Self { source, recording, samples, inputs, is_in_macro }
    }

    fn explain_all(&self, group: &[ProbedSurvivor<'a>]) -> Vec<(String, Explanation)> {
        let mut all = group.iter().map(|survivor| self.explain(survivor)).collect_vec();
        // A mutant that differs for fewer inputs is harder to kill, and so leads.
        all.sort_by_key(|each| each.outcomes.iter().filter(|outcome| **outcome == Outcome::Differs).count());
        for index in 0..all.len() {
            let mut leads = all[..index].iter().filter(|lead| lead.explanation.subsumed_by.is_none());
            let lead = leads.find(|lead| self.subsumes(lead, &all[index]));
            all[index].explanation.subsumed_by = lead.map(|lead| lead.id.to_owned());
        }
        all.into_iter().map(|each| (each.id.to_owned(), each.explanation)).collect()
    }

    /// Whether a test that follows the advice for `lead` also kills `other`.
    ///
    /// A condition has only one other value, so `other` must differ wherever `lead` does. A number is taken to be
    /// checked exactly, so it is enough that both differ for the advised operands.
    fn subsumes(&self, lead: &Explained, other: &Explained) -> bool {
        let Some(advised) = lead.advised else { return false };
        let is_condition = matches!(self.source.value(lead.whole.original, advised), Some(Value::Bool(_)));
        let differs_as_often = || {
            let mut both = lead.outcomes.iter().zip(&other.outcomes);
            both.all(|(of_lead, of_other)| *of_lead != Outcome::Differs || *of_other == Outcome::Differs)
        };
        lead.explanation.equivalence.is_none()
            && self.differs(other.whole, advised)
            && (!is_condition || differs_as_often())
    }

    fn explain<'s>(&'s self, &ProbedSurvivor { survivor, probed, variant }: &ProbedSurvivor<'a>) -> Explained<'s> {
        let source = self.source;
        let (part, whole) = (variant.patched_part(), variant.whole());
        let compare = |test: &u32| self.recording.compare(*test as usize, probed, variant);
        let comparisons = survivor.reached_by.iter().map(compare).collect_vec();
        let outcomes = self.outcomes(whole, self.inputs.all.iter().map(Vec::as_slice));
        let proof = equivalence::prove(source, variant, &self.inputs, &outcomes);

        let witness = self.witness(whole).or_else(|| self.witness(part));
        let never_differs = comparisons.iter().all(|comparison| is_same(comparison.patched_part));
        let is_masked = witness.is_some() && comparisons.iter().copied().all(Comparison::is_same);
        let condition = differs_if(if is_masked { whole } else { part });
        let mut explanation = Explanation {
            why: if never_differs { Some(Why::NeverDiffers) } else { witness.map(|_| Why::Unchecked) },
            expression: source.to_rust(part.original),
            difference: witness.and_then(|(test, slots)| self.difference(part, test, slots)),
            masked_by: is_masked.then(|| source.to_rust(whole.original)),
            differs_if: condition.filter(|it| !source.is_literal(it)).map(|condition| source.to_rust(&condition)),
            equivalence: proof.filter(|_| !self.is_in_macro),
            ..Explanation::default()
        };
        let advised = match explanation.need() {
            Some(Need::Assertion) => witness.map(|(_, slots)| slots),
            _ => self.add_inputs(&mut explanation, variant, &outcomes),
        };
        Explained { id: &survivor.mutant.id, explanation, whole, outcomes, advised }
    }

    fn outcomes<'s>(&self, pair: Pair, inputs: impl Iterator<Item = &'s [Slot]>) -> Vec<Outcome> {
        let [original, patched] = [pair.original, pair.patched].map(|term| self.source.formula.program(term));
        inputs.map(|slots| formula::compare(&original, &patched, slots)).collect()
    }

    fn differs(&self, pair: Pair, slots: &[Slot]) -> bool {
        self.outcomes(pair, std::iter::once(slots)) == [Outcome::Differs]
    }

    /// The first evaluation in which the two terms differ, with its test.
    fn witness(&self, pair: Pair) -> Option<(u32, &'a [Slot])> {
        let outcomes = self.outcomes(pair, self.samples.iter().map(|(_, slots)| *slots));
        Some(self.samples[outcomes.iter().position(|outcome| *outcome == Outcome::Differs)?])
    }

    fn difference(&self, pair: Pair, test: u32, slots: &[Slot]) -> Option<Difference> {
        Some(Difference {
            test,
            original: self.source.value(pair.original, slots)?.to_string(),
            patched: self.source.value(pair.patched, slots)?.to_string(),
            operands: self.source.inputs_of(pair.original, &[slots]),
        })
    }

    /// Adds the values that tests gave, and the made-up ones that differ least from them and show the mutant.
    /// Returns the latter.
    fn add_inputs(&self, explanation: &mut Explanation, variant: &Variant, outcomes: &[Outcome]) -> Option<&[Slot]> {
        let source = self.source;
        let term = variant.patched_part().original;
        let samples = self.samples.iter().map(|(_, slots)| *slots).collect_vec();
        let nearest = source.nearest(term, &samples);
        // Without a `why`, some evaluations may have gone unrecorded.
        explanation.is_nearest = !nearest.is_empty() && explanation.why.is_some();
        let shown = if nearest.is_empty() { samples } else { nearest };
        // `a + b` differs from `a - b` by `b` alone.
        let has_fewer_operands =
            |other: &Term| other.slots().count() < term.slots().count() && !source.is_literal(other);
        let condition = differs_if(variant.patched_part()).filter(has_fewer_operands);
        explanation.seen = source.inputs_of(condition.as_ref().unwrap_or(term), &shown);

        let distance_from_seen = |input: &&[Slot]| {
            let values =
                |slot: &usize| Value::from_slot(input[*slot]).zip(Value::from_slot(*shown.first()?.get(*slot)?));
            let changes = self.inputs.variables.iter().filter_map(values).filter(|(made, seen)| made != seen);
            let distances = changes.map(|(made, seen)| u128::from(made.distance_to(seen))).collect_vec();
            // Two small changes make a better example than a leap to the end of a type.
            distances.iter().map(|distance| (distance + 2).ilog2()).sum::<u32>()
        };
        let differing = self.inputs.all.iter().zip(outcomes).filter(|(_, outcome)| **outcome == Outcome::Differs);
        let example = differing.map(|(input, _)| input.as_slice()).min_by_key(distance_from_seen)?;
        // For a lone operand or comparison, the condition says all that an example would.
        let whole = variant.whole().original;
        if whole != term || (whole.as_comparison().is_none() && whole.slots().count() > 1) {
            // The other operands of a condition may mask the mutant. Those of a number seldom do.
            let is_condition = matches!(source.value(whole, example), Some(Value::Bool(_)));
            let slots = condition.as_ref().unwrap_or(term).slots().map(|slot| source.operand_text(slot)).collect_vec();
            let variables = self.inputs.variables.iter().copied();
            let relevant = variables.filter(|slot| is_condition || slots.contains(&source.operand_text(*slot)));
            explanation.example = source.table(relevant.map(Term::Operand), &[example]);
        }
        Some(example)
    }
}
