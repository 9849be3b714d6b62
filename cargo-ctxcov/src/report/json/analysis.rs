//! The value of the key `analysis` in the JSON report.

use crate::analysis::Analysis;
use crate::run::{Mutant, Run};
use itertools::Itertools;
use serde_json::{Map, Value, json};

pub fn of(analysis: &Analysis) -> Value {
    let coverage = analysis.pool.coverage;
    let run = coverage.run;
    let oracles = &analysis.oracles;
    let oracle_gaps = oracles.files.iter().map(|gap| {
        json!({
            "file": run[gap.file].path,
            "statement_coverage": gap.statements.share(),
            "mutation_score": gap.mutants.share(),
            "gap": gap.size(),
        })
    });
    let survivors =
        analysis.survivors_in_gaps.iter().map(|(mutant, gap)| json!({"mutant": mutant.id, "gap": coverage.id(gap)}));
    let criteria = analysis.criteria.iter().map(|(criterion, evaluation)| (criterion.to_string(), json!(evaluation)));
    json!({
        "seed": analysis.seed,
        "pool": analysis.pool.tests.len(),
        "killable": analysis.killable,
        "dominators": analysis.dominators,
        "criteria": criteria.collect::<Map<_, _>>(),
        "assertions": oracles.assertions,
        "required": oracles.required,
        "functions": removals(run, oracles.functions.required.len(), &oracles.functions.pseudo_tested),
        "statements": removals(run, oracles.statements.required.len(), &oracles.statements.pseudo_tested),
        "oracle_gaps": oracle_gaps.collect_vec(),
        "survivors_in_gaps": survivors.collect_vec(),
        "gate": analysis.suggested_settings(),
    })
}

/// How many functions or statements some test requires, and the mutants that remove one without any test failing.
fn removals(run: &Run, required: usize, pseudo_tested: &[&Mutant]) -> Value {
    let pseudo_tested = pseudo_tested.iter().map(|mutant| {
        json!({
            "file": run[mutant.place.file].path,
            "line": mutant.place.line,
            "function": mutant.function,
            "mutant": mutant.id,
        })
    });
    json!({"required": required, "pseudo_tested": pseudo_tested.collect_vec()})
}
