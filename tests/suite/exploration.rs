//! Exploration: the search for inputs that `ctxcov_runtime::explore` makes.

use crate::common::{Exit, Project, repository_path};

/// The state example, with one test that has this body. The body starts on line 3, which a `CTXCOV_REPLAY` names.
fn project_with_test(body: &str) -> Project {
    let project = Project::example("state");
    let runtime = repository_path("ctxcov-runtime");
    project.append("Cargo.toml", &format!("[dev-dependencies]\nctxcov-runtime = {{ path = {runtime:?} }}\n"));
    project.write("tests/ring.rs", format!("use ctxcov_runtime::*;\n#[test]\nfn explores() {{ {body} }}\n"));
    project
}

/// A property: after any sequence of operations, a `Ring` holds what a `VecDeque` does.
const RING_MATCHES_MODEL: &str = r#"|choices| {
    let mut ring = state::Ring::new(2);
    let mut model = std::collections::VecDeque::new();
    choices.list(|choices| match choices.one_of(&["push", "pop", "list"]) {
        "push" => model.extend(ring.push(7).ok().map(|()| 7)),
        "pop" => assert_eq!(ring.pop(), model.pop_front()),
        _ => assert_eq!(model, ring.to_vec()),
    });
}"#;

#[test]
fn sequences_of_operations_reach_every_state_and_find_the_fault() {
    let project = project_with_test(&format!("explore({RING_MATCHES_MODEL})"));
    let outcome = project.run_expecting("--tests", Exit::TestsFailed);
    assert_eq!(outcome.figure("state.function"), "9 of 9");
    outcome
        .assert_says(r#"the smallest input that fails: ["push", "push", "list"]"#)
        .assert_says("CTXCOV_REPLAY=3:1,0,1,0,1,2\n");
    project.shell("CTXCOV_REPLAY=3:1,0 cargo test --tests");
    project.shell("! CTXCOV_REPLAY=3:1,0,1,0,1,2 cargo test --tests");

    project.replace("src/lib.rs", "while index != self.write", "while items.len() < self.length");
    let outcome = project.run("--tests");
    insta::assert_snapshot!(outcome.stdout.split_once("Explorations").unwrap().1);
    assert_eq!(project.run("mutate --tests").at("/tests/0/explorations/0/ending"), "depth");
}

#[test]
fn a_search_goes_on_past_full_branch_coverage() {
    let project = project_with_test(
        "explore(|choices| {
            let mut list = || choices.list(|choices| choices.number(0..10));
            let xs = list();
            let ys = list();
            assert_eq!([state::reverse(&xs), state::reverse(&ys)].concat(), state::reverse(&[ys, xs].concat()));
        })",
    );
    project.write(
        "src/lib.rs",
        "pub fn reverse(list: &[u8]) -> Vec<u8> {
             match list { [] => vec![], [first, rest @ ..] => [vec![*first], reverse(rest)].concat() }
         }",
    );
    let outcome = project.run_expecting("--tests --dataflow", Exit::TestsFailed);
    outcome.assert_says("the smallest input that fails: [0], [1]\n");
    assert_eq!(outcome.at("/tests/0/explorations/0/inputs"), &serde_json::json!(["[], [0]"]));

    project.replace("tests/ring.rs", "explore(", "Explorer::new().most_runs(3).run(");
    let capped = project.run("--tests");
    capped.assert_says("after 3 runs: it came to its cap on runs");
    assert_eq!(capped.figure("branch"), "2 of 2");
}

#[test]
fn what_fails_under_cargo_test_fails_though_coverage_has_stopped_growing() {
    let project = project_with_test(
        "explore(|choices| _ = choices.bool());\nexplore(|choices| assert_ne!(choices.number(0..100), 20))",
    );
    project.run_expecting("--tests", Exit::TestsFailed).assert_says("CTXCOV_REPLAY=4:20\n");
    project.shell("CTXCOV_REPLAY=4:20 cargo test --tests 2>&1 | grep 'left: 20'");
}
