//! The page's data for the whole run. `Report` in `page/types.d.ts` describes it.

use super::grids::{self, Grid, GridKey};
use super::{hunt, mutants};
use crate::analysis::Analysis;
use crate::console::count;
use crate::criteria::{Coverage, Criterion, Figure, Goal, Permission, Plain, Subject};
use crate::gates::Verdict;

use crate::report::suggestions::Suggestion;
use crate::report::{headings, wording};
use crate::run::{ContextId, File, Outcome, Run};
use crate::statistics::comparison::Evidence;
use itertools::Itertools;
use serde_json::{Value, json};
use std::collections::{BTreeMap, HashMap};

/// The overview lists this many gaps of a suggestion. Its grid and the source view show the rest.
const MAX_GAPS_PER_SUGGESTION: usize = 3;
/// With more packages than this, the title only counts them.
const MAX_PACKAGES_IN_TITLE: usize = 3;

pub fn data(
    coverage: &Coverage,
    suggestions: &[Suggestion],
    analysis: Option<&Analysis>,
    verdicts: &[Verdict],
) -> Value {
    let run = coverage.run;
    let grids = grids::all(coverage);
    let criteria = coverage.figures().into_iter().map(|(criterion, figure)| criterion_data(criterion, figure));
    let gates = verdicts.iter().map(|verdict| json!({"passed": verdict.passed, "message": verdict.message}));
    json!({
        "title": title(run),
        "summary": subtitle(coverage),
        "cautions": cautions(coverage),
        "criteria": criteria.collect_vec(),
        "absent": coverage.absent_kinds().into_iter().map(|(kind, advice)| (kind.name(), advice)).collect_vec(),
        "gates": gates.collect_vec(),
        "suggestions": suggestions.iter().map(|suggestion| suggestion_data(coverage, suggestion, &grids)).collect_vec(),
        "grids": grids,
        "explorations": explorations(run),
        "files": files(coverage),
        "contexts": contexts(run),
        "tests": test_names(run),
        "notes": coverage.unmeasured().chain(coverage.partly_measured()).collect_vec(),
        "mutation": run.mutation.as_ref().map(|mutation| mutants::data(coverage, mutation)),
        "hunt": run.hunt.is_some().then(|| hunt::data(coverage)),
        "analysis": analysis.map(analysis_data),
    })
}

fn title(run: &Run) -> String {
    if run.packages.len() > MAX_PACKAGES_IN_TITLE {
        count(run.packages.len(), "package")
    } else {
        run.packages.iter().join(", ")
    }
}

fn subtitle(coverage: &Coverage) -> String {
    let tests = &coverage.run.tests;
    let passed = tests.iter().filter(|test| test.outcome == Outcome::Passed).count();
    let of_all = if passed < tests.len() { format!(", of {}", tests.len()) } else { String::new() };
    let scope = if coverage.scope.changes.is_some() { " The figures are of the changed code." } else { "" };
    format!("{} passed{of_all}.{scope}", count(passed, "test"))
}

/// The reasons not to trust the figures, and the transitions that should not have happened.
fn cautions(coverage: &Coverage) -> Vec<String> {
    let run = coverage.run;
    let mut cautions = Vec::new();
    if run.interrupted {
        cautions.push("The run was interrupted, so these figures are too low.".to_owned());
    }
    let failed = run.tests.iter().filter(|test| test.outcome.is_failure()).map(|test| &test.name).collect_vec();
    if !failed.is_empty() {
        cautions.push(format!("{} failed: {}", count(failed.len(), "test"), failed.iter().join(", ")));
    }
    cautions.extend(run.warnings.iter().cloned());
    let forbidden = coverage.transitions().into_iter().filter(|seen| seen.permission == Permission::Forbidden);
    cautions.extend(forbidden.map(|seen| wording::forbidden_transition(run, &seen)));
    cautions
}

fn criterion_data(criterion: Criterion, figure: Figure) -> Value {
    let is_tree_column = matches!(
        criterion,
        Criterion::Plain(Plain::Function | Plain::Statement | Plain::Branch)
            | Criterion::Context(_, Plain::Function)
            | Criterion::Dependent
            | Criterion::Mcdc
    );
    json!({
        "name": criterion.to_string(),
        "group": criterion.group(),
        "covered": figure.covered,
        "total": figure.total,
        "is_count": criterion.is_count(),
        "is_tree_column": is_tree_column,
    })
}

fn suggestion_data(coverage: &Coverage, suggestion: &Suggestion, grids: &[Grid]) -> Value {
    let run = coverage.run;
    let grid_key = suggestion.gaps[0].context.and_then(|context| GridKey::of(&run[context]));
    let shown_gaps = suggestion.gaps.iter().unique_by(|gap| gap.site).take(MAX_GAPS_PER_SUGGESTION);
    json!({
        "heading": headings::of(coverage, suggestion),
        "grid": grids.iter().position(|grid| Some(grid.key) == grid_key),
        "count": suggestion.gaps.len(),
        "gaps": shown_gaps.map(|gap| gap_data(coverage, gap)).collect_vec(),
    })
}

fn gap_data(coverage: &Coverage, gap: &Goal) -> Value {
    let run = coverage.run;
    let place = run[gap.site].place;
    json!({
        "file": place.file,
        "line": place.line,
        "context": gap.context,
        "sentence": wording::gap(coverage, gap),
        "code": wording::code_at(run, place),
    })
}

fn explorations(run: &Run) -> Vec<Value> {
    let mut explorations = Vec::new();
    for test in &run.tests {
        explorations
            .extend(test.explorations.iter().map(|each| json!([wording::exploration(test, each), each.inputs])));
    }
    explorations
}

/// Each file's figures. A goal counts in the file of its code and not of its context, so the files add up to the whole.
fn files(coverage: &Coverage) -> Vec<Value> {
    let run = coverage.run;
    let mut figures_by_file = vec![HashMap::<Subject, Figure>::new(); run.files.len()];
    for goal in coverage.goals.iter().filter(|goal| !goal.criterion.is_count()) {
        let figures = &mut figures_by_file[run[goal.site].place.file.index()];
        figures.entry(Subject::Criterion(goal.criterion)).or_default().add(goal.covered);
    }
    for mutant in coverage.mutants().filter(|mutant| mutant.verdict.status.is_scored()) {
        let figures = &mut figures_by_file[mutant.place.file.index()];
        figures.entry(Subject::Mutation).or_default().add(mutant.verdict.status.is_detected());
    }
    let file_data = |(file, figures): (&File, HashMap<Subject, Figure>)| {
        let by_name: BTreeMap<_, _> = figures.into_iter().map(|(rule, figure)| (rule.to_string(), figure)).collect();
        json!({"path": file.path, "package": file.package, "figures": by_name})
    };
    run.files.iter().zip(figures_by_file).map(file_data).collect()
}

fn contexts(run: &Run) -> Vec<Value> {
    let contexts = run.contexts.iter().zip(0..).map(|(context, index)| {
        json!({
            "key": format!("{}:{}", context.kind.name(), context.path),
            "kind": context.kind,
            "name": context.name,
            "phrase": wording::in_context(run, ContextId(index)),
        })
    });
    contexts.collect()
}

/// A distinct name for each test, since the page's URLs refer to tests by name. A shared name gets its suite added.
fn test_names(run: &Run) -> Vec<String> {
    let name_counts = run.tests.iter().counts_by(|test| &test.name);
    let names = run.tests.iter().map(|test| match name_counts[&test.name] {
        1 => test.name.clone(),
        _ => format!("{} in {}", test.name, test.suite),
    });
    names.collect()
}

fn analysis_data(analysis: &Analysis) -> Value {
    // Three places are enough for a plot, and keep the file small.
    let round = |share: f64| (share * 1000.0).round() / 1000.0;
    let criteria = analysis.criteria.iter().map(|(criterion, evaluation)| {
        let suites =
            evaluation.suites.iter().map(|(size, coverage, score)| json!([size, round(*coverage), round(*score)]));
        json!({
            "name": criterion.to_string(),
            "verdict": wording::evidence(evaluation.best().verdict),
            "helps": evaluation.best().verdict == Evidence::Helps,
            "gain": wording::gain(analysis, *criterion),
            "adequate": evaluation.adequate,
            "suites": suites.collect_vec(),
            "correlation": evaluation.correlation,
        "survivors": evaluation.survivors,
        })
    });
    json!({
        "basis": format!("From {}.", wording::basis(analysis)),
        "gate": analysis.suggested_settings(),
    "what_to_improve": wording::what_to_improve(analysis),
        "criteria": criteria.collect_vec(),
    })
}
