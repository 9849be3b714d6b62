//! `--json`. Its keys are a promise: add to them, and change none.

mod analysis;

use crate::analysis::Analysis;
use crate::criteria::{Coverage, Figure};
use crate::gates::Verdict;
use crate::run::{Exploration, Note, Outcome, Remark};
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
    mutation: Option<Mutation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mutants: Option<Vec<Mutant<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    analysis: Option<serde_json::Value>,
    unmeasured: Vec<Listed<'a>>,
    partly_measured: Vec<Listed<'a>>,
    warnings: &'a BTreeSet<String>,
    gates: Vec<Gate<'a>>,
}

#[derive(Serialize)]
struct Mutation {
    detected: usize,
    scored: usize,
    /// In percent, for a sample.
    interval: Option<[f64; 2]>,
    reused: usize,
    seconds: crate::run::Seconds,
}

#[derive(Serialize)]
struct Mutant<'a> {
    id: &'a str,
    file: &'a str,
    line: u32,
    column: u32,
    function: &'a str,
    operator: &'a str,
    original: &'a str,
    replacement: &'a str,
    status: crate::run::MutantStatus,
    killed_by: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    /// Only for a survivor, to keep the file small.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    reached_by: Vec<&'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    context_gaps: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    verification: Option<&'a crate::run::Verification>,
}

impl<'a> Mutant<'a> {
    fn of(run: &'a crate::run::Run, mutant: &'a crate::run::Mutant) -> Self {
        let (verdict, names) = (&mutant.verdict, |tests: &[u32]| {
            tests.iter().map(|test| run.tests[*test as usize].name.as_str()).collect()
        });
        Self {
            id: &mutant.id,
            file: &run[mutant.place.file].path,
            line: mutant.place.line,
            column: mutant.place.column,
            function: &mutant.function,
            operator: &mutant.operator,
            original: &mutant.original,
            replacement: &mutant.replacement,
            status: verdict.status,
            killed_by: names(&verdict.killed_by),
            reason: verdict.reason.as_deref(),
            reached_by: if verdict.status.is_undetected() { names(&verdict.reached_by) } else { Vec::new() },
            context_gaps: &mutant.context_gaps,
            verification: mutant.verification.as_ref(),
        }
    }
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
    #[serde(skip_serializing_if = "Option::is_none")]
    remark: Option<Remark>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    explorations: &'a [Exploration],
}

#[derive(Serialize)]
struct Gap<'a> {
    id: String,
    criterion: String,
    kind: crate::run::SiteKind,
    file: &'a str,
    line: u32,
    column: u32,
    function: String,
    context: Option<&'a str>,
    context_file: Option<&'a str>,
    context_line: Option<u32>,
}

#[derive(Serialize)]
struct Listed<'a> {
    file: &'a str,
    line: u32,
    reason: &'a str,
}

impl<'a> From<&'a Note> for Listed<'a> {
    fn from(note: &'a Note) -> Self {
        Self { file: &note.file, line: note.line, reason: &note.reason }
    }
}

pub fn write(coverage: &Coverage, analysis: Option<&Analysis>, verdicts: &[Verdict]) -> anyhow::Result<String> {
    let run = coverage.run;
    let tests = run.tests.iter().map(|test| Test {
        name: &test.name,
        suite: &test.suite,
        outcome: test.outcome,
        whole_binary: test.whole_binary,
        remark: test.remark,
        explorations: &test.explorations,
    });
    let gaps = coverage.gaps().map(|goal| {
        let (site, context) = (&run[goal.site], goal.context.map(|context| &run[context]));
        let context_place = context.and_then(|context| context.place);
        Gap {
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
        }
    });
    let report = Report {
        format_version: FORMAT_VERSION,
        interrupted: run.interrupted,
        tests: tests.collect(),
        criteria: run.has_coverage().then(|| {
            coverage.figures().into_iter().map(|(criterion, figure)| (criterion.to_string(), figure)).collect()
        }),
        gaps: run.has_coverage().then(|| gaps.collect()),
        mutation: run.mutation.as_ref().map(|mutation| {
            let score = crate::criteria::mutation_score(coverage.mutants());
            let interval = score.interval().filter(|_| mutation.is_sample);
            Mutation {
                detected: score.covered,
                scored: score.total,
                interval,
                reused: mutation.reused,
                seconds: mutation.seconds,
            }
        }),
        mutants: run.mutation.as_ref().map(|_| coverage.mutants().map(|mutant| Mutant::of(run, mutant)).collect()),
        analysis: analysis.map(analysis::of),
        unmeasured: coverage.notes(false).map(Listed::from).collect(),
        partly_measured: coverage.notes(true).map(Listed::from).collect(),
        warnings: &run.warnings,
        gates: verdicts.iter().map(|verdict| Gate { passed: verdict.passed, message: &verdict.message }).collect(),
    };
    Ok(serde_json::to_string_pretty(&report)? + "\n")
}
