//! Whole trials, each as a table: the step that the judge must ask for, and what comes of that step.

use super::Cause::{Blocked, Failed, OutOfMemory, RanAway};
use super::*;
use crate::testing::PassCondition;
use itertools::Itertools;
use std::collections::HashMap;
use std::time::Duration;

/// Tests 0 to 2 are ordinary. Test 3 needed a retry, test 4 must run alone, and test 5 needs its whole binary.
const PASS_CONDITIONS: &[Option<PassCondition>] =
    &[None, None, None, Some(PassCondition::Flaky), Some(PassCondition::RunsAlone), Some(PassCondition::SharesProcess)];

#[derive(Clone)]
enum Reply {
    Passes,
    Fails(Failure),
    /// The test fails while a process that may change files is running.
    FailsDisturbed(Failure),
    /// The time budget runs out during the step.
    Late(Box<Reply>),
    Is(Event),
}

use Reply::{FailsDisturbed, Is, Passes};

fn failure(test: usize, cause: Cause) -> Failure {
    Failure { test, cause, is_named: true, failed_later: Vec::new(), unfinished: Vec::new() }
}

fn fails(test: usize, cause: Cause) -> Reply {
    Reply::Fails(failure(test, cause))
}

fn late(reply: Reply) -> Reply {
    Reply::Late(Box::new(reply))
}

/// A step as the tables spell it, such as `FullRun [0, 1] Alone, Batch turns`.
fn describe(step: &Step) -> String {
    match step {
        Step::Run(Request { purpose, tests, isolation, turns }) => {
            let isolation = if *isolation == Isolation::Alone { " Alone" } else { "" };
            let turns = if *turns == limits::TurnBudget::Full { String::new() } else { format!(", {turns:?} turns") };
            format!("{purpose:?} {tests:?}{isolation}{turns}")
        }
        Step::Verdict(verdict) => format!("{:?} by {:?}", verdict.status, verdict.killed_by),
        step => format!("{step:?}"),
    }
}

/// The trials of the mutants of one item.
struct Trials {
    depth: Depth,
    records: TestRecords,
}

impl Trials {
    fn new() -> Self {
        Self { depth: Depth::FirstKiller, records: TestRecords::default() }
    }

    /// Tries one mutant. Batches are claimed in order, and the table leaves out claiming and releasing.
    #[track_caller]
    fn check(&mut self, batches: &[&[usize]], table: &[(&str, Reply)], last_step: &str) {
        let reaching = batches.concat();
        let batches = batches.iter().map(|batch| batch.to_vec()).collect_vec();
        let mut judge = Judge::new("item", Search::new(self.depth, PASS_CONDITIONS, &reaching, batches));
        let mut budget = TimeBudget::Unlimited;
        let mut step = self.skip_claims(&mut judge, Event::Ready, budget);
        for (expected, reply) in table {
            assert_eq!(describe(&step), *expected);
            let event = event_for(&step, reply.clone(), &mut budget);
            step = self.skip_claims(&mut judge, event, budget);
        }
        assert_eq!(describe(&step), last_step);
    }

    fn skip_claims(&mut self, judge: &mut Judge, event: Event, budget: TimeBudget) -> Step {
        match judge.next_step(event, budget, &mut self.records) {
            Step::Claim => self.skip_claims(judge, Event::Claimed(0), budget),
            Step::Release => self.skip_claims(judge, Event::Ready, budget),
            step => step,
        }
    }
}

fn event_for(step: &Step, reply: Reply, budget: &mut TimeBudget) -> Event {
    let observation = match reply {
        Passes => Observation { failure: None, was_disturbed: false },
        Reply::Fails(failure) => Observation { failure: Some(failure), was_disturbed: false },
        FailsDisturbed(failure) => Observation { failure: Some(failure), was_disturbed: true },
        Reply::Late(reply) => {
            *budget = TimeBudget::Left(Duration::ZERO);
            return event_for(step, *reply, budget);
        }
        Is(event) => return event,
    };
    let Step::Run(request) = step else { panic!("{step:?} runs no process") };
    Event::Ran(request.purpose, observation)
}

#[test]
fn a_mutant_that_no_test_reaches_is_uncovered() {
    Trials::new().check(&[], &[], "Uncovered by []");
}

#[test]
fn a_mutant_survives_when_every_batch_passes() {
    let table = [("FullRun [0, 1], Batch turns", Passes), ("FullRun [4] Alone", Passes), ("FullRun [2]", Passes)];
    Trials::new().check(&[&[0, 1], &[4], &[2]], &table, "Survived by []");
}

#[test]
fn any_pending_batch_may_be_claimed() {
    let mut judge =
        Judge::new("item", Search::new(Depth::FirstKiller, PASS_CONDITIONS, &[0, 1], vec![vec![0], vec![1]]));
    let step = judge.next_step(Event::Claimed(1), TimeBudget::Unlimited, &mut TestRecords::default());
    assert_eq!(describe(&step), "FullRun [1]");
    assert_eq!(judge.pending(), [[0]]);
}

#[test]
fn a_failure_kills_once_the_test_has_passed_without_the_mutant() {
    let mut trials = Trials::new();
    let table = [("FullRun [0, 1], Batch turns", fails(1, Failed)), ("Control [1]", Passes)];
    trials.check(&[&[0, 1], &[2]], &table, "Killed by [1]");
    assert_eq!(trials.records.kills_in("item"), HashMap::from([(1, 1)]));
}

#[test]
fn a_test_that_has_passed_many_controls_is_believed_without_another() {
    let mut trials = Trials::new();
    let run = || ("FullRun [0]", fails(0, Failed));
    for _ in 0..5 {
        trials.check(&[&[0]], &[run(), ("Control [0]", Passes)], "Killed by [0]");
    }
    trials.check(&[&[0]], &[run()], "Killed by [0]");
}

#[test]
fn a_test_that_shares_its_process_has_its_control_with_the_others() {
    let table = [("FullRun [0, 5]", fails(5, Failed)), ("Control [0, 5]", Passes)];
    Trials::new().check(&[&[0, 5]], &table, "Killed by [5]");
}

#[test]
fn a_test_that_also_fails_without_the_mutant_is_flaky_from_then_on() {
    let mut trials = Trials::new();
    let table = [
        ("FullRun [0, 1], Batch turns", fails(0, Failed)),
        ("Control [0]", fails(0, Failed)),
        ("FullRun [0, 1] Alone, Batch turns", fails(0, Failed)),
        ("Control [0] Alone", fails(0, Failed)),
        ("FullRun [1]", Passes),
    ];
    trials.check(&[&[0, 1]], &table, "Flaky by []");
    trials.check(&[&[0]], &[("FullRun [0]", fails(0, Failed)), ("Control [0]", Passes)], "Flaky by []");
    assert_eq!(trials.records.kills_in("item"), HashMap::new());
}

#[test]
fn a_test_that_needed_a_retry_never_kills_but_another_still_may() {
    let table = [
        ("FullRun [3]", fails(3, Failed)),
        ("FullRun [3] Alone", fails(3, Failed)),
        ("FullRun [0]", fails(0, Failed)),
        ("Control [0]", Passes),
    ];
    Trials::new().check(&[&[3], &[0]], &table, "Killed by [0]");
}

#[test]
fn a_failure_beside_another_process_must_happen_again_alone() {
    let disturbed = || ("FullRun [0]", FailsDisturbed(failure(0, Failed)));
    Trials::new().check(&[&[0]], &[disturbed(), ("FullRun [0] Alone", Passes)], "Survived by []");
    let table = [disturbed(), ("FullRun [0] Alone", fails(0, Failed)), ("Control [0] Alone", Passes)];
    Trials::new().check(&[&[0]], &table, "Killed by [0]");
}

#[test]
fn a_test_that_runs_away_is_a_timeout_unless_another_fails_soon() {
    let ran_away = || ("FullRun [0]", fails(0, RanAway));
    let table = [ran_away(), ("QuickRun [1], QuickRun turns", Passes)];
    Trials::new().check(&[&[0], &[4], &[1]], &table, "Timeout by [0]");
    let table = [
        ran_away(),
        ("QuickRun [1], QuickRun turns", fails(1, Failed)),
        ("FullRun [1]", fails(1, Failed)),
        ("Control [1]", Passes),
    ];
    Trials::new().check(&[&[0], &[1], &[2]], &table, "Killed by [0, 1]");
}

#[test]
fn a_batch_that_runs_away_gets_more_turns_test_by_test() {
    let mut trials = Trials::new();
    let table = [
        ("FullRun [0, 1], Batch turns", Reply::Fails(Failure { unfinished: vec![1], ..failure(0, RanAway) })),
        ("FullRun [0]", Passes),
        ("FullRun [1]", Passes),
    ];
    trials.check(&[&[0, 1]], &table, "Survived by []");
    assert_eq!(trials.records.kills_in("item"), HashMap::new());
}

#[test]
fn a_test_that_blocks_is_a_timeout_only_if_it_blocks_alone_and_not_without_the_mutant() {
    let blocked = || ("FullRun [0]", fails(0, Blocked));
    let blocked_alone = || ("FullRun [0] Alone", fails(0, Blocked));
    Trials::new().check(&[&[0]], &[blocked(), ("FullRun [0] Alone", Passes)], "Survived by []");
    Trials::new().check(&[&[0]], &[blocked(), blocked_alone(), ("Control [0] Alone", Passes)], "Timeout by [0]");
    let table = [blocked(), blocked_alone(), ("Control [0] Alone", fails(0, Blocked))];
    Trials::new().check(&[&[0]], &table, "Flaky by []");
}

#[test]
fn running_out_of_memory_is_believed_at_once() {
    Trials::new().check(&[&[0], &[1]], &[("FullRun [0]", fails(0, OutOfMemory))], "OutOfMemory by [0]");
}

#[test]
fn out_of_time_there_is_a_verdict_only_if_it_is_known_already() {
    let table = [
        (Passes, "OutOfTime"),
        (fails(0, Blocked), "OutOfTime"),
        (fails(0, Failed), "Killed by [0]"),
        (fails(0, RanAway), "Timeout by [0]"),
    ];
    for (reply, last_step) in table {
        Trials::new().check(&[&[0], &[1]], &[("FullRun [0]", late(reply))], last_step);
    }
    Trials::new().check(&[&[0]], &[("FullRun [0]", late(Passes))], "Survived by []");
}

#[test]
fn an_interrupted_trial_has_no_verdict() {
    Trials::new().check(&[&[0]], &[("FullRun [0]", Is(Event::Interrupted))], "Interrupted");
    let table = [("FullRun [0]", fails(0, Failed)), ("Control [0]", Is(Event::Interrupted))];
    Trials::new().check(&[&[0]], &table, "Interrupted");
}

#[test]
fn the_matrix_counts_later_failures_except_those_of_flaky_tests() {
    let mut trials = Trials { depth: Depth::EveryKiller, ..Trials::new() };
    trials.records.add_flaky(2);
    let table = [
        ("FullRun [0, 1, 2], Batch turns", Reply::Fails(Failure { failed_later: vec![1, 2], ..failure(0, Failed) })),
        ("Control [0]", Passes),
        ("FullRun [4] Alone", Passes),
    ];
    trials.check(&[&[0, 1, 2], &[4]], &table, "Killed by [0, 1]");
}

#[test]
fn once_a_mutant_has_timed_out_a_test_that_blocks_is_believed() {
    let mut trials = Trials { depth: Depth::EveryKiller, ..Trials::new() };
    let table = [("FullRun [0]", fails(0, RanAway)), ("FullRun [1]", fails(1, Blocked))];
    trials.check(&[&[0], &[1]], &table, "Timeout by [0, 1]");
}
