//! Carries out the steps of a [`Plan`].

use super::lanes::in_lanes;
use super::plan::{self, AfterAttempt, Lane, Phase, Plan, Step};
use crate::console;
use crate::process::{self, Launch, seccomp};
use crate::testing::attempt::{Attempt, Ending};
use crate::testing::bounds::Bounds;
use crate::testing::cores::Core;
use crate::testing::fork_servers::ForkServers;
use crate::testing::history::History;
use crate::testing::libtest;
use crate::testing::model::{Outcome, PassCondition, SideEffects, Test, TestResult};
use crate::testing::policy::Policy;
use crate::testing::supervisor::Scheduling;
use anyhow::{Result, bail};
use indicatif::ProgressBar;
use itertools::Itertools;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// Returns a result for each test, even if the run is interrupted.
///
/// `context_function_names` describes, by its id, each of the user's state and context functions. A test that has a
/// result in `reused`, by its index, does not run.
pub fn run_all(
    tests: &[Test],
    reused: &HashMap<usize, TestResult>,
    policy: &Policy,
    context_function_names: &HashMap<u64, String>,
    history: &mut History,
) -> Result<Vec<TestResult>> {
    let mut results = tests.iter().map(|test| plan::initial_result(test, policy)).collect_vec();
    for (test, earlier) in reused {
        if results[*test].outcome == Outcome::NotRun {
            results[*test] = earlier.clone();
        }
    }
    let plan = Plan::new(tests, &results, policy, history);
    let progress = console::progress_bar("Testing", plan.test_count(), " {wide_msg}")?;
    let workers = Workers { tests, policy, context_function_names, progress, fork_servers: ForkServers::new(policy) };

    let finished = workers.follow(&plan, &mut results);
    workers.progress.finish_and_clear();
    if !process::is_interrupted() {
        finished?;
    }
    history.add_results(tests, &results);
    Ok(results)
}

/// Reruns each test that passed with no pass condition and hit a probe. The other tests get [`Outcome::NotRun`].
pub fn run_again(tests: &[Test], first: &[TestResult], policy: &Policy, history: &History) -> Result<Vec<TestResult>> {
    let mut policy = policy.clone();
    policy.arguments.shows_output = false;
    let chosen = first.iter().positions(plan::is_worth_repeating).collect_vec();
    let not_run = || TestResult::without_running(Outcome::NotRun);
    let mut results =
        first.iter().map(|first| TestResult { side_effects: first.side_effects, ..not_run() }).collect_vec();
    let workers = Workers {
        tests,
        policy: &policy,
        context_function_names: &HashMap::new(),
        progress: ProgressBar::hidden(),
        fork_servers: ForkServers::new(&policy),
    };
    workers.run_concurrently(plan::lanes(&chosen, tests, &policy, history), &mut results)?;
    Ok(results)
}

struct Workers<'a> {
    tests: &'a [Test],
    policy: &'a Policy,
    context_function_names: &'a HashMap<u64, String>,
    progress: ProgressBar,
    fork_servers: ForkServers,
}

impl Workers<'_> {
    fn follow(&self, plan: &Plan, results: &mut [TestResult]) -> Result<()> {
        for phase in Phase::ALL {
            for step in plan.steps(phase, results) {
                self.take(step, results)?;
            }
        }
        Ok(())
    }

    fn take(&self, step: Step, results: &mut [TestResult]) -> Result<()> {
        match step {
            Step::Concurrently(lanes) => self.run_concurrently(lanes, results)?,
            Step::Alone(test) => {
                results[test] = self.run_with_retries(&self.tests[test], SideEffects::Unknown, None)?;
                results[test].pass_condition.get_or_insert(PassCondition::RunsAlone);
            }
            Step::RerunAlone(test) => {
                let result = self.run_once(&self.tests[test], results[test].side_effects, None)?;
                if !result.outcome.is_failure() {
                    results[test] = TestResult { pass_condition: Some(PassCondition::RunsAlone), ..result };
                }
            }
            Step::WholeBinary { failed, time_limit } => self.run_whole_binary(&failed, time_limit, results)?,
        }
        Ok(())
    }

    fn run_concurrently(&self, lanes: Vec<Lane>, results: &mut [TestResult]) -> Result<()> {
        let results = Mutex::new(results);
        let lock_results = || results.lock().expect("no worker panics");
        in_lanes(lanes, self.policy, &|test, core| {
            let side_effects = lock_results()[test].side_effects;
            let result = self.run_with_retries(&self.tests[test], side_effects, Some(core))?;
            lock_results()[test] = result;
            Ok(())
        })
    }

    /// Runs the binary of the `failed` tests in one process. Each of those tests that passes there counts as passed.
    fn run_whole_binary(&self, failed: &[usize], time_limit: Duration, results: &mut [TestResult]) -> Result<()> {
        let first = &self.tests[failed[0]];
        let Some(mut launch) = first.launch_whole_binary(&self.policy.arguments) else { return Ok(()) };
        if let Some(threads) = self.policy.arguments.threads {
            launch.arguments.push(format!("--test-threads={threads}").into());
        }
        let bounds = Bounds { time: Some(time_limit), ..self.bounds() };
        let attempt = self.attempt(&launch, &first.suite.label(), &bounds, Scheduling::default())?;
        let hits = Arc::new(attempt.hits);
        for &test in failed {
            if libtest::reports_pass(&attempt.output, &self.tests[test].name) {
                results[test] = TestResult {
                    seconds: attempt.seconds,
                    hits: hits.clone(),
                    peak_memory: attempt.peak_memory_bytes,
                    pass_condition: Some(PassCondition::SharesProcess),
                    ..TestResult::without_running(Outcome::Passed)
                };
            }
        }
        Ok(())
    }

    fn run_with_retries(&self, test: &Test, side_effects: SideEffects, core: Option<&Core>) -> Result<TestResult> {
        self.progress.set_message(test.name.clone());
        let retries_allowed = self.policy.retries_of(test);
        let mut retries_used = 0;
        loop {
            let result = self.run_once(test, side_effects, core)?;
            match plan::after_attempt(result.outcome, retries_used, retries_allowed) {
                AfterAttempt::Retry => retries_used += 1,
                AfterAttempt::Keep(pass_condition) => {
                    self.progress.inc(1);
                    return Ok(TestResult { pass_condition, ..result });
                }
            }
        }
    }

    /// `side_effects` is what an earlier run showed. A test without a `core` runs alone, and starts its binary anew.
    fn run_once(&self, test: &Test, side_effects: SideEffects, core: Option<&Core>) -> Result<TestResult> {
        let Some(launch) = test.launch(&self.policy.arguments) else {
            return Ok(plan::initial_result(test, self.policy));
        };
        let fork_servers = Some(&self.fork_servers).filter(|_| test.suite.can_fork && core.is_some());
        let mut bounds = self.bounds();
        if self.policy.finds_side_effects && side_effects != SideEffects::Some && test.takes_filter() {
            bounds.filter = seccomp::filter().unwrap_or_default();
        }
        let attempt =
            self.attempt(&launch, &test.name, &bounds, Scheduling { fork_servers, core, is_cancelled: None })?;
        if attempt.was_stopped_by_filter(&bounds) {
            return self.run_once(test, SideEffects::Some, core);
        }
        // It is the runtime that installs the filter.
        let was_confined = !bounds.filter.is_empty() && attempt.hits.was_opened;
        let outcome = test.outcome(&attempt);
        if outcome == Outcome::Passed && test.suite.links_runtime && !attempt.hits.was_opened {
            bail!(
                "`{}` passed, but could not record what it ran, so no figure would be true; \
                 a runner must start the test on this machine, and leave it its environment or its descriptors",
                test.name
            );
        }
        if self.policy.arguments.shows_output {
            self.progress.suspend(|| console::to_stderr(attempt.output.trim()));
        }
        Ok(TestResult {
            outcome,
            seconds: attempt.seconds,
            output: if outcome.is_failure() { attempt.failure_report(&launch) } else { String::new() },
            hits: Arc::new(attempt.hits),
            peak_memory: attempt.peak_memory_bytes,
            pass_condition: None,
            side_effects: if was_confined { SideEffects::None } else { side_effects },
            seconds_asleep: attempt.seconds_asleep,
            may_read_source: true,
            is_reused: false,
        })
    }

    fn bounds(&self) -> Bounds {
        let Policy { time_limit, guides_exploration, max_evaluations, .. } = *self.policy;
        Bounds { time: time_limit, guides_exploration, max_evaluations, ..Bounds::default() }
    }

    fn attempt(&self, launch: &Launch, name: &str, bounds: &Bounds, scheduling: Scheduling) -> Result<Attempt> {
        let attempt = Attempt::run(launch, name, bounds, scheduling)?;
        process::fail_if_interrupted()?;
        check_context_functions(&attempt, launch, name, self.context_function_names)?;
        Ok(attempt)
    }
}

/// Fails if one of the user's state or context functions panicked or blocked, since that is not the test's fault.
fn check_context_functions(
    attempt: &Attempt,
    launch: &Launch,
    name: &str,
    context_function_names: &HashMap<u64, String>,
) -> Result<()> {
    let describe = |id: u64| context_function_names.get(&id).map_or("a state or context function", String::as_str);
    if let Some(&function) = attempt.hits.panicked_context_functions.first() {
        bail!(
            "{} panicked in `{name}`; make it return for every value, with `None` where there is no state:\n{}",
            describe(function),
            attempt.failure_report(launch)
        );
    }
    let blocked_context_function = match attempt.ending {
        Ending::ContextFunctionBlocked(function) => Some(function),
        Ending::TimedOut => attempt.hits.unfinished_context_functions.first().map(|(function, _)| *function),
        _ => None,
    };
    if let Some(function) = blocked_context_function {
        bail!(
            "{} blocked in `{name}`; if it takes a lock, use `try_lock` and return `None` when the lock is held",
            describe(function)
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::fixtures::{self, attempt, exit_code, named, script, shell, with_hits};
    use crate::testing::{Hits, Suite};

    /// A test that fails the first time, and passes after that.
    fn failing_once(name: &str, folder: &tempfile::TempDir) -> Test {
        let marker = process::quoted(folder.path().join(name).to_str().unwrap());
        script(name, &format!("[ -e {marker} ] || {{ touch {marker}; exit 1; }}"))
    }

    fn summary(results: &[TestResult]) -> Vec<(Outcome, Option<PassCondition>)> {
        results.iter().map(|result| (result.outcome, result.pass_condition)).collect()
    }

    #[test]
    fn a_test_that_passes_only_on_a_second_try_has_that_condition() {
        let folder = tempfile::tempdir().unwrap();
        let tests = [failing_once("retried", &folder), failing_once("rerun", &folder), script("broken", "exit 1")];
        let policy = Policy { jobs: 2, retries: vec![(named("retried"), 1)], ..Policy::default() };
        let mut history = History::default();
        let mut run = || summary(&run_all(&tests, &HashMap::new(), &policy, &HashMap::new(), &mut history).unwrap());

        let runs_alone = (Outcome::Passed, Some(PassCondition::RunsAlone));
        assert_eq!(run(), [(Outcome::Passed, Some(PassCondition::Flaky)), runs_alone, (Outcome::Failed, None)]);
        assert_eq!(run(), [(Outcome::Passed, None), runs_alone, (Outcome::Failed, None)]);
    }

    #[test]
    fn a_test_that_passes_only_with_its_whole_binary_shares_its_process() {
        let harness = r#"[ "$1" = --exact ] || printf '\ntest a ... ok\ntest b ... FAILED\n'; exit 101"#;
        let tests = fixtures::tests_of(&fixtures::suite("one"), shell(harness), &["a", "b"]);
        let policy = Policy { jobs: 1, ..Policy::default() };
        let results = run_all(&tests, &HashMap::new(), &policy, &HashMap::new(), &mut History::default()).unwrap();
        assert_eq!(summary(&results), [(Outcome::Passed, Some(PassCondition::SharesProcess)), (Outcome::Failed, None)]);
    }

    #[test]
    fn a_pass_that_recorded_nothing_is_an_error_if_the_binary_has_the_runtime() {
        let suite = Suite { links_runtime: true, ..Arc::into_inner(fixtures::suite("one")).unwrap() };
        let tests = fixtures::tests_of(&Arc::new(suite), shell("true"), &["a"]);
        let policy = Policy { jobs: 1, ..Policy::default() };
        let error = run_all(&tests, &HashMap::new(), &policy, &HashMap::new(), &mut History::default()).err().unwrap();
        assert!(error.to_string().starts_with("`a` passed, but could not record what it ran"), "{error}");
    }

    #[test]
    fn a_second_run_leaves_out_the_tests_with_no_hits() {
        let tests = [script("a", "true"), script("b", "true")];
        let first = [fixtures::passed_in(0.0), with_hits(0, &[0])];
        let second = run_again(&tests, &first, &Policy { jobs: 1, ..Policy::default() }, &History::default()).unwrap();
        assert_eq!(summary(&second), [(Outcome::NotRun, None), (Outcome::Passed, None)]);
    }

    #[test]
    fn a_context_function_that_panics_or_blocks_is_named() {
        let panicked = Hits { panicked_context_functions: vec![7], ..Hits::default() };
        let unfinished = || Hits { unfinished_context_functions: vec![(7, 0)], ..Hits::default() };
        let table = [
            (exit_code(101), panicked, Some("`state` panicked in `a`")),
            (Ending::TimedOut, unfinished(), Some("`state` blocked in `a`")),
            (Ending::ContextFunctionBlocked(8), unfinished(), Some("a state or context function blocked in `a`")),
            (exit_code(0), unfinished(), None),
            (Ending::TimedOut, Hits::default(), None),
        ];
        let names = HashMap::from([(7, "`state`".to_owned())]);
        for (ending, hits, expected) in table {
            let result = check_context_functions(&Attempt { hits, ..attempt(ending, "") }, &shell(""), "a", &names);
            let message = result.err().map(|error| error.to_string());
            assert_eq!(message.as_deref().and_then(|message| message.split(';').next()), expected);
        }
    }
}
