//! The page's data for the whole run. `Report` in `page/types.d.ts` describes it.

use super::grids::{self, Grid, GridKey};
use super::{contexts, decisions, functions, hunt, machines, mutants};
use crate::analysis::Analysis;
use crate::console::count;
use crate::criteria::{Coverage, Criterion, Figure, Goal, Plain, Subject};
use crate::gates::Verdict;
use crate::report::alerts::{self, Alert, Rule};
use crate::report::detail::Detail;
use crate::report::nearest_tests::NearestTests;
use crate::report::suggestions::{Suggestion, Topic};
use crate::report::{headings, wording};
use crate::run::{File, FileId, Outcome, Run};
use itertools::Itertools;
use serde_json::{Value, json};
use std::collections::{BTreeMap, HashMap};

/// With more packages than this, the title only counts them.
const MAX_PACKAGES_IN_TITLE: usize = 3;

/// `with_source` are the files that have a source view, in order.
pub fn data<'a>(
    coverage: &'a Coverage,
    suggestions: &[Suggestion],
    with_source: &[FileId],
    analysis: Option<&Analysis>,
    verdicts: &[Verdict<'a>],
) -> Value {
    let run = coverage.run;
    let grids = grids::all(coverage);
    let nearest_tests = NearestTests::of(run);
    let criteria = coverage.figures().into_iter().map(|(criterion, figure)| criterion_data(criterion, figure));
    let missed_gates_first = verdicts.iter().sorted_by_key(|verdict| verdict.passed);
    let suggestions = suggestions.iter().filter(|suggestion| suggestion.is_worth_a_test());
    json!({
        "title": title(run),
        "summary": subtitle(coverage),
        "is_narrowed": coverage.scope.changes.is_some() || !coverage.scope.excluded_paths.is_empty(),
        "cautions": cautions(run),
        "failures": failures(run),
        "criteria": criteria.collect_vec(),
        "hint": wording::contexts_hint(coverage, Detail::Short),
        "gates": missed_gates_first.map(|verdict| gate_data(coverage, verdict)).collect_vec(),
        "suggestions": suggestions.map(|each| suggestion_data(coverage, each, &grids, &nearest_tests)).collect_vec(),
        "grids": grids,
        "machines": machines::data(coverage),
        "decisions": decisions::data(coverage),
        "explorations": explorations(run),
        "files": files(coverage, with_source),
        "functions": functions::data(coverage),
        "contexts": contexts::data(run),
        "tests": test_names(run),
        "notes": coverage.unmeasured().chain(coverage.partly_measured()).collect_vec(),
        "mutation": run.mutation.as_ref().map(|mutation| mutants::data(coverage, mutation)),
        "hunt": run.hunt.is_some().then(|| hunt::data(coverage)),
        "analysis": analysis.map(super::analysis::data),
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
    let outcomes = wording::outcome_counts(coverage.run).into_iter().map(|(_, phrase)| phrase).join(", ");
    let scope = if coverage.scope.changes.is_some() { " The figures are of the changed code." } else { "" };
    format!("{outcomes}.{scope}")
}

/// The reasons not to trust the figures.
fn cautions(run: &Run) -> Vec<&str> {
    let interruption = run.interrupted.then_some("the run was interrupted, so these figures are too low");
    interruption.into_iter().chain(run.warnings.iter().map(String::as_str)).collect()
}

fn failures(run: &Run) -> Vec<Value> {
    let failed = run.tests.iter().enumerate().filter(|(_, test)| test.outcome.is_failure());
    let failures = failed.map(|(index, test)| {
        let output = anstream::adapter::strip_str(&test.output).to_string();
        json!({"test": index, "has_timed_out": test.outcome == Outcome::TimedOut, "output": output})
    });
    failures.collect()
}

fn gate_data<'a>(coverage: &'a Coverage, verdict: &Verdict<'a>) -> Value {
    let cause = |Alert { id, rule, title, place, .. }: Alert| {
        let mutant = matches!(rule, Rule::Mutation | Rule::ContextMutation).then_some(id);
        json!({"file": place.file, "line": place.line, "sentence": title, "mutant": mutant})
    };
    let causes = alerts::of_verdict(coverage, verdict).alerts.into_iter().map(cause);
    json!({"passed": verdict.passed, "message": verdict.message, "causes": causes.collect_vec()})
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

fn suggestion_data(coverage: &Coverage, suggestion: &Suggestion, grids: &[Grid], tests: &NearestTests) -> Value {
    let context = suggestion.lead().context.map(|context| &coverage.run[context]);
    let grid_key = context.and_then(GridKey::of);
    let transition = context.filter(|_| suggestion.topic == Topic::Transitions);
    json!({
        "heading": headings::of(coverage, suggestion),
        "reasons": headings::reasons(coverage, suggestion),
        "nearest_test": tests.to(coverage, suggestion),
        "grid": grids.iter().position(|grid| Some(grid.key) == grid_key),
        "transition": transition.map(|context| &context.path),
        "gaps": suggestion.entry.all_gaps().map(|gap| gap_data(coverage, gap)).collect_vec(),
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
fn files(coverage: &Coverage, with_source: &[FileId]) -> Vec<Value> {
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
    let file_data = |(id, file, figures): (FileId, &File, HashMap<Subject, Figure>)| {
        let by_name: BTreeMap<_, _> = figures.into_iter().map(|(rule, figure)| (rule.to_string(), figure)).collect();
        let has_source = with_source.binary_search(&id).is_ok();
        json!({"path": file.path, "package": file.package, "figures": by_name, "has_source": has_source})
    };
    itertools::izip!((0..).map(FileId), &run.files, figures_by_file).map(file_data).collect()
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
