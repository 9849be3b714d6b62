//! The page's list of functions, for its search. `FunctionEntry` in `page/types.d.ts` describes each.

use crate::criteria::{Coverage, Criterion, Figure, Plain, mutation_score};
use crate::report::survivors::is_in_same_function;
use crate::run::Place;
use itertools::Itertools;
use serde_json::{Value, json};

pub fn data(coverage: &Coverage) -> Vec<Value> {
    if coverage.run.has_coverage() { measured(coverage) } else { mutated(coverage) }
}

/// A function's figure is of its statements.
fn measured(coverage: &Coverage) -> Vec<Value> {
    let by_function = coverage.goals.chunk_by(|one, other| coverage.function_of(one) == coverage.function_of(other));
    let functions = by_function.filter(|goals| goals[0].criterion != Criterion::Transition).map(|goals| {
        let function = &coverage.run[coverage.function_of(&goals[0])];
        let statements = goals.iter().filter(|goal| goal.criterion == Criterion::Plain(Plain::Statement));
        let figure = statements.map(|goal| goal.covered).collect();
        let mut data = entry(&function.name, function.owner.as_deref(), function.place, figure);
        if !function.expansions.is_empty() {
            data["expansions"] = json!(function.expansions);
        }
        data
    });
    functions.collect()
}

/// A run of `mutate` knows a function only by its mutants, and the figure is of those.
fn mutated(coverage: &Coverage) -> Vec<Value> {
    let mutants = coverage.mutants().collect_vec();
    let functions = mutants.chunk_by(|one, next| is_in_same_function(one, next)).map(|mutants| {
        let name = &mutants[0].function;
        let owner = name.rsplit_once("::").map(|(owner, _)| owner);
        entry(name, owner, mutants[0].place, mutation_score(mutants.iter().copied()))
    });
    functions.collect()
}

fn entry(name: &str, owner: Option<&str>, place: Place, figure: Figure) -> Value {
    json!({"name": name, "owner": owner, "file": place.file, "line": place.line, "figure": figure})
}
