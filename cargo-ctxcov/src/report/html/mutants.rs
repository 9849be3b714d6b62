//! The page's data for the view of mutants. `Mutation` in `page/types.d.ts` describes it.

use crate::criteria::{Coverage, mutation_score, scores_by_operator};
use crate::report::context_checks::{self, Check, CheckGrid, CheckRow};
use crate::report::survivors::{self, Body};
use crate::report::wording;
use crate::run::{Explanation, Mutant, MutantStatus, Mutation, Need, Run, Values};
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
        "untried": mutants.iter().filter(|mutant| mutant.verdict.status == MutantStatus::Skipped).count(),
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
        "need": mutant.need().map(|need| if need == Need::Input { "input" } else { "assertion" }),
        "values": mutant.explanation.as_deref().map(value_tables).unwrap_or_default(),
        "subsumed": subsumed.iter().map(|other| other.change()).collect_vec(),
        "gaps": mutant.context_gaps,
    })
}

/// The operands' values, each table with its caption.
fn value_tables(explanation: &Explanation) -> Vec<(&'static str, Values)> {
    let mut tables = vec![("Tests gave", explanation.seen.clone())];
    if let Some(difference) = &explanation.difference {
        let mut names = difference.operands.names.clone();
        names.extend(["original", "mutant"].map(str::to_owned));
        let mut row = difference.operands.rows.first().cloned().unwrap_or_default();
        row.extend([&difference.original, &difference.patched].map(|value| Some(value.clone())));
        // The next table would repeat a single row.
        tables.retain(|(_, seen)| *seen != difference.operands);
        tables.push(("It differed at", Values { names, rows: vec![row] }));
    }
    tables.push(("Try", explanation.example.clone()));
    tables.retain(|(_, values)| !values.rows.is_empty() && !values.names.is_empty());
    tables
}

fn grid(grid: &CheckGrid) -> Value {
    let cell = |row: &CheckRow, context: &str, check: Check| {
        let class = match check {
            Check::Checked(detected) if detected.is_full() => "covered",
            Check::Checked(_) => "partly",
            Check::OnlyRun => "missed",
            Check::NeverRun => "skipped",
        };
        let mutant = grid.telling_mutant(row, context);
        json!({"class": class, "text": wording::check(check), "mutant": mutant.id, "line": mutant.place.line})
    };
    let row = |row: &CheckRow| {
        let checks = grid.contexts.iter().zip(&row.cells);
        let cells = checks.map(|(context, check)| Some(cell(row, context, (*check)?))).collect_vec();
        json!({"name": row.function, "file": row.place.file, "line": row.place.line, "cells": cells})
    };
    let title = format!("`{}` by {}", grid.owner, grid.kind.name());
    json!({"title": title, "contexts": grid.contexts, "rows": grid.rows.iter().map(row).collect_vec()})
}
