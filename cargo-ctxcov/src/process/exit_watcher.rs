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
            Self::Pidfd(pidfd) => os::is_readable_within(pidfd, timeout),
            Self::Thread(receiver) => receiver.recv_timeout(timeout) != Err(RecvTimeoutError::Timeout),
        }
    }
}

#[cfg(target_os = "linux")]
mod pidfd {
    use crate::process::os;
    use rustix::process::{PidfdFlags, pidfd_open};
    use std::os::fd::OwnedFd;

    /// `None` before Linux 5.3, or in a container that forbids the call.
    pub fn open(id: u32) -> Option<OwnedFd> {
        pidfd_open(os::pid(id)?, PidfdFlags::empty()).ok()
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
