use super::*;
use crate::map::{Instructions, Record};
use crate::probes::{enter, hit};
use crate::test_map::TestMap;

fn drawn<T>(explorer: Explorer, mut draw: impl FnMut(&mut Choices) -> T) -> Vec<T> {
    let mut all = Vec::new();
    explorer.run(|choices| all.push(draw(choices)));
    all
}

fn failure(property: impl FnMut(&mut Choices)) -> String {
    *panic::catch_unwind(AssertUnwindSafe(|| explore(property))).unwrap_err().downcast().unwrap()
}

#[test]
fn numbers_start_nearest_to_zero() {
    let all = |range: std::ops::RangeInclusive<i128>| {
        drawn(Explorer::new().depth(3), |choices| choices.number(range.clone()))
    };
    assert_eq!(all(-1..=4), [0, 1, -1, 2, 3, 4]);
    assert_eq!(all(-4..=1), [0, 1, -1, -2, -3, -4]);
    assert_eq!(all(-9..=-7), [-7, -8, -9]);
    assert_eq!(all(5..=5), [5]);
    assert_eq!(all(i128::MIN..=i128::MAX), [0, 1, -1, 2, -2, 3, -3, 4]);
    assert_eq!(drawn(Explorer::new(), |choices| choices.number(254..=u8::MAX)), [254, 255]);
}

#[test]
fn each_input_comes_once_and_the_smallest_first() {
    let word = |choices: &mut Choices| String::from_iter(choices.list(|choices| choices.one_of(&['a', 'b', 'c'])));
    assert_eq!(drawn(Explorer::new().depth(3), word), ["", "a", "aa", "b", "c", "aaa", "ab", "ac", "ba", "ca"]);
    assert_eq!(drawn(Explorer::new().most_runs(4), word), ["", "a", "aa", "b"]);
}

#[test]
fn only_what_is_asked_for_is_enumerated() {
    let found = drawn(Explorer::new(), |choices| choices.bool().then(|| choices.number(0..3)));
    assert_eq!(found, [None, Some(0), Some(1), Some(2)]);
}

#[test]
fn a_failure_names_the_smallest_input_and_its_replay() {
    let property = |choices: &mut Choices| {
        let pairs = choices.list(|choices| (choices.number(0..9), choices.one_of(&["x"])));
        assert!(pairs.iter().all(|(number, _)| *number < 2), "too large");
    };
    let failure = failure(property);
    let (words, replay) = failure.split_once('=').unwrap();
    assert_eq!(
        words,
        "too large\nthe smallest input that fails: [(2, \"x\")]\nto run it alone, run this test with CTXCOV_REPLAY"
    );
    let line = replay.strip_suffix(":1,2").unwrap().parse().unwrap();
    assert_eq!(answers_to_replay(replay, line + 1), None);
    assert!(
        panic::catch_unwind(|| property(&mut Choices::answering(answers_to_replay(replay, line).unwrap()))).is_err()
    );
}

#[test]
fn misuse_is_named() {
    assert!(failure(|choices| _ = choices.number(3..3)).contains("has both ends"));
    assert!(failure(|choices| _ = choices.number(3..)).contains("has both ends"));
    assert!(failure(|choices| choices.one_of(&[])).contains("at least one"));
    assert!(failure(|choices| while !choices.bool() {}).contains("not in a loop"));
}

/// Explores a function with three slots, for 0, for 1 to 3 and for 4 to 7, and returns the exploration's record.
fn explore_measured(explorer: Explorer, instructions: &Instructions) -> Record<'static> {
    let map = TestMap::attached(instructions);
    explorer.run(|choices| {
        let slot = match choices.number(0..1000) {
            0 => 0,
            1..=3 => 1,
            4..=7 => 2,
            _ => 0,
        };
        hit(enter(10, 3), slot);
    });
    map.records().pop().unwrap()
}

#[test]
fn coverage_leads_a_search_past_its_depth_and_keeps_the_inputs_that_are_needed() {
    let guided = Instructions { guides_exploration: true, ..Instructions::default() };
    let record = explore_measured(Explorer::new().depth(1).patience(2), &guided);
    assert_eq!(record, Record::Exploration { ending: Ending::NoNewGoal, runs: 32, depth: 5, inputs: b"1\n4\n" });
}

#[test]
fn without_coverage_a_search_ends_at_its_depth_or_its_cap() {
    let record = explore_measured(Explorer::new().depth(1), &Instructions::default());
    assert_eq!(record, Record::Exploration { ending: Ending::Depth, runs: 2, depth: 1, inputs: b"" });
    let record = explore_measured(Explorer::new().most_runs(3), &Instructions::default());
    assert_eq!(record, Record::Exploration { ending: Ending::MaxRuns, runs: 3, depth: 2, inputs: b"" });
}
