//! `--stage-times`: where a command's time and memory go.

use crate::console;
use crate::process::os;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// The clocks at the start of the current stage. `None` without `--stage-times`.
static STAGE_START: Mutex<Option<Clocks>> = Mutex::new(None);

#[derive(Clone, Copy)]
struct Clocks {
    wall: Instant,
    /// The processor time that this process has used so far, without that of its children.
    processor: Duration,
}

pub fn start_timing() {
    let start = Clocks { wall: Instant::now(), processor: Duration::ZERO };
    *STAGE_START.lock().unwrap_or_else(PoisonError::into_inner) = Some(start);
}

/// Prints the times of the stage that has just ended, and starts the next. Does nothing unless timing has started.
pub fn end(stage: &str) {
    let mut stage_start = STAGE_START.lock().unwrap_or_else(PoisonError::into_inner);
    let Some(start) = *stage_start else { return };
    let (processor, peak_memory_bytes) = os::own_usage();
    let end = Clocks { wall: Instant::now(), processor };
    console::status("Timed", summary(stage, start, end, peak_memory_bytes));
    *stage_start = Some(Clocks { wall: Instant::now(), processor });
}

fn summary(stage: &str, start: Clocks, end: Clocks, peak_memory_bytes: u64) -> String {
    let wall_seconds = (end.wall - start.wall).as_secs_f64();
    let processor_seconds = (end.processor - start.processor).as_secs_f64();
    let peak_memory_mib = peak_memory_bytes >> 20;
    format!(
        "{stage}: {wall_seconds:.2} s, with {processor_seconds:.3} s of processor time in ctxcov; \
         {peak_memory_mib} MiB at most so far"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stage_is_charged_only_the_time_since_its_start() {
        let start = Clocks { wall: Instant::now(), processor: Duration::from_millis(100) };
        let end = Clocks { wall: start.wall + Duration::from_millis(1500), processor: Duration::from_millis(125) };
        assert_eq!(
            summary("build", start, end, 40 << 20),
            "build: 1.50 s, with 0.025 s of processor time in ctxcov; 40 MiB at most so far"
        );
    }
}
