//! What this program does when cargo starts it as `RUSTC_WORKSPACE_WRAPPER`.

use super::action::{self, Action};
use super::compiler::Compiler;
use super::settings::Settings;
use super::{compile, rewrite};
use crate::build::arguments::Arguments;
use crate::console;
use crate::process::os;
use anyhow::Result;
use std::process::ExitCode;

/// cargo calls the wrapper as `WRAPPER RUSTC ARGUMENTS`.
pub fn main() -> Result<ExitCode> {
    let settings = Settings::read()?;
    let mut command_line = std::env::args_os().skip(1);
    let compiler = Compiler::new(&settings, command_line.next());
    let from_cargo = Arguments::read(command_line)?;

    let action = Action::choose(&settings, &from_cargo);
    if action != Action::PassThrough
        && let Some(outputs) = action::shared_outputs(&settings, &from_cargo)?
    {
        outputs.record(&settings.folder)?;
    }
    let package = std::env::var("CARGO_PKG_NAME").unwrap_or_default();
    let arguments = rewrite::for_action(&settings, &action, &package, from_cargo)?;

    match action {
        Action::PassThrough | Action::CompileBuildScript => {
            Err(os::become_program(&mut compiler.command(&arguments)?).into())
        }
        Action::CompilePlain => compiler.run(compiler.command(&arguments)?, console::raw_line),
        Action::CompileOverlay { root, .. } => {
            let Some(report) = compile::overlay(&compiler, &arguments, &root)? else { return Ok(ExitCode::FAILURE) };
            console::raw_line(&report.to_diagnostic()?.to_string())?;
            Ok(ExitCode::SUCCESS)
        }
    }
}
