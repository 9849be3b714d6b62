//! How the rows that the runtime recorded become a test's hits.

use super::project::{Project, add_text, add_text_after, passed_with, records, row, strings};
use super::summary;
use crate::run;
use crate::testing::fixtures::tests_in;
use crate::testing::{Exploration, Hits, PassCondition, TestResult};
use ctxcov_protocol::environment::Features;
use ctxcov_protocol::ids::{ContextFunctionId, FunctionKey};
use ctxcov_protocol::manifest::SiteKind::Statement;
use ctxcov_protocol::manifest::{self, ContextFunction, Function, Record};
use ctxcov_runtime::map::{Contexts, Ending, Fact};
use insta::assert_snapshot;

/// The marks that the runtime puts before a role: for a thread without a name, and for a process's first two threads.
const UNNAMED: char = '\0';
const FIRST: char = '\u{1}';
const SECOND: char = '\u{2}';

/// Hits of `function` on each of these threads. The first thread ran slot 0, the next slot 1, and so on.
fn on_threads(function: &Function, roles: &[String]) -> Hits {
    let mut hits = Hits::default();
    for (slot, role) in (0..).zip(roles) {
        let thread = add_text(&mut hits, role);
        hits.rows.push(row(function, Contexts { thread, ..Contexts::default() }, &[slot]));
    }
    hits
}

/// A project whose function `work` has four slots.
fn project_with_work() -> (Project, Function) {
    let project = Project::new("fn work() {\none();\ntwo();\nthree();\n}");
    let work = project.function("work", &[(Statement, "one"), (Statement, "two"), (Statement, "three")]);
    (project, work)
}

#[test]
fn the_hits_of_any_copy_count_for_the_same_sites() {
    let (mut project, mut work) = project_with_work();
    let in_doctest = Function { key: FunctionKey(1), ..work.clone() };
    let unknown = Function { key: FunctionKey(2), ..work.clone() };
    work.sites[1].slot = 0;
    project.compile(records([&work]));
    project.doctest_manifest = manifest::encode(&records([&in_doctest]));
    let none = Contexts::default();
    let rows = vec![row(&work, none, &[0, 99]), row(&in_doctest, none, &[0, 3]), row(&unknown, none, &[2])];
    assert_snapshot!(summary::hits(&project.run_with(Hits { rows, ..Hits::default() })), @"check: #0 #1 #3 []");
}

#[test]
fn implementors_that_were_only_seen_and_instances_lose_their_paths() {
    let mut project = Project::new("trait Shape { fn area(&self) {} } impl Shape for Square {}");
    let shape = project.declared_trait("Shape");
    let square = project.implementor(&shape, "Square");
    let area = project.provided_method(&shape, "area");
    let mut hits = Hits::default();
    for name in ["subject::tests::Mock", "other::Square"] {
        let implementor = add_text(&mut hits, name);
        hits.rows.push(row(&area, Contexts { implementor, ..Contexts::default() }, &[0]));
    }
    let first_argument = add_text(&mut hits, "alloc::string::String");
    let instance = add_text_after(&mut hits, first_argument, "subject::main::{{closure}}");
    hits.rows.push(row(&area, Contexts { implementor: square.id.0, instance, ..Contexts::default() }, &[0]));
    project.compile([records([&area]), vec![Record::Trait(shape), Record::Impl(square)]].concat());
    assert_snapshot!(summary::hits(&project.run_with(hits)), @r"
    check: #0 [implementor Square, instance String, _]
    check: #0 [implementor Mock]
    check: #0 [implementor other::Square]
    ");
}

#[test]
fn a_value_that_is_not_listed_gets_a_warning() {
    let mut project =
        Project::new(r#"#[ctxcov::state(mode, values = ["empty"])] struct Stack; impl Stack { fn pop(&self) {} }"#);
    let stack = project.state_type_with_values("struct ^Stack", &["empty"]);
    let context = ContextFunction { id: ContextFunctionId(7), name: "level".into(), values: Some(strings(&["low"])) };
    let pop = Function { context: Some(context), ..project.method_with_states(&stack, "fn ^pop") };
    let mut hits = Hits::default();
    for [state, user] in [["empty", "low"], ["full", "high"]] {
        let state = add_text(&mut hits, state);
        let user = add_text(&mut hits, user);
        hits.rows.push(row(&pop, Contexts { state, user, ..Contexts::default() }, &[0]));
    }
    project.compile([records([&pop]), vec![Record::StateType(stack)]].concat());
    assert_snapshot!(summary::hits(&project.run_with(hits)), @r#"
    check: #0 [state empty, user low]
    check: #0 [user high]
    the context function `level` returned "high", which is not among its values
    the state function `Stack::mode` returned "full", which is not among its values
    "#);
}

#[test]
fn a_variant_without_goals_gets_no_warning() {
    let mut project =
        Project::new("#[ctxcov::state] enum Door { Open, #[cfg(test)] Fake } impl Door { fn knock(&self) {} }");
    let door = project.state_type("enum ^Door");
    let variants = project.state_enum("enum ^Door", &["Open", "Fake"]);
    let knock = project.method_with_states(&door, "knock");
    let mut hits = Hits::default();
    let state = add_text(&mut hits, "Fake");
    hits.rows.push(row(&knock, Contexts { state, ..Contexts::default() }, &[0]));
    project.compile([records([&knock]), vec![Record::StateType(door), Record::Enum(variants)]].concat());
    assert_snapshot!(summary::hits(&project.run_with(hits)), @"check: #0 []");
}

#[test]
fn the_main_thread_and_the_one_named_for_the_test_have_the_test_role() {
    let (mut project, work) = project_with_work();
    project.compile(records([&work]));
    let roles = [format!("{FIRST}main"), format!("{SECOND}check"), "check".into(), "worker-N".into()];
    assert_snapshot!(summary::hits(&project.run_with(on_threads(&work, &roles))), @r"
    check: #0 #1 #2 [thread test]
    check: #3 [thread worker-N]
    ");
}

#[test]
fn a_later_thread_called_main_keeps_its_name_if_that_role_is_declared() {
    let (mut project, mut work) = project_with_work();
    work.roles = Some(strings(&["main"]));
    project.compile(records([&work]));
    let roles = [format!("{FIRST}main"), "main".into()];
    assert_snapshot!(summary::hits(&project.run_with(on_threads(&work, &roles))), @r"
    check: #1 [thread main]
    check: #0 [thread test]
    ");
}

#[test]
fn a_thread_without_a_name_is_named_for_its_first_probe() {
    let (mut project, work) = project_with_work();
    project.compile(records([&work]));
    let key = work.key.0;
    let roles = [format!("{key} 0"), format!("{key} 2"), "1 0".into(), "cut short".into()];
    let run = project.run_with(on_threads(&work, &roles.map(|probe| format!("{UNNAMED}{probe}"))));
    assert_snapshot!(summary::contexts(&run), @r"
    thread unnamed [unnamed]
    thread work [work]
    thread closure in work at line 3 [subject::work 2]
    ");
    assert_snapshot!(summary::hits(&run), @r"
    check: #2 #3 [thread unnamed]
    check: #0 [thread work]
    check: #1 [thread closure in work at line 3]
    ");
}

#[test]
fn a_test_that_shares_its_process_owns_the_threads_of_all_its_binarys_tests() {
    let (mut project, work) = project_with_work();
    project.compile(records([&work]));
    let result = || passed_with(on_threads(&work, &["case_N".into()]));
    let results =
        vec![TestResult { pass_condition: Some(PassCondition::SharesProcess), ..result() }, result(), result()];
    let run = project.collector().finish(&tests_in("api", &["sharing", "alone", "case_12"]), &results).0;
    assert_snapshot!(summary::hits(&run), @r"
    sharing: #0 [thread test]
    alone: #0 [thread case_N]
    case_12: #0 [thread test]
    ");
    assert_eq!(run.tests[0].pass_condition, Some(run::PassCondition::SharesProcess));
}

#[test]
fn assertions_are_numbered_across_tests_if_they_are_counted() {
    let assertions = |features| {
        let reaching = |ids: [u64; 2]| {
            passed_with(Hits { facts: ids.map(|id| (Fact::Assertion, [id, 0])).into(), ..Hits::default() })
        };
        let project = Project::of_files(&[("lib.rs", "")], features);
        let run =
            project.collector().finish(&tests_in("api", &["a", "b"]), &[reaching([70, 80]), reaching([60, 80])]).0;
        run.tests.into_iter().map(|test| test.assertions).collect::<Vec<_>>()
    };
    assert_eq!(assertions(Features { assertions: true, ..Features::default() }), [Some(vec![0, 1]), Some(vec![2, 1])]);
    assert_eq!(assertions(Features::default()), [None, None]);
}

#[test]
fn a_test_keeps_its_outcome_and_its_explorations() {
    let exploration = Exploration { ending: Ending::MaxRuns, runs: 9, depth: 2, inputs: Default::default() };
    let hits = Hits { explorations: vec![exploration], ..Hits::default() };
    let test = &Project::new("").run_with(hits).tests[0];
    assert_eq!(test.outcome, run::Outcome::Passed);
    assert!(matches!(test.explorations[..], [run::Exploration { runs: 9, depth: 2, .. }]));
}
