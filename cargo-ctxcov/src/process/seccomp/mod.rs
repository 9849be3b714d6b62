//! The seccomp filters that a test's process installs. They exist only on Linux, for x86-64 and AArch64.
//!
//! Neither is a sandbox: they only give evidence about well-meaning code, and keep it from doing harm by accident.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

/// Whether a filter ended a process.
pub fn has_stopped(status: ExitStatus) -> bool {
    status.signal() == Some(rustix::process::Signal::SYS.as_raw())
}

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod system;

#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
mod system {
    pub static SIDE_EFFECTS: Vec<[u8; 8]> = Vec::new();
    pub static TRIALS: Vec<[u8; 8]> = Vec::new();
}

/// The filter that stops a test at its first system call that could affect another process.
pub fn filter() -> Option<&'static [[u8; 8]]> {
    Some(system::SIDE_EFFECTS.as_slice()).filter(|instructions| !instructions.is_empty())
}

/// The filter that lets a trial of `hunt` do nothing but compute. Empty on a system without one.
pub fn filter_for_trials() -> &'static [[u8; 8]] {
    &system::TRIALS
}
