//! Runs a program to its end, and collects its output.

use super::child::Child;
use super::limit::Limit;
use super::{guardian, shell, text};
use anyhow::{Result, bail};
use std::io::Read;
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};

/// How a program ended, and what it wrote.
pub struct Finished {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

/// Runs a program to its end. `on_stderr` sees each line of its standard error as it comes.
pub fn run(command: &mut Command, on_stderr: impl FnMut(&str) + Send) -> Result<Finished> {
    run_within(command, None, on_stderr)
}

/// Like [`run`], but fails with [`super::Exceeded`] past the limit. Time that cargo waits for a lock does not count.
pub fn run_within(
    command: &mut Command,
    limit: Option<Limit>,
    mut on_stderr: impl FnMut(&str) + Send,
) -> Result<Finished> {
    let mut child = Child::spawn_piped(command)?;
    let mut stdout_pipe = child.take_stdout();
    let stderr_pipe = child.take_stderr();
    let mut stdout = Vec::new();
    let mut stderr = String::new();
    let is_blocked = AtomicBool::new(false);
    let status = std::thread::scope(|scope| {
        scope.spawn(|| stdout_pipe.read_to_end(&mut stdout));
        scope.spawn(|| {
            for line in text::lines(stderr_pipe) {
                is_blocked.store(line.trim_start().starts_with("Blocking waiting for file lock"), Ordering::Relaxed);
                on_stderr(&line);
                stderr += &line;
                stderr.push('\n');
            }
        });
        child.wait_within(limit, || is_blocked.load(Ordering::Relaxed))
    })?;
    guardian::fail_if_interrupted()?;
    Ok(Finished { status, stdout: String::from_utf8_lossy(&stdout).into_owned(), stderr })
}

/// The standard output of a program that must succeed.
pub fn output_of(command: &mut Command) -> Result<String> {
    let finished = run(command, |_| {})?;
    if !finished.status.success() {
        bail!("`{}` failed:\n{}", shell::command_line(command), finished.stderr.trim_end());
    }
    Ok(finished.stdout)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::process::Exceeded;
    use std::time::Duration;

    fn sh(script: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        command
    }

    #[test]
    fn both_streams_are_collected_and_each_line_of_errors_is_passed_on() {
        let mut seen = Vec::new();
        let finished = run(&mut sh("echo out; printf 'a\nb' >&2; exit 3"), |line| seen.push(line.to_owned())).unwrap();
        assert_eq!(finished.status.code(), Some(3));
        assert_eq!(finished.stdout, "out\n");
        assert_eq!(finished.stderr, "a\nb\n");
        assert_eq!(seen, ["a", "b"]);
    }

    #[test]
    fn a_program_that_must_succeed_gives_its_output_or_its_errors() {
        assert_eq!(output_of(&mut sh("echo out")).unwrap(), "out\n");
        let error = output_of(&mut sh("echo why >&2; false")).unwrap_err();
        assert_eq!(error.to_string(), "`sh -c 'echo why >&2; false'` failed:\nwhy");
    }

    #[test]
    fn a_program_is_stopped_at_its_limit() {
        let limit = Limit { time: Duration::ZERO, ..Limit::generous() };
        let result = Exceeded::caught(run_within(&mut sh("sleep 600"), Some(limit), |_| {})).unwrap();
        assert_eq!(result.err(), Some(Exceeded::Time(Duration::ZERO)));
    }
}
