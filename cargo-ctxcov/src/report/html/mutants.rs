//! The page's data for the view of mutants. `Mutation` in `page/types.d.ts` describes it.

use crate::criteria::{Coverage, mutation_score, scores_by_operator};
use crate::report::context_checks::{self, Check, CheckGrid, CheckRow};
use crate::report::survivors::{self, Body};
use crate::report::wording;
use crate::run::{Mutant, MutantStatus, Mutation, Run};
use itertools::Itertools;
use serde_json::{Value, json};

pub fn data(coverage: &Coverage, mutation: &Mutation) -> Value {
    let run = coverage.run;
    let mutants = coverage.mutants().collect_vec();
    let functions = survivors::by_function(coverage).into_iter().map(|function| {
        let tests = function.tests.iter().map(|test| undetected(run, test.lead, &test.subsumed));
        json!({"name": function.name, "is_unchecked": function.body == Body::Unchecked, "tests": tests.collect_vec()})
    });
    let uncovered = mutants.iter().filter(|mutant| mutant.verdict.status == MutantStatus::Uncovered);
    json!({
        "score": wording::score(mutation, &mutants),
        "figure": mutation_score(mutants.iter().copied()),
        "is_part": mutation.is_sample || mutation.shard.is_some(),
        "statuses": wording::status_counts(&mutants),
        "needs": wording::need_counts(&mutants),
        "operators": scores_by_operator(&mutants),
        "functions": functions.collect_vec(),
        "uncovered": uncovered.map(|mutant| undetected(run, mutant, &[])).collect_vec(),
        "equivalent": survivors::equivalent(coverage).iter().map(|mutant| undetected(run, mutant, &[])).collect_vec(),
        "context_score": wording::context_score_line(mutation, &mutants),
        "checks": context_checks::grids(coverage).iter().map(grid).collect_vec(),
    })
}

fn undetected(run: &Run, mutant: &Mutant, subsumed: &[&Mutant]) -> Value {
    json!({
        "id": mutant.id,
        "file": mutant.place.file,
        "line": mutant.place.line,
        "change": mutant.describe(),
        "status": wording::need(mutant).unwrap_or(wording::status(mutant.verdict.status)),
        "advice": wording::advice(run, mutant).join("; "),
        "subsumed": subsumed.iter().map(|other| other.change()).collect_vec(),
        "gaps": mutant.context_gaps,
    })
}

fn grid(grid: &CheckGrid) -> Value {
    let cell = |check: Check| {
        let class = match check {
            Check::Checked(_) => "covered",
            Check::OnlyRun => "missed",
            Check::NeverRun => "skipped",
        };
        (class, wording::check(check))
    };
    let row = |row: &CheckRow| {
        let cells = row.cells.iter().map(|check| check.map(cell)).collect_vec();
        json!({"name": row.function, "file": row.place.file, "line": row.place.line, "cells": cells})
    };
    let title = format!("`{}` by {}", grid.owner, grid.kind.name());
    json!({"title": title, "contexts": grid.contexts, "rows": grid.rows.iter().map(row).collect_vec()})
}
