//! Each example has a bug despite full branch coverage. A test that closes the example's one gap finds the bug.

use crate::common::{Exit, Project};

/// `gap` is the example's one gap, as `function [context]`. `closing_test` is the ignored test that closes it.
fn check(example: &str, gap: &str, closing_test: &str) {
    let project = Project::example(example);
    let criterion = format!("{example}.function");
    let before = project.run("--fail-under branch=100 --fail-under statement=100");
    assert_eq!(before.gaps(&criterion), [gap]);
    insta::assert_snapshot!(example, before.stdout);

    let after = project.run_expecting("-- --include-ignored", Exit::TestsFailed);
    assert_eq!(after.gaps(&criterion), [""; 0]);
    let failed: Vec<_> = after.tests().into_iter().filter(|test| test.ends_with("failed")).collect();
    assert_eq!(failed, [format!("{closing_test} failed")]);

    let (function, context) = gap.trim_end_matches(']').split_once(" [").unwrap();
    let suspects = project.run("locate").stdout;
    let top_suspect = suspects.lines().nth(1).unwrap();
    assert!(top_suspect.contains(&format!("`{function}`")), "{suspects}");
    assert!(top_suspect.contains(&format!("`{context}`")), "{suspects}");
    project.assert_cargo_test_is_clean();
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
