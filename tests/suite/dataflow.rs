//! `--dataflow`, and exploration.

use crate::project::Project;
use serde_json::Value;

#[test]
fn no_false_pair_is_recorded() {
    let project = Project::fixture("false_flows");
    let outcome = project.run("--dataflow --save-run ../flows.run", 0);
    assert_eq!(outcome.notes("partly_measured"), [""; 0]);
    let (source, saved) = (project.read("src/lib.rs"), project.read("../flows.run"));
    let comment =
        |line: &Value| source.lines().nth(line.as_u64().unwrap() as usize - 1).unwrap().rsplit("// ").next().unwrap();

    let run = &serde_json::from_str::<Value>(&saved).unwrap()["run"];
    let at = |list: &str, index: &Value| &run[list][index.as_u64().unwrap() as usize];
    let mut pairs = Vec::new();
    for hits in run["tests"][0]["hits"].as_array().unwrap().iter().filter(|hits| !hits["contexts"][0].is_null()) {
        let origin = at("contexts", &hits["contexts"][0]);
        for site in hits["sites"].as_array().unwrap().iter().filter(|_| origin["kind"] != "thread") {
            pairs.push(format!(
                "{} > {}",
                comment(&origin["place"]["line"]),
                comment(&at("sites", site)["place"]["line"])
            ));
        }
    }
    pairs.sort();
    let gaps = outcome.json["gaps"].as_array().unwrap().iter().filter(|gap| gap["criterion"] == "dataflow.constructor");
    let gaps: Vec<_> =
        gaps.map(|gap| format!("{} > {}", comment(&gap["context_line"]), comment(&gap["line"]))).collect();
    insta::assert_snapshot!(format!("ran:\n{}\n\nmissed:\n{}", pairs.join("\n"), gaps.join("\n")));

    project
        .run("report --fail-under dataflow.constructor=100", 3)
        .says("the `None` made at line 8 never reached the `let else` at line 18");
    project.run("report --fail-under dataflow.closure=1", 2).says("takes no gate");
}

#[test]
fn the_other_criteria_keep_their_figures_and_ids() {
    for fixture in [
        "false_flows",
        "control_flow",
        "macro_input",
        "old_edition",
        "macro_made_contexts",
        "state_readers",
        "own_allocator",
    ] {
        let project = Project::fixture(fixture);
        let (plain, flows) = (project.run("", 0), project.run("--dataflow", 0));
        let is_new = |gap: &&Value| ["expression", "dataflow.constructor"].iter().any(|name| gap["criterion"] == *name);
        let others: Vec<_> =
            flows.json["gaps"].as_array().unwrap().iter().filter(|gap| !is_new(gap)).cloned().collect();
        assert_eq!((Value::from(others), flows.tests()), (plain.json["gaps"].clone(), plain.tests()), "{fixture}");
        for (name, figure) in plain.json["criteria"].as_object().unwrap() {
            assert_eq!(&flows.json["criteria"][name], figure, "{name} in {fixture}");
        }
        assert!(plain.figure("expression").is_none() && flows.figure("expression") >= plain.figure("statement"));
    }
}

/// The state example, with one test that explores.
fn exploring(body: &str) -> Project {
    let project = Project::copy_of("../examples/state");
    let runtime = concat!(env!("CARGO_MANIFEST_DIR"), "/../ctxcov-runtime");
    project.append("Cargo.toml", &format!("[dev-dependencies]\nctxcov-runtime = {{ path = {runtime:?} }}\n"));
    project.write("tests/ring.rs", format!("use ctxcov_runtime::*;\n#[test]\nfn explores() {{ {body} }}\n"));
    project
}

const LIKE_A_QUEUE: &str = r#"|choices| {
    let (mut ring, mut model) = (state::Ring::new(2), std::collections::VecDeque::new());
    choices.list(|choices| match choices.one_of(&["push", "pop", "list"]) {
        "push" => model.extend(ring.push(7).ok().map(|()| 7)),
        "pop" => assert_eq!(ring.pop(), model.pop_front()),
        _ => assert_eq!(model, ring.to_vec()),
    });
}"#;

#[test]
fn sequences_of_operations_reach_every_state_and_find_the_fault() {
    let project = exploring(&format!("explore({LIKE_A_QUEUE})"));
    let outcome = project.run("--tests", 4);
    assert_eq!(outcome.figure("state.function"), Some((9, 9)));
    outcome.says(r#"the smallest input that fails: ["push", "push", "list"]"#).says("CTXCOV_REPLAY=3:1,0,1,0,1,2\n");
    project.shell("! CTXCOV_REPLAY=3:1,0,1,0,1,2 cargo test --tests && CTXCOV_REPLAY=3:1,0 cargo test --tests");

    let mended = project.read("src/lib.rs").replace("while index != self.write", "while items.len() < self.length");
    project.write("src/lib.rs", mended);
    let outcome = project.run("--tests", 0);
    insta::assert_snapshot!(outcome.stdout.split_once("Explorations").unwrap().1);
    assert_eq!(project.run("mutate --tests", 0).json["tests"][0]["explorations"][0]["ending"], "depth");
}

#[test]
fn a_search_goes_on_past_full_branch_coverage() {
    let project = exploring(
        "explore(|choices| {
            let mut list = || choices.list(|choices| choices.number(0..10));
            let (xs, ys) = (list(), list());
            assert_eq!([state::reverse(&xs), state::reverse(&ys)].concat(), state::reverse(&[ys, xs].concat()));
        })",
    );
    project.write(
        "src/lib.rs",
        "pub fn reverse(list: &[u8]) -> Vec<u8> { match list { [] => vec![], [first, rest @ ..] => [vec![*first], reverse(rest)].concat() } }",
    );
    let outcome = project.run("--tests --dataflow", 4);
    outcome.says("the smallest input that fails: [0], [1]\n");
    assert_eq!(outcome.json["tests"][0]["explorations"][0]["inputs"], serde_json::json!(["[], [0]"]));

    project
        .write("tests/ring.rs", project.read("tests/ring.rs").replace("explore(", "Explorer::new().most_runs(3).run("));
    assert_eq!(
        project.run("--tests", 0).says("after 3 runs: it came to its cap on runs").figure("branch"),
        Some((2, 2))
    );
}

#[test]
fn what_fails_under_cargo_test_fails_though_coverage_has_stopped_growing() {
    let project =
        exploring("explore(|choices| _ = choices.bool());\nexplore(|choices| assert_ne!(choices.number(0..100), 20))");
    project.run("--tests", 4).says("CTXCOV_REPLAY=4:20\n");
    project.shell("CTXCOV_REPLAY=4:20 cargo test --tests 2>&1 | grep 'left: 20'");
}
