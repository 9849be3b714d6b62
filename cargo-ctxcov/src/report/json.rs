//! `--json`. Its keys are a promise: add to them, and change none.

use crate::criteria::{Coverage, Figure};
use crate::gates::Verdict;
use crate::run::{Note, Outcome, Remark};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

const FORMAT_VERSION: u32 = 1;

#[derive(Serialize)]
struct Report<'a> {
    format_version: u32,
    interrupted: bool,
    tests: Vec<Test<'a>>,
    criteria: BTreeMap<String, Figure>,
    gaps: Vec<Gap<'a>>,
    unmeasured: Vec<Listed<'a>>,
    partly_measured: Vec<Listed<'a>>,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    remark: Option<Remark>,
}

#[derive(Serialize)]
struct Gap<'a> {
    id: String,
    criterion: String,
    kind: crate::run::SiteKind,
    file: &'a str,
    line: u32,
    column: u32,
    function: &'a str,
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

pub fn write(coverage: &Coverage, verdicts: &[Verdict]) -> anyhow::Result<String> {
    let run = coverage.run;
    let tests = run.tests.iter().map(|test| Test {
        name: &test.name,
        suite: &test.suite,
        outcome: test.outcome,
        whole_binary: test.whole_binary,
        remark: test.remark,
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
            function: &run[site.function].name,
            context: context.map(|context| context.name.as_str()),
            context_file: context_place.map(|place| run[place.file].path.as_str()),
            context_line: context_place.map(|place| place.line),
        }
    });
    let report = Report {
        format_version: FORMAT_VERSION,
        interrupted: run.interrupted,
        tests: tests.collect(),
        criteria: coverage.figures().into_iter().map(|(criterion, figure)| (criterion.to_string(), figure)).collect(),
        gaps: gaps.collect(),
        unmeasured: coverage.notes(false).map(Listed::from).collect(),
        partly_measured: coverage.notes(true).map(Listed::from).collect(),
        warnings: &run.warnings,
        gates: verdicts.iter().map(|verdict| Gate { passed: verdict.passed, message: &verdict.message }).collect(),
    };
    Ok(serde_json::to_string_pretty(&report)? + "\n")
}
