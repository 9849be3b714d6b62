//! Waits, with a timeout, for a child to end. The child is left unreaped, so that its id stays reserved.

use super::os;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

pub enum ExitWatcher {
    /// Becomes readable when the child ends. Preferred, since a thread for each test slows small tests noticeably.
    #[cfg(target_os = "linux")]
    Pidfd(std::os::fd::OwnedFd),
    /// A thread waits for the child to end, and then disconnects this channel.
    Thread(mpsc::Receiver<()>),
}

impl ExitWatcher {
    pub fn new(id: u32) -> Self {
        #[cfg(target_os = "linux")]
        if let Some(pidfd) = pidfd::open(id) {
            return Self::Pidfd(pidfd);
        }
        Self::with_thread(id)
    }

    fn with_thread(id: u32) -> Self {
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || {
            os::wait_without_reaping(id);
            drop(sender);
        });
        Self::Thread(receiver)
    }

    pub fn ends_within(&self, timeout: Duration) -> bool {
        match self {
            #[cfg(target_os = "linux")]
            Self::Pidfd(pidfd) => pidfd::is_readable_within(pidfd, timeout),
            Self::Thread(receiver) => receiver.recv_timeout(timeout) != Err(RecvTimeoutError::Timeout),
        }
    }
}

#[cfg(target_os = "linux")]
mod pidfd {
    use crate::process::os;
    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    use rustix::process::{PidfdFlags, pidfd_open};
    use std::os::fd::OwnedFd;
    use std::time::{Duration, Instant};

    /// `None` before Linux 5.3, or in a container that forbids the call.
    pub fn open(id: u32) -> Option<OwnedFd> {
        pidfd_open(os::pid(id)?, PidfdFlags::empty()).ok()
    }

    pub fn is_readable_within(pidfd: &OwnedFd, timeout: Duration) -> bool {
        let start = Instant::now();
        // A signal may end the wait early.
        loop {
            // A time that is too long for a `Timespec` gives `None`, which waits for ever.
            let time_left = Timespec::try_from(timeout.saturating_sub(start.elapsed())).ok();
            let ready_count = poll(&mut [PollFd::new(pidfd, PollFlags::IN)], time_left.as_ref());
            let is_readable = ready_count == Ok(1);
            if is_readable || start.elapsed() >= timeout {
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
    fn an_exit_is_seen_only_once_it_has_happened_and_the_status_is_kept() {
        for watch in [ExitWatcher::new, ExitWatcher::with_thread] {
            let mut child = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
            let watcher = watch(child.id());
            assert!(!watcher.ends_within(Duration::from_millis(1)));
            drop(child.stdin.take());
            assert!(watcher.ends_within(Duration::MAX));
            assert!(child.wait().unwrap().success());
        }
    }
}
