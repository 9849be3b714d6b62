//! Runs one process of a test, and stops the process if it exceeds a limit.

use super::bounds::Bounds;
use super::hits::{HitMap, Hits};
use super::output::{CapturedOutput, MAX_OUTPUT_BYTES};
use crate::console;
use crate::process::{self, Child, Launch};
use anyhow::{Context, Result};
use std::process::ExitStatus;
use std::time::{Duration, Instant};

/// How often a running process has its time and memory checked.
const POLL_INTERVAL: Duration = Duration::from_millis(40);
/// A state or context function counts as blocked if it is in the same call at two checks this far apart.
const BLOCK_CHECK_INTERVAL: Duration = Duration::from_secs(5);
/// A test that runs for this long gets a warning.
const SLOW_TEST: Duration = Duration::from_secs(60);

/// What came of one process.
pub struct Attempt {
    pub ending: Ending,
    pub seconds: f64,
    /// The most resident memory that was seen.
    pub peak_memory_bytes: u64,
    /// Standard output and standard error together.
    pub output: String,
    pub hits: Hits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The process ended by itself, perhaps by a signal.
    Exited(ExitStatus),
    TimedOut,
    /// The process exceeded its limit on calls and loop turns.
    RanAway,
    OutOfMemory,
    /// The user's state or context function with this id never returned.
    ContextFunctionBlocked(u64),
}

impl Attempt {
    /// `name` is only for messages.
    pub fn run(launch: &Launch, name: &str, bounds: &Bounds) -> Result<Self> {
        let map = HitMap::new(bounds)?;
        let mut command = launch.command();
        command.env(ctxcov_runtime::map::PATH_VARIABLE.to_str()?, &map.0.path);
        let output = CapturedOutput::of(&mut command)?;
        let read_hits = || map.read().with_context(|| format!("cannot measure `{name}`"));

        let mut watchdog = Watchdog::new(bounds);
        let start = Instant::now();
        let mut child = Child::spawn_test(&mut command, &map.0.file)?;
        let mut ending = loop {
            if child.ends_within(watchdog.time_to_next_poll(start.elapsed())) {
                break Ending::Exited(child.stop()?);
            }
            output.discard_middle()?;
            if let Some(ending) = watchdog.exceeded_limit(child.resident_memory(), start.elapsed()) {
                break ending;
            }
            if !watchdog.is_block_check_due(start.elapsed()) {
                continue;
            }
            if let Some(function) = watchdog.blocked_context_function(read_hits()?, start.elapsed()) {
                break Ending::ContextFunctionBlocked(function);
            }
            if watchdog.has_just_become_slow(start.elapsed()) {
                let seconds = SLOW_TEST.as_secs();
                console::warning(format_args!(
                    "`{name}` has been running for over {seconds} s; --test-timeout sets a limit"
                ));
            }
        };
        child.stop()?;
        let seconds = start.elapsed().as_secs_f64();
        let hits = read_hits()?;
        // The runtime ends a process that exceeds its limit on turns. Only the count tells that from another exit.
        if bounds.turns.is_some_and(|limit| hits.turns > limit) {
            ending = Ending::RanAway;
        }
        Ok(Self { ending, seconds, peak_memory_bytes: watchdog.peak_memory_bytes, output: output.read()?, hits })
    }

    /// Whether the output was short enough to be kept whole.
    pub fn has_whole_output(&self) -> bool {
        self.output.len() as u64 <= MAX_OUTPUT_BYTES
    }

    /// What to show of a failure: what the test wrote, as cargo would show it, and how it ended if that is unusual.
    pub fn failure_report(&self, launch: &Launch) -> String {
        let captured = self.output_captured_by_libtest();
        let ending = match self.ending {
            Ending::Exited(_) if captured.is_some() => String::new(),
            Ending::Exited(status) if status.success() => "it should have panicked, and did not".to_owned(),
            Ending::Exited(status) => format!("`{}` ended with {status}", process::command_line(&launch.command())),
            _ => format!("it was stopped after {:.1} s", self.seconds),
        };
        let output = captured.unwrap_or(&self.output).trim_end();
        format!("{output}\n{ending}").trim().to_owned()
    }

    /// What libtest prints under `---- NAME stdout ----` for a test that failed.
    fn output_captured_by_libtest(&self) -> Option<&str> {
        let (_, after_heading) = self.output.split_once(" stdout ----\n")?;
        let (captured, _) = after_heading.rsplit_once("\nfailures:\n")?;
        Some(captured)
    }
}

/// Decides, from samples of a running process, whether to stop it. Times are counted from the start of the process.
struct Watchdog<'a> {
    bounds: &'a Bounds,
    peak_memory_bytes: u64,
    last_block_check: Duration,
    hits_at_last_check: Hits,
    is_slow: bool,
}

impl<'a> Watchdog<'a> {
    fn new(bounds: &'a Bounds) -> Self {
        Self {
            bounds,
            peak_memory_bytes: 0,
            last_block_check: Duration::ZERO,
            hits_at_last_check: Hits::default(),
            is_slow: false,
        }
    }

    fn time_to_next_poll(&self, elapsed: Duration) -> Duration {
        self.bounds.time.map_or(POLL_INTERVAL, |limit| limit.saturating_sub(elapsed).min(POLL_INTERVAL))
    }

    fn exceeded_limit(&mut self, memory_bytes: u64, elapsed: Duration) -> Option<Ending> {
        self.peak_memory_bytes = self.peak_memory_bytes.max(memory_bytes);
        if self.bounds.time.is_some_and(|limit| elapsed >= limit) {
            Some(Ending::TimedOut)
        } else if self.bounds.memory.is_some_and(|limit| self.peak_memory_bytes > limit) {
            Some(Ending::OutOfMemory)
        } else {
            None
        }
    }

    fn is_block_check_due(&self, elapsed: Duration) -> bool {
        elapsed >= self.last_block_check + BLOCK_CHECK_INTERVAL
    }

    /// The id of a state or context function that is still in the call that it was in at the last check.
    fn blocked_context_function(&mut self, hits: Hits, elapsed: Duration) -> Option<u64> {
        let earlier = &self.hits_at_last_check.unfinished_context_functions;
        let blocked =
            hits.unfinished_context_functions.iter().find(|function| earlier.contains(function)).map(|(id, _)| *id);
        self.hits_at_last_check =
            Hits { unfinished_context_functions: hits.unfinished_context_functions, ..Hits::default() };
        self.last_block_check = elapsed;
        blocked
    }

    fn has_just_become_slow(&mut self, elapsed: Duration) -> bool {
        let was_slow = self.is_slow;
        self.is_slow = elapsed >= SLOW_TEST;
        self.is_slow && !was_slow
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::fixtures::{attempt, exit_code, launch, shell};

    const SECOND: Duration = Duration::from_secs(1);

    #[test]
    fn both_streams_are_captured_in_order() {
        let attempt = Attempt::run(&shell("echo a; echo b >&2; echo c; exit 3"), "test", &Bounds::default()).unwrap();
        assert_eq!(attempt.ending, exit_code(3));
        assert_eq!(attempt.output, "a\nb\nc\n");
        assert!(attempt.has_whole_output());
    }

    #[test]
    fn a_process_is_stopped_at_its_time_limit() {
        let bounds = Bounds { time: Some(Duration::from_millis(1)), ..Bounds::default() };
        assert_eq!(Attempt::run(&shell("sleep 600"), "test", &bounds).unwrap().ending, Ending::TimedOut);
    }

    #[test]
    fn memory_counts_at_its_peak_and_time_is_checked_first() {
        let bounds = Bounds { time: Some(10 * SECOND), memory: Some(100), ..Bounds::default() };
        let mut watchdog = Watchdog::new(&bounds);
        assert_eq!(watchdog.exceeded_limit(100, SECOND), None);
        assert_eq!(watchdog.exceeded_limit(101, SECOND), Some(Ending::OutOfMemory));
        assert_eq!(watchdog.exceeded_limit(0, 10 * SECOND), Some(Ending::TimedOut));
        assert_eq!(watchdog.peak_memory_bytes, 101);
    }

    #[test]
    fn a_context_function_is_blocked_if_it_has_not_returned_between_two_checks() {
        let after_returns = |returns| Hits { unfinished_context_functions: vec![(7, returns)], ..Hits::default() };
        let bounds = Bounds::default();
        let mut watchdog = Watchdog::new(&bounds);
        assert_eq!(watchdog.blocked_context_function(after_returns(1), 5 * SECOND), None);
        assert!(!watchdog.is_block_check_due(9 * SECOND));
        assert!(watchdog.is_block_check_due(10 * SECOND));
        assert_eq!(watchdog.blocked_context_function(after_returns(2), 10 * SECOND), None);
        assert_eq!(watchdog.blocked_context_function(after_returns(2), 15 * SECOND), Some(7));
    }

    #[test]
    fn a_slow_test_is_warned_of_once() {
        let bounds = Bounds::default();
        let mut watchdog = Watchdog::new(&bounds);
        assert_eq!([55, 60, 65].map(|seconds| watchdog.has_just_become_slow(seconds * SECOND)), [false, true, false]);
    }

    #[test]
    fn a_failure_report_says_how_the_process_ended_unless_libtest_reported_it() {
        let from_libtest = "\nfailures:\n\n---- a stdout ----\npanicked\n\nfailures:\n    a\n";
        let table = [
            (exit_code(101), from_libtest, "panicked"),
            (exit_code(0), "", "it should have panicked, and did not"),
            (exit_code(2), "noise\n", "noise\n`program` ended with exit status: 2"),
            (Ending::TimedOut, "noise\n", "noise\nit was stopped after 1.5 s"),
        ];
        for (ending, output, report) in table {
            assert_eq!(attempt(ending, output).failure_report(&launch("program")), report);
        }
    }
}
