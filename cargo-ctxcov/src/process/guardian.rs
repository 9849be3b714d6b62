//! Makes sure that no child outlives this program.
//!
//! On Ctrl-C or SIGTERM this process kills its children itself. SIGKILL gives it no such chance. So a second process,
//! the *guardian*, is told of each child over a pipe, and kills those that remain when the pipe closes. The guardian
//! also kills the daemons that tests have started: they have left their process group, but still have a test's mark.

use super::role::Role;
use super::{os, text};
use crate::console;
use crate::exit::Exit;
use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitCode, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

/// Each test has this variable, set to the id of the ctxcov process that runs it.
const MARK_VARIABLE: &str = "CTXCOV_TEST_OF";

/// What the guardian is told, as one line of JSON.
#[derive(Serialize, Deserialize)]
enum Message {
    GroupStarted(u32),
    GroupEnded(u32),
    /// Tests are being marked with this process id.
    Marking(u32),
    TemporaryFolder(Utf8PathBuf),
}

impl Message {
    fn send(&self, pipe: &mut impl Write) -> io::Result<()> {
        // One write for the whole line, so that SIGKILL cannot cut it short.
        pipe.write_all(format!("{}\n", serde_json::to_string(self)?).as_bytes())
    }
}

struct Registry {
    /// The process groups that are running, by the ids of their leaders.
    groups: BTreeSet<u32>,
    guardian: Option<Child>,
}

static REGISTRY: Mutex<Registry> = Mutex::new(Registry { groups: BTreeSet::new(), guardian: None });
static INTERRUPTED: AtomicBool = AtomicBool::new(false);

fn registry() -> MutexGuard<'static, Registry> {
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Registry {
    fn tell_guardian(&mut self, message: Message) {
        if let Some(pipe) = self.guardian.as_mut().and_then(|guardian| guardian.stdin.as_mut()) {
            // If someone has killed the guardian, the run is still sound without it.
            let _ = message.send(pipe);
        }
    }
}

/// Keeps the guardian running. Dropping this waits until the guardian has cleaned up.
pub struct Guard(());

impl Guard {
    /// Starts the guardian, and handles termination signals from now on. To be called before any file is opened.
    pub fn start() -> Result<Self> {
        os::reserve_hit_map_descriptor()?;
        let mut command = Command::new(std::env::current_exe()?);
        os::name_process(&mut command, Role::Guardian.name());
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let guardian = os::spawn_group(&mut command, None).context("cannot start a copy of cargo-ctxcov")?;
        registry().guardian = Some(guardian);
        os::on_termination(interrupt)?;
        Ok(Self(()))
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        if let Some(mut guardian) = registry().guardian.take() {
            // `wait` first closes the pipe.
            let _ = guardian.wait();
        }
    }
}

/// Kills the children, so that the threads which wait for them can report what is known so far.
fn interrupt() {
    let registry = registry();
    let was_interrupted = INTERRUPTED.swap(true, Ordering::SeqCst);
    // Exit at once if no child is running, since no thread would notice the interrupt soon. Also exit on a second
    // signal, since the user does not want to wait.
    if was_interrupted || registry.groups.is_empty() {
        console::error("interrupted");
        std::process::exit(Exit::CouldNotFinish as i32);
    }
    for &group in &registry.groups {
        os::kill_group(group);
    }
}

pub fn is_interrupted() -> bool {
    INTERRUPTED.load(Ordering::SeqCst)
}

pub fn fail_if_interrupted() -> Result<()> {
    ensure!(!is_interrupted(), "interrupted");
    Ok(())
}

/// Has the guardian kill, at the end of the run, any process that this test leaves behind.
pub fn mark(test: &mut Command) {
    static TELL_GUARDIAN: Once = Once::new();
    TELL_GUARDIAN.call_once(|| registry().tell_guardian(Message::Marking(std::process::id())));
    test.env(MARK_VARIABLE, std::process::id().to_string());
}

/// Has the guardian remove a temporary folder at the end of the run, even if this program is killed.
pub fn remove_at_end(folder: &Utf8Path) {
    registry().tell_guardian(Message::TemporaryFolder(folder.to_owned()));
}

/// Calls `spawn` under the registry's lock, so that an interrupt cannot miss the new child.
///
/// The outer error is an earlier interrupt, and the inner one is that of `spawn`.
pub(super) fn register(spawn: impl FnOnce() -> io::Result<Child>) -> Result<io::Result<Child>> {
    let mut registry = registry();
    fail_if_interrupted()?;
    let spawned = spawn();
    if let Ok(child) = &spawned {
        registry.groups.insert(child.id());
        registry.tell_guardian(Message::GroupStarted(child.id()));
    }
    Ok(spawned)
}

/// Registers a group that a fork server has started. Until then, its mark lets the guardian find it.
pub(super) fn register_forked(group: u32) {
    let mut registry = registry();
    registry.groups.insert(group);
    registry.tell_guardian(Message::GroupStarted(group));
    if is_interrupted() {
        os::kill_group(group);
    }
}

pub(super) fn kill_and_unregister(group: u32) {
    os::kill_group(group);
    let mut registry = registry();
    registry.groups.remove(&group);
    registry.tell_guardian(Message::GroupEnded(group));
}

/// The `main` of the guardian process.
pub fn main() -> Result<ExitCode> {
    Cleanup::read(io::stdin()).run();
    Ok(ExitCode::SUCCESS)
}

/// What the guardian has to do once the main process is gone.
#[derive(Debug, Default, PartialEq)]
struct Cleanup {
    groups: BTreeSet<u32>,
    /// The id that tests were marked with, if any test ran.
    mark: Option<u32>,
    folders: Vec<Utf8PathBuf>,
}

impl Cleanup {
    /// Reads messages until the pipe closes.
    fn read(pipe: impl Read) -> Self {
        let mut cleanup = Self::default();
        for message in text::lines(pipe).filter_map(|line| serde_json::from_str(&line).ok()) {
            match message {
                Message::GroupStarted(group) => {
                    cleanup.groups.insert(group);
                }
                Message::GroupEnded(group) => {
                    cleanup.groups.remove(&group);
                }
                Message::Marking(id) => cleanup.mark = Some(id),
                Message::TemporaryFolder(folder) => cleanup.folders.push(folder),
            }
        }
        cleanup
    }

    fn run(self) {
        for group in self.groups {
            os::kill_group(group);
        }
        if let Some(owner) = self.mark {
            kill_marked_processes(owner);
        }
        for folder in self.folders {
            std::fs::remove_dir_all(folder).ok();
        }
    }
}

/// Kills the processes that tests left behind. Repeats until it finds no new one, since a daemon may start another
/// process just as it is killed.
fn kill_marked_processes(owner: u32) {
    let assignment = format!("{MARK_VARIABLE}={owner}");
    let mut killed = BTreeSet::new();
    loop {
        let mut found = os::marked_processes(&assignment, owner);
        found.retain(|id| !killed.contains(id));
        if found.is_empty() {
            return;
        }
        for id in found {
            os::kill_group(id);
            killed.insert(id);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::os::unix::process::ExitStatusExt;

    #[test]
    fn the_guardian_is_left_with_the_groups_that_have_not_ended() {
        let messages = [
            Message::GroupStarted(10),
            Message::Marking(5),
            Message::GroupStarted(11),
            Message::TemporaryFolder("two\nlines".into()),
            Message::GroupEnded(10),
        ];
        let mut pipe = Vec::new();
        for message in messages {
            message.send(&mut pipe).unwrap();
        }
        let expected = Cleanup { groups: BTreeSet::from([11]), mark: Some(5), folders: vec!["two\nlines".into()] };
        assert_eq!(Cleanup::read(&pipe[..]), expected);
    }

    /// Returns only once the child is running, since until then the system may not show the child's own environment.
    fn start_waiting(command: &mut Command) -> Child {
        command.args(["-c", "echo; read line"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = os::spawn_group(command, None).unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        child
    }

    #[test]
    fn cleaning_up_kills_groups_and_marked_processes_and_removes_folders() {
        let leader = start_waiting(&mut Command::new("sh"));
        // The id of our own unreaped child is a mark that no other process on the machine has.
        let mark = leader.id();
        let daemon = start_waiting(Command::new("sh").env(MARK_VARIABLE, mark.to_string()));
        let bystander = start_waiting(&mut Command::new("sh"));
        let folder = tempfile::tempdir().unwrap();
        let folders = vec![Utf8Path::from_path(folder.path()).unwrap().to_owned()];

        Cleanup { groups: BTreeSet::from([leader.id()]), mark: Some(mark), folders }.run();
        let was_killed = [leader, daemon, bystander].map(|mut child| child.wait().unwrap().signal().is_some());
        assert_eq!(was_killed, [true, true, false]);
        assert!(!folder.path().exists());
    }
}
