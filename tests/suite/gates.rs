//! Gates, diffs and baselines on a project that changes.

use crate::common::{Exit, GIT_COMMIT, Project};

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
fn a_packages_figures_include_the_provided_methods_that_its_impls_inherit() {
    let outcome = Project::fixture("two_members").run("-p shapes");
    assert_eq!(outcome.figure("function"), "3 of 5");
    assert_eq!(outcome.figure("implementor.function"), "2 of 3");
}

#[test]
fn a_new_implementor_brings_its_goals_into_the_diff() {
    let project = Project::fixture("two_members");
    // The repository's root is above the workspace's.
    project.shell(&format!("git init -q .. && git add . && {GIT_COMMIT}"));
    project.run("--since HEAD --fail-under branch=100").assert_says("The diff touches no goal");

    project.append("shapes/src/lib.rs", TRIANGLE);
    let outcome = project.run_expecting(
        "--since HEAD --fail-under function=100 --fail-under implementor.function=100 --github-annotations",
        Exit::GateMissed,
    );
    assert_eq!(outcome.figure("function"), "1 of 1");
    assert_eq!(outcome.gaps("implementor.function"), ["Shape::describe [Triangle]", "Shape::is_triangle [Triangle]"]);
    outcome.assert_says("::error file=my café/shapes/src/lib.rs,line=46,");

    project.shell("git diff > ../change.diff");
    assert_eq!(project.run("report --in-diff ../change.diff").at("/gaps"), outcome.at("/gaps"));
    project.shell("git checkout -q .");
    project.run_expecting("--in-diff ../change.diff", Exit::Usage).assert_says("does not match the source");
    project.run_expecting("--since no-such-branch", Exit::Usage).assert_says("git finds no commit");
}

#[test]
fn a_baseline_fails_only_on_new_gaps() {
    let project = Project::fixture("two_members");
    project.run("--write-baseline ../baseline.txt");
    project.write("ctxcov.toml", "\u{feff}baseline = '../baseline.txt'\r\n");

    // Moving and reformatting code makes no gap new.
    project.write("rustfmt.toml", "max_width = 30");
    let source = project.read("api/src/lib.rs");
    let (first, moved) = source.split_at(source.find("pub fn untested").unwrap());
    project.write("api/src/lib.rs", format!("{moved}\n{first}"));
    project.shell("cargo fmt");
    project.run("").assert_says("baseline: no new gap\n");

    project.append("shapes/src/lib.rs", TRIANGLE);
    project.run_expecting("", Exit::GateMissed).assert_says("`Shape::describe` never ran for `Triangle`");
}
