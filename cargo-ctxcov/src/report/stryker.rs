//! `--stryker`: the mutation-testing report that Stryker's viewers read.

use crate::criteria::Coverage;
use crate::run::{Mutant, MutantStatus, Run};
use itertools::Itertools;
use serde_json::{Value, json};
use std::collections::BTreeMap;

pub fn write(coverage: &Coverage) -> anyhow::Result<String> {
    let report = json!({
        "schemaVersion": "2",
        "thresholds": { "high": 80, "low": 60 },
        "framework": { "name": "ctxcov", "version": env!("CARGO_PKG_VERSION") },
        "files": files(coverage),
        "testFiles": test_files(coverage.run),
    });
    Ok(serde_json::to_string_pretty(&report)? + "\n")
}

/// Each file that has mutants, by its path.
fn files<'a>(coverage: &Coverage<'a>) -> BTreeMap<&'a str, Value> {
    let mut files = BTreeMap::new();
    for (file, mutants) in coverage.mutants().into_group_map_by(|mutant| mutant.place.file) {
        let file = &coverage.run[file];
        let mutants = mutants.into_iter().map(describe).collect_vec();
        files.insert(file.path.as_str(), json!({ "language": "rust", "source": file.text, "mutants": mutants }));
    }
    files
}

/// Each suite stands for a test file. A test's id is its index in the run.
fn test_files(run: &Run) -> BTreeMap<&str, Value> {
    let mut suites = BTreeMap::<_, Vec<_>>::new();
    for (index, test) in run.tests.iter().enumerate() {
        suites.entry(test.suite.as_str()).or_default().push(json!({ "id": index.to_string(), "name": test.name }));
    }
    suites.into_iter().map(|(suite, tests)| (suite, json!({ "tests": tests }))).collect()
}

fn describe(mutant: &Mutant) -> Value {
    let Mutant { place, verdict, .. } = mutant;
    let test_ids = |tests: &[u32]| tests.iter().map(u32::to_string).collect_vec();
    json!({
        "id": mutant.id,
        "mutatorName": mutant.operator,
        "replacement": mutant.replacement,
        "location": {
            "start": { "line": place.line, "column": place.column },
            "end": { "line": place.end_line, "column": end_column(mutant) },
        },
        "status": status(verdict.status),
        "statusReason": verdict.reason.as_deref().unwrap_or_default(),
        "killedBy": test_ids(&verdict.killed_by),
        "coveredBy": test_ids(&verdict.reached_by),
    })
}

/// The column just after the code that the mutant replaces.
fn end_column(mutant: &Mutant) -> u32 {
    let last_line = mutant.original.lines().next_back().unwrap_or_default();
    let last_line_column = if mutant.place.end_line == mutant.place.line { mutant.place.column } else { 1 };
    last_line_column + last_line.chars().count() as u32
}

fn status(status: MutantStatus) -> &'static str {
    match status {
        MutantStatus::Killed | MutantStatus::OutOfMemory => "Killed",
        MutantStatus::Timeout => "Timeout",
        MutantStatus::Survived => "Survived",
        MutantStatus::Uncovered => "NoCoverage",
        MutantStatus::Unviable => "CompileError",
        MutantStatus::Flaky => "RuntimeError",
        MutantStatus::NotBuilt | MutantStatus::Skipped => "Ignored",
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::samples;

    #[test]
    fn a_mutant_has_its_source_range_and_tests() {
        let run = samples::with_one_mutant("let x = a\n  + é;", "a\n  + é", "0");
        let report: Value = serde_json::from_str(&samples::render(&run, |coverage| write(coverage).unwrap())).unwrap();
        let mutant = json!({
            "id": "m1",
            "mutatorName": "arithmetic",
            "replacement": "0",
            "location": { "start": { "line": 1, "column": 9 }, "end": { "line": 2, "column": 6 } },
            "status": "Survived",
            "statusReason": "",
            "killedBy": [],
            "coveredBy": ["1"],
        });
        let file = json!({ "language": "rust", "source": "let x = a\n  + é;", "mutants": [mutant] });
        assert_eq!(report["files"], json!({ "src/lib.rs": file }));
        let tests = json!([{ "id": "0", "name": "painter" }, { "id": "1", "name": "square" }]);
        assert_eq!(report["testFiles"], json!({ "shapes": { "tests": tests } }));
    }
}
