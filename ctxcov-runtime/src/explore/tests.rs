use super::*;

fn drawn<T>(explorer: Explorer, mut draw: impl FnMut(&mut Choices) -> T) -> Vec<T> {
    let mut all = Vec::new();
    // Coverage must not decide here, when these tests are measured.
    let mut frontier = Frontier::new(explorer.most_runs);
    while let Some((_, answers)) = frontier.next().filter(|(depth, _)| *depth <= explorer.depth) {
        let mut choices = Choices::answering(answers);
        all.push(draw(&mut choices));
        frontier.extend(&choices);
    }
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
    assert_eq!(replayed(replay, line + 1), None);
    assert!(panic::catch_unwind(|| property(&mut Choices::answering(replayed(replay, line).unwrap()))).is_err());
}

#[test]
fn misuse_is_named() {
    assert!(failure(|choices| _ = choices.number(3..3)).contains("has both ends"));
    assert!(failure(|choices| _ = choices.number(3..)).contains("has both ends"));
    assert!(failure(|choices| choices.one_of(&[])).contains("at least one"));
    assert!(failure(|choices| while !choices.bool() {}).contains("not in a loop"));
}
