//! `--stage-times`: where a command's time and memory go.

use crate::console;
use crate::process::os;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// When the running stage began, and how much processor time had been used. Nothing unless times are asked for.
static START: Mutex<Option<(Instant, Duration)>> = Mutex::new(None);

pub fn start_timing() {
    *START.lock().unwrap_or_else(PoisonError::into_inner) = Some((Instant::now(), Duration::ZERO));
}

/// Names what was done since the last call.
pub fn end(stage: &str) {
    if let Some((start, used_before)) = &mut *START.lock().unwrap_or_else(PoisonError::into_inner) {
        let (used, peak_memory) = os::own_usage();
        let [wall, own] = [start.elapsed(), used - *used_before].map(|time| time.as_secs_f64());
        console::status(
            "Timed",
            format_args!(
                "{stage}: {wall:.2} s, with {own:.3} s of processor time in ctxcov; {} MiB at most so far",
                peak_memory >> 20
            ),
        );
        (*start, *used_before) = (Instant::now(), used);
    }
}
