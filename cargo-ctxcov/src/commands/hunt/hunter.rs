//! Runs tests again with orders, and reads their reports.

use super::backtrace;
use crate::build::scratch::Scratch;
use crate::commands::measure::Measurement;
use crate::commands::session::Session;
use crate::console::{self, count};
use crate::files::{self, CacheUse};
use crate::hunting::confirmation::{self, Repeated};
use crate::hunting::{Selection, Sighting, TestReports};
use crate::process::{self, Launch, seccomp};
use crate::reuse::ResultStore;
use crate::testing::{self, Attempt, Bounds, Ending, Hits, Outcome, TestResult};
use anyhow::{Context, Result, ensure};
use ctxcov_protocol::hunt::{ORDERS_VARIABLE, Orders, Repeat, Report};
use ctxcov_protocol::wire::Wire;
use itertools::Itertools;
use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

/// What a test's process may take for its trials, beyond twice the test's own time.
const TIME_FOR_TRIALS: Duration = Duration::from_secs(20);

pub struct Hunter<'a> {
    session: &'a Session<'a>,
    measurement: &'a Measurement<'a>,
    selection: &'a Selection,
    scratch: &'a Scratch<'a>,
}

#[derive(Default)]
pub struct Search {
    /// In the order of the tests.
    pub reports: Vec<TestReports>,
    /// Whether the time budget or an interruption left some tests out.
    pub is_cut_short: bool,
    pub warnings: Vec<String>,
    /// By the test's index, the runs that came to their end. A later hunt may reuse them.
    finished: HashMap<usize, TestResult>,
}

impl<'a> Hunter<'a> {
    pub fn new(
        session: &'a Session,
        measurement: &'a Measurement,
        selection: &'a Selection,
        scratch: &'a Scratch,
    ) -> Self {
        Self { session, measurement, selection, scratch }
    }

    /// Has each chosen test follow its orders. No test starts after the `deadline`, and none runs past it.
    pub fn search(&self, deadline: Option<Instant>) -> Result<Search> {
        let Selection { impls, gaps, orders, .. } = self.selection;
        let tests = &self.measurement.tests;
        let targets = format!("{} and {}", count(impls.len(), "impl"), count(gaps.len(), "gap"));
        console::status("Hunting", format_args!("{targets}, on the objects of {}", count(orders.len(), "test")));
        let store = self.result_store();
        let finished = store.as_ref().map(|store| self.reusable(store)).unwrap_or_default();
        let chosen = orders.keys().copied().filter(|test| !finished.contains_key(test)).collect_vec();
        self.scratch.restore()?;

        let progress = console::progress_bar("Hunting", chosen.len(), " {wide_msg}")?;
        let reports_of_test = |(test, result): (&usize, &TestResult)| reports_in(*test, &result.hits);
        let reports = finished.iter().map(reports_of_test).collect::<Result<_>>()?;
        let search = Mutex::new(Search { reports, finished, ..Search::default() });
        let search_in = |test: usize| {
            progress.set_message(tests[test].name.clone());
            self.search_in(test, deadline, &search)?;
            progress.inc(1);
            Ok(())
        };
        let history = self.session.load_history();
        let searched = testing::for_each_test(&chosen, tests, &self.session.policy, &history, &search_in);
        progress.finish_and_clear();

        let mut search = search.into_inner().expect("no worker panics");
        if process::is_interrupted() {
            search.is_cut_short = true;
        } else {
            searched?;
        }
        let result_of = |test| search.finished.remove(&test).unwrap_or(TestResult::without_running(Outcome::NotRun));
        let results = (0..tests.len()).map(result_of).collect_vec();
        store.iter().try_for_each(|store| store.save(tests, &results, &[]))?;
        search.reports.sort_by_key(|of_test| of_test.test);
        Ok(search)
    }

    fn result_store(&self) -> Option<ResultStore> {
        let Measurement { tests, store, .. } = self.measurement;
        let orders = self.selection.orders.iter().map(|(test, orders)| (tests[*test].key(), orders.encode()));
        Some(store.as_ref()?.for_hunt(orders.collect_vec()))
    }

    /// By the test's index, the runs of an earlier hunt that still hold.
    fn reusable(&self, store: &ResultStore) -> HashMap<usize, TestResult> {
        if self.session.policy.cache_use == CacheUse::Ignore {
            return HashMap::new();
        }
        let finished = store.reusable(&self.measurement.tests);
        if !finished.is_empty() {
            let tests = count(finished.len(), "test");
            console::status("Reusing", format_args!("the hunt in {tests} that no edit can affect"));
        }
        finished
    }

    fn search_in(&self, test: usize, deadline: Option<Instant>, search: &Mutex<Search>) -> Result<()> {
        let time_left = deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
        let attempt = if time_left.is_zero() { None } else { Some(self.run(test, None, time_left)?) };

        let mut search = search.lock().expect("no worker panics");
        let has_finished = attempt.as_ref().is_some_and(|attempt| matches!(attempt.ending, Ending::Exited(_)));
        if !has_finished && time_left > self.time_limit(test) {
            let name = &self.measurement.tests[test].name;
            search.warnings.push(format!("the hunt in `{name}` was stopped, since it took too long"));
        } else if !has_finished {
            search.is_cut_short = true;
        }
        if let Some(attempt) = attempt {
            search.reports.push(reports_in(test, &attempt.hits)?);
            let outcome = self.measurement.tests[test].outcome(&attempt);
            let result = TestResult::without_running(outcome);
            search.finished.insert(test, TestResult { seconds: attempt.seconds, hits: attempt.hits.into(), ..result });
        }
        Ok(())
    }

    /// The trial by which the sighting happened again, if it did.
    pub fn confirm(&self, sighting: &Sighting) -> Result<Option<Repeat>> {
        let confirmed = confirmation::confirm(sighting, |repeat| {
            self.scratch.restore()?;
            let attempt = self.run(sighting.test, Some(repeat.clone()), Duration::MAX)?;
            let has_crashed = matches!(attempt.ending, Ending::Exited(status) if process::has_crashed(status));
            Ok(Repeated { reports: reports_in(sighting.test, &attempt.hits)?.reports, has_crashed })
        });
        if process::is_interrupted() { Ok(None) } else { confirmed }
    }

    /// Has the trial fail its test, and gives what the test printed.
    pub fn fail(&self, test: usize, trial: &Repeat) -> Result<String> {
        self.scratch.restore()?;
        let attempt = self.run(test, Some(Repeat { fails_test: true, ..trial.clone() }), Duration::MAX)?;
        let name = &self.measurement.tests[test].name;
        let has_failed = matches!(attempt.ending, Ending::Exited(status) if !status.success());
        ensure!(has_failed, "`{name}` did not fail this time, so it builds other objects in each run; try again");
        let toolkit_folder = self.measurement.builder.settings.toolkit.macros.parent().unwrap_or("/".into());
        let output = backtrace::without_own_frames(attempt.output.trim(), toolkit_folder.as_str());
        Ok(format!("---- {name} stdout ----\n{output}\n\ntest {name} ... FAILED"))
    }

    fn time_limit(&self, test: usize) -> Duration {
        2 * Duration::from_secs_f64(self.measurement.run.tests[test].seconds) + TIME_FOR_TRIALS
    }

    fn run(&self, test: usize, repeat: Option<Repeat>, time_left: Duration) -> Result<Attempt> {
        let name = &self.measurement.tests[test].name;
        let launch = self.measurement.tests[test].launch(&self.session.policy.arguments);
        let mut launch = launch.with_context(|| format!("`{name}` cannot be run again"))?;
        if repeat.as_ref().is_some_and(|repeat| repeat.fails_test) {
            show_backtrace(&mut launch);
        }
        let filter = seccomp::filter_for_trials().iter().map(|instruction| u64::from_ne_bytes(*instruction)).collect();
        let orders = Orders { filter, repeat, ..self.selection.orders[&test].clone() };
        let path = self.measurement.builder.temporary_folder().join(format!("orders-{test}"));
        files::write_atomically(&path, orders.encode().as_bytes())?;
        launch.environment.insert(ORDERS_VARIABLE.into(), path.into());

        // An exploration must make the inputs that it made when coverage was measured.
        let bounds =
            Bounds { time: Some(self.time_limit(test).min(time_left)), guides_exploration: true, ..Bounds::default() };
        let attempt = Attempt::run(&launch, name, &bounds, testing::Scheduling::default())?;
        process::fail_if_interrupted()?;
        Ok(attempt)
    }
}

/// The process ends inside the test, so its harness has no chance to print what it captured.
fn show_backtrace(launch: &mut Launch) {
    launch.environment.insert("RUST_TEST_NOCAPTURE".into(), "1".into());
    let style = std::env::var_os("RUST_BACKTRACE").filter(|style| style != "0");
    launch.environment.insert("RUST_BACKTRACE".into(), style.unwrap_or("1".into()));
}

fn reports_in(test: usize, hits: &Hits) -> Result<TestReports> {
    let reports = hits.hunt_reports.iter().map(|text| Report::decode(text));
    Ok(TestReports { test, reports: reports.try_collect().context("the test has overwritten its hit map")? })
}
