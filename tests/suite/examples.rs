//! Each example has a fault at full branch coverage, and its one gap leads to it.

use crate::project::Project;

fn check(example: &str, gap: &str, closing_test: &str) {
    let (project, criterion) = (Project::copy_of(&format!("../examples/{example}")), format!("{example}.function"));
    let before = project.run("--fail-under branch=100 --fail-under statement=100", 0);
    assert_eq!(before.gaps(&criterion), [gap]);
    insta::assert_snapshot!(example, before.stdout);

    let after = project.run("-- --include-ignored", 4);
    assert_eq!(after.gaps(&criterion), [""; 0]);
    let failed: Vec<_> = after.tests().into_iter().filter(|test| test.ends_with("failed")).collect();
    assert_eq!(failed, [format!("{closing_test} failed")]);
    let (function, context) = gap.trim_end_matches(']').split_once(" [").unwrap();
    let suspects = project.run("locate", 0).stdout;
    let first = suspects.lines().nth(1).unwrap();
    assert!(first.contains(&format!("`{function}`")) && first.contains(&format!("`{context}`")), "{suspects}");
    assert!(!project.shell("cargo test").contains("warning"));
}

#[test]
fn implementor() {
    check("implementor", "Store::rename [Headers]", "headers_are_renamed");
}

#[test]
fn state() {
    check("state", "Ring::to_vec [Full]", "a_full_ring_is_listed");
}

#[test]
fn thread() {
    check("thread", "Log::record [worker-N]", "workers_write_to_the_log");
}
