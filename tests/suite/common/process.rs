//! Waiting for other processes, and signalling them.

use std::process::{Child, Command};
use std::time::{Duration, Instant};

/// This limit only keeps a broken test from hanging, so it is long enough for a very busy machine.
const MAX_WAIT: Duration = Duration::from_secs(300);
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// Waits for something that another process does, and fails the test if it never happens.
#[track_caller]
pub fn wait_until(description: &str, condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < MAX_WAIT, "gave up waiting until {description}");
        std::thread::sleep(POLL_INTERVAL);
    }
}

/// `signal` is a name that `kill` takes, such as `INT`.
pub fn send_signal(child: &Child, signal: &str) {
    let status = Command::new("sh").arg("-c").arg(format!("kill -{signal} {}", child.id())).status().unwrap();
    assert!(status.success());
}
