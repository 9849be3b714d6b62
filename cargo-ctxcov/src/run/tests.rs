use super::{Run, merge, store};
use crate::criteria::{Coverage, Scope};
use proptest::prelude::*;

/// The fixture `two_members`, as the first release saved it. Never write it anew.
const FORMAT_1: &str = include_str!("../../testdata/run-format-1.json");

pub fn saved() -> Run {
    store::decode(FORMAT_1).unwrap()
}

/// A run of `analyze --dataflow` on the fixture `false_flows`, with a trait and a generic function added. Never write it anew.
pub fn saved_with_flows() -> Run {
    store::decode(include_str!("../../testdata/run-format-2.json")).unwrap()
}

fn refusal(text: &str) -> String {
    store::decode(text).unwrap_err().to_string()
}

#[test]
fn format_1_opens_whole() {
    let (run, scope) = (saved(), Scope::default());
    insta::assert_snapshot!(crate::report::json::write(&Coverage::new(&run, &scope), None, &[]).unwrap());
}

#[test]
fn a_run_of_mutation_in_format_1_opens_whole() {
    let (run, scope) =
        (store::decode(include_str!("../../testdata/mutation-format-1.json")).unwrap(), Scope::default());
    insta::assert_snapshot!(crate::report::json::write(&Coverage::new(&run, &scope), None, &[]).unwrap());
}

#[test]
fn format_2_opens_whole() {
    let (run, scope) = (saved_with_flows(), Scope::default());
    let coverage = Coverage::new(&run, &scope);
    let gaps = coverage
        .gaps()
        .map(|goal| format!("{} {} {}\n", coverage.id(goal), goal.criterion, crate::report::wording::gap(&run, goal)));
    let matrix = crate::report::matrix::write(&crate::analysis::Pool::of(&coverage)).unwrap();
    insta::assert_snapshot!(format!("{}{}", String::from_iter(gaps), matrix.lines().last().unwrap()));
}

/// A run of `analyze --verify 4` on a small crate whose macro writes one method for two types. Never write it anew.
#[test]
fn format_3_opens_whole() {
    let run = store::decode(include_str!("../../testdata/run-format-3.json")).unwrap();
    let scope = Scope::default();
    insta::assert_snapshot!(crate::report::json::write(&Coverage::new(&run, &scope), None, &[]).unwrap());
}

#[test]
fn a_newer_or_damaged_run_is_refused() {
    assert!(
        refusal(&FORMAT_1.replace("\"format_version\":1", "\"format_version\":99")).contains("update cargo-ctxcov")
    );
    assert!(refusal(&FORMAT_1[..FORMAT_1.len() / 2]).contains("damaged"));
    assert!(refusal(&FORMAT_1.replacen("\"line\":4", "\"line\":5", 1)).contains("changed after it was saved"));
    assert!(refusal(r#"{"format_version": 1, "tests": []}"#).contains("--save-run"));
    let mut run = saved();
    run.functions.clear();
    assert!(refusal(&store::encode(&run).unwrap()).contains("damaged"));
}

#[test]
fn runs_that_recorded_different_contexts_do_not_merge() {
    let runs = vec![("a".to_owned(), saved()), ("b".to_owned(), Run { auto_states: true, ..saved() })];
    assert_eq!(
        merge(runs).unwrap_err().to_string(),
        "cannot merge a with b: only one was made with --auto-states; give it to both"
    );
}

proptest! {
    #![proptest_config(crate::seeded())]
    #[test]
    fn shards_merge_into_the_whole(shard_of_test in proptest::collection::vec(0..3_usize, saved().tests.len())) {
        let shard = |index| {
            let mut run = saved();
            let mut shards = shard_of_test.iter();
            run.tests.retain(|_| shards.next() == Some(&index));
            (index.to_string(), run)
        };
        let (whole, merged, scope) = (saved(), merge((0..3).map(shard).collect()).unwrap(), Scope::default());
        prop_assert_eq!(Coverage::new(&merged, &scope).goals, Coverage::new(&whole, &scope).goals);
    }
}
