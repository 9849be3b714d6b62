//! A log that gathers lines in batches, and workers whose jobs may write to it.
//!
//! The tests cover every branch, but no worker ever calls `record`. Its batch would be lost.

use std::cell::RefCell;
use std::sync::Mutex;
use std::thread;

const BATCH: usize = 2;

thread_local! {
    // Each thread gathers its own lines, so that few calls take the lock.
    static PENDING: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

#[derive(Default)]
pub struct Log {
    lines: Mutex<Vec<String>>,
}

impl Log {
    #[cfg_attr(ctxcov, ctxcov::threads("test", "worker-N"))]
    pub fn record(&self, line: &str) {
        PENDING.with_borrow_mut(|pending| pending.push(line.to_owned()));
        if PENDING.with_borrow(Vec::len) == BATCH {
            self.flush();
        }
    }

    /// All that was recorded.
    pub fn into_lines(self) -> Vec<String> {
        self.flush();
        self.lines.into_inner().unwrap()
    }

    fn flush(&self) {
        self.lines.lock().unwrap().extend(PENDING.take());
    }
}

/// Runs `job` on `count` workers, giving each its number, and waits for them.
pub fn on_workers(count: usize, job: impl Fn(usize) + Sync) {
    let job = &job;
    thread::scope(|scope| {
        for number in 0..count {
            let worker = thread::Builder::new().name(format!("worker-{number}"));
            worker.spawn_scoped(scope, move || job(number)).unwrap();
        }
    });
}
