//! A running child process. The subcommand starts cargo, git and the tests here, and prints them for `--verbose`.

use super::exit_watcher::ExitWatcher;
use super::limit::Limit;
use super::{guardian, os, shell};
use crate::console::{self, Verbosity};
use anyhow::{Context, Result};
use std::fs::File;
use std::io::Read;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

/// How often a child with a [`Limit`] is checked against it.
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// A process that leads a group: a [`Child`], or a child of a fork server.
pub trait Running {
    fn id(&self) -> u32;
    /// Waits for the process to end, but for no longer than `timeout`. Returns whether it has ended.
    fn ends_within(&mut self, timeout: Duration) -> bool;
    /// Kills what is left of the process group, and returns the process's status.
    fn stop(&mut self) -> Result<ExitStatus>;

    /// The resident memory of the process and its descendants together, in bytes.
    fn resident_memory(&self) -> u64 {
        os::resident_memories(self.id()).iter().sum()
    }
}

/// Dropping a child kills its process group.
pub struct Child {
    inner: std::process::Child,
    watcher: Option<ExitWatcher>,
    /// Set once the child is reaped. From then on its id may be another process's.
    status: Option<ExitStatus>,
}

impl Child {
    /// Starts a program whose output is to be read through [`Self::take_stdout`] and [`Self::take_stderr`].
    pub fn spawn_piped(command: &mut Command) -> Result<Self> {
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Self::spawn(command, None, Verbosity::Verbose)
    }

    /// Starts a test, which inherits `hit_map` as the descriptor that the runtime looks for.
    pub fn spawn_test(command: &mut Command, hit_map: &File) -> Result<Self> {
        guardian::mark(command.stdin(Stdio::null()));
        Self::spawn(command, Some(hit_map), Verbosity::VeryVerbose)
    }

    pub(super) fn spawn(command: &mut Command, hit_map: Option<&File>, shown_from: Verbosity) -> Result<Self> {
        if console::verbosity() >= shown_from {
            console::status("Running", format_args!("`{}`", shell::pasteable(command)));
        }
        let spawned = guardian::register(|| os::spawn_group(command, hit_map))?;
        let inner = spawned.with_context(|| format!("cannot start `{}`", shell::command_line(command)))?;
        Ok(Self { inner, watcher: None, status: None })
    }

    pub fn take_stdout(&mut self) -> impl Read + Send + use<> {
        self.inner.stdout.take().expect("the output was piped")
    }

    pub fn take_stderr(&mut self) -> impl Read + Send + use<> {
        self.inner.stderr.take().expect("the output was piped")
    }

    fn wait(&mut self) -> Result<ExitStatus> {
        if self.status.is_none() {
            os::wait_without_reaping(self.inner.id());
        }
        self.stop()
    }

    /// Waits for the child to end. Past the `limit`, stops it and fails with [`super::Exceeded`].
    ///
    /// The clock starts again whenever `is_blocked` says that the child is waiting for another program.
    pub fn wait_within(&mut self, limit: Option<Limit>, is_blocked: impl Fn() -> bool) -> Result<ExitStatus> {
        let Some(limit) = limit else { return self.wait() };
        let mut start = Instant::now();
        while !self.ends_within(POLL_INTERVAL) {
            if is_blocked() {
                start = Instant::now();
            }
            if let Err(exceeded) = limit.check(start.elapsed(), &os::resident_memories(self.inner.id())) {
                self.stop()?;
                return Err(exceeded.into());
            }
        }
        self.stop()
    }
}

impl Running for Child {
    fn id(&self) -> u32 {
        self.inner.id()
    }

    fn ends_within(&mut self, timeout: Duration) -> bool {
        let id = self.inner.id();
        self.watcher.get_or_insert_with(|| ExitWatcher::new(id)).ends_within(timeout)
    }

    fn stop(&mut self) -> Result<ExitStatus> {
        if let Some(status) = self.status {
            return Ok(status);
        }
        // The child is reaped only after the kill, so that its id cannot have passed to another process.
        guardian::kill_and_unregister(self.inner.id());
        let status = self.inner.wait()?;
        self.status = Some(status);
        Ok(status)
    }
}

/// Whether a process was ended by a signal that its own code brought on, as a stack overflow or an `abort` does.
pub fn has_crashed(status: ExitStatus) -> bool {
    use rustix::process::Signal;
    let signals = [Signal::ABORT, Signal::BUS, Signal::FPE, Signal::ILL, Signal::SEGV, Signal::TRAP];
    signals.iter().any(|signal| status.signal() == Some(signal.as_raw()))
}

impl Drop for Child {
    fn drop(&mut self) {
        let _ = self.stop();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dropping_a_child_kills_its_own_children_too() {
        let mut child = Child::spawn_piped(Command::new("sh").args(["-c", "sleep 600 & echo; wait"])).unwrap();
        let mut stdout = child.take_stdout();
        stdout.read_exact(&mut [0]).unwrap();
        assert!(child.resident_memory() > 0);
        drop(child);
        // The pipe ends only when `sleep`, which has inherited it, is gone.
        assert_eq!(stdout.read(&mut [0]).unwrap(), 0);
    }

    #[test]
    fn a_program_that_cannot_start_is_named() {
        let error = Child::spawn_piped(Command::new("/no/such program").arg("a").env("B", "1")).err().unwrap();
        assert_eq!(error.to_string(), "cannot start `'/no/such program' a`");
    }
}
