//! `--stryker`: the mutation-testing report that Stryker's viewers read.

use crate::criteria::Coverage;
use crate::run::{Mutant, MutantStatus};
use itertools::Itertools;
use serde_json::{Map, Value, json};

pub fn write(coverage: &Coverage) -> anyhow::Result<String> {
    let run = coverage.run;
    let by_file = coverage.mutants().into_group_map_by(|mutant| mutant.place.file);
    let files = by_file.into_iter().map(|(file, mutants)| {
        (run[file].path.clone(), json!({ "language": "rust", "source": run[file].text, "mutants": mutants.into_iter().map(describe).collect_vec() }))
    });
    let by_suite = run.tests.iter().enumerate().into_group_map_by(|(_, test)| &test.suite).into_iter().map(|(suite, tests)| {
        (suite.clone(), json!({ "tests": tests.iter().map(|(index, test)| json!({ "id": index.to_string(), "name": test.name })).collect_vec() }))
    });
    let report = json!({
        "schemaVersion": "2",
        "thresholds": { "high": 80, "low": 60 },
        "framework": { "name": "ctxcov", "version": env!("CARGO_PKG_VERSION") },
        "files": files.sorted_by(|one, other| one.0.cmp(&other.0)).collect::<Map<_, _>>(),
        "testFiles": by_suite.sorted_by(|one, other| one.0.cmp(&other.0)).collect::<Map<_, _>>(),
    });
    Ok(serde_json::to_string_pretty(&report)? + "\n")
}

fn describe(mutant: &Mutant) -> Value {
    let (place, verdict) = (mutant.place, &mutant.verdict);
    let status = match verdict.status {
        MutantStatus::Killed | MutantStatus::OutOfMemory => "Killed",
        MutantStatus::Timeout => "Timeout",
        MutantStatus::Survived => "Survived",
        MutantStatus::Uncovered => "NoCoverage",
        MutantStatus::Unviable => "CompileError",
        MutantStatus::Flaky => "RuntimeError",
        MutantStatus::NotBuilt | MutantStatus::Skipped => "Ignored",
    };
    let last_line = mutant.original.rsplit('\n').next().unwrap_or_default().chars().count() as u32;
    let end_column = last_line + if place.end_line == place.line { place.column } else { 1 };
    let ids = |tests: &[u32]| tests.iter().map(u32::to_string).collect_vec();
    json!({
        "id": mutant.id,
        "mutatorName": mutant.operator,
        "replacement": mutant.replacement,
        "location": { "start": { "line": place.line, "column": place.column }, "end": { "line": place.end_line, "column": end_column } },
        "status": status,
        "statusReason": verdict.reason.as_deref().unwrap_or_default(),
        "killedBy": ids(&verdict.killed_by),
        "coveredBy": ids(&verdict.reached_by),
    })
}
