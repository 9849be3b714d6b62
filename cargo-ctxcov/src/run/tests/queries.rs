//! Questions about a run, and about its parts.

use super::{passed_test, saved, saved_mutation, saved_with_flows};
use crate::criteria::{Coverage, Scope};
use crate::run::*;
use itertools::Itertools;

#[test]
fn the_kind_of_a_run_follows_from_what_it_holds() {
    let kinds = [saved(), saved_mutation(), saved_with_flows()].map(|run| run.kind());
    assert_eq!(kinds, [Kind::Coverage, Kind::Mutation, Kind::Analysis]);
}

#[test]
fn a_suites_name_gives_its_target() {
    let targets = ["app", "app::api", "app::bin/tool", "app::doc/app"].map(|suite| {
        let test = passed_test(suite, "test");
        format!("{} {}", test.target().kind, test.target().name)
    });
    assert_eq!(targets, ["lib app", "test api", "bin tool", "doc app"]);
}

#[test]
fn a_difference_of_source_names_a_file_where_it_can() {
    let run = saved();
    let mut edited = Run { source_digest: "other".into(), ..saved() };
    assert_eq!(run.source_difference(&saved()), None);
    assert_eq!(run.source_difference(&edited).unwrap(), "a file without goals differs");

    edited.files[1].text.push('\n');
    edited.file_digests.insert("build.rs".into(), "new".into());
    assert_eq!(run.source_difference(&edited).unwrap(), "shapes/src/lib.rs differs");

    let with_digests = Run { file_digests: [("build.rs".into(), "old".into())].into(), ..saved() };
    assert_eq!(with_digests.source_difference(&edited).unwrap(), "build.rs differs");
}

#[test]
fn a_repeat_differs_only_in_hits_and_times() {
    let is_repeat_after = |change: fn(&mut Run)| {
        let mut other = saved();
        change(&mut other);
        other.repeats(&saved())
    };
    assert!(is_repeat_after(|run| run.tests[0].hits.clear()));
    assert!(is_repeat_after(|run| run.tests[0].seconds += 1.0));
    assert!(!is_repeat_after(|run| run.tests[0].outcome = Outcome::Failed));
    assert!(!is_repeat_after(|run| run.tests.truncate(1)));
    assert!(!is_repeat_after(|run| run.build_flags.push("--release".into())));
    assert!(!is_repeat_after(|run| run.count_seen = true));
}

#[test]
fn the_estimate_of_goals_is_not_too_low() {
    let scope = Scope::default();
    for run in [saved(), saved_with_flows()] {
        let goal_count = Coverage::new(&run, &scope).goals.len();
        assert!((1..=run.max_goal_count()).contains(&goal_count), "{goal_count} goals, and {}", run.max_goal_count());
    }
}

#[test]
fn a_place_is_in_the_innermost_function_around_it() {
    let mut run = saved();
    // The first function now encloses the second, which is on lines 8 to 10.
    run.functions[0].place.end_line = 12;
    let functions = run.functions_by_place();
    let around = |file, line| functions.around(Place { file: FileId(file), line, column: 9, end_line: line });
    assert_eq!(around(0, 9), Some(FunctionId(1)));
    assert_eq!(around(0, 11), Some(FunctionId(0)));
    assert_eq!(around(0, 16), None);
    assert_eq!(around(1, 1), None);
}

#[test]
fn only_contexts_that_cannot_all_be_known_count_when_seen() {
    let kinds = ContextKind::PER_FUNCTION.into_iter().chain(ContextKind::FLOWS);
    let counted = kinds.filter(|kind| kind.counts_when_seen()).map(ContextKind::name).collect_vec();
    assert_eq!(counted, ["thread", "user", "instance"]);
}

#[test]
fn a_shard_is_k_of_n_from_1() {
    assert_eq!("4/4".parse(), Ok(Shard { index: 4, count: 4 }));
    for text in ["0/4", "5/4", "1", "1/x", "x/1", "-1/4"] {
        assert_eq!(text.parse::<Shard>(), Err("write K/N, with K from 1 to N, such as 1/4"), "{text}");
    }
}

#[test]
fn a_mutant_is_described_on_one_short_line() {
    let describe = |operator: &str, original: &str, replacement: &str| {
        let mutant = Mutant {
            function: "add".into(),
            operator: operator.into(),
            original: original.into(),
            replacement: replacement.into(),
            ..saved_mutation().mutants()[0].clone()
        };
        mutant.describe()
    };
    assert_eq!(describe("arithmetic", "+", "-"), "in `add`, `+` becomes `-`");
    assert_eq!(describe("body", "a + b", "0"), "in `add`, the body becomes `0`");
    assert_eq!(describe("statement", "log(\n    a);", ""), "in `add`, `log( a);` is deleted");
    assert_eq!(describe("statement", &"x".repeat(41), ""), format!("in `add`, `{}…` is deleted", "x".repeat(40)));
}
