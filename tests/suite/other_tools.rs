//! Settings, markers and files that other tools read or write.

use crate::project::Project;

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
    project.check_lines("--lib");
    assert_eq!(project.run("mutate --lib --operators bool", 0).statuses(9, "false"), "uncovered");
}

#[test]
fn cfg_coverage_is_named_and_can_be_set() {
    let project = Project::library("#[cfg(coverage)] pub fn only_then() {}\n#[test] fn empty() {}");
    assert_eq!(project.run("--lib", 0).says("src/lib.rs:1: `cfg(coverage)` is not set").figure("function"), None);
    project.write("ctxcov.toml", "cfg-coverage = true");
    let outcome = project.run("--lib", 0);
    assert_eq!((outcome.figure("function"), outcome.json["warnings"].to_string()), (Some((0, 1)), "[]".to_owned()));
}

#[test]
fn mutants_are_built_with_cfg_coverage_too() {
    let project = Project::library(
        "#[cfg(coverage)] pub fn flag() -> bool { true }\n#[test] fn flagged() { #[cfg(coverage)] assert!(flag()); }",
    );
    let outcome = project.run("mutate --lib --cfg-coverage --verify 1", 0);
    assert_eq!(outcome.statuses(1, "false"), "killed");
    assert_eq!(outcome.json["warnings"], serde_json::json!([]));
}

#[test]
fn the_exclusions_of_cargo_mutants_skip_mutants() {
    let project =
        Project::library("pub fn kept() -> bool { true }\npub fn noisy() -> bool { true }\n#[test] fn empty() {}");
    project.write(".cargo/mutants.toml", "exclude_re = ['replace noisy -> bool']\nprofile = 'fast'");
    let outcome = project.run("mutate --lib --operators body", 0);
    outcome.says(".cargo/mutants.toml:2: `profile` is not used");
    assert_eq!([1, 2].map(|line| outcome.statuses(line, "false")), ["uncovered", "skipped"]);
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
    assert_eq!(project.run("--tests", 0).figure("function"), Some((1, 1)));
}

#[test]
fn lcov_has_no_line_that_ran_with_only_unreached_branches_and_sarif_has_githubs_key() {
    let project = Project::library(
        "pub fn lazy(a: Option<u8>) -> Option<u8> { a.map(|a| if a > 1 { 1 } else { 0 }) }\n#[test] fn none() { lazy(None); }",
    );
    project.run("--lib", 0);
    project.run("report --lcov ../out.info --sarif ../out.sarif", 0);
    assert!(project.read("../out.info").contains("BRDA:1,0,0,0\nBRDA:1,0,1,0\n"));
    let sarif: serde_json::Value = serde_json::from_str(&project.read("../out.sarif")).unwrap();
    let fingerprints = &sarif["runs"][0]["results"][0]["partialFingerprints"];
    assert!(fingerprints["primaryLocationLineHash"].is_string());
    assert_eq!(fingerprints["primaryLocationLineHash"], fingerprints["ctxcovGap/v1"]);
}

#[test]
fn html_replaces_only_its_own_page() {
    let project = Project::library("#[test] fn empty() {}");
    project.run("--lib --html ../report", 0);
    project.run("report --html ../report", 0);
    project.write("../report/index.html", "<title>Mine</title>");
    project.run("report --html ../report", 2).says("would be overwritten");
    assert_eq!(project.read("../report/index.html"), "<title>Mine</title>");
}

#[test]
fn gits_attributes_and_links_hide_no_change_and_refuse_no_patch() {
    let project =
        Project::library("pub fn tested() -> bool { true } // \u{1b}[1m \u{7}\n#[test] fn test() { tested(); }\n");
    project.shell("mv src real && ln -s real src && echo '*.rs -diff' > .gitattributes");
    project.commit_all(".");
    let id = project.run("mutate --lib --operators bool", 0).json["mutants"][0]["id"].as_str().unwrap().to_owned();
    project.shell(&format!("'{}' explain {id} | git apply", env!("CARGO_BIN_EXE_cargo-ctxcov")));
    assert!(project.read("real/lib.rs").contains("{ false }"));

    project.append("src/lib.rs", "pub fn untested() {}\n");
    project.shell("ln -s lib.rs real/link.rs && git add real/link.rs && git diff main > ../binary.diff");
    assert_eq!(project.run("--lib --since main --fail-under function=100", 3).figure("function"), Some((1, 2)));
    project.run("--lib --in-diff ../binary.diff", 2).says("git diff --text");
}
