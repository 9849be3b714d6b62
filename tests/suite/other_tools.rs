//! Settings, markers and files that other tools read or write.

use crate::common::{Exit, Project, TOOL, check_line_marks, text_at};

#[test]
fn the_markers_of_other_coverage_tools_skip_goals_and_keep_mutants() {
    let project = Project::library(
        "pub fn checked(a: u8) -> u8 { // ran
             if a > 200 {
                 unreachable!(); /* LCOV_EXCL_LINE */ // no goal
             }
             let _ = \"LCOV_EXCL_LINE\"; // ran
             a
         }
         // grcov-excl-start
         pub fn between() -> bool { true } // no goal
         // GRCOV_EXCL_STOP
         #[cfg(not(tarpaulin_include))]
         pub fn for_tarpaulin() {} // no goal
         pub fn after() {} // missed
         #[test] fn small() { checked(1); }",
    );
    check_line_marks(&project, "--lib");
    assert_eq!(project.run("mutate --lib --operators bool").statuses(9, "false"), "uncovered");
}

#[test]
fn cfg_coverage_is_named_and_can_be_set() {
    let project = Project::library("#[cfg(coverage)] pub fn only_then() {}\n#[test] fn empty() {}");
    let unset = project.run("--lib");
    unset.assert_says("src/lib.rs:1: `cfg(coverage)` is not set");
    assert!(!unset.has_goals("function"));

    project.write("ctxcov.toml", "cfg-coverage = true");
    let set = project.run("--lib");
    assert_eq!(set.figure("function"), "0 of 1");
    assert_eq!(set.at("/warnings"), &serde_json::json!([]));
}

#[test]
fn mutants_are_built_with_cfg_coverage_too() {
    let project = Project::library(
        "#[cfg(coverage)] pub fn flag() -> bool { true }\n#[test] fn flagged() { #[cfg(coverage)] assert!(flag()); }",
    );
    let outcome = project.run("mutate --lib --cfg-coverage --verify 1");
    assert_eq!(outcome.statuses(1, "false"), "killed");
    assert_eq!(outcome.at("/warnings"), &serde_json::json!([]));
}

#[test]
fn the_exclusions_of_cargo_mutants_skip_mutants() {
    let project =
        Project::library("pub fn kept() -> bool { true }\npub fn noisy() -> bool { true }\n#[test] fn empty() {}");
    project.write(".cargo/mutants.toml", "exclude_re = ['replace noisy -> bool']\nprofile = 'fast'");
    let outcome = project.run("mutate --lib --operators body");
    outcome.assert_says(".cargo/mutants.toml:2: `profile` is not used");
    assert_eq!(outcome.statuses(1, "false"), "uncovered");
    assert_eq!(outcome.statuses(2, "false"), "skipped");
}

#[test]
fn a_test_finds_a_binary_by_nextests_variable() {
    let project = Project::library("");
    project.write("src/bin/my-tool.rs", "fn main() {}");
    let path = "std::env::var(\"NEXTEST_BIN_EXE_my_tool\").unwrap()";
    project.write(
        "tests/runs.rs",
        format!("#[test] fn runs() {{ std::process::Command::new({path}).status().unwrap(); }}"),
    );
    assert_eq!(project.run("--tests").figure("function"), "1 of 1");
}

#[test]
fn lcov_has_no_line_that_ran_with_only_unreached_branches_and_sarif_has_githubs_key() {
    let project = Project::library(
        "pub fn lazy(a: Option<u8>) -> Option<u8> { a.map(|a| if a > 1 { 1 } else { 0 }) }
         #[test] fn none() { lazy(None); }",
    );
    project.run("--lib");
    project.run("report --lcov ../out.info --sarif ../out.sarif");
    assert!(project.read("../out.info").contains("BRDA:1,0,0,0\nBRDA:1,0,1,0\n"));
    let sarif = project.read_json("../out.sarif");
    let fingerprints = &sarif["runs"][0]["results"][0]["partialFingerprints"];
    assert!(fingerprints["primaryLocationLineHash"].is_string());
    assert_eq!(fingerprints["primaryLocationLineHash"], fingerprints["ctxcovGap/v1"]);
}

#[test]
fn html_replaces_only_its_own_page() {
    let project = Project::library("#[test] fn empty() {}");
    project.run("--lib --html ../report");
    project.run("report --html ../report");
    project.write("../report/index.html", "<title>Mine</title>");
    project.run_expecting("report --html ../report", Exit::Usage).assert_says("would be overwritten");
    assert_eq!(project.read("../report/index.html"), "<title>Mine</title>");
}

#[test]
fn diffs_and_patches_work_through_symlinks_and_git_attributes() {
    let project =
        Project::library("pub fn tested() -> bool { true } // \u{1b}[1m \u{7}\n#[test] fn test() { tested(); }\n");
    project.shell("mv src real && ln -s real src && echo '*.rs -diff' > .gitattributes");
    project.commit_all(".");
    let mutation = project.run("mutate --lib --operators bool");
    let mutant_id = text_at(mutation.json(), "/mutants/0/id");
    project.shell(&format!("'{TOOL}' explain {mutant_id} | git apply"));
    assert!(project.read("real/lib.rs").contains("{ false }"));

    project.append("src/lib.rs", "pub fn untested() {}\n");
    project.shell("ln -s lib.rs real/link.rs && git add real/link.rs && git diff main > ../binary.diff");
    assert_eq!(
        project.run_expecting("--lib --since main --fail-under function=100", Exit::GateMissed).figure("function"),
        "1 of 2"
    );
    project.run_expecting("--lib --in-diff ../binary.diff", Exit::Usage).assert_says("git diff --text");
}
