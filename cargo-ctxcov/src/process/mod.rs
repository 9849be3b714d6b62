//! Owns every child process. Each leads a process group, which is killed when it ends or we do.

mod ending;
pub mod guardian;
mod limit;
pub mod os;
pub mod seccomp;

use crate::console::{self, Verbosity};
use anyhow::{Context, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use ending::EndWatcher;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

pub use guardian::is_interrupted;
pub use limit::{Exceeded, Limit};

/// What this program stands in for. It tells by the name of the link that it was started through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Rustc,
    /// The user's own `RUSTC_WRAPPER`.
    OuterWrapper,
    Runner,
    Rustdoc,
    Doctest,
    Guardian,
}

impl Role {
    fn name(self) -> &'static str {
        match self {
            Self::Rustc => "ctxcov-rustc",
            Self::OuterWrapper => "ctxcov-outer-wrapper",
            Self::Runner => "ctxcov-runner",
            Self::Rustdoc => "ctxcov-rustdoc",
            Self::Doctest => "ctxcov-doctest",
            Self::Guardian => "ctxcov-guardian",
        }
    }

    pub fn of_this_process() -> Option<Self> {
        Self::of_link(&Self::link_of_this_process())
    }

    pub fn of_link(link: &Path) -> Option<Self> {
        [Self::Rustc, Self::OuterWrapper, Self::Runner, Self::Rustdoc, Self::Doctest, Self::Guardian]
            .into_iter()
            .find(|role| link.ends_with(role.name()))
    }

    pub fn link_of_this_process() -> PathBuf {
        std::env::args_os().next().unwrap_or_default().into()
    }

    /// Makes the link in `folder` that starts this program in the role.
    pub fn link_in(self, folder: &Utf8Path) -> Result<Utf8PathBuf> {
        let link = folder.join(self.name());
        os::replace_link(&std::env::current_exe()?, link.as_std_path())
            .with_context(|| format!("cannot make {link}"))?;
        Ok(link)
    }
}

/// All that is needed to start a program as cargo would have.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Launch {
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
    pub folder: PathBuf,
    #[serde(with = "as_pairs")]
    pub environment: BTreeMap<OsString, OsString>,
}

/// JSON has only strings as keys.
mod as_pairs {
    use super::{BTreeMap, Deserialize, OsString};

    pub fn serialize<S: serde::Serializer>(
        map: &BTreeMap<OsString, OsString>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(map)
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(
        deserializer: D,
    ) -> Result<BTreeMap<OsString, OsString>, D::Error> {
        Vec::deserialize(deserializer).map(BTreeMap::from_iter)
    }
}

impl Launch {
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).current_dir(&self.folder).env_clear().envs(&self.environment);
        command
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        self.environment.get(OsStr::new(name))?.to_str()
    }

    /// The same launch through a runner, which is a program and its arguments.
    pub fn through(mut self, runner: &[OsString]) -> Self {
        if let Some((program, arguments)) = runner.split_first() {
            let inner = std::mem::replace(&mut self.program, program.into());
            self.arguments.splice(..0, arguments.iter().cloned().chain([inner.into()]));
        }
        self
    }
}

/// A running child. Dropping it kills its group.
pub struct Child {
    inner: std::process::Child,
    watcher: Option<EndWatcher>,
    status: Option<ExitStatus>,
}

impl Child {
    /// A test has a `hit_map`, which becomes its descriptor of that name.
    pub fn spawn(command: &mut Command, hit_map: Option<&File>) -> Result<Self> {
        if hit_map.is_some() {
            guardian::mark(command);
        }
        let shown_from = if hit_map.is_some() { Verbosity::VeryVerbose } else { Verbosity::Verbose };
        if console::verbosity() >= shown_from {
            console::status("Running", format_args!("`{}`", pasteable(command)));
        }
        let inner = guardian::adopt(|| os::spawn_group(command.stdin(Stdio::null()), hit_map))?;
        let inner = inner.with_context(|| format!("cannot start `{}`", pasteable(command)))?;
        Ok(Self { inner, watcher: None, status: None })
    }

    pub fn take_stdout(&mut self) -> impl Read + Send + use<> {
        self.inner.stdout.take().expect("the output was piped")
    }

    pub fn take_stderr(&mut self) -> impl Read + Send + use<> {
        self.inner.stderr.take().expect("the output was piped")
    }

    /// Of the child and its descendants, in bytes.
    pub fn resident_memory(&self) -> u64 {
        os::resident_memories(self.inner.id()).iter().sum()
    }

    /// Whether the child ended within `limit`.
    pub fn ends_within(&mut self, limit: Duration) -> bool {
        let id = self.inner.id();
        self.watcher.get_or_insert_with(|| EndWatcher::new(id)).ends_within(limit)
    }

    pub fn wait(&mut self) -> Result<ExitStatus> {
        if self.status.is_none() {
            os::await_end(self.inner.id());
        }
        self.stop()
    }

    /// Kills what is left of the group. The leader is reaped only then, so that its id is still ours.
    pub fn stop(&mut self) -> Result<ExitStatus> {
        if let Some(status) = self.status {
            return Ok(status);
        }
        guardian::release(self.inner.id());
        Ok(*self.status.insert(self.inner.wait()?))
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        let _ = self.stop();
    }
}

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

/// As [`run`], but fails with [`Exceeded`] past the limit. Time that cargo spends waiting for a lock does not count.
pub fn run_within(
    command: &mut Command,
    limit: Option<Limit>,
    mut on_stderr: impl FnMut(&str) + Send,
) -> Result<Finished> {
    let mut child = Child::spawn(command.stdout(Stdio::piped()).stderr(Stdio::piped()), None)?;
    let (mut output, errors) = (child.take_stdout(), child.take_stderr());
    let (mut stdout, mut stderr) = (Vec::new(), String::new());
    let is_blocked = AtomicBool::new(false);
    let status = std::thread::scope(|scope| {
        scope.spawn(|| output.read_to_end(&mut stdout));
        scope.spawn(|| {
            for line in lines(errors) {
                is_blocked.store(line.trim_start().starts_with("Blocking waiting for file lock"), Ordering::Relaxed);
                on_stderr(&line);
                stderr += &line;
                stderr.push('\n');
            }
        });
        child.wait_within(limit, || is_blocked.load(Ordering::Relaxed))
    })?;
    if is_interrupted() {
        bail!("interrupted");
    }
    Ok(Finished { status, stdout: String::from_utf8_lossy(&stdout).into_owned(), stderr })
}

/// The standard output of a program that must succeed.
pub fn output_of(command: &mut Command) -> Result<String> {
    let finished = run(command, |_| {})?;
    if !finished.status.success() {
        bail!("`{}` failed:\n{}", pasteable(command), finished.stderr.trim_end());
    }
    Ok(finished.stdout)
}

pub fn lines(reader: impl Read) -> impl Iterator<Item = String> {
    BufReader::new(reader).split(b'\n').map_while(Result::ok).map(|line| String::from_utf8_lossy(&line).into_owned())
}

/// A command as a shell takes it.
pub fn pasteable(command: &Command) -> String {
    let name = Path::new(command.get_program()).as_os_str();
    std::iter::once(name).chain(command.get_args()).map(|word| quoted(&word.to_string_lossy())).join(" ")
}

pub fn quoted(word: &str) -> String {
    let is_plain = |character: char| character.is_alphanumeric() || "-_=./:,@+".contains(character);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
