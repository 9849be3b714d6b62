//! Waits for a child's end with a time limit, and leaves it unreaped.

use super::os;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

pub enum EndWatcher {
    /// Becomes readable when the child ends. It saves a thread for each test, which small tests would notice.
    #[cfg(target_os = "linux")]
    Pidfd(std::os::fd::OwnedFd),
    /// A thread that waits, and then drops the sender.
    Thread(mpsc::Receiver<()>),
}

impl EndWatcher {
    pub fn new(id: u32) -> Self {
        #[cfg(target_os = "linux")]
        if let Some(pidfd) = linux::open(id) {
            return Self::Pidfd(pidfd);
        }
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || {
            os::await_end(id);
            drop(sender);
        });
        Self::Thread(receiver)
    }

    pub fn ends_within(&self, limit: Duration) -> bool {
        match self {
            #[cfg(target_os = "linux")]
            Self::Pidfd(pidfd) => linux::is_readable_within(pidfd, limit),
            Self::Thread(receiver) => receiver.recv_timeout(limit) != Err(RecvTimeoutError::Timeout),
        }
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
    use std::time::{Duration, Instant};

    /// Nothing before Linux 5.3, or where a container forbids the call.
    pub fn open(id: u32) -> Option<OwnedFd> {
        // SAFETY: the call touches no memory.
        let descriptor = unsafe { libc::syscall(libc::SYS_pidfd_open, id, 0) };
        // SAFETY: the descriptor is new, and has no other owner.
        (descriptor >= 0).then(|| unsafe { OwnedFd::from_raw_fd(descriptor as libc::c_int) })
    }

    pub fn is_readable_within(pidfd: &OwnedFd, limit: Duration) -> bool {
        let start = Instant::now();
        let mut request = libc::pollfd { fd: pidfd.as_raw_fd(), events: libc::POLLIN, revents: 0 };
        // A signal may end the wait early.
        loop {
            let left = limit.saturating_sub(start.elapsed());
            let milliseconds = left.as_micros().div_ceil(1000).try_into().unwrap_or(libc::c_int::MAX);
            // SAFETY: `request` is the one entry that the call is told of.
            let is_readable = unsafe { libc::poll(&mut request, 1, milliseconds) } > 0;
            if is_readable || start.elapsed() >= limit {
                return is_readable;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::process::{Command, Stdio};

    #[test]
    fn an_end_is_seen_only_once_it_has_come_and_the_status_is_kept() {
        let mut child = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
        let watcher = EndWatcher::new(child.id());
        assert!(!watcher.ends_within(Duration::from_millis(1)));
        drop(child.stdin.take());
        assert!(watcher.ends_within(Duration::MAX));
        assert!(child.wait().unwrap().success());
    }
}
