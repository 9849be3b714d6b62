//! Assembling, merging and joining runs.

use super::{passed_test, saved, saved_mutation, saved_with_states};
use crate::criteria::{Coverage, Scope};
use crate::run::*;
use itertools::Itertools;
use proptest::prelude::*;

/// Names the runs `a`, `b` and so on.
fn merge_named(runs: impl IntoIterator<Item = Run>) -> anyhow::Result<Run> {
    merge(('a'..).map(String::from).zip(runs).collect())
}

fn merge_error(runs: impl IntoIterator<Item = Run>) -> String {
    merge_named(runs).unwrap_err().to_string()
}

fn mutation_of(run: &mut Run) -> &mut Mutation {
    run.mutation.as_mut().unwrap()
}

/// One shard of [`saved_mutation`]. The mutants are dealt to the shards in turn.
fn shard(index: usize, count: usize) -> Run {
    let mut run = saved_mutation();
    mutation_of(&mut run).shard = Some(Shard { index, count });
    for (mutant, owner) in mutation_of(&mut run).mutants.iter_mut().zip((1..=count).cycle()) {
        mutant.shard = Some(owner);
        if owner != index {
            mutant.verdict = MutantVerdict::untried(MutantStatus::Skipped, "in another shard");
        }
    }
    run
}

/// Each mutant's status and the names of its killers, which do not depend on the order of the tests.
fn verdicts(run: &Run) -> Vec<(MutantStatus, Vec<&str>)> {
    let names = |tests: &[u32]| tests.iter().map(|test| run.tests[*test as usize].name.as_str()).collect();
    run.mutants().iter().map(|mutant| (mutant.verdict.status, names(&mutant.verdict.killed_by))).collect()
}

#[test]
fn a_context_is_added_once_for_each_kind_and_name() {
    let mut assembler = Assembler::default();
    let contexts = [(ContextKind::Thread, "main"), (ContextKind::User, "main"), (ContextKind::Thread, "main")];
    let ids = contexts.map(|(kind, name)| assembler.named_context(kind, name));
    assert_eq!(ids, [ContextId(0), ContextId(1), ContextId(0)]);
    assert_eq!(assembler.finish().contexts.len(), 2);
}

#[test]
fn runs_that_recorded_different_contexts_do_not_merge() {
    assert_eq!(
        merge_error([saved(), Run { auto_states: true, ..saved() }]),
        "cannot merge a with b: only one was made with --auto-states; give it to both"
    );
}

#[test]
fn a_test_in_two_runs_has_the_hits_of_both_and_the_worse_outcome() {
    let with_test = |outcome, sites: &[u32]| {
        let hits = vec![Hits { contexts: Vec::new(), sites: sites.iter().copied().map(SiteId).collect() }];
        Run { tests: vec![Test { outcome, hits, ..passed_test("shapes", "square") }], ..saved() }
    };
    let cases = [
        (Outcome::Passed, Outcome::Failed, Outcome::Failed),
        (Outcome::TimedOut, Outcome::Passed, Outcome::TimedOut),
        (Outcome::Ignored, Outcome::Passed, Outcome::Passed),
    ];
    for (first, second, expected) in cases {
        let merged = merge_named([with_test(first, &[1, 2]), with_test(second, &[0, 1])]).unwrap();
        let test = merged.tests.iter().exactly_one().unwrap();
        assert_eq!(test.outcome, expected);
        assert_eq!(test.hits.iter().exactly_one().unwrap().sites, [0, 1, 2].map(SiteId));
    }
}

proptest! {
    #![proptest_config(crate::seeded())]
    #[test]
    fn runs_that_split_the_tests_merge_into_the_whole(
        part_of_test in proptest::collection::vec(0..3_usize, saved().tests.len()),
    ) {
        let part = |index| {
            let mut run = saved();
            let mut parts = part_of_test.iter();
            run.tests.retain(|_| parts.next() == Some(&index));
            run
        };
        let merged = merge_named((0..3).map(part)).unwrap();
        let scope = Scope::default();
        prop_assert_eq!(Coverage::new(&merged, &scope).goals, Coverage::new(&saved(), &scope).goals);
    }
}

#[test]
fn shards_merge_into_the_whole_whatever_the_order_of_their_tests() {
    let mut second = shard(2, 2);
    second.tests.reverse();
    for mutant in &mut mutation_of(&mut second).mutants {
        mutant.renumber_tests(&[2, 1, 0]);
    }
    second.tests[0].outcome = Outcome::Failed;

    let mut merged = merge_named([second, shard(1, 2)]).unwrap();
    assert_eq!(verdicts(&merged), verdicts(&saved_mutation()));
    let outcomes = merged.tests.iter().map(|test| test.outcome).collect_vec();
    assert_eq!(outcomes, [Outcome::Passed, Outcome::Passed, Outcome::Failed]);
    assert_eq!(mutation_of(&mut merged).shard, None);
    assert_eq!(mutation_of(&mut merged).seconds.running, 2.0 * mutation_of(&mut saved_mutation()).seconds.running);
}

#[test]
fn shards_that_make_no_whole_are_refused() {
    let analysis = |index| {
        let mut run = shard(index, 2);
        mutation_of(&mut run).analysis_seed = Some(0);
        run
    };
    let mut other_mutants = shard(2, 2);
    mutation_of(&mut other_mutants).mutants.pop();
    let errors = [
        merge_error([shard(1, 2), Run { mutation: None, ..saved_mutation() }]),
        merge_error([shard(1, 2), saved_mutation()]),
        merge_error([shard(1, 2), shard(2, 3)]),
        merge_error([shard(1, 2), shard(1, 2)]),
        merge_error([shard(1, 2), analysis(2)]),
        merge_error([analysis(1), Run { tests: Vec::new(), ..analysis(2) }]),
        merge_error([shard(1, 2), other_mutants]),
        merge_error([shard(1, 4), shard(3, 4)]),
    ];
    insta::assert_snapshot!(errors.join("\n"), @"
    b is a run of coverage, and the others are of mutation; merge each kind by itself
    b is no shard; only runs made with --shard K/N merge
    a is one of 2 shards, and b one of 3; give every job the same N
    a and b are both shard 1/2; give each shard once
    of a and b, only one is a run of `analyze`; give every shard the same command
    a and b ran different tests, so they make no matrix; give every shard the same flags
    a and b were made from different mutants; give every shard the same flags
    of 4 shards, these are missing: 2, 4; a result without them would be wrong
    ");
}

#[test]
fn joined_mutants_keep_their_files_and_killers() {
    let joined = join(saved(), saved_mutation());
    assert_eq!(joined.tests.len(), 5);
    assert_eq!(verdicts(&joined), verdicts(&saved_mutation()));
    let paths = joined.mutants().iter().map(|mutant| &joined[mutant.place.file].path).unique().collect_vec();
    assert_eq!(paths, ["src/lib.rs"]);
}

#[test]
fn a_join_takes_the_line_ends_and_the_failures_of_the_run_of_mutation() {
    let mut mutated = saved();
    mutated.files[1].text = "\r\n".to_owned();
    mutated.tests[1].outcome = Outcome::Failed;
    mutated.tests[1].hits.clear();

    let joined = join(saved(), mutated);
    assert_eq!(joined.files.len(), 2);
    assert_eq!(joined.files[1].text, "\r\n");
    assert_eq!(joined.tests.iter().map(|test| test.outcome).collect_vec(), [Outcome::Passed, Outcome::Failed]);
    assert_eq!(joined.tests[1].hits.len(), saved().tests[1].hits.len());
}

#[test]
fn transitions_and_decisions_survive_a_merge() {
    let parts = (0..saved_with_states().tests.len()).map(|index| {
        let mut run = saved_with_states();
        run.tests = vec![run.tests.swap_remove(index)];
        run
    });
    let merged = merge_named(parts).unwrap();
    assert_eq!(super::json_report(&merged), super::json_report(&saved_with_states()));
    let without_mcdc = Run { mcdc: false, ..saved_with_states() };
    assert!(merge_error([saved_with_states(), without_mcdc]).contains("--mcdc"));
}
