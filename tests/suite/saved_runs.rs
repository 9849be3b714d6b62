//! Commands that work on saved runs.

use crate::common::{Exit, Project};

#[test]
fn a_run_outlives_its_source() {
    let project = Project::fixture("two_members");
    project.run_expecting("report", Exit::Error).assert_says("there is no saved run");
    let measured = project.run("--save-run ../run.json");

    project.write("api/src/lib.rs", "does not compile");
    let reported = project.run("report");
    assert!(!measured.stdout.is_empty());
    let warning = "Warning: the source has changed since this run (api/src/lib.rs differs); measure again\n";
    reported.assert_says(warning);
    // That warning is the only difference.
    assert_eq!(reported.stdout.replace(warning, ""), measured.stdout);
    let mut reported_json = reported.json().clone();
    reported_json["warnings"] = measured.at("/warnings").clone();
    assert_eq!(&reported_json, measured.json());

    project.shell("rm Cargo.toml");
    assert_eq!(project.run("report ../run.json").json(), measured.json());
}

#[test]
fn merged_feature_sets_and_shards_equal_one_whole_run() {
    let project = Project::fixture("two_members");
    let whole = project.run("--features circle");
    project.run("--save-run ../one.json -- square");
    project.run("--save-run ../other.json --features circle -- --skip square");
    let merged = project.run("merge ../one.json ../other.json");
    assert!(!whole.gaps("function").is_empty());
    assert_eq!(merged.at("/criteria"), whole.at("/criteria"));
    assert_eq!(merged.at("/gaps"), whole.at("/gaps"));

    project.append("api/src/lib.rs", "// changed\n");
    project.run("--save-run ../other.json");
    project
        .run_expecting("merge ../one.json ../other.json", Exit::Error)
        .assert_says("different source (api/src/lib.rs differs)");
}
