//! Makes sure that no child outlives this program.
//!
//! Ctrl-C and SIGTERM kill the children from here. SIGKILL gives no such chance, so a
//! second process knows their groups, and kills them when its pipe from us closes. It then
//! also looks for daemons, which have left their group but still bear the mark of a test.

use super::{Role, os};
use anyhow::{Context, Result, bail};
use std::collections::BTreeSet;
use std::io::{self, Write};
use std::process::{Child, Command, ExitCode, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

struct Registry {
    groups: BTreeSet<u32>,
    guardian: Option<Child>,
}

static REGISTRY: Mutex<Registry> = Mutex::new(Registry { groups: BTreeSet::new(), guardian: None });
static INTERRUPTED: AtomicBool = AtomicBool::new(false);

fn registry() -> MutexGuard<'static, Registry> {
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Registry {
    fn tell(&mut self, sign: char, subject: impl std::fmt::Display) {
        if let Some(pipe) = self.guardian.as_mut().and_then(|guardian| guardian.stdin.as_mut()) {
            // If someone has killed the guardian, the run is still sound without it.
            let _ = pipe.write_all(format!("{sign}{subject}\n").as_bytes());
        }
    }
}

/// Stands guard until it is dropped.
pub struct Guard(());

impl Guard {
    pub fn start() -> Result<Self> {
        os::reserve_hit_map_descriptor()?;
        let mut command = Command::new(std::env::current_exe()?);
        os::name_process(&mut command, Role::Guardian.name());
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        registry().guardian = Some(os::spawn_group(&mut command, None).context("cannot start a copy of cargo-ctxcov")?);
        os::on_termination(|| {
            let registry = registry();
            // With no child to wait for, or when asked twice, there is nothing to wind up.
            if INTERRUPTED.swap(true, Ordering::SeqCst) || registry.groups.is_empty() {
                crate::console::error("interrupted");
                std::process::exit(crate::exit::Exit::CouldNotFinish as i32);
            }
            registry.groups.iter().copied().for_each(os::kill_group);
        })?;
        Ok(Self(()))
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        if let Some(mut guardian) = registry().guardian.take() {
            let _ = guardian.wait();
        }
    }
}

/// Set for each test, to the id of the process that runs it.
const MARK: &str = "CTXCOV_TEST_OF";

/// Has the guardian end whatever a test leaves behind.
pub fn mark(test: &mut Command) {
    static TOLD: Once = Once::new();
    TOLD.call_once(|| registry().tell('m', std::process::id()));
    test.env(MARK, std::process::id().to_string());
}

/// Has the guardian remove a temporary folder, should this program be killed first.
pub fn remove_at_end(folder: &camino::Utf8Path) {
    registry().tell('r', serde_json::Value::from(folder.as_str()));
}

pub fn is_interrupted() -> bool {
    INTERRUPTED.load(Ordering::SeqCst)
}

/// Starts a child under the registry's lock, which also keeps two hit maps from sharing their descriptor.
pub(super) fn adopt(spawn: impl FnOnce() -> io::Result<Child>) -> Result<io::Result<Child>> {
    let mut registry = registry();
    if is_interrupted() {
        bail!("interrupted");
    }
    Ok(spawn().inspect(|child| {
        registry.groups.insert(child.id());
        registry.tell('+', child.id());
    }))
}

pub(super) fn release(group: u32) {
    os::kill_group(group);
    let mut registry = registry();
    registry.groups.remove(&group);
    registry.tell('-', group);
}

/// The second process.
pub fn main() -> Result<ExitCode> {
    let (mut groups, mut owner, mut folders) = (BTreeSet::new(), None, Vec::<String>::new());
    for line in super::lines(io::stdin()) {
        match line.split_at_checked(1) {
            Some(("+", group)) => drop(groups.insert(group.parse()?)),
            Some(("-", group)) => drop(groups.remove(&group.parse()?)),
            Some(("m", id)) => owner = Some(id.parse()?),
            Some(("r", folder)) => folders.push(serde_json::from_str(folder)?),
            _ => {}
        }
    }
    groups.into_iter().for_each(os::kill_group);
    // A daemon may start another as it is killed.
    let mut killed = BTreeSet::new();
    let marked = || owner.into_iter().flat_map(|owner| os::marked_processes(&format!("{MARK}={owner}"), owner));
    while marked().filter(|id| killed.insert(*id)).map(os::kill_group).count() > 0 {}
    folders.into_iter().for_each(|folder| drop(std::fs::remove_dir_all(folder)));
    Ok(ExitCode::SUCCESS)
}
