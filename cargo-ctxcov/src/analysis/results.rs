//! All that `analyze` finds.

use super::advice;
use super::evaluation::{Evaluation, Evaluator};
use super::oracles::Oracles;
use super::pool::Pool;
use super::survivors;
use crate::criteria::{Criterion, Goal};
use crate::run::Mutant;
use std::collections::BTreeMap;

pub struct Analysis<'a> {
    pub pool: &'a Pool<'a>,
    pub seed: u64,
    /// The number of mutants that some test of the pool kills.
    pub killable: usize,
    /// The number of dominators among the killable mutants.
    pub dominators: usize,
    /// Empty if no mutant is killable.
    pub criteria: BTreeMap<Criterion, Evaluation>,
    pub oracles: Oracles<'a>,
    /// Each survivor in a function that has a context gap, with the nearest such gap.
    pub survivors_in_gaps: Vec<(&'a Mutant, &'a Goal)>,
}

impl<'a> Analysis<'a> {
    pub fn of(pool: &'a Pool<'a>, seed: u64) -> Self {
        let mut criteria = BTreeMap::new();
        let mut dominators = 0;
        if let Some(evaluator) = Evaluator::new(pool, seed) {
            criteria.extend(pool.criteria().map(|criterion| (criterion, evaluator.evaluate(criterion))));
            dominators = evaluator.dominator_count();
        }
        Self {
            pool,
            seed,
            killable: pool.killable().count(),
            dominators,
            criteria,
            oracles: Oracles::of(pool, seed),
            survivors_in_gaps: survivors::in_context_gaps(pool),
        }
    }

    /// The criteria that are most worth a gate.
    pub fn best_criteria(&self) -> Vec<Criterion> {
        advice::best_criteria(&self.criteria)
    }

    /// Lines for `ctxcov.toml` that set gates on the best criteria, at this run's figures. Empty if no criterion helps.
    pub fn suggested_settings(&self) -> Vec<String> {
        let coverage = self.pool.coverage;
        advice::settings(coverage.run, &self.best_criteria(), &coverage.figures())
    }
}
