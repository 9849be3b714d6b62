//! The key `analysis`.

use crate::analysis::Analysis;
use crate::run::Mutant;
use itertools::Itertools;
use serde_json::{Map, Value, json};

pub fn of(analysis: &Analysis) -> Value {
    let (coverage, oracles) = (analysis.pool.coverage, &analysis.oracles);
    let run = coverage.run;
    let removed = |mutant: &&Mutant| json!({"file": run[mutant.place.file].path, "line": mutant.place.line, "function": mutant.function, "mutant": mutant.id});
    let [functions, statements] = [&oracles.functions, &oracles.statements].map(|removable| {
        json!({"required": removable.required.len(), "pseudo_tested": removable.pseudo_tested.iter().map(removed).collect_vec()})
    });
    let files = oracles.files.iter().map(|gap| {
        json!({"file": run[gap.file].path, "statement_coverage": gap.statements.share(), "mutation_score": gap.mutants.share(), "gap": gap.size()})
    });
    let survivors =
        analysis.survivors_in_gaps.iter().map(|(mutant, gap)| json!({"mutant": mutant.id, "gap": coverage.id(gap)}));
    let criteria = analysis.criteria.iter().map(|(criterion, worth)| (criterion.to_string(), json!(worth)));
    json!({
        "seed": analysis.seed,
        "pool": analysis.pool.tests.len(),
        "killable": analysis.killable,
        "dominators": analysis.dominators,
        "criteria": criteria.collect::<Map<_, _>>(),
        "assertions": oracles.assertions,
        "required": oracles.required,
        "functions": functions,
        "statements": statements,
        "oracle_gaps": files.collect_vec(),
        "survivors_in_gaps": survivors.collect_vec(),
        "gate": analysis.gate(),
    })
}
