//! Starts rustc for the wrapper.
//!
//! rustc is started directly and not through `process::Child`, which would give it a process group of its own. It must
//! stay in cargo's group, so that the main process's limits and signals reach it.

use super::rustc_messages::{self, ENDLESS_CONSTANT_LINT};
use super::settings::Settings;
use crate::build::arguments::Arguments;
use crate::process;
use anyhow::{Context, Result, ensure};
use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};

/// User's wrappers that ctxcov bypasses. On a cache hit they run no macro, so no manifest would be written.
const COMPILER_CACHES: &[&str] = &["sccache", "cachepot", "kache"];

/// rustc, behind the user's own wrappers.
pub struct Compiler<'a> {
    pub settings: &'a Settings,
    /// The wrappers from the outside in, and then rustc.
    programs: Vec<OsString>,
}

impl<'a> Compiler<'a> {
    pub fn new(settings: &'a Settings, rustc: Option<OsString>) -> Self {
        let is_cache = |path: &PathBuf| COMPILER_CACHES.iter().any(|name| path.ends_with(name));
        let wrappers = settings.outer_wrapper.iter().chain(&settings.inner_wrapper).filter(|path| !is_cache(path));
        Self { settings, programs: wrappers.map(Into::into).chain(rustc).collect() }
    }

    pub fn has_user_wrapper(&self) -> bool {
        self.programs.len() > 1
    }

    pub fn command(&self, arguments: &Arguments) -> Result<Command> {
        let mut command = Command::new(self.programs.first().cloned().unwrap_or_default());
        command.args(self.programs.iter().skip(1));
        command.args(arguments.for_command(&self.settings.temporary_folder)?);
        Ok(command)
    }

    /// Runs a [`Self::command`], and hands each line of its standard error to `on_message`.
    pub fn run(&self, mut rustc: Command, mut on_message: impl FnMut(&str) -> io::Result<()>) -> Result<ExitCode> {
        // With lints capped, this lint can only warn, and rustc would go on for ever. So the wrapper kills rustc when
        // the warning appears.
        if self.settings.stops_endless_constants {
            rustc.args(["--force-warn", ENDLESS_CONSTANT_LINT]);
        }
        let mut child = rustc.stderr(Stdio::piped()).spawn().context("cannot start rustc")?;
        for line in child.stderr.take().into_iter().flat_map(process::lines) {
            if rustc_messages::is_from_lint(&line, ENDLESS_CONSTANT_LINT) {
                on_message(&rustc_messages::as_error(&line))?;
                child.kill()?;
                child.wait()?;
                return Ok(ExitCode::FAILURE);
            }
            on_message(&line)?;
        }
        let status = child.wait()?;
        ensure!(status.code().is_some(), "rustc ended with {status}");
        Ok(if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::fixtures::settings;
    use crate::build::wrapper::settings::Purpose;

    /// Runs a shell script as rustc, and returns its messages too.
    fn run(script: &str) -> Result<(ExitCode, Vec<String>)> {
        let settings = Settings { stops_endless_constants: true, ..settings(Purpose::Switched) };
        let compiler = Compiler::new(&settings, Some("sh".into()));
        let command = compiler.command(&Arguments(vec!["-c".to_owned(), script.to_owned(), "rustc".to_owned()]))?;
        let mut messages = Vec::new();
        let exit = compiler.run(command, |line| {
            messages.push(line.to_owned());
            Ok(())
        })?;
        Ok((exit, messages))
    }

    #[test]
    fn the_users_wrappers_stay_in_front_of_rustc_but_for_caches() {
        let cases = [
            (None, None, "rustc"),
            (Some("/bin/sccache"), None, "rustc"),
            (Some("sccache"), Some("clippy"), "clippy rustc"),
            (Some("outer"), Some("inner"), "outer inner rustc"),
        ];
        for (outer, inner, expected) in cases {
            let mut settings = settings(Purpose::Coverage);
            settings.outer_wrapper = outer.map(Into::into);
            settings.inner_wrapper = inner.map(Into::into);
            let compiler = Compiler::new(&settings, Some("rustc".into()));
            assert_eq!(compiler.programs.join(" ".as_ref()), expected);
            assert_eq!(compiler.has_user_wrapper(), expected != "rustc");
        }
    }

    #[test]
    fn rustcs_messages_and_status_are_passed_on() {
        let arguments = "--force-warn long_running_const_eval".to_owned();
        assert_eq!(run(r#"echo "$@" >&2"#).unwrap(), (ExitCode::SUCCESS, vec![arguments]));
        assert_eq!(run("exit 101").unwrap(), (ExitCode::FAILURE, vec![]));
        assert!(run("kill -KILL $$").unwrap_err().to_string().contains("SIGKILL"));
    }

    #[test]
    fn an_endless_constant_stops_rustc_with_an_error() {
        let message = |level| format!(r#"{{"code":"long_running_const_eval","level":"{level}"}}"#);
        let script = format!("echo '{}' >&2; exec sleep 60", message("warning"));
        assert_eq!(run(&script).unwrap(), (ExitCode::FAILURE, vec![message("error")]));
    }
}
