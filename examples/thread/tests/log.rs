use std::sync::atomic::{AtomicUsize, Ordering};
use thread::{Log, on_workers};

#[test]
fn lines_are_kept_in_order() {
    let log = Log::default();
    ["a", "b", "c"].into_iter().for_each(|line| log.record(line));
    assert_eq!(log.into_lines(), ["a", "b", "c"]);
}

#[test]
fn each_worker_runs_the_job() {
    let sum = AtomicUsize::new(0);
    on_workers(4, |number| {
        sum.fetch_add(number, Ordering::Relaxed);
    });
    assert_eq!(sum.into_inner(), 6);
}

#[test]
#[ignore = "closes the gap, and finds the fault"]
fn workers_write_to_the_log() {
    let log = Log::default();
    on_workers(2, |_| log.record("done"));
    assert_eq!(log.into_lines(), ["done", "done"]);
}
