//! What the page knows of the whole run. `page/types.d.ts` describes it.

use super::grids::{self, Grid};
use crate::analysis::Analysis;
use crate::console::count;
use crate::criteria::{Coverage, Figure, Goal, mutation_score};
use crate::gates::{MUTATION, Verdict};
use crate::report::leads::Lead;
use crate::report::wording;
use crate::run::{ContextId, Mutation, Outcome, Run};
use itertools::Itertools;
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// The grid and the source show the rest.
const GAPS_OF_A_LEAD: usize = 3;

pub fn of(coverage: &Coverage, leads: &[Lead], analysis: Option<&Analysis>, verdicts: &[Verdict]) -> Value {
    let (run, grids) = (coverage.run, grids::all(coverage));
    let criteria = coverage.figures().into_iter().map(|(criterion, Figure { covered, total })| {
        json!({"name": criterion.to_string(), "group": criterion.group(), "covered": covered, "total": total, "is_count": criterion.is_count()})
    });
    let contexts = run.contexts.iter().zip(0..).map(|(context, id)| {
        let (kind, phrase) = (context.kind, wording::in_context(run, ContextId(id)));
        json!({"key": format!("{}:{}", kind.name(), context.path), "kind": kind, "name": context.name, "phrase": phrase})
    });
    let explorations = run
        .tests
        .iter()
        .flat_map(|test| test.explorations.iter().map(move |each| (wording::exploration(test, each), &each.inputs)));
    let namesakes = run.tests.iter().counts_by(|test| &test.name);
    let tests = run.tests.iter().map(|test| match namesakes[&test.name] {
        1 => test.name.clone(),
        _ => format!("{} in {}", test.name, test.suite),
    });
    json!({
        "title": if run.packages.len() > 3 { count(run.packages.len(), "package") } else { run.packages.iter().join(", ") },
        "summary": tests_and_scope(coverage),
        "cautions": cautions(run),
        "criteria": criteria.collect_vec(),
        "absent": coverage.absent_kinds().into_iter().map(|(kind, advice)| (kind.name(), advice)).collect_vec(),
        "gates": verdicts.iter().map(|verdict| json!({"passed": verdict.passed, "message": verdict.message})).collect_vec(),
        "leads": leads.iter().map(|each| lead(coverage, each, &grids)).collect_vec(),
        "grids": grids,
        "explorations": explorations.collect_vec(),
        "files": files(coverage),
        "contexts": contexts.collect_vec(),
        "tests": tests.collect_vec(),
        "notes": coverage.notes(false).chain(coverage.notes(true)).collect_vec(),
        "mutation": run.mutation.as_ref().map(|each| mutation(coverage, each)),
        "analysis": analysis.map(worths),
    })
}

fn tests_and_scope(coverage: &Coverage) -> String {
    let tests = &coverage.run.tests;
    let passed = tests.iter().filter(|test| test.outcome == Outcome::Passed).count();
    let all = if passed < tests.len() { format!(", of {}", tests.len()) } else { String::new() };
    let scope = if coverage.scope.changes.is_some() { " The figures are of the changed code." } else { "" };
    format!("{} passed{all}.{scope}", count(passed, "test"))
}

fn cautions(run: &Run) -> Vec<String> {
    let failed = run.tests.iter().filter(|test| test.outcome.is_failure()).map(|test| &test.name).collect_vec();
    let failed =
        failed.first().map(|_| format!("{} failed: {}", count(failed.len(), "test"), failed.iter().join(", ")));
    let interrupted = run.interrupted.then(|| "The run was interrupted, so these figures are too low.".to_owned());
    interrupted.into_iter().chain(failed).chain(run.warnings.iter().cloned()).collect()
}

fn lead(coverage: &Coverage, lead: &Lead, grids: &[Grid]) -> Value {
    let run = coverage.run;
    let gap = |goal: &&Goal| {
        let (place, sentence) = (run[goal.site].place, wording::gap(run, goal));
        json!({"file": place.file, "line": place.line, "context": goal.context, "sentence": sentence, "code": wording::code_at(run, place)})
    };
    let grid = lead.gaps[0].context.and_then(|context| grids::name(coverage, context));
    json!({
        "heading": lead.heading(coverage),
        "grid": grids.iter().position(|each| Some(&each.name) == grid.as_ref()),
        "count": lead.gaps.len(),
        "gaps": lead.gaps.iter().unique_by(|goal| goal.site).take(GAPS_OF_A_LEAD).map(gap).collect_vec(),
    })
}

/// A goal counts where its code is, so that the files add up to the whole.
fn files(coverage: &Coverage) -> Vec<Value> {
    let run = coverage.run;
    let mut figures = vec![BTreeMap::<_, Figure>::new(); run.files.len()];
    for goal in coverage.goals.iter().filter(|goal| !goal.criterion.is_count()) {
        figures[run[goal.site].place.file.index()].entry(Some(goal.criterion)).or_default().add(goal.covered);
    }
    for mutant in coverage.mutants().filter(|mutant| mutant.verdict.status.is_scored()) {
        figures[mutant.place.file.index()].entry(None).or_default().add(mutant.verdict.status.is_detected());
    }
    let file = |(file, figures): (&crate::run::File, BTreeMap<Option<_>, _>)| {
        let name = |criterion: Option<crate::criteria::Criterion>| {
            criterion.map_or(MUTATION.to_owned(), |each| each.to_string())
        };
        let figures: BTreeMap<_, _> =
            figures.into_iter().map(|(criterion, figure)| (name(criterion), figure)).collect();
        json!({"path": file.path, "package": file.package, "figures": figures})
    };
    run.files.iter().zip(figures).map(file).collect()
}

fn mutation(coverage: &Coverage, mutation: &Mutation) -> Value {
    let mutants = coverage.mutants().collect_vec();
    let undetected = mutants.iter().filter(|mutant| mutant.verdict.status.is_undetected());
    let undetected = undetected.sorted_by_key(|mutant| (mutant.verdict.status, mutant.context_gaps.is_empty())).map(|mutant| {
        let (place, change, status) = (mutant.place, mutant.describe(), wording::status(mutant.verdict.status));
        json!({"id": mutant.id, "file": place.file, "line": place.line, "change": change, "status": status, "gaps": mutant.context_gaps})
    });
    json!({
        "score": wording::score(mutation, &mutants),
        "figure": mutation_score(mutants.iter().copied()),
        "is_part": mutation.is_sample || mutation.shard.is_some(),
        "statuses": wording::statuses(&mutants),
        "operators": crate::criteria::scores_by_operator(&mutants),
        "undetected": undetected.collect_vec(),
    })
}

fn worths(analysis: &Analysis) -> Value {
    let rounded = |share: f64| (share * 1000.0).round() / 1000.0;
    let criteria = analysis.criteria.iter().map(|(criterion, worth)| {
        json!({
            "name": criterion.to_string(),
            "verdict": wording::evidence(worth.best().verdict),
            "gain": wording::gain(analysis, *criterion),
            "adequate": worth.adequate,
            "suites": worth.suites.iter().map(|(size, share, score)| (size, rounded(*share), rounded(*score))).collect_vec(),
            "correlation": worth.correlation,
        })
    });
    json!({"basis": format!("From {}.", wording::basis(analysis)), "gate": analysis.gate(), "criteria": criteria.collect_vec()})
}
