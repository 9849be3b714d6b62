//! What this program does when rustdoc starts it as the runner of a doctest.
//!
//! It sends the [`Program`] to the main process over a socket, and exits once the main process closes the connection.

use super::model::{MERGED_INDEX_VARIABLE, Program};
use crate::console;
use crate::process::Role;
use crate::process::os::{self, LocalStream};
use anyhow::Result;
use std::ffi::OsString;
use std::io::{Read, Write};
use std::path::Path;
use std::process::{Command, ExitCode};

/// The name of the socket, which lies beside the link that starts the stand-in.
pub const SOCKET: &str = "doctests.socket";
/// Holds the user's runner as JSON. A merged binary for another platform needs the runner even to list its tests.
pub const RUNNER_VARIABLE: &str = "CTXCOV_DOCTEST_RUNNER";
/// The line that the stand-in prints ahead of a merged binary's own lines.
pub const MERGED_MARK: &str = "ctxcov-merged-doctests";

/// Names the program that a merged binary starts for each test, in place of itself. It is internal to rustdoc.
const MERGED_PROGRAM_VARIABLE: &str = "RUSTDOC_DOCTEST_BIN_PATH";
/// Tells the stand-in which merged binary has started it.
const MERGED_BINARY_VARIABLE: &str = "CTXCOV_MERGED_DOCTESTS";

/// The stand-in's `main`. rustdoc passes a binary as the argument; a merged binary passes no argument.
pub fn hand_over() -> Result<ExitCode> {
    let link = Role::link_of_this_process();
    let path = match std::env::args().nth(1) {
        Some(path) if can_run_tests_singly(&std::fs::read(&path)?) => {
            console::results(&format!("{MERGED_MARK}\n"))?;
            let runner = serde_json::from_str(&std::env::var(RUNNER_VARIABLE)?)?;
            return Err(os::become_program(&mut merged_command(&path, runner, &link)).into());
        }
        Some(path) => path,
        None => std::env::var(MERGED_BINARY_VARIABLE)?,
    };
    let program = Program {
        path: path.into(),
        folder: std::env::current_dir()?.try_into()?,
        index: std::env::var(MERGED_INDEX_VARIABLE).ok(),
    };
    send_and_wait(&program, &link.with_file_name(SOCKET))?;
    Ok(ExitCode::SUCCESS)
}

/// Whether this is a merged binary that reads both of rustdoc's variables. Any other binary counts as a single test.
fn can_run_tests_singly(binary: &[u8]) -> bool {
    let mentions = |name: &str| memchr::memmem::find(binary, name.as_bytes()).is_some();
    mentions(MERGED_INDEX_VARIABLE) && mentions(MERGED_PROGRAM_VARIABLE)
}

/// Runs a merged binary so that, for each of its tests, it starts the stand-in through `link`.
fn merged_command(binary: &str, runner: Vec<OsString>, link: &Path) -> Command {
    let mut words = runner;
    words.push(binary.into());
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).env(MERGED_PROGRAM_VARIABLE, link).env(MERGED_BINARY_VARIABLE, binary);
    command
}

pub fn send_and_wait(program: &Program, socket: &Path) -> Result<()> {
    let mut stream = LocalStream::connect(socket)?;
    stream.write_all(format!("{}\n", serde_json::to_string(program)?).as_bytes())?;
    stream.read_to_end(&mut Vec::new())?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_merged_binary_must_know_both_variables() {
        assert!(can_run_tests_singly(format!("\0{MERGED_INDEX_VARIABLE}\0{MERGED_PROGRAM_VARIABLE}").as_bytes()));
        assert!(!can_run_tests_singly(MERGED_INDEX_VARIABLE.as_bytes()));
    }

    #[test]
    fn a_merged_binary_runs_through_the_users_runner_and_starts_the_stand_in() {
        let command = merged_command("merged", vec!["qemu".into(), "-L".into()], Path::new("link"));
        assert_eq!(crate::process::command_line(&command), "qemu -L merged");
        let variables = [(MERGED_BINARY_VARIABLE, "merged"), (MERGED_PROGRAM_VARIABLE, "link")];
        assert!(command.get_envs().eq(variables.map(|(name, value)| (name.as_ref(), Some(value.as_ref())))));
    }
}
