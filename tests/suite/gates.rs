//! Gates, diffs and baselines on a project that changes.

use crate::project::Project;

const TRIANGLE: &str = "
pub struct Triangle;
impl Shape for Triangle {
    fn sides(&self) -> u32 { 3 }
}

#[test]
fn triangle() {
    assert_eq!(Triangle.sides(), 3);
}
";

#[test]
fn a_package_takes_in_what_its_impls_inherit() {
    let outcome = Project::fixture("two_members").run("-p shapes", 0);
    assert_eq!((outcome.figure("function"), outcome.figure("implementor.function")), (Some((3, 5)), Some((2, 3))));
}

#[test]
fn a_new_implementor_brings_its_goals_into_the_diff() {
    let project = Project::fixture("two_members");
    // The repository's root is above the workspace's.
    project
        .shell("git init -q .. && git add . && git -c user.name=test -c user.email=test@example.org commit -qm start");
    project.run("--since HEAD --fail-under branch=100", 0).says("The diff touches no goal");

    project.append("shapes/src/lib.rs", TRIANGLE);
    let outcome = project
        .run("--since HEAD --fail-under function=100 --fail-under implementor.function=100 --github-annotations", 3);
    assert_eq!(outcome.figure("function"), Some((1, 1)));
    assert_eq!(outcome.gaps("implementor.function"), ["Shape::describe [Triangle]", "Shape::is_triangle [Triangle]"]);
    outcome.says("::error file=my café/shapes/src/lib.rs,line=46,");

    project.shell("git diff > ../change.diff");
    assert_eq!(project.run("report --in-diff ../change.diff", 0).json["gaps"], outcome.json["gaps"]);
    project.shell("git checkout -q .");
    project.run("--in-diff ../change.diff", 2).says("does not match the source");
    project.run("--since no-such-branch", 2).says("git finds no commit");
}

#[test]
fn a_baseline_fails_only_on_new_gaps() {
    let project = Project::fixture("two_members");
    project.run("--write-baseline ../baseline.txt", 0);
    project.write("ctxcov.toml", "\u{feff}baseline = '../baseline.txt'\r\n");
    project.write("rustfmt.toml", "max_width = 30");
    let source = project.read("api/src/lib.rs");
    let (first, moved) = source.split_at(source.find("pub fn untested").unwrap());
    project.write("api/src/lib.rs", format!("{moved}\n{first}"));
    project.shell("cargo fmt");
    project.run("", 0).says("baseline: no new gap\n");

    project.append("shapes/src/lib.rs", TRIANGLE);
    project.run("", 3).says("`Shape::describe` never ran for `Triangle`");
}
