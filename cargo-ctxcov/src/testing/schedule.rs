//! Runs the tests side by side, and believes a failure only when it is not the fault of that.

use super::history::History;
use super::{Attempt, Bounds, Ending, HarnessArguments, Method, Outcome, Remark, Test, TestFilter, TestResult};
use crate::{console, process};
use anyhow::{Result, bail};

use indicatif::ProgressBar;
use itertools::Itertools;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// How the user wants the tests run.
#[derive(Clone, Default)]
pub struct Policy {
    pub jobs: usize,
    pub arguments: HarnessArguments,
    /// The first filter that matches a test gives its number of retries.
    pub retries: Vec<(TestFilter, u32)>,
    /// Of the tests that a filter matches, one runs at a time.
    pub serial_groups: Vec<TestFilter>,
    pub excluded: Vec<TestFilter>,
    pub time_limit: Option<Duration>,
    /// Whether coverage decides when an exploration ends.
    pub guides_exploration: bool,
    /// Whether nothing of an earlier run is reused.
    pub fresh: bool,
}

struct Scheduler<'a> {
    tests: &'a [Test],
    policy: &'a Policy,
    /// Describes the state or context function that has an id.
    reader_names: &'a HashMap<u64, String>,
    progress: ProgressBar,
}

/// Gives a result for each test, also if the run is interrupted.
pub fn run_all(
    tests: &[Test],
    policy: &Policy,
    reader_names: &HashMap<u64, String>,
    history: &mut History,
) -> Result<Vec<TestResult>> {
    let mut results: Vec<_> = tests.iter().map(|test| before_running(test, policy)).collect();
    let runnable = (0..tests.len()).filter(|index| results[*index].outcome == Outcome::NotRun);
    let (alone, together): (Vec<_>, Vec<_>) =
        runnable.partition(|index| history.colliding.contains(&tests[*index].key()));
    let progress = console::progress_bar("Testing", alone.len() + together.len(), " {wide_msg}")?;
    let scheduler = Scheduler { tests, policy, reader_names, progress };

    let lanes = scheduler.lanes(&together, history);
    let finished = scheduler
        .side_by_side(lanes, &mut results)
        .and_then(|()| scheduler.settle_failures(&together, &alone, &mut results));
    scheduler.progress.finish_and_clear();
    if !process::is_interrupted() {
        finished?;
    }
    for (test, result) in tests.iter().zip(&results).filter(|(_, result)| result.outcome.has_run()) {
        history.colliding.extend((result.remark == Some(Remark::RunsAlone)).then(|| test.key()));
        match (result.seconds * 1000.0) as u64 {
            ..20 => history.milliseconds.remove(&test.key()),
            milliseconds => history.milliseconds.insert(test.key(), milliseconds),
        };
    }
    Ok(results)
}

/// Runs once more the tests that passed with no remark and hit a probe. The others have no result.
pub fn run_again(tests: &[Test], first: &[TestResult], policy: &Policy, history: &History) -> Result<Vec<TestResult>> {
    let is_plain = |result: &TestResult| result.outcome == Outcome::Passed && result.remark.is_none();
    let chosen = first.iter().positions(|result| is_plain(result) && !result.hits.rows.is_empty()).collect_vec();
    let mut results = tests.iter().map(|_| TestResult::without_running(Outcome::NotRun, String::new())).collect_vec();
    let policy =
        &Policy { arguments: HarnessArguments { shows_output: false, ..policy.arguments.clone() }, ..policy.clone() };
    let scheduler = Scheduler { tests, policy, reader_names: &HashMap::new(), progress: ProgressBar::hidden() };
    scheduler.side_by_side(scheduler.lanes(&chosen, history), &mut results)?;
    Ok(results)
}

fn before_running(test: &Test, policy: &Policy) -> TestResult {
    match &test.method {
        _ if policy.excluded.iter().any(|filter| filter.matches(test)) => {
            TestResult::without_running(Outcome::Excluded, String::new())
        }
        Method::Settled { outcome, output } => TestResult::without_running(*outcome, output.clone()),
        _ => TestResult::without_running(Outcome::NotRun, String::new()),
    }
}

impl Scheduler<'_> {
    /// Lists of tests that one worker runs in turn, the longest first. Serial groups that share a test share a lane.
    fn lanes(&self, tests: &[usize], history: &History) -> Vec<Vec<usize>> {
        let groups_of =
            |index: usize| self.policy.serial_groups.iter().positions(move |group| group.matches(&self.tests[index]));
        let mut lane_of_group = (0..self.policy.serial_groups.len()).collect_vec();
        for (one, other) in tests.iter().flat_map(|index| groups_of(*index).tuple_windows()) {
            let (kept, merged) = (lane_of_group[one], lane_of_group[other]);
            lane_of_group.iter_mut().filter(|lane| **lane == merged).for_each(|lane| *lane = kept);
        }
        let mut lanes = vec![Vec::new(); lane_of_group.len()];
        for &index in tests {
            match groups_of(index).next() {
                Some(group) => lanes[lane_of_group[group]].push(index),
                None => lanes.push(vec![index]),
            }
        }
        // One worker keeps cargo's order, which some suites rely on.
        if self.policy.jobs > 1 {
            let milliseconds =
                |index: &usize| history.milliseconds.get(&self.tests[*index].key()).copied().unwrap_or(1);
            lanes.sort_by_cached_key(|lane| Reverse(lane.iter().map(milliseconds).sum::<u64>()));
        }
        lanes
    }

    fn side_by_side(&self, lanes: Vec<Vec<usize>>, results: &mut [TestResult]) -> Result<()> {
        let (queue, results) = (Mutex::new(lanes.into_iter()), Mutex::new(results));
        let next_lane = || queue.lock().expect("no worker panics").next();
        let work = || {
            for index in std::iter::from_fn(next_lane).flatten() {
                // The other workers stop once the queue is empty.
                let result =
                    self.run_with_retries(index).inspect_err(|_| std::iter::from_fn(next_lane).for_each(drop))?;
                results.lock().expect("no worker panics")[index] = result;
            }
            Ok(())
        };
        std::thread::scope(|scope| {
            let workers = (0..self.policy.jobs.min(self.tests.len())).map(|_| scope.spawn(work)).collect_vec();
            workers.into_iter().map(|worker| worker.join().expect("no worker panics")).fold(Ok(()), Result::and)
        })
    }

    fn settle_failures(&self, together: &[usize], alone: &[usize], results: &mut [TestResult]) -> Result<()> {
        for &index in alone {
            results[index] = self.run_with_retries(index)?;
            results[index].remark.get_or_insert(Remark::RunsAlone);
        }
        let may_have_collided = self.policy.jobs > 1 && together.len() > 1;
        for &index in
            together.iter().filter(|index| may_have_collided && results[**index].outcome.is_failure()).collect_vec()
        {
            let second = self.run(index)?;
            if !second.outcome.is_failure() {
                results[index] = TestResult { remark: Some(Remark::RunsAlone), ..second };
            }
        }
        let failed = (0..results.len()).filter(|index| results[*index].outcome == Outcome::Failed).collect_vec();
        failed
            .chunk_by(|one, other| Arc::ptr_eq(&self.tests[*one].suite, &self.tests[*other].suite))
            .try_for_each(|failed| self.in_one_process(failed, results))
    }

    /// Runs a binary as cargo does, for tests that need what another did in the process, or read its arguments.
    fn in_one_process(&self, failed: &[usize], results: &mut [TestResult]) -> Result<()> {
        let suite = &self.tests[failed[0]].suite;
        let Some(mut launch) = self.tests[failed[0]].launch_with_its_binary(&self.policy.arguments) else {
            return Ok(());
        };
        let (ran, left_out): (Vec<_>, Vec<_>) = self
            .tests
            .iter()
            .zip(&*results)
            .filter(|(test, _)| Arc::ptr_eq(&test.suite, suite))
            .partition(|(_, result)| result.outcome != Outcome::Excluded);
        if !left_out.is_empty() || ran.iter().any(|(_, result)| result.outcome == Outcome::TimedOut) {
            return Ok(());
        }
        launch
            .arguments
            .extend(self.policy.arguments.threads.map(|threads| format!("--test-threads={threads}").into()));
        let usual: f64 = ran.iter().map(|(_, result)| result.seconds).sum();
        let attempt = self.attempt(&launch, &suite.label(), Some(Duration::from_secs_f64(5.0 * usual + 10.0)))?;
        let hits = Arc::new(attempt.hits);
        for &index in failed {
            let lines = ["", " - should panic"].map(|mode| format!("\ntest {}{mode} ... ok\n", self.tests[index].name));
            if lines.iter().any(|line| attempt.output.contains(line)) {
                let remark = Some(Remark::SharesProcess);
                results[index] = TestResult {
                    outcome: Outcome::Passed,
                    seconds: attempt.seconds,
                    output: String::new(),
                    hits: hits.clone(),
                    peak_memory: attempt.peak_memory,
                    remark,
                };
            }
        }
        Ok(())
    }

    fn run_with_retries(&self, index: usize) -> Result<TestResult> {
        let test = &self.tests[index];
        self.progress.set_message(test.name.clone());
        let retries =
            self.policy.retries.iter().find(|(filter, _)| filter.matches(test)).map_or(0, |(_, retries)| *retries);
        let mut result = self.run(index)?;
        for _ in 0..retries {
            if result.outcome.is_failure() {
                result = self.run(index)?;
                result.remark = (!result.outcome.is_failure()).then_some(Remark::Flaky);
            }
        }
        self.progress.inc(1);
        Ok(result)
    }

    fn run(&self, index: usize) -> Result<TestResult> {
        let test = &self.tests[index];
        let Some(launch) = test.launch(&self.policy.arguments) else { return Ok(before_running(test, self.policy)) };
        let attempt = self.attempt(&launch, &test.name, self.policy.time_limit)?;
        let outcome = test.outcome(&attempt);
        if outcome == Outcome::Passed && test.suite.links_runtime && !attempt.hits.was_opened {
            bail!(
                "`{}` passed, but could not record what it ran, so no figure would be true; \
                 a runner must start the test on this machine, and leave it its environment or its descriptors",
                test.name
            );
        }
        if self.policy.arguments.shows_output {
            self.progress.suspend(|| console::aside(attempt.output.trim()));
        }
        let output = if outcome.is_failure() { attempt.account(&launch) } else { String::new() };
        Ok(TestResult {
            outcome,
            seconds: attempt.seconds,
            output,
            hits: Arc::new(attempt.hits),
            peak_memory: attempt.peak_memory,
            remark: None,
        })
    }

    fn attempt(&self, launch: &process::Launch, name: &str, limit: Option<Duration>) -> Result<Attempt> {
        let attempt = Attempt::make(
            launch,
            name,
            &Bounds { time: limit, guides_exploration: self.policy.guides_exploration, ..Bounds::default() },
        )?;
        let describe = |id: &u64| self.reader_names.get(id).map_or("a state or context function", String::as_str);
        if process::is_interrupted() {
            bail!("interrupted");
        } else if let Some(reader) = attempt.hits.panicked_readers.first() {
            bail!(
                "{} panicked in `{name}`; make it return for every value, with `None` where there is no state:\n{}",
                describe(reader),
                attempt.account(launch)
            );
        } else if let (Ending::ReaderBlocked(reader), _) | (Ending::TimedOut, &[(reader, _), ..]) =
            (attempt.ending, attempt.hits.unfinished_readers.as_slice())
        {
            bail!(
                "{} blocked in `{name}`; if it takes a lock, use `try_lock` and return `None` when the lock is held",
                describe(&reader)
            );
        }
        Ok(attempt)
    }
}
