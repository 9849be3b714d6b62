//! The page's data for MC/DC. `Decision` in `page/types.d.ts` describes each.

use crate::criteria::{Coverage, Criterion, Goal, Values};
use crate::run::{Decision, DecisionId, Evaluation, SiteId};
use itertools::Itertools;
use serde_json::{Value, json};
use std::collections::HashMap;

/// The decisions that have a goal, in the order of the source.
pub fn data(coverage: &Coverage) -> Vec<Value> {
    let run = coverage.run;
    let goals = coverage.goals.iter().filter(|goal| goal.criterion == Criterion::Mcdc);
    let counted_tests = run.tests.iter().enumerate().filter(|(_, test)| run.counts(test));
    let evaluations = counted_tests.flat_map(|(index, test)| test.evaluations.iter().map(move |each| (*each, index)));
    let writer =
        Writer { coverage, goals: goals.map(|goal| (goal.site, goal)).collect(), tests: evaluations.into_group_map() };
    let decisions = (0..).map(DecisionId).zip(&run.decisions);
    let with_site = decisions.filter_map(|(id, decision)| Some((id, writer.goals_of(decision).flatten().next()?.site)));
    let in_order = with_site.sorted_by_key(|(_, site)| (&run[run[*site].place.file].path, run[*site].place));
    in_order.map(|(id, site)| writer.decision(id, site)).collect()
}

struct Writer<'a> {
    coverage: &'a Coverage<'a>,
    /// By the site of the operand's true value.
    goals: HashMap<SiteId, &'a Goal>,
    /// The indices of the tests that made each evaluation.
    tests: HashMap<Evaluation, Vec<usize>>,
}

impl<'a> Writer<'a> {
    /// The goal of each operand, unless it is skipped or out of scope.
    fn goals_of(&self, decision: &Decision) -> impl Iterator<Item = Option<&'a Goal>> {
        decision.operands.iter().map(|operand| self.goals.get(&operand.sites?[0]).copied())
    }

    fn decision(&self, id: DecisionId, first_site: SiteId) -> Value {
        let Coverage { run, decisions, .. } = self.coverage;
        let decision = &run[id];
        let seen = decisions.seen(id);
        let row_of = |evaluation: Evaluation| seen.iter().position(|each| each.evaluation == evaluation);
        let operands = decision.operands.iter().zip(self.goals_of(decision)).map(|(operand, goal)| {
            let pair = goal.and_then(|goal| decisions.independence_pair(goal.site));
            let rows = pair.into_iter().flatten().filter_map(row_of).collect_vec();
            json!({"text": operand.text, "covered": goal.map(|goal| goal.covered), "rows": rows})
        });
        let seen_rows = seen.iter().map(|each| {
            let tests = &self.tests[&each.evaluation];
            let values = values_of(decision, each.values);
            json!({"values": values, "outcome": each.outcome, "test_count": tests.len(), "test": tests[0]})
        });
        let site = &run[first_site];
        json!({
            "function": run[site.function].name,
            "file": site.place.file,
            "line": site.place.line,
            "operands": operands.collect_vec(),
            "seen": seen_rows.collect_vec(),
            "missing": self.missing_rows(decision),
        })
    }

    /// The evaluations that would close the decision's gaps, each with the operands that it is for.
    fn missing_rows(&self, decision: &Decision) -> Vec<Value> {
        let gaps = self.goals_of(decision).flatten().filter(|goal| !goal.covered);
        let missing = gaps.filter_map(|gap| self.coverage.decisions.missing(gap.site));
        // A macro may put one operand into several decisions, and the advice is then for the first.
        let own = missing.filter(|missing| missing.decision == decision);
        let wanted = own.flat_map(|missing| missing.evaluations.into_iter().map(move |each| (each, missing.operand)));
        let wanted = wanted.collect_vec();
        let rows = wanted.iter().map(|(values, _)| *values).unique().map(|values| {
            let operands = wanted.iter().filter(|(other, _)| *other == values).map(|(_, operand)| operand);
            json!({
                "values": values_of(decision, values),
                "outcome": values.outcome(decision),
                "operands": operands.collect_vec(),
            })
        });
        rows.collect()
    }
}

fn values_of(decision: &Decision, values: Values) -> Vec<Option<bool>> {
    (0..decision.operands.len()).map(|operand| values.get(operand)).collect()
}
