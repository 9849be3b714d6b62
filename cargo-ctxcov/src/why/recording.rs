//! How each mutant's value compared with the original's, in each test.

use crate::build::switching::Probed;
use crate::mutants::formulas::Variant;
use crate::testing::{FormulaHits, Hits};
use ctxcov_runtime::formula::{Effect, Outcome, Slot};
use ctxcov_runtime::map::CHECKSUM_EVALUATIONS;
use std::sync::Arc;

/// How many evaluations of one formula a test records in its first run. The limits on a test come from that run's time,
/// so it records only enough to show whether the second run repeats it.
pub const FIRST_RUN_EVALUATIONS: u64 = CHECKSUM_EVALUATIONS;
pub const SECOND_RUN_EVALUATIONS: u64 = 100_000;

/// One test's runs without any mutant.
pub struct TestRuns {
    pub first: Arc<Hits>,
    /// `None` unless the test ran and passed a second time.
    pub second: Option<Arc<Hits>>,
}

/// The runs of each test, by its index.
#[derive(Default)]
pub struct Recording(pub Vec<TestRuns>);

/// How a mutant compared in all the evaluations of one test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Comparison {
    /// Of the smallest expression that the patch changes.
    pub patched_part: Outcome,
    pub whole: Outcome,
}

impl TestRuns {
    /// Whether the two runs reached other code, or took another number of turns.
    pub fn vary(&self) -> bool {
        let second = self.second.as_ref();
        second.is_some_and(|second| self.first.slots() != second.slots() || self.first.turns != second.turns)
    }

    fn formula_hits(&self, formula: u32) -> impl Iterator<Item = &FormulaHits> {
        std::iter::once(&self.first).chain(&self.second).filter_map(move |hits| hits.formulas.get(&formula))
    }

    /// The outcome that says most, of all that one pair had.
    fn outcome(&self, formula: u32, pair: usize, also_removes: Effect) -> Outcome {
        let seen = self.formula_hits(formula).filter_map(|hits| hits.outcomes.get(pair)).fold(0, |all, set| all | set);
        let has = |outcome: Outcome| seen & outcome.bit() != 0;
        let is_incomplete = self.formula_hits(formula).last().is_some_and(|hits| hits.is_incomplete);
        if has(Outcome::Differs) {
            Outcome::Differs
        } else if has(Outcome::Unknown) || is_incomplete || also_removes == Effect::Acts {
            Outcome::Unknown
        } else if has(Outcome::SameValue) || also_removes == Effect::Reads {
            Outcome::SameValue
        } else {
            Outcome::Identical
        }
    }

    /// Whether both runs gave a formula the same operands. A test that draws random values does not.
    fn repeat(&self, formula: u32) -> bool {
        let checksum = |hits: &Hits| hits.formulas.get(&formula).map(|hits| hits.checksum);
        self.second.as_ref().is_some_and(|second| checksum(second) == checksum(&self.first))
    }
}

impl Comparison {
    /// Whether the whole formula kept its value.
    pub fn is_same(self) -> bool {
        is_same(self.patched_part) || is_same(self.whole)
    }
}

pub fn is_same(outcome: Outcome) -> bool {
    matches!(outcome, Outcome::Identical | Outcome::SameValue)
}

impl Recording {
    pub fn compare(&self, test: usize, probed: Probed, variant: &Variant) -> Comparison {
        let outcome = |pair| self.0[test].outcome(probed.formula, pair, variant.also_removes);
        Comparison { patched_part: outcome(probed.patched_part), whole: outcome(probed.whole) }
    }

    /// Whether the mutant's value never differs in the test, and both of the test's runs agree on the operands.
    pub fn never_differs(&self, test: usize, probed: Probed, variant: &Variant) -> bool {
        self.compare(test, probed, variant).is_same() && self.0[test].repeat(probed.formula)
    }

    /// As [`Self::never_differs`], and the mutant also leaves out no code. The test would run just as it did.
    pub fn cannot_kill(&self, test: usize, probed: Probed, variant: &Variant) -> bool {
        let Comparison { patched_part, whole } = self.compare(test, probed, variant);
        [patched_part, whole].contains(&Outcome::Identical) && self.0[test].repeat(probed.formula)
    }

    pub fn samples(&self, test: usize, formula: u32) -> impl Iterator<Item = &[Slot]> {
        self.0[test].formula_hits(formula).flat_map(|hits| &hits.samples).map(Vec::as_slice)
    }
}
