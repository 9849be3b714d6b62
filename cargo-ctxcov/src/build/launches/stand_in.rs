//! What this program does when cargo starts it as the test runner or as rustdoc.

use super::invocation::Invocation;
use crate::build::arguments::Arguments;
use crate::console;
use crate::process::{Launch, Role, os};
use anyhow::Result;
use std::ffi::OsString;
use std::process::{Command, ExitCode};

/// Reports how this program was called, as a line among cargo's messages. Runs no test.
pub fn report(role: Role) -> Result<ExitCode> {
    let invocation = if role == Role::Rustdoc {
        let mut launch = launch_of(std::env::args_os())?;
        // cargo removes an `@file` of arguments when it ends, so the file must be read now.
        let arguments = Arguments::read(launch.arguments.clone())?;
        // A build script may ask rustdoc for its version.
        if !arguments.has("--test") {
            return Err(os::become_program(Command::new("rustdoc").args(launch.arguments)).into());
        }
        launch.arguments = arguments.0.into_iter().map(Into::into).collect();
        Invocation::Rustdoc(launch)
    } else {
        // A runner is called as `RUNNER TEST_BINARY ARGUMENTS`.
        Invocation::Test(launch_of(std::env::args_os().skip(1))?)
    };
    console::results(&format!("{}\n", invocation.to_line()?))?;
    Ok(ExitCode::SUCCESS)
}

/// A program and its arguments, with the folder and the environment of this process.
fn launch_of(mut command_line: impl Iterator<Item = OsString>) -> Result<Launch> {
    let program = command_line.next().unwrap_or_default().into();
    Ok(Launch {
        program,
        arguments: command_line.collect(),
        folder: std::env::current_dir()?,
        environment: std::env::vars_os().collect(),
    })
}
