//! Runs one process of a test, and stops the process if it exceeds a limit.

use super::attempt::{Attempt, Ending};
use super::bounds::Bounds;
use super::cores::Core;
use super::fork_servers::ForkServers;
use super::hits::{HitMap, Hits};
use super::output::CapturedOutput;
use super::watchdog::{SLOW_TEST, Watchdog};
use crate::console::{self, Verbosity};
use crate::process::fork_server::Request;
use crate::process::os::sleep;
use crate::process::{self, Child, Launch, Running};
use anyhow::{Context, Result};
use std::ffi::OsString;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

/// Without this option, libtest takes as long to count the machine's cores as a small test takes to run.
pub const ONE_THREAD: &str = "--test-threads=1";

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

impl Attempt {
    /// `name` is only for messages.
    pub fn run(launch: &Launch, name: &str, bounds: &Bounds, scheduling: Scheduling) -> Result<Self> {
        let supervisor =
            Supervisor { name, bounds, scheduling, map: HitMap::new(bounds)?, output: CapturedOutput::new()? };
        supervisor.fork(launch)?.map_or_else(|| supervisor.spawn(launch), Ok)
    }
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
