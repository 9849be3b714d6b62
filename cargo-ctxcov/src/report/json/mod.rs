//! `--json`. Users' scripts depend on these keys: new ones may be added, but none may be renamed or removed.

mod analysis;
mod hunt;
mod mutants;
mod states;
mod suggestions;

use super::wording;
use crate::analysis::Analysis;
use crate::criteria::{Coverage, Figure, Goal};
use crate::gates::Verdict;
use crate::run::{self, Exploration, Outcome, PassCondition, SiteKind};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

const FORMAT_VERSION: u32 = 1;

#[derive(Serialize)]
struct Report<'a> {
    format_version: u32,
    interrupted: bool,
    tests: Vec<Test<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    criteria: Option<BTreeMap<String, Figure>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gaps: Option<Vec<Gap<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    suggestions: Option<Vec<suggestions::Suggestion<'a>>>,
    #[serde(flatten)]
    states: Option<states::States<'a>>,
    #[serde(flatten)]
    mutants: Option<mutants::Mutants<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    analysis: Option<serde_json::Value>,
    #[serde(flatten)]
    hunt: Option<hunt::Hunt>,
    unmeasured: Vec<Note<'a>>,
    partly_measured: Vec<Note<'a>>,
    warnings: &'a BTreeSet<String>,
    gates: Vec<Gate<'a>>,
}

#[derive(Serialize)]
struct Gate<'a> {
    passed: bool,
    message: &'a str,
}

#[derive(Serialize)]
struct Test<'a> {
    name: &'a str,
    suite: &'a str,
    outcome: Outcome,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    whole_binary: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    reused: bool,
    #[serde(rename = "remark", skip_serializing_if = "Option::is_none")]
    pass_condition: Option<PassCondition>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    explorations: &'a [Exploration],
}

impl<'a> Test<'a> {
    fn of(test: &'a run::Test) -> Self {
        Self {
            name: &test.name,
            suite: &test.suite,
            outcome: test.outcome,
            whole_binary: test.whole_binary,
            reused: test.reused,
            pass_condition: test.pass_condition,
            explorations: &test.explorations,
        }
    }
}

#[derive(Serialize)]
struct Gap<'a> {
    id: String,
    criterion: String,
    kind: SiteKind,
    file: &'a str,
    line: u32,
    column: u32,
    function: String,
    context: Option<&'a str>,
    context_file: Option<&'a str>,
    context_line: Option<u32>,
    /// For `mcdc`, the one or two evaluations that would close the gap.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    needs: Vec<Vec<OperandValue<'a>>>,
}

#[derive(Serialize)]
struct OperandValue<'a> {
    operand: &'a str,
    value: bool,
}

impl<'a> Gap<'a> {
    fn of(coverage: &Coverage<'a>, goal: &Goal) -> Self {
        let run = coverage.run;
        let site = &run[goal.site];
        let context = goal.context.map(|context| &run[context]);
        let context_place = context.and_then(|context| context.place);
        let as_values =
            |values: Vec<_>| values.into_iter().map(|(operand, value)| OperandValue { operand, value }).collect();
        Self {
            id: coverage.id(goal),
            criterion: goal.criterion.to_string(),
            kind: site.kind,
            file: &run[site.place.file].path,
            line: site.place.line,
            column: site.place.column,
            function: run.function_name(site.function, goal.context),
            context: context.map(|context| context.name.as_str()),
            context_file: context_place.map(|place| run[place.file].path.as_str()),
            context_line: context_place.map(|place| place.line),
            needs: wording::closing_values(coverage, goal).into_iter().map(as_values).collect(),
        }
    }
}

#[derive(Serialize)]
struct Note<'a> {
    file: &'a str,
    line: u32,
    reason: &'a str,
}

impl<'a> Note<'a> {
    fn of(note: &'a run::Note) -> Self {
        Self { file: &note.file, line: note.line, reason: &note.reason }
    }
}

pub fn write(coverage: &Coverage, analysis: Option<&Analysis>, verdicts: &[Verdict]) -> anyhow::Result<String> {
    let run = coverage.run;
    let figures = coverage.figures().into_iter().map(|(criterion, figure)| (criterion.to_string(), figure));
    let gaps = coverage.gaps().map(|goal| Gap::of(coverage, goal));

    let report = Report {
        format_version: FORMAT_VERSION,
        interrupted: run.interrupted,
        tests: run.tests.iter().map(Test::of).collect(),
        criteria: run.has_coverage().then(|| figures.collect()),
        gaps: run.has_coverage().then(|| gaps.collect()),
        suggestions: run.has_coverage().then(|| suggestions::of(coverage)),
        states: (run.has_coverage() && run.has_format_5_goals).then(|| states::States::of(coverage)),
        mutants: run.mutation.as_ref().map(|mutation| mutants::Mutants::of(coverage, mutation)),
        analysis: analysis.map(analysis::of),
        hunt: run.hunt.is_some().then(|| hunt::Hunt::of(coverage)),
        unmeasured: coverage.unmeasured().map(Note::of).collect(),
        partly_measured: coverage.partly_measured().map(Note::of).collect(),
        warnings: &run.warnings,
        gates: verdicts.iter().map(|verdict| Gate { passed: verdict.passed, message: &verdict.message }).collect(),
    };
    Ok(serde_json::to_string_pretty(&report)? + "\n")
}
