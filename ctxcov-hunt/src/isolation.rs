//! Runs trials in forked processes, so that they can use up an object and still leave the test as it was.
//!
//! The test forks a *supervisor*, which gives up its files and sockets and then forks once for each trial.

use crate::guarded;
use ctxcov_protocol::hunt::{Ending, Fatal, Obstacle, Report};
use ctxcov_protocol::wire::Wire;
use ctxcov_runtime::hunting;
use std::ffi::{c_int, c_uint};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

unsafe extern "C" {
    fn fork() -> i32;
    fn waitpid(process: i32, status: *mut c_int, options: c_int) -> i32;
    fn close(descriptor: c_int) -> c_int;
    safe fn getdtablesize() -> c_int;
    safe fn alarm(seconds: c_uint) -> c_uint;
    pub safe fn _exit(status: c_int) -> !;
}

const SIGALRM: c_int = 14;
/// What the seccomp program ends a process with, on x86 and Arm.
const SIGSYS: c_int = 31;

const TRIAL_SECONDS: c_uint = 2;
const SUPERVISOR_SECONDS: c_uint = 30;
/// Room for the longest reference, which is the largest thing that a trial reports.
const MAILBOX_BYTES: u32 = 512 << 10;
const TALLY_SLOTS: u32 = 64 << 10;
/// Ends the text in the mailbox. No encoded report has this byte.
const END_OF_TEXT: u8 = 0;

/// How a search starts its trials, and remembers things from one object to the next. Unit tests have their own.
pub trait Isolation {
    fn run(&self, trial: &dyn Fn() -> Vec<Report>) -> Result<Vec<Report>, Died>;

    /// Called in a trial: these are its reports if it dies before it returns.
    fn post(&self, reports: Vec<Report>);

    /// A small count that lasts as long as the test's process. Two keys may share one, which only skips some trials.
    fn tally(&self, key: u64) -> &AtomicU8;
}

/// A trial whose process ended before the trial did.
pub struct Died {
    pub ending: Ending,
    pub posted: Vec<Report>,
}

/// Isolation by `fork`.
pub struct Forks {
    mailbox: &'static [AtomicU8],
    tallies: &'static [AtomicU8],
}

impl Forks {
    /// `None` if the hit map is full.
    pub fn new() -> Option<Self> {
        let mailbox = hunting::shared_bytes("mailbox", MAILBOX_BYTES)?;
        Some(Self { mailbox, tallies: hunting::shared_bytes("tallies", TALLY_SLOTS)? })
    }

    fn read_mailbox(&self) -> Vec<Report> {
        let bytes = self.mailbox.iter().map(|byte| byte.load(Relaxed)).take_while(|byte| *byte != END_OF_TEXT);
        Vec::decode(&String::from_utf8_lossy(&bytes.collect::<Vec<_>>())).unwrap_or_default()
    }
}

impl Isolation for Forks {
    fn run(&self, trial: &dyn Fn() -> Vec<Report>) -> Result<Vec<Report>, Died> {
        /// Tells the end of a trial from the user's own call of `exit(0)`.
        const FINISHED: c_int = 86;
        self.post(Vec::new());
        let status = in_child(&|| {
            alarm(TRIAL_SECONDS);
            self.post(trial());
            _exit(FINISHED)
        });
        let ending = match status.map(|status| (status.code(), status.signal())) {
            Some((Some(FINISHED), _)) => return Ok(self.read_mailbox()),
            Some((_, Some(SIGALRM))) => Ending::Untried(Obstacle::TooSlow),
            Some((_, Some(SIGSYS)) | (Some(_), _)) | None => Ending::Untried(Obstacle::UsesSystem),
            Some(_) => Ending::Fatal(Fatal::Crashed),
        };
        Err(Died { ending, posted: self.read_mailbox() })
    }

    fn post(&self, reports: Vec<Report>) {
        for (slot, byte) in self.mailbox.iter().zip(reports.encode().bytes().chain([END_OF_TEXT])) {
            slot.store(byte, Relaxed);
        }
    }

    fn tally(&self, key: u64) -> &AtomicU8 {
        &self.tallies[key as usize % self.tallies.len()]
    }
}

/// Runs `search` in a confined copy of this process, and waits for it.
pub fn supervise(filter: &[u64], search: &dyn Fn()) {
    // Memory is shared only with the processes that are forked after it is set aside.
    if Forks::new().is_none() {
        return;
    }
    in_child(&|| {
        alarm(SUPERVISOR_SECONDS);
        confine(filter);
        search();
    });
}

/// Confines the test's own process for one trial, after which that process must end.
pub fn confine_for_one_trial(filter: &[u64]) {
    confine(filter);
    // The process has threads beside it that a forked trial does not.
    alarm(5 * TRIAL_SECONDS);
}

/// Keeps this thread, and the processes that it forks, from changing anything but their own memory.
fn confine(filter: &[u64]) {
    guarded::silence_panics();
    limit_memory();
    // The standard library treats a closed standard output as one that takes anything, so printing still works.
    let last_closed = if filter.is_empty() { getdtablesize().min(4096) } else { 2 };
    for descriptor in 0..=last_closed {
        // SAFETY: this thread never returns to the code that owns the descriptor, and the process ends with the trial.
        unsafe { close(descriptor) };
    }
    #[cfg(target_os = "linux")]
    if !filter.is_empty() {
        hunting::install_filter(filter);
    }
}

/// An allocation that would pass 2 GiB fails, which crashes the trial.
fn limit_memory() {
    // `struct rlimit` has two 64-bit fields on every 64-bit system, and differs between the others.
    #[cfg(target_pointer_width = "64")]
    {
        unsafe extern "C" {
            safe fn setrlimit(resource: c_int, limits: &[u64; 2]) -> c_int;
        }
        const RLIMIT_DATA: c_int = 2;
        setrlimit(RLIMIT_DATA, &[2 << 30; 2]);
    }
}

/// `None` if no process could be forked, or the test reaps its children itself.
fn in_child(work: &dyn Fn()) -> Option<ExitStatus> {
    // SAFETY: the child has only this thread, so a lock that another held stays held. Waiting for one ends the child,
    // by the seccomp program or the alarm. The child leaves by `_exit`, and so runs none of the test's destructors.
    let child = unsafe { fork() };
    if child == 0 {
        guarded::run(&mut || work()).ok();
        _exit(0);
    }
    let mut status = 0;
    // SAFETY: `status` is valid for the write.
    while child > 0 && unsafe { waitpid(child, &mut status, 0) } != child {
        if std::io::Error::last_os_error().kind() != std::io::ErrorKind::Interrupted {
            return None;
        }
    }
    (child > 0).then(|| ExitStatus::from_raw(status))
}
