//! Checks line coverage against comments at the ends of a fixture's lines.

use super::outcome::Outcome;
use super::project::Project;
use std::path::Path;

const RAN: &str = "// ran";
const MISSED: &str = "// missed";
const NO_GOAL: &str = "// no goal";

/// Runs the tool, and asserts that its LCOV agrees with each `// ran`, `// missed` and `// no goal` in the project.
#[track_caller]
pub fn check_line_marks(project: &Project, arguments: &str) -> Outcome {
    let outcome = project.run(arguments);
    let mut marks_checked = 0;
    for (path, content) in project.files() {
        for (number, line) in (1..).zip(String::from_utf8_lossy(&content).lines()) {
            if let Some(expected) = [RAN, MISSED, NO_GOAL].into_iter().find(|mark| line.ends_with(mark)) {
                let found = mark_from_lcov(outcome.lcov(), &path, number);
                assert_eq!(found, expected, "{}:{number}\n{}", path.display(), outcome.stdout);
                marks_checked += 1;
            }
        }
    }
    assert!(marks_checked > 0, "the project has no marked line");
    outcome
}

fn mark_from_lcov(lcov: &str, path: &Path, line_number: u32) -> &'static str {
    let header = format!("SF:{}\n", path.display());
    let record = lcov.split("end_of_record\n").find(|record| record.starts_with(&header)).unwrap_or_default();
    let prefix = format!("DA:{line_number},");
    match record.lines().find_map(|line| line.strip_prefix(&prefix)) {
        None => NO_GOAL,
        Some("0") => MISSED,
        Some(_) => RAN,
    }
}
