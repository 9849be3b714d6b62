//! What `mutate` says of its survivors: why each survived, in which contexts, and which hunks can be undone.

use crate::common::{Exit, Outcome, Project, array_at, text_at};

/// Such as "src/lib.rs:3 >= to >: survived", and then the value of `key`.
fn describe(record: &serde_json::Value, key: &str) -> String {
    let [function, original, replacement, status] =
        ["/function", "/original", "/replacement", "/status"].map(|pointer| text_at(record, pointer).trim());
    format!("{function}: {original} to {replacement}: {status}, {}", record[key].as_str().unwrap_or("none"))
}

fn survivors(outcome: &Outcome) -> Vec<&serde_json::Value> {
    let survivors: Vec<_> = outcome.mutant_records().iter().filter(|each| each["status"] == "survived").collect();
    assert!(!survivors.is_empty());
    survivors
}

#[test]
fn each_survivor_is_explained_and_comparing_changes_nothing() {
    let project = Project::fixture("compared_values");
    let outcome = project.run("mutate --markdown ../summary.md --sarif ../alerts.sarif");
    let lines = survivors(&outcome)
        .into_iter()
        .map(|each| format!("{}\n    {}", describe(each, "why"), text_at(each, "/advice")));
    insta::assert_snapshot!(lines.collect::<Vec<_>>().join("\n"));
    // These conditions never have another value. The mutants are killed by what they leave out.
    assert_eq!(outcome.statuses(18, "true"), "killed");
    assert!(outcome.mutants().contains(&"first_is_positive: items[0] > 0 to true: killed".to_owned()));

    let advice = "was 17 and 20 at the nearest; no test has";
    project.run("report --all-gaps").assert_says(advice).assert_says("Equivalent: no test can kill these");
    project.run("explain is_adult").assert_says(advice);
    assert!(project.read("../summary.md").contains(advice) && project.read("../alerts.sarif").contains(advice));

    // The kill matrix spares no test, so it shows whether sparing one lost a kill.
    let analyzed = project.run("analyze --matrix ../matrix.jsonl");
    assert_eq!(analyzed.mutants(), outcome.mutants());
    assert_eq!(*analyzed.at("/analysis/criteria/branch/survivors/without_gap/unchecked"), 0);
    let matrix = project.read("../matrix.jsonl");
    let tests: Vec<serde_json::Value> = matrix.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(tests.iter().any(|test| !array_at(test, "/never_differs").is_empty()));
    for test in &tests {
        assert!(array_at(test, "/kills").iter().all(|id| !array_at(test, "/never_differs").contains(id)), "{test}");
    }
}

#[test]
fn a_mutant_is_tried_in_one_context_at_a_time() {
    let project = Project::fixture("checked_contexts");
    let command = "mutate --operators arithmetic --by-context --fail-under mutation.context=100";
    let outcome = project.run_expecting(command, Exit::GateMissed);
    let verdicts: Vec<_> =
        array_at(outcome.json(), "/context_mutants").iter().map(|each| describe(each, "context")).collect();
    insta::assert_snapshot!(verdicts.join("\n"));
    outcome.assert_says("a mutant that tests detect elsewhere survives for `Disk`, and is never reached for `Tape`");
    project.run("explain free").assert_says("only run");

    let again = project.run_expecting(command, Exit::GateMissed);
    assert_eq!(again.at("/context_mutants"), outcome.at("/context_mutants"));
    let without = project.run_expecting("mutate --sample 1 --fail-under mutation.context=0", Exit::GateMissed);
    without.assert_says("`cargo ctxcov mutate --by-context` does");
}

#[test]
fn a_hunk_that_no_test_needs_survives_being_undone() {
    let gap = "//\n".repeat(8);
    let old = format!(
        "pub fn key(name: &str) -> String {{\n    name.to_owned()\n}}\n{gap}\
         pub fn label(name: &str) -> &str {{\n    assert!(name.len() < 9);\n    name\n}}\n{gap}\
         /// ```\n/// assert_eq!(subject::double(0), 0);\n/// ```\npub fn double(n: u8) -> u8 {{\n    n\n}}\n{gap}\
         #[test]\nfn names() {{\n    assert_eq!((key(\"a\"), label(\"a\")), (\"a\".into(), \"a\"));\n}}\n"
    );
    let project = Project::library(&old);
    project.convert_to_windows_text("src/lib.rs");
    project.commit_all(".");
    project.replace("src/lib.rs", "name.to_owned()", "let name = name.trim();\r\n    name.to_owned()");
    project.replace("src/lib.rs", "    assert!(name.len() < 9);\r\n", "");
    project.replace("src/lib.rs", "double(0), 0", "double(2), 4");
    project.replace("src/lib.rs", "    n\r\n}", "    let twice = n * 2;\r\n    twice\r\n}");
    project.replace("src/lib.rs", "key(\"a\")", "key(\" a\")");

    let outcome = project.run("mutate --since HEAD --operators revert");
    let reverts: Vec<_> =
        outcome.mutant_records().iter().map(|each| (text_at(each, "/function"), text_at(each, "/status"))).collect();
    assert_eq!(reverts, [("key", "killed"), ("label", "survived"), ("double", "killed")]);
    let patch = project.run(&format!("explain {}", text_at(survivors(&outcome)[0], "/id"))).stdout;
    project.write("../revert.diff", patch);
    project.shell("git apply ../revert.diff && grep -q 'len() < 9' src/lib.rs");
    project.run_expecting("mutate --operators revert", Exit::Usage).assert_says("--since REF or --in-diff FILE");
}
