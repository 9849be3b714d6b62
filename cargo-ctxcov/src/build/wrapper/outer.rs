//! Stands in for the user's `RUSTC_WRAPPER`.
//!
//! cargo calls `RUSTC_WRAPPER RUSTC_WORKSPACE_WRAPPER rustc ...`, and the user's wrapper may never call ctxcov's. For
//! the workspace's crates, ctxcov's wrapper is therefore started first, and calls the user's itself. Dependencies go
//! through the user's wrapper as they always did.

use super::settings::Settings;
use crate::process::{Role, os};
use anyhow::{Context, Result};
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, ExitCode};

pub fn route() -> Result<ExitCode> {
    let settings = Settings::read()?;
    let given = std::env::args_os().skip(1).collect();
    let mut command = next_command(settings.outer_wrapper.as_deref(), given, std::env::vars_os());
    let error = os::become_program(&mut command);
    Err(error).with_context(|| format!("cannot start {}", command.get_program().display()))
}

/// `given` is the program that cargo wants wrapped, and its arguments.
fn next_command(
    user_wrapper: Option<&Path>,
    given: Vec<OsString>,
    environment: impl IntoIterator<Item = (OsString, OsString)>,
) -> Command {
    let is_link_to = |role, path: &OsString| Role::of_link(Path::new(path)) == Some(role);
    let is_workspace_crate = given.first().is_some_and(|program| is_link_to(Role::Rustc, program));
    let user_wrapper = user_wrapper.filter(|_| !is_workspace_crate).map(OsString::from);
    let mut words = user_wrapper.into_iter().chain(given);
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args(words);
    // Remove the variables that name ctxcov's runner, whose path is new in each run. sccache hashes every `CARGO_`
    // variable, so it would never get a cache hit.
    for (name, value) in environment {
        if is_link_to(Role::Runner, &value) {
            command.env_remove(name);
        }
    }
    command
}

#[cfg(test)]
mod tests {
    use super::*;
    use itertools::Itertools;

    #[test]
    fn only_a_dependency_goes_through_the_users_wrapper_first() {
        let cases = [
            ("rustc lib.rs", "sccache rustc lib.rs"),
            ("/own/ctxcov-rustc rustc lib.rs", "/own/ctxcov-rustc rustc lib.rs"),
        ];
        for (given, expected) in cases {
            let command = next_command(Some(Path::new("sccache")), given.split(' ').map(Into::into).collect(), []);
            let words = std::iter::once(command.get_program()).chain(command.get_args());
            assert_eq!(words.map(|word| word.display()).join(" "), expected);
        }
    }

    #[test]
    fn the_variable_for_our_runner_is_hidden() {
        let environment = [("CARGO_TARGET_A_RUNNER", "/links/ctxcov-runner"), ("CARGO_TARGET_B_RUNNER", "qemu")];
        let environment = environment.map(|(name, value)| (name.into(), value.into()));
        let command = next_command(None, vec!["rustc".into()], environment);
        assert_eq!(command.get_envs().collect_vec(), [("CARGO_TARGET_A_RUNNER".as_ref(), None)]);
    }
}
