//! Runs one process of a test, and stops the process if it exceeds a limit.

use super::bounds::Bounds;
use super::cores::Core;
use super::fork_servers::ForkServers;
use super::hits::{HitMap, Hits};
use super::output::{CapturedOutput, MAX_OUTPUT_BYTES};
use super::watchdog::{SLOW_TEST, Watchdog};
use crate::console::{self, Verbosity};
use crate::process::fork_server::Request;
use crate::process::os::sleep;
use crate::process::{self, Child, Launch, Running};
use anyhow::{Context, Result};
use std::ffi::OsString;
use std::process::ExitStatus;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

/// Without this option, libtest takes as long to count the machine's cores as a small test takes to run.
pub const ONE_THREAD: &str = "--test-threads=1";

/// What came of one process.
pub struct Attempt {
    pub ending: Ending,
    pub seconds: f64,
    /// Zero unless the process ran under the seccomp filter.
    pub seconds_asleep: f64,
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
    /// The process slept until its time limit, or was certain to. So a busy machine is not the cause.
    Stalled,
    /// Its result was no longer needed.
    Cancelled,
    /// The process exceeded its limit on calls and loop turns.
    RanAway,
    OutOfMemory,
    /// The user's state or context function with this id never returned.
    ContextFunctionBlocked(u64),
}

/// How a process fits in among the others of its run.
#[derive(Clone, Copy, Default)]
pub struct Scheduling<'a> {
    /// Given only if the launch names its tests, in a binary that can fork.
    pub fork_servers: Option<&'a ForkServers>,
    /// Is lent while the process sleeps.
    pub core: Option<&'a Core<'a>>,
    pub is_cancelled: Option<&'a AtomicBool>,
}

/// What is needed to start one process and watch it.
struct Supervisor<'a> {
    name: &'a str,
    bounds: &'a Bounds,
    scheduling: Scheduling<'a>,
    map: HitMap,
    output: CapturedOutput,
}

impl Supervisor<'_> {
    /// `None` if no server could fork, so that nothing has run.
    fn fork(&self, launch: &Launch) -> Result<Option<Attempt>> {
        let Some(servers) = self.scheduling.fork_servers else { return Ok(None) };
        let Some(mut pooled) = servers.take(launch)? else { return Ok(None) };
        if console::verbosity() >= Verbosity::VeryVerbose {
            console::status("Forking", format_args!("for `{}`", process::command_line(&launch.command())));
        }
        let own_arguments = launch.arguments.iter().filter(|argument| *argument != ONE_THREAD).cloned();
        let arguments: &Vec<OsString> = &own_arguments.chain([ONE_THREAD.into()]).collect();
        let request =
            Request { hit_map: &self.map.0.path, output: self.output.path(), folder: &launch.folder, arguments };
        let start = Instant::now();
        let Some(forked) = pooled.server.fork(&request) else { return Ok(None) };
        let attempt = self.watch(forked, start)?;
        servers.give_back(pooled);
        Ok(Some(attempt))
    }

    fn spawn(&self, launch: &Launch) -> Result<Attempt> {
        let mut command = launch.command();
        command.env(ctxcov_runtime::map::PATH_VARIABLE.to_str()?, &self.map.0.path);
        self.output.capture(&mut command)?;
        let start = Instant::now();
        self.watch(Child::spawn_test(&mut command, &self.map.0.file)?, start)
    }

    fn watch(&self, mut process: impl Running, start: Instant) -> Result<Attempt> {
        let mut watchdog = Watchdog::new(self.bounds);
        let mut ending = loop {
            if process.ends_within(watchdog.time_to_next_poll(start.elapsed())) {
                break Ending::Exited(process.stop()?);
            }
            if let Some(ending) = self.check(&process, &mut watchdog, start)? {
                break ending;
            }
        };
        process.stop()?;
        let seconds = start.elapsed().as_secs_f64();
        self.set_asleep(false);
        let hits = self.read_hits()?;
        // The runtime ends a process that exceeds its limit on turns. Only the count tells that from another exit.
        if self.bounds.turns.is_some_and(|limit| hits.turns > limit) {
            ending = Ending::RanAway;
        }
        Ok(Attempt {
            ending,
            seconds,
            seconds_asleep: watchdog.time_asleep.as_secs_f64(),
            peak_memory_bytes: watchdog.peak_memory_bytes,
            output: self.output.read()?,
            hits,
        })
    }

    /// Samples the running process. Returns why it is to be stopped, if it is.
    fn check(&self, process: &impl Running, watchdog: &mut Watchdog, start: Instant) -> Result<Option<Ending>> {
        if self.scheduling.is_cancelled.is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            return Ok(Some(Ending::Cancelled));
        }
        self.output.discard_middle()?;
        // A process without the filter may be waiting for a server, which uses a core in its place.
        let is_confined = !self.bounds.filter.is_empty();
        let is_asleep = is_confined && sleep::is_asleep(process.id());
        self.set_asleep(is_asleep);
        watchdog.add_sample(is_asleep, start.elapsed());
        let cannot_wake_before = |limit| sleep::sleeps_for_at_least(process.id(), limit, is_confined);
        if (is_asleep || !is_confined) && self.bounds.blocked_after.is_some_and(cannot_wake_before) {
            return Ok(Some(Ending::Stalled));
        }
        if let Some(ending) = watchdog.exceeded_limit(process.resident_memory(), start.elapsed()) {
            return Ok(Some(ending));
        }
        if !watchdog.is_block_check_due(start.elapsed()) {
            return Ok(None);
        }
        if watchdog.has_just_become_slow(start.elapsed()) {
            let Self { name, .. } = self;
            let seconds = SLOW_TEST.as_secs();
            console::warning(format_args!(
                "`{name}` has been running for over {seconds} s; --test-timeout sets a limit"
            ));
        }
        Ok(watchdog.blocked_context_function(self.read_hits()?, start.elapsed()).map(Ending::ContextFunctionBlocked))
    }

    fn set_asleep(&self, is_asleep: bool) {
        if let Some(core) = self.scheduling.core {
            core.set_asleep(is_asleep);
        }
    }

    fn read_hits(&self) -> Result<Hits> {
        self.map.read().with_context(|| format!("cannot measure `{}`", self.name))
    }
}

impl Attempt {
    /// `name` is only for messages.
    pub fn run(launch: &Launch, name: &str, bounds: &Bounds, scheduling: Scheduling) -> Result<Self> {
        let supervisor =
            Supervisor { name, bounds, scheduling, map: HitMap::new(bounds)?, output: CapturedOutput::new()? };
        supervisor.fork(launch)?.map_or_else(|| supervisor.spawn(launch), Ok)
    }

    /// Whether the seccomp filter of `bounds` stopped the process.
    pub fn was_stopped_by_filter(&self, bounds: &Bounds) -> bool {
        !bounds.filter.is_empty()
            && matches!(self.ending, Ending::Exited(status) if process::seccomp::has_stopped(status))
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::fixtures::{attempt, exit_code, launch, shell};
    use std::time::Duration;

    #[test]
    fn both_streams_are_captured_in_order() {
        let attempt = Attempt::run(
            &shell("echo a; echo b >&2; echo c; exit 3"),
            "test",
            &Bounds::default(),
            Scheduling::default(),
        )
        .unwrap();
        assert_eq!(attempt.ending, exit_code(3));
        assert_eq!(attempt.output, "a\nb\nc\n");
        assert!(attempt.has_whole_output());
    }

    #[test]
    fn a_process_is_stopped_at_its_time_limit() {
        let bounds = Bounds { time: Some(Duration::from_millis(1)), ..Bounds::default() };
        assert_eq!(
            Attempt::run(&shell("sleep 600"), "test", &bounds, Scheduling::default()).unwrap().ending,
            Ending::TimedOut
        );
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
