//! Catches the binaries that rustdoc hands to its runner, and pairs them with their names.
//!
//! The runner is not told the name. So it waits until it is let go, and only one
//! is let go at a time: the next result that rustdoc prints is then its own.

use super::transcript::{self, ResultLine};
use super::{Doctest, MERGED_INDEX_VARIABLE, Program};
use crate::build::{Builder, DoctestTarget};
use crate::files;
use crate::process::os::{self, LocalListener, LocalStream, SharedFile};
use crate::process::{self, Child, Role};
use crate::testing::HarnessArguments;
use anyhow::{Context, Result, bail};
use camino::Utf8Path;
use std::collections::{HashMap, VecDeque};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Command, ExitCode, Stdio};
use std::sync::mpsc;

const SOCKET: &str = "doctests.socket";
/// Makes a merged binary start this program for each test, in place of itself.
const MERGED_PROGRAM_VARIABLE: &str = "RUSTDOC_DOCTEST_BIN_PATH";
const MERGED_BINARY_VARIABLE: &str = "CTXCOV_MERGED_DOCTESTS";
/// The user's runner, which a merged binary for another platform needs even to list its tests.
const RUNNER_VARIABLE: &str = "CTXCOV_DOCTEST_RUNNER";

/// Printed ahead of a merged binary's own lines.
const MERGED_MARK: &str = "ctxcov-merged-doctests";

enum Event {
    Waiting(LocalStream, Program),
    Line(String),
    Ended,
}

/// The runner's side.
pub fn hand_over() -> Result<ExitCode> {
    let link = Role::link_of_this_process();
    let program = match std::env::args().nth(1) {
        Some(path) if is_merged(&path)? => {
            crate::console::results(&format!("{MERGED_MARK}\n"))?;
            let runner: Vec<std::ffi::OsString> = serde_json::from_str(&std::env::var(RUNNER_VARIABLE)?)?;
            let mut words = runner.into_iter().chain([path.clone().into()]);
            let mut command = Command::new(words.next().unwrap_or_default());
            return Err(os::become_program(
                command.args(words).env(MERGED_PROGRAM_VARIABLE, link).env(MERGED_BINARY_VARIABLE, path),
            )
            .into());
        }
        Some(path) => path,
        None => std::env::var(MERGED_BINARY_VARIABLE)?,
    };
    let program = Program {
        path: program.into(),
        folder: std::env::current_dir()?.try_into()?,
        index: std::env::var(MERGED_INDEX_VARIABLE).ok(),
    };
    let mut socket = LocalStream::connect(link.with_file_name(SOCKET))?;
    socket.write_all(format!("{}\n", serde_json::to_string(&program)?).as_bytes())?;
    socket.read_to_end(&mut Vec::new())?;
    Ok(ExitCode::SUCCESS)
}

/// A merged binary that lacks the variables is kept whole, and counts as one test.
fn is_merged(path: &str) -> Result<bool> {
    let binary = std::fs::read(path)?;
    Ok([MERGED_INDEX_VARIABLE, MERGED_PROGRAM_VARIABLE]
        .iter()
        .all(|name| memchr::memmem::find(&binary, name.as_bytes()).is_some()))
}

/// Runs rustdoc, and keeps the binaries in `folder`. Also gives what the macro wrote.
pub(super) fn compile(
    target: &DoctestTarget,
    arguments: &HarnessArguments,
    jobs: usize,
    builder: &Builder,
    folder: &Utf8Path,
) -> Result<(Vec<Doctest>, String)> {
    let scratch = builder.scratch_folder();
    let (socket, manifest) = (scratch.join(SOCKET), SharedFile::new()?);
    std::fs::remove_file(&socket).ok();
    let listener = LocalListener::bind(&socket)
        .with_context(|| format!("cannot listen at {socket}; set TMPDIR to a shorter path"))?;
    let ignored = if arguments.ignored.is_some() { ignored_names(target)? } else { Vec::new() };
    let mut command = target.rustdoc.command();
    command.arg("--test-runtool").arg(Role::Doctest.link_in(scratch)?).args(["--color=never", "-Cstrip=debuginfo"]);
    // The workers mostly wait for rustc, and the result lines are easier to read from more than one.
    let options = [format!("--test-threads={}", jobs.max(2)), "--color=never".to_owned()];
    command.args(
        arguments
            .selection
            .iter()
            .chain(&arguments.ignored)
            .chain(&options)
            .map(|argument| format!("--test-args={argument}")),
    );
    command.envs(target.macro_variables.iter().cloned()).env("CTXCOV_MANIFEST", &manifest.path);
    command.env(RUNNER_VARIABLE, serde_json::to_string(&target.runner)?).env_remove("RUST_TEST_NOCAPTURE");
    let mut child = Child::spawn(command.stdout(Stdio::piped()).stderr(Stdio::piped()), None)?;
    let (stdout, stderr) = (child.take_stdout(), child.take_stderr());

    let (sender, events) = mpsc::channel();
    let (paired, complaints) = std::thread::scope(|scope| {
        let arrivals = sender.clone();
        scope.spawn(move || {
            listener.incoming().map_while(|stream| waiting(stream.ok()?)).try_for_each(|event| arrivals.send(event))
        });
        scope.spawn(move || {
            process::lines(stdout).map(Event::Line).chain([Event::Ended]).try_for_each(|event| sender.send(event))
        });
        let complaints = scope.spawn(|| itertools::join(process::lines(stderr), "\n"));
        let pairing = scope.spawn(|| pair(events, folder, &ignored));
        let status = child.wait_within(builder.limit, || false);
        let paired = pairing.join().expect("pairing does not panic");
        // An empty call ends the listener.
        drop(LocalStream::connect(&socket));
        (status.and_then(|status| Ok((paired?, status))), complaints.join().unwrap_or_default())
    });
    let ((output, programs), status) = paired?;
    if process::is_interrupted() {
        bail!("interrupted");
    }
    if !status.success() && !output.contains("test result: FAILED") {
        bail!(
            "rustdoc cannot compile the doctests of {}; `--tests` leaves them out:\n{complaints}\n{output}",
            target.package
        );
    }
    Ok((transcript::doctests(&output, programs)?, std::fs::read_to_string(&manifest.path)?))
}

fn ignored_names(target: &DoctestTarget) -> Result<Vec<String>> {
    let listing = process::run(target.rustdoc.command().args(["--test-args=--list", "--test-args=--ignored"]), |_| {})?;
    Ok(listing.stdout.lines().filter_map(|line| line.strip_suffix(": test")).map(str::to_owned).collect())
}

fn waiting(stream: LocalStream) -> Option<Event> {
    let mut line = String::new();
    BufReader::new(&stream).read_line(&mut line).ok()?;
    Some(Event::Waiting(stream, serde_json::from_str(&line).ok()?))
}

/// Gives all that rustdoc printed, and the programs in the order in which they were let go.
fn pair(events: mpsc::Receiver<Event>, folder: &Utf8Path, ignored: &[String]) -> Result<(String, Vec<Program>)> {
    let (mut output, mut programs, mut copies) = (String::new(), Vec::new(), HashMap::new());
    let (mut queue, mut one_is_out, mut in_merged) = (VecDeque::new(), false, false);
    for event in events {
        match event {
            Event::Ended => break,
            Event::Waiting(stream, program) => queue.push_back((stream, program)),
            Event::Line(mut line) => {
                in_merged = (in_merged || line == MERGED_MARK) && !line.starts_with("test result: ");
                // In a merged binary an ignored test has no code, and passes at once when it is asked for.
                if let Some(name) = ignored
                    .iter()
                    .find(|name| in_merged && ResultLine::parse(&line).is_some_and(|result| result.name == *name))
                {
                    line = format!("test {name} - compile ... ok");
                }
                one_is_out &= !ResultLine::parse(&line).is_some_and(|result| result.may_have_run());
                output.push_str(&line);
                output.push('\n');
            }
        }
        if !one_is_out && let Some((stream, mut program)) = queue.pop_front() {
            let copy = folder.join(copies.len().to_string());
            if !copies.contains_key(&program.path) {
                files::link_or_copy(program.path.as_std_path(), &copy)?;
            }
            program.path = copies.entry(program.path).or_insert(copy).clone();
            // Merged tests that cannot be run one by one print no line of their own.
            let is_whole = program.index.is_none()
                && memchr::memmem::find(&std::fs::read(&program.path)?, b"doctest_runner_").is_some();
            output.push_str(if is_whole { "test merged doctests ... ok\n" } else { "" });
            one_is_out = !is_whole;
            programs.push(program);
            drop(stream);
        }
    }
    Ok((output, programs))
}
