//! Makes sure that no child outlives this program.
//!
//! Ctrl-C and SIGTERM kill the children from here. SIGKILL gives no such chance, so a
//! second process knows their groups, and kills them when its pipe from us closes.

use super::{Role, os};
use anyhow::{Context, Result, bail};
use std::collections::BTreeSet;
use std::io::{self, Write};
use std::process::{Child, Command, ExitCode, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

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
    fn tell(&mut self, sign: char, group: u32) {
        if let Some(pipe) = self.guardian.as_mut().and_then(|guardian| guardian.stdin.as_mut()) {
            // If someone has killed the guardian, the run is still sound without it.
            let _ = pipe.write_all(format!("{sign}{group}\n").as_bytes());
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
    let mut groups = BTreeSet::new();
    for line in super::lines(io::stdin()) {
        match line.split_at_checked(1) {
            Some(("+", group)) => groups.insert(group.parse()?),
            Some((_, group)) => groups.remove(&group.parse()?),
            None => false,
        };
    }
    groups.into_iter().for_each(os::kill_group);
    Ok(ExitCode::SUCCESS)
}
