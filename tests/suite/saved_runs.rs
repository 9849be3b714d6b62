//! Commands that work on saved runs.

use crate::project::Project;

#[test]
fn a_run_outlives_its_source() {
    let project = Project::fixture("two_members");
    project.run("report", 1).says("there is no saved run");
    let measured = project.run("--save-run ../run.json", 0);
    project.write("api/src/lib.rs", "does not compile");
    let mut reported = project.run("report", 0);
    reported.says(&measured.stdout).says("the source has changed since this run (api/src/lib.rs differs)");
    reported.json["warnings"] = measured.json["warnings"].clone();
    assert_eq!(reported.json, measured.json);
    project.shell("rm Cargo.toml");
    assert_eq!(project.run("report ../run.json", 0).json, measured.json);
}

#[test]
fn merged_feature_sets_and_shards_equal_one_whole_run() {
    let project = Project::fixture("two_members");
    let whole = project.run("--features circle", 0);
    project.run("--save-run ../one.json -- square", 0);
    project.run("--save-run ../other.json --features circle -- --skip square", 0);
    let merged = project.run("merge ../one.json ../other.json", 0);
    assert_eq!((&merged.json["criteria"], &merged.json["gaps"]), (&whole.json["criteria"], &whole.json["gaps"]));

    project.append("api/src/lib.rs", "// changed\n");
    project.run("--save-run ../other.json", 0);
    project.run("merge ../one.json ../other.json", 1).says("different source (api/src/lib.rs differs)");
}
