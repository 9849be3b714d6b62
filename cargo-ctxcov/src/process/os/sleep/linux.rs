//! What `/proc` says of the threads of a process that waits.

use crate::process::os::resources::children_of;
use rustix::time::{ClockId, clock_gettime};
use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::time::Duration;

/// The signals that every Rust program catches: two for a stack overflow, and two that the C library keeps for threads.
const USUAL_SIGNALS: u64 = 1 << (libc::SIGBUS - 1) | 1 << (libc::SIGSEGV - 1) | 0b11 << 31;
/// How `/proc/ID/fd` starts for the kinds of file that only the process itself can make ready.
const OWN_FILES: [&str; 5] = ["anon_inode:[eventfd]", "anon_inode:[eventpoll]", "pipe:", "/memfd:", "/dev/null"];

/// A thread that sleeps.
#[derive(PartialEq)]
struct Sleeper {
    folder: PathBuf,
    /// How often it has stopped running. If that is the same at two times, it has slept between them.
    switches: u64,
    catches_signals: bool,
}

/// What a thread waits for, as its system call tells.
#[derive(Debug, PartialEq)]
struct Wait {
    timeout: Timeout,
    is_for_files: bool,
}

#[derive(Debug, PartialEq)]
enum Timeout {
    None,
    After(Duration),
    /// The address of a `timespec` in the process, which counts from the start of the call.
    Relative(u64),
    /// The same, for a time on this clock.
    Absolute(u64, ClockId),
}

/// Whether every thread sleeps, and no child works for them.
pub fn is_asleep(id: u32) -> bool {
    sleepers(id).is_some()
}

/// Whether it is certain that no thread wakes before the process is `duration` old.
///
/// `has_own_sockets` says that the process holds both ends of any socket that it has.
pub fn sleeps_for_at_least(id: u32, duration: Duration, has_own_sockets: bool) -> bool {
    let Some(threads) = sleepers(id) else { return false };
    let sleeps_on = |thread: &Sleeper| {
        let wait = Wait::parse(&fs::read_to_string(thread.folder.join("syscall")).ok()?)?;
        let may_be_woken = thread.catches_signals || wait.is_for_files && !has_only_own_files(id, has_own_sockets);
        Some(!may_be_woken && wait.timeout.length(id)? >= duration)
    };
    // The threads are read one by one, so look again that none has run meanwhile and woken another.
    threads.iter().all(|thread| sleeps_on(thread) == Some(true)) && sleepers(id).as_ref() == Some(&threads)
}

/// `None` unless [`is_asleep`].
fn sleepers(id: u32) -> Option<Vec<Sleeper>> {
    let threads = fs::read_dir(format!("/proc/{id}/task")).ok()?;
    let sleepers: Vec<_> = threads.map(|thread| Sleeper::read(thread.ok()?.path())).collect::<Option<_>>()?;
    (!sleepers.is_empty() && children_of(id).is_empty()).then_some(sleepers)
}

impl Sleeper {
    fn read(folder: PathBuf) -> Option<Self> {
        let status = fs::read(folder.join("status")).ok()?;
        let status = String::from_utf8_lossy(&status);
        let field = |name| status.lines().find_map(|line| line.strip_prefix(name)).map(str::trim);
        field("State:").filter(|state| state.starts_with('S'))?;
        let caught = u64::from_str_radix(field("SigCgt:")?, 16).ok()?;
        let switches = field("voluntary_ctxt_switches:")?.parse().ok()?;
        Some(Self { folder, switches, catches_signals: caught & !USUAL_SIGNALS != 0 })
    }
}

impl Wait {
    /// `text` has a call's number, and its arguments in hexadecimal. `None` for a call that may end at any time.
    fn parse(text: &str) -> Option<Self> {
        let mut words = text.split_whitespace();
        let call: libc::c_long = words.next()?.parse().ok()?;
        let arguments = words.map(|word| u64::from_str_radix(word.trim_start_matches("0x"), 16).ok());
        let [first, second, third, fourth, ..] = arguments.collect::<Option<Vec<_>>>()?[..] else { return None };
        let timeout = match call {
            libc::SYS_futex => Timeout::of_futex(second as i32, fourth)?,
            libc::SYS_nanosleep => Timeout::Relative(first),
            libc::SYS_clock_nanosleep if second == 0 => Timeout::Relative(third),
            _ if is_epoll(call) => {
                let milliseconds = u64::try_from(fourth as i32).map(Duration::from_millis);
                milliseconds.map_or(Timeout::None, Timeout::After)
            }
            _ => return None,
        };
        Some(Self { timeout, is_for_files: is_epoll(call) })
    }
}

fn is_epoll(call: libc::c_long) -> bool {
    #[cfg(target_arch = "x86_64")]
    if call == libc::SYS_epoll_wait {
        return true;
    }
    call == libc::SYS_epoll_pwait
}

impl Timeout {
    fn of_futex(operation: i32, address: u64) -> Option<Self> {
        let clock = if operation & libc::FUTEX_CLOCK_REALTIME == 0 { ClockId::Monotonic } else { ClockId::Realtime };
        let timeout = match operation & libc::FUTEX_CMD_MASK {
            libc::FUTEX_WAIT => Self::Relative(address),
            libc::FUTEX_WAIT_BITSET => Self::Absolute(address, clock),
            _ => return None,
        };
        Some(if address == 0 { Self::None } else { timeout })
    }

    /// The wait of the process `id` lasts at least this long in all.
    fn length(&self, id: u32) -> Option<Duration> {
        match *self {
            Self::None => Some(Duration::MAX),
            Self::After(duration) => Some(duration),
            Self::Relative(address) => read_timespec(id, address),
            Self::Absolute(address, clock) => {
                read_timespec(id, address)?.checked_sub(clock_gettime(clock).try_into().ok()?)
            }
        }
    }
}

/// Its whole seconds, which are its first field.
fn read_timespec(id: u32, address: u64) -> Option<Duration> {
    let mut seconds = [0; 8];
    File::open(format!("/proc/{id}/mem")).ok()?.read_exact_at(&mut seconds, address).ok()?;
    Some(Duration::from_secs(u64::from_ne_bytes(seconds)))
}

fn has_only_own_files(id: u32, has_own_sockets: bool) -> bool {
    let Ok(descriptors) = fs::read_dir(format!("/proc/{id}/fd")) else { return false };
    descriptors.flatten().all(|descriptor| {
        let file = fs::read_link(descriptor.path()).unwrap_or_default();
        let name = file.to_string_lossy();
        let is_own_socket = has_own_sockets && name.starts_with("socket:");
        is_own_socket || OWN_FILES.iter().any(|start| name.starts_with(start))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::process::{Command, Stdio};

    #[test]
    fn a_timeout_is_read_from_the_arguments_of_the_call() {
        let table = [
            (libc::SYS_futex, "0x10 0x89 0x0 0x0", Some(Timeout::None)),
            (libc::SYS_futex, "0x10 0x89 0x0 0x20", Some(Timeout::Absolute(32, ClockId::Monotonic))),
            (libc::SYS_futex, "0x10 0x109 0x0 0x20", Some(Timeout::Absolute(32, ClockId::Realtime))),
            (libc::SYS_futex, "0x10 0x80 0x0 0x20", Some(Timeout::Relative(32))),
            (libc::SYS_futex, "0x10 0x86 0x0 0x0", None),
            (libc::SYS_clock_nanosleep, "0x1 0x0 0x20 0x20", Some(Timeout::Relative(32))),
            (libc::SYS_clock_nanosleep, "0x1 0x1 0x20 0x0", None),
            (libc::SYS_epoll_pwait, "0x3 0x10 0x400 0xffffffff", Some(Timeout::None)),
            (libc::SYS_epoll_pwait, "0x3 0x10 0x400 0x3e8", Some(Timeout::After(Duration::from_secs(1)))),
            (libc::SYS_read, "0x0 0x10 0x1 0x0", None),
        ];
        for (call, arguments, timeout) in table {
            let wait = Wait::parse(&format!("{call} {arguments} 0x0 0x0 0x7ffc 0x7f00\n"));
            assert_eq!(wait.map(|wait| wait.timeout), timeout, "{call} {arguments}");
        }
        assert_eq!(Wait::parse("running\n"), None);
    }

    #[test]
    fn a_process_sleeps_for_its_own_time_and_one_that_reads_may_wake_at_any() {
        for (program, argument, expected) in [("sleep", "600", [true, false]), ("cat", "-", [false, false])] {
            let mut child = Command::new(program).arg(argument).stdin(Stdio::piped()).spawn().unwrap();
            while !is_asleep(child.id()) {
                std::thread::yield_now();
            }
            let sleeps_for = |seconds| sleeps_for_at_least(child.id(), Duration::from_secs(seconds), false);
            let answers = [500, 700].map(sleeps_for);
            child.kill().and_then(|()| child.wait()).unwrap();
            assert_eq!(answers, expected, "{program}");
        }
    }
}
