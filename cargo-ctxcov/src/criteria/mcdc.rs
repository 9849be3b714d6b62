//! MC/DC: whether each operand of a decision is shown to decide its outcome, and what would show that.
//!
//! Two evaluations are an *independence pair* for an operand if they differ in it and in the outcome, and agree in every
//! other operand that both evaluated. For `a && b`, `[true, true]` and `[false, -]` are one for `a`.

use crate::run::{Decision, DecisionId, Evaluation, Next, Run, SiteId, Test};
use itertools::Itertools;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

/// The values of one evaluation, with a bit for each operand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Values {
    evaluated: u64,
    truths: u64,
}

impl Values {
    /// `None` if the operand was not evaluated.
    pub fn get(self, operand: usize) -> Option<bool> {
        (self.evaluated >> operand & 1 == 1).then_some(self.truths >> operand & 1 == 1)
    }

    /// The result of a whole evaluation of `decision`.
    pub fn outcome(self, decision: &Decision) -> bool {
        let last = self.evaluated.checked_ilog2().unwrap_or(0) as usize;
        decision.operands[last].next(self.get(last) == Some(true)) == Next::Outcome(true)
    }

    fn with(self, operand: usize, value: bool) -> Self {
        Self { evaluated: self.evaluated | 1 << operand, truths: self.truths | u64::from(value) << operand }
    }

    fn differs_only_in(self, other: Self, operand: usize) -> bool {
        (self.truths ^ other.truths) & self.evaluated & other.evaluated == 1 << operand
    }
}

/// An evaluation that some test made.
#[derive(Clone, Copy)]
pub struct Seen {
    pub evaluation: Evaluation,
    pub values: Values,
    pub outcome: bool,
}

/// The evaluations that would close an operand's gap.
pub struct Missing<'a> {
    pub decision: &'a Decision,
    pub operand: usize,
    /// One if it would pair with an evaluation that was seen, and otherwise two.
    pub evaluations: Vec<Values>,
}

/// A run's decisions, with the evaluations that some of its tests made.
pub struct Decisions<'a> {
    run: &'a Run,
    /// For each decision. Those that the most tests made come first.
    seen: Vec<Vec<Seen>>,
    /// By the site of an operand's true value, its decision and its index there. A macro may put it in several.
    operands: HashMap<SiteId, Vec<(DecisionId, usize)>>,
}

impl<'a> Decisions<'a> {
    pub fn of<'t>(run: &'a Run, tests: impl IntoIterator<Item = &'t Test>) -> Self {
        let mut seen = vec![Vec::new(); run.decisions.len()];
        let test_counts = tests.into_iter().flat_map(|test| &test.evaluations).counts();
        for (evaluation, _) in
            test_counts.into_iter().sorted_by_key(|(evaluation, count)| (Reverse(*count), **evaluation))
        {
            seen[evaluation.decision.index()].extend(decode(&run[evaluation.decision], *evaluation));
        }
        let mut operands: HashMap<_, Vec<_>> = HashMap::new();
        for (id, decision) in (0..).map(DecisionId).zip(&run.decisions) {
            for (index, operand) in decision.operands.iter().enumerate() {
                if let Some([if_true, _]) = operand.sites {
                    operands.entry(if_true).or_default().push((id, index));
                }
            }
        }
        Self { run, seen, operands }
    }

    /// The commonest come first.
    pub fn seen(&self, decision: DecisionId) -> &[Seen] {
        &self.seen[decision.index()]
    }

    pub fn has_operand(&self, site: SiteId) -> bool {
        self.operands.contains_key(&site)
    }

    /// The site of an operand's false value, given that of its true one.
    pub fn false_site(&self, site: SiteId) -> Option<SiteId> {
        let (decision, index) = self.operands.get(&site)?[0];
        self.run[decision].operands[index].sites.map(|[_, if_false]| if_false)
    }

    /// The evaluation in which the operand is true, and then the other. The commonest evaluations are preferred.
    pub fn independence_pair(&self, site: SiteId) -> Option<[Evaluation; 2]> {
        self.operands.get(&site)?.iter().find_map(|&(decision, operand)| {
            let with_value =
                |value| self.seen[decision.index()].iter().filter(move |seen| seen.values.get(operand) == Some(value));
            let mut pairs = with_value(true).cartesian_product(with_value(false));
            let pair = pairs
                .find(|(one, other)| one.outcome != other.outcome && one.values.differs_only_in(other.values, operand));
            pair.map(|(one, other)| [one.evaluation, other.evaluation])
        })
    }

    pub fn missing(&self, site: SiteId) -> Option<Missing<'a>> {
        let (id, operand) = self.operands.get(&site)?[0];
        let decision = &self.run[id];
        let search = |first| PairSearch { decision, operand, first, dead_ends: HashSet::new() }.find();
        let mut seen = self.seen[id.index()].iter().filter(|seen| seen.values.get(operand).is_some());
        let partner = seen.find_map(|seen| search(seen.values)).map(|[_, partner]| vec![partner]);
        let evaluations = partner.or_else(|| search(Values::default()).map(Vec::from));
        evaluations.map(|evaluations| Missing { decision, operand, evaluations })
    }
}

/// `None` if the recorded bits are no whole path through the decision.
fn decode(decision: &Decision, evaluation: Evaluation) -> Option<Seen> {
    let mut values = Values::default();
    let mut next = Next::Operand(0);
    for bit in (0..evaluation.values.checked_ilog2()?).rev() {
        let Next::Operand(index) = next else { return None };
        let value = evaluation.values >> bit & 1 == 1;
        values = values.with(index, value);
        next = decision.operands[index].next(value);
    }
    let Next::Outcome(outcome) = next else { return None };
    Some(Seen { evaluation, values, outcome })
}

/// Looks for an independence pair by walking two evaluations through a decision side by side.
struct PairSearch<'a> {
    decision: &'a Decision,
    operand: usize,
    /// The values that the first evaluation must have.
    first: Values,
    /// The positions from which no pair can be completed.
    dead_ends: HashSet<[Next; 2]>,
}

impl PairSearch<'_> {
    fn find(&mut self) -> Option<[Values; 2]> {
        self.complete([Next::Operand(0); 2], [Values::default(); 2])
    }

    fn complete(&mut self, positions: [Next; 2], values: [Values; 2]) -> Option<[Values; 2]> {
        let indices = positions.into_iter().filter_map(|next| match next {
            Next::Operand(index) => Some(index),
            Next::Outcome(_) => None,
        });
        // The two part only at the operand, so different outcomes show that both evaluated it.
        let Some(index) = indices.min() else { return (positions[0] != positions[1]).then_some(values) };
        if !self.dead_ends.insert(positions) {
            return None;
        }
        let required = self.first.get(index).filter(|_| positions[0] == Next::Operand(index));
        [true, false].into_iter().filter(|value| required.is_none_or(|required| required == *value)).find_map(|value| {
            let mut positions = positions;
            let mut values = values;
            let side_values = [value, value != (index == self.operand)];
            for side in (0..2).filter(|side| positions[*side] == Next::Operand(index)).collect_vec() {
                values[side] = values[side].with(index, side_values[side]);
                positions[side] = self.decision.operands[index].next(side_values[side]);
            }
            self.complete(positions, values)
        })
    }
}

#[cfg(test)]
mod tests;
