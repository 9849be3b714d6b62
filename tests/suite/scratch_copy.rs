//! The scratch copy of the workspace that mutants are tested in: what is copied, and what tests find there.

use crate::common::{Exit, Project};

/// A library whose test kills the mutant `false` on line 1.
const TESTED_FLAG: &str = "pub fn flag() -> bool { true }\n#[test] fn flagged() { assert!(flag()); }\n";

fn is_copied(project: &Project, path: &str) -> bool {
    // The copy repeats the project's absolute path below the scratch folder.
    let copy = project.root.join("target/ctxcov/scratch").join(project.root.strip_prefix("/").unwrap());
    copy.join(path).exists()
}

#[test]
fn a_large_ignored_folder_is_copied_only_if_a_test_needs_it() {
    let project = Project::library(TESTED_FLAG);
    project.write(".gitignore", "bulk\nsmall\n");
    project.write("bulk/data", vec![0; 17 << 20]);
    project.write("small/data", "");
    project.write("assets/data", "");
    project.write("ctxcov.toml", "exclude-from-copy = ['assets']");
    project.commit_all(".");
    project.run("mutate --lib").assert_says("Leaving bulk out");
    assert!(is_copied(&project, "small"));
    assert!(!is_copied(&project, "bulk"));
    assert!(!is_copied(&project, "assets"));

    project.append("src/lib.rs", "#[test] fn reads() { std::fs::read_dir(concat!(\"bu\", \"lk\")).unwrap(); }");
    assert_eq!(project.run("mutate --lib").statuses(1, "false"), "killed");
    assert!(is_copied(&project, "bulk/data"));
}

#[test]
fn git_sees_no_change_in_a_package_below_the_repositorys_root() {
    let project = Project::library(TESTED_FLAG);
    project.write("../beside/file", "");
    project.shell("cargo generate-lockfile --offline");
    project.run("mutate --lib");
    project.append(
        "src/lib.rs",
        "#[test] fn clean() {
             let status = std::process::Command::new(\"git\").args([\"status\", \"--porcelain\"]).output().unwrap();
             assert!(status.status.success() && status.stdout.is_empty(), \"{status:?}\");
         }",
    );
    project.commit_all("..");
    assert_eq!(project.run("mutate --lib").statuses(1, "false"), "killed");
}

#[test]
fn a_program_that_a_test_runs_by_its_path_has_the_mutant() {
    let project = Project::library(
        "pub const WORDS: usize = 1 + 1;\npub fn flag() -> bool { true }\npub fn unchecked() -> bool { true }\n",
    );
    project.write(
        "examples/show.rs",
        "fn main() { print!(\"{} {}\", subject::WORDS, subject::flag()); subject::unchecked(); }",
    );
    project.write(
        "tests/by_path.rs",
        r#"#[test] fn shows() {
               let output = std::process::Command::new("target/debug/examples/show").output().unwrap();
               assert_eq!(output.stdout, b"2 true");
           }"#,
    );
    let outcome = project.run("mutate --verify 6");
    assert_eq!(outcome.statuses(1, "-"), "killed");
    assert_eq!(outcome.statuses(2, "false"), "killed");
    assert_eq!(outcome.statuses(3, "false"), "survived");
    assert_eq!(outcome.at("/warnings"), &serde_json::json!([]));
}

#[test]
fn a_test_that_builds_the_source_with_cargo_kills_mutants() {
    let project = Project::library("pub fn flag() -> bool { true }\npub fn unchecked() -> bool { true }\n");
    project.write("src/main.rs", "fn main() { print!(\"{}\", subject::flag()); subject::unchecked(); }");
    project.write(
        "tests/by_cargo.rs",
        "#[test] fn runs() {
             assert_eq!(std::process::Command::new(env!(\"CARGO\")).arg(\"run\").output().unwrap().stdout, b\"true\");
         }",
    );
    project.run("--tests").assert_says("tests/by_cargo.rs:2: a program that a test builds with cargo has no probes");

    let shared = project.outside("common-target");
    let outcome =
        project.run_with_env(&[("CARGO_TARGET_DIR", &shared)], "mutate --tests --file src/lib.rs", Exit::Success);
    assert_eq!(outcome.statuses(1, "false"), "killed");
    assert_eq!(outcome.statuses(2, "false"), "uncovered");
    assert!(project.exists("../common-target/ctxcov"));
    assert!(!project.exists("../common-target/debug/subject"), "a test built in the user's folder");
}

#[test]
fn a_file_outside_the_workspace_is_not_patched_to_verify_it() {
    let project = Project::library("mod linked;");
    project.write("../linked.rs", TESTED_FLAG);
    project.shell("ln -s ../../linked.rs src/linked.rs");
    project.run("mutate --lib --verify 1").assert_says("cannot be verified");
    assert_eq!(project.read("../linked.rs"), TESTED_FLAG);
}
