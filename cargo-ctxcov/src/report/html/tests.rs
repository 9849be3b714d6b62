//! The data that the page's scripts get. `tests/browser` tests the scripts themselves.

use super::*;
use crate::analysis::Pool;
use crate::criteria::Scope;
use crate::report::samples;
use crate::run::tests::{saved, saved_with_states};
use crate::run::{Outcome, Run};
use itertools::Itertools;
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// The files of a run's report, by path.
struct Page(BTreeMap<String, String>);

impl Page {
    fn of(run: &Run) -> Self {
        let scope = Scope::default();
        let coverage = Coverage::new(run, &scope);
        let pool = Pool::of(&coverage);
        let analysis = run.analysis_seed().map(|seed| Analysis::of(&pool, seed));
        Self(files(&coverage, analysis.as_ref(), &[]).unwrap().into_iter().collect())
    }

    /// The JSON object in a script.
    fn data(&self, path: &str) -> Value {
        let script = &self.0[path];
        serde_json::from_str(&script[script.find('{').unwrap()..=script.rfind('}').unwrap()]).unwrap()
    }

    fn summary(&self) -> Value {
        self.data("ctxcov/data.js")
    }

    fn source(&self, run: &Run, path: &str) -> Value {
        let file = run.files.iter().position(|file| file.path == path).unwrap();
        self.data(&format!("{SOURCE_FOLDER}/{file}.js"))
    }
}

/// The value of `key` in each object of a list.
fn column(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

#[test]
fn the_index_loads_every_asset_and_is_known_as_our_own() {
    let page = Page::of(&saved());
    let index = &page.0[INDEX];
    for (path, _) in ASSETS {
        assert!(index.contains(&format!("\"{path}\"")) && page.0.contains_key(path), "{path}");
    }
    assert!(is_own_index(index));
    assert!(!is_own_index("<title>ctxcov</title>"));
}

#[test]
fn a_grid_of_states_starts_with_the_methods_that_use_the_state() {
    let mut run = saved();
    let rows = |run: &Run| column(&Page::of(run).summary()["grids"][1]["rows"], "name");
    assert_eq!(rows(&run), json!(["paint", "rest"]));
    let of_another_run = saved_with_states().functions.into_iter().flat_map(|function| function.pairings);
    let state_use = of_another_run.filter_map(|pairing| pairing.state_use).next();
    let rest = run.functions.iter_mut().find(|function| function.own_name() == "rest").unwrap();
    rest.pairings[0].state_use = state_use;
    assert_eq!(rows(&run), json!(["rest", "paint"]));
}

#[test]
fn a_suggestion_links_to_its_grid() {
    let summary = Page::of(&saved()).summary();
    let grids = &summary["grids"];
    assert_eq!(column(grids, "name"), json!(["Implementors of Shape", "States of Painter"]));
    assert_eq!(column(grids, "kind"), json!(["implementor", "state"]));
    assert_eq!(column(&grids[0]["rows"], "name"), json!(["describe", "is_triangle"]));
    assert_eq!(column(&grids[0]["rows"], "cells"), json!([["covered", "missed"], ["covered", "overridden"]]));
    assert_eq!(column(&summary["suggestions"], "grid"), json!([1, 1, null, null, null, 0, null]));
    assert_eq!(summary["suggestions"][5]["gaps"][0]["sentence"], "`Shape::describe` never ran for `Polygon<X, Y>`");
}

#[test]
fn the_files_add_up_to_each_figure() {
    let summary = Page::of(&saved()).summary();
    let criteria = summary["criteria"].as_array().unwrap();
    assert!(!criteria.is_empty());
    for criterion in criteria {
        let name = criterion["name"].as_str().unwrap();
        for key in ["covered", "total"] {
            let files = summary["files"].as_array().unwrap().iter();
            let sum: u64 = files.filter_map(|file| file["figures"][name][key].as_u64()).sum();
            assert_eq!(criterion[key], sum, "{name}");
        }
    }
}

#[test]
fn failures_are_listed_and_tests_with_one_name_get_their_suites() {
    let mut run = saved();
    run.interrupted = true;
    run.tests[0].outcome = Outcome::Failed;
    run.tests[1].name = "painter".into();
    run.tests[1].suite = "api".into();
    let summary = Page::of(&run).summary();
    assert_eq!(summary["summary"], "1 test passed, 1 failed.");
    assert_eq!(summary["cautions"], json!(["the run was interrupted, so these figures are too low"]));
    assert_eq!(column(&summary["failures"], "test"), json!([0]));
    assert_eq!(summary["tests"], json!(["painter in shapes", "painter in api"]));
}

#[test]
fn a_site_has_its_tests_in_each_context() {
    let run = saved();
    let source = Page::of(&run).source(&run, "api/src/lib.rs");
    let context = |name| run.contexts.iter().position(|context| context.name == name).unwrap();
    let describe = &source["sites"][0];
    assert_eq!(describe["line"], 4);
    assert_eq!(source["sets"], json!([[], [1]]));
    assert_eq!(describe["contexts"][context("Square").to_string()], 1);
    assert_eq!(describe["contexts"][context("Polygon<X, Y>").to_string()], 0);
    assert_eq!(describe["gaps"], json!([context("Polygon<X, Y>")]));
    assert_eq!(source["sites"][2]["outcome"], "true");
}

#[test]
fn mutants_have_their_diffs_and_survivors_are_grouped_by_function() {
    let run = samples::with_mutants();
    let page = Page::of(&run);
    let mutation = &page.summary()["mutation"];
    assert_eq!(column(&mutation["functions"][0]["tests"], "id"), json!(["m1", "m2"]));
    assert_eq!(column(&mutation["uncovered"], "id"), json!(["m4"]));
    assert_eq!(mutation["figure"], json!({"covered": 1, "total": 4}));
    let mutants = &page.source(&run, "src/lib.rs")["mutants"];
    assert_eq!(mutants[0]["diff"], json!(["a + b;", "a - b;"]));
    assert_eq!(column(mutants, "killed_by"), json!([0, 0, 1, 0, 0]));
}

#[test]
fn an_analysis_says_which_criteria_help() {
    let analysis = &Page::of(&crate::analysis::tests::analyzed()).summary()["analysis"];
    assert_eq!(analysis["basis"], "From 30 tests and 27 killable mutants.");
    assert!(analysis["conclusions"][0].as_str().unwrap().starts_with("Gate on `function`."));
    let helping = analysis["criteria"].as_array().unwrap().iter().filter(|criterion| criterion["helps"] == true);
    assert_eq!(column(&helping.cloned().collect(), "name"), json!(["function"]));
}

#[test]
fn contexts_of_one_name_get_the_detail_that_tells_them_apart() {
    let mut run = saved();
    for context in &mut run.contexts {
        context.name = "Same".into();
    }
    let labels = column(&Page::of(&run).summary()["contexts"], "label");
    let labels = labels.as_array().unwrap();
    assert!(labels.len() > 2 && labels.iter().map(Value::as_str).all_unique(), "{labels:?}");
    assert_eq!(Page::of(&saved()).summary()["contexts"][0]["label"], saved().contexts[0].name);
}

#[test]
fn an_overridden_method_leads_to_the_override() {
    let run = saved();
    let summary = Page::of(&run).summary();
    let line = summary["grids"][0]["rows"][1]["overrides"]["1"].as_u64().unwrap() as usize;
    let shapes = run.files.iter().find(|file| file.path == "shapes/src/lib.rs").unwrap();
    assert!(shapes.text.lines().nth(line - 1).unwrap().contains("fn is_triangle"));
}

#[test]
fn a_mutant_that_was_not_tried_is_neither_detected_nor_undetected() {
    let run = samples::with_mutants();
    let page = Page::of(&run);
    let results = column(&page.source(&run, "src/lib.rs")["mutants"], "result");
    assert_eq!(results, json!(["undetected", "undetected", "detected", "undetected", "untried"]));
    assert_eq!(page.summary()["functions"][0]["figure"], json!({"covered": 1, "total": 4}));
}

#[test]
fn transitions_and_decisions_have_their_tests_and_their_gaps() {
    let summary = Page::of(&saved_with_states()).summary();
    let lines = |list: &Value| list.as_array().unwrap().iter().join("\n");
    let machine = &summary["machines"][0];
    let parts = [machine["states"].to_string(), lines(&machine["transitions"]), lines(&summary["decisions"])];
    insta::assert_snapshot!(parts.join("\n\n"));
}

#[test]
fn a_check_by_context_leads_to_a_mutant_that_survives_there() {
    let run = crate::run::tests::saved_with_survivors();
    let summary = Page::of(&run).summary();
    let grid = &summary["mutation"]["checks"][0];
    let cells = grid["rows"][0]["cells"].as_array().unwrap();
    let column = cells.iter().position(|cell| cell["class"] == "partly").unwrap();
    let mutant = run.mutants().iter().find(|mutant| cells[column]["mutant"] == mutant.id).unwrap();
    let verdict = mutant.by_context.iter().find(|each| grid["contexts"][column] == each.context).unwrap();
    assert_eq!(verdict.verdict.status, crate::run::MutantStatus::Survived);
}
