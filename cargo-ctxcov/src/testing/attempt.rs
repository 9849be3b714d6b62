//! What came of one process of a test.

use super::bounds::Bounds;
use super::hits::Hits;
use super::output::MAX_OUTPUT_BYTES;
use crate::process::{self, Launch};
use std::process::ExitStatus;

pub struct Attempt {
    pub ending: Ending,
    pub seconds: f64,
    /// Zero unless the process ran under the seccomp filter.
    pub seconds_asleep: f64,
    /// The most resident memory that was seen.
    pub peak_memory_bytes: u64,
    /// Standard output and standard error together.
    pub output: String,
    pub hits: Hits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The process ended by itself, perhaps by a signal.
    Exited(ExitStatus),
    TimedOut,
    /// The process slept until its time limit, or was certain to. So a busy machine is not the cause.
    Stalled,
    /// Its result was no longer needed.
    Cancelled,
    /// The process exceeded its limit on calls and loop turns.
    RanAway,
    OutOfMemory,
    /// The user's state or context function with this id never returned.
    ContextFunctionBlocked(u64),
}

impl Attempt {
    /// Whether the seccomp filter of `bounds` stopped the process.
    pub fn was_stopped_by_filter(&self, bounds: &Bounds) -> bool {
        !bounds.filter.is_empty()
            && matches!(self.ending, Ending::Exited(status) if process::seccomp::has_stopped(status))
    }

    /// Whether the output was short enough to be kept whole.
    pub fn has_whole_output(&self) -> bool {
        self.output.len() as u64 <= MAX_OUTPUT_BYTES
    }

    /// What to show of a failure: what the test wrote, as cargo would show it, and how it ended if that is unusual.
    pub fn failure_report(&self, launch: &Launch) -> String {
        let captured = self.output_captured_by_libtest();
        let ending = match self.ending {
            Ending::Exited(_) if captured.is_some() => String::new(),
            Ending::Exited(status) if status.success() => "it should have panicked, and did not".to_owned(),
            Ending::Exited(status) => format!("`{}` ended with {status}", process::command_line(&launch.command())),
            _ => format!("it was stopped after {:.1} s", self.seconds),
        };
        let output = captured.unwrap_or(&self.output).trim_end();
        format!("{output}\n{ending}").trim().to_owned()
    }

    /// What libtest prints under `---- NAME stdout ----` for a test that failed.
    fn output_captured_by_libtest(&self) -> Option<&str> {
        let (_, after_heading) = self.output.split_once(" stdout ----\n")?;
        let (captured, _) = after_heading.rsplit_once("\nfailures:\n")?;
        Some(captured)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Scheduling;
    use crate::testing::fixtures::{attempt, exit_code, launch, shell};
    use std::time::Duration;

    #[test]
    fn both_streams_are_captured_in_order() {
        let attempt = Attempt::run(
            &shell("echo a; echo b >&2; echo c; exit 3"),
            "test",
            &Bounds::default(),
            Scheduling::default(),
        )
        .unwrap();
        assert_eq!(attempt.ending, exit_code(3));
        assert_eq!(attempt.output, "a\nb\nc\n");
        assert!(attempt.has_whole_output());
    }

    #[test]
    fn a_process_is_stopped_at_its_time_limit() {
        let bounds = Bounds { time: Some(Duration::from_millis(1)), ..Bounds::default() };
        assert_eq!(
            Attempt::run(&shell("sleep 600"), "test", &bounds, Scheduling::default()).unwrap().ending,
            Ending::TimedOut
        );
    }

    #[test]
    fn a_failure_report_says_how_the_process_ended_unless_libtest_reported_it() {
        let from_libtest = "\nfailures:\n\n---- a stdout ----\npanicked\n\nfailures:\n    a\n";
        let table = [
            (exit_code(101), from_libtest, "panicked"),
            (exit_code(0), "", "it should have panicked, and did not"),
            (exit_code(2), "noise\n", "noise\n`program` ended with exit status: 2"),
            (Ending::TimedOut, "noise\n", "noise\nit was stopped after 1.5 s"),
        ];
        for (ending, output, report) in table {
            assert_eq!(attempt(ending, output).failure_report(&launch("program")), report);
        }
    }
}
