//! Runs rustdoc with the stand-in as its test runner, and receives the binaries that the stand-in hands over.

use super::model::Doctest;
use super::pairing::{self, Event, Paired, Waiting};
use super::stand_in::{RUNNER_VARIABLE, SOCKET};
use super::transcript;
use super::wrapped_names::with_whole_names;
use crate::build::{Builder, DoctestTarget};
use crate::process::os::{LocalListener, LocalStream, SharedFile};
use crate::process::{self, Child, Limit, Role};
use crate::testing::policy::Policy;
use anyhow::{Context, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use ctxcov_protocol::environment::{COMPILATION_VARIABLE, MANIFEST_VARIABLE};
use ctxcov_protocol::wire::Wire;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::sync::mpsc;

pub struct Captured {
    pub doctests: Vec<Doctest>,
    /// What the macro wrote while the doctests were compiled.
    pub manifest: String,
}

/// What came of running rustdoc.
struct Finished {
    status: ExitStatus,
    paired: Paired,
    stderr: String,
}

/// Has rustdoc compile the target's doctests, and keeps their binaries in `folder`.
pub fn run_rustdoc(target: &DoctestTarget, policy: &Policy, builder: &Builder, folder: &Utf8Path) -> Result<Captured> {
    capture(target, policy, builder.temporary_folder(), builder.limit, folder)
}

/// The stand-in's link and the socket go into `temporary_folder`.
fn capture(
    target: &DoctestTarget,
    policy: &Policy,
    temporary_folder: &Utf8Path,
    limit: Option<Limit>,
    folder: &Utf8Path,
) -> Result<Captured> {
    let manifest = SharedFile::new()?;
    let socket = Socket::bind(&temporary_folder.join(SOCKET))?;
    let ignored = if policy.arguments.ignored.is_some() { names(target, &["--ignored"])? } else { Vec::new() };
    let stand_in = Role::Doctest.link_in(temporary_folder)?;
    let mut command = rustdoc_command(target, policy, &stand_in, &manifest.path)?;

    let Finished { status, paired, stderr } = socket.serve(&mut command, limit, folder, &ignored)?;
    process::fail_if_interrupted()?;
    // rustdoc also fails if one doctest does not compile or is `should_panic`. `transcript` handles both cases.
    if !status.success() && !paired.output.contains("test result: FAILED") {
        bail!(
            "rustdoc cannot compile the doctests of {}; `--tests` leaves them out:\n{stderr}\n{}",
            target.package,
            paired.output
        );
    }
    let doctests = transcript::doctests(&paired.output, paired.programs)?;
    Ok(Captured { doctests, manifest: std::fs::read_to_string(&manifest.path)? })
}

fn rustdoc_command(target: &DoctestTarget, policy: &Policy, stand_in: &Utf8Path, manifest: &Path) -> Result<Command> {
    let mut command = target.rustdoc.command();
    command.arg("--test-runtool").arg(stand_in).args(["--color=never", "-Cstrip=debuginfo"]);
    // Use at least two threads, so that libtest prints a test's name and its result together as one line.
    let options = [format!("--test-threads={}", policy.jobs.max(2)), "--color=never".to_owned()];
    for argument in policy.arguments.selection.iter().chain(&policy.arguments.ignored).chain(&options) {
        command.arg(format!("--test-args={argument}"));
    }
    command.env(COMPILATION_VARIABLE, target.compilation.encode()).env(MANIFEST_VARIABLE, manifest);
    command.env(RUNNER_VARIABLE, serde_json::to_string(&target.runner)?).env_remove("RUST_TEST_NOCAPTURE");
    Ok(command)
}

/// The doctests that rustdoc lists when given these `arguments` of libtest.
pub fn names(target: &DoctestTarget, arguments: &[&str]) -> Result<Vec<String>> {
    let mut command = target.rustdoc.command();
    command.arg("--test-args=--list").args(arguments.iter().map(|argument| format!("--test-args={argument}")));
    let listing = process::run(&mut command, |_| {})?.stdout;
    let lines = with_whole_names(listing.lines().map(str::to_owned));
    Ok(lines.filter_map(|line| Some(line.strip_suffix(": test")?.to_owned())).collect())
}

/// The socket that the stand-ins connect to.
struct Socket {
    listener: LocalListener,
    path: Utf8PathBuf,
}

impl Socket {
    fn bind(path: &Utf8Path) -> Result<Self> {
        std::fs::remove_file(path).ok();
        let listener = LocalListener::bind(path)
            .with_context(|| format!("cannot listen at {path}; set TMPDIR to a shorter path"))?;
        Ok(Self { listener, path: path.to_owned() })
    }

    /// Runs `rustdoc` to its end, and meanwhile pairs what it prints with what the stand-ins send.
    fn serve(
        self,
        rustdoc: &mut Command,
        limit: Option<Limit>,
        folder: &Utf8Path,
        ignored: &[String],
    ) -> Result<Finished> {
        let Self { listener, path } = self;
        let mut child = Child::spawn_piped(rustdoc)?;
        let stdout = child.take_stdout();
        let stderr = child.take_stderr();
        let (line_sender, events) = mpsc::channel();
        let arrival_sender = line_sender.clone();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                let mut arrivals = listener.incoming().map_while(|connection| receive(connection.ok()?));
                arrivals.try_for_each(|waiting| arrival_sender.send(Event::Arrived(waiting)))
            });
            scope.spawn(move || {
                let mut lines = with_whole_names(process::lines(stdout)).map(Event::Line).chain([Event::OutputEnded]);
                lines.try_for_each(|event| line_sender.send(event))
            });
            let stderr = scope.spawn(|| itertools::join(process::lines(stderr), "\n"));
            let pairing = scope.spawn(|| pairing::pair(events, folder, ignored));

            let status = child.wait_within(limit, || false);
            let paired = pairing.join().expect("pairing does not panic");
            // Stop the listening thread, by making a connection that sends nothing.
            drop(LocalStream::connect(&path));
            let stderr = stderr.join().unwrap_or_default();
            Ok(Finished { status: status?, paired: paired?, stderr })
        })
    }
}

/// Reads the program that a stand-in sends. `None` if the connection carries none.
fn receive(connection: LocalStream) -> Option<Waiting> {
    let mut line = String::new();
    BufReader::new(&connection).read_line(&mut line).ok()?;
    Some(Waiting { connection, program: serde_json::from_str(&line).ok()? })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::doctests::model::Program;
    use crate::testing::doctests::stand_in::send_and_wait;
    use crate::testing::{HarnessArguments, fixtures};

    /// Captures the doctests of a rustdoc that is a shell script.
    fn capture_from(script: &str, policy: &Policy) -> Result<Captured> {
        let folder = tempfile::tempdir().unwrap();
        let folder = Utf8Path::from_path(folder.path()).unwrap();
        capture(&fixtures::doctest_target(script), policy, folder, None, folder)
    }

    #[test]
    fn rustdoc_gets_the_selection_and_its_results_and_the_manifest_are_read() {
        let script = r#"[ "$1" = --test-args=--list ] && exit
            echo 'test a - compile ... ok'; shift 4; echo "$@" > "$CTXCOV_MANIFEST""#;
        let arguments = HarnessArguments::parse(&["word", "--ignored", "--nocapture"].map(String::from)).unwrap();
        let captured = capture_from(script, &Policy { jobs: 1, arguments, ..Policy::default() }).unwrap();
        assert_eq!(captured.doctests.iter().map(|doctest| &doctest.name).collect::<Vec<_>>(), ["a"]);
        assert_eq!(
            captured.manifest,
            "--test-args=word --test-args=--ignored --test-args=--test-threads=2 --test-args=--color=never\n"
        );
    }

    #[test]
    fn a_rustdoc_that_fails_before_any_result_is_an_error() {
        let error = capture_from("echo broken >&2; exit 1", &Policy::default()).err().unwrap();
        let expected = "rustdoc cannot compile the doctests of package; `--tests` leaves them out:\nbroken\n";
        assert_eq!(error.to_string(), expected);
    }

    #[test]
    fn a_stand_in_sends_its_program_and_ends_when_it_is_released() {
        let folder = tempfile::tempdir().unwrap();
        let socket = Socket::bind(&Utf8Path::from_path(folder.path()).unwrap().join(SOCKET)).unwrap();
        let program = Program { path: "binary".into(), folder: "/package".into(), index: Some("1".into()) };
        std::thread::scope(|scope| {
            let stand_in = scope.spawn(|| send_and_wait(&program, socket.path.as_std_path()));
            let (connection, _) = socket.listener.accept().unwrap();
            let waiting = receive(connection).unwrap();
            assert_eq!(waiting.program, program);
            assert!(!stand_in.is_finished());
            drop(waiting);
            stand_in.join().unwrap().unwrap();
        });
    }
}
