//! The subcommands. Each one passes data through the stages, in order.

mod analyze;
mod hints;
mod hunt;
mod measure;
mod mutate;
mod noticed;
mod policy;
mod queries;
mod reporting;
mod saved;
mod scratch_copy;
mod session;
mod source_watch;
#[cfg(test)]
mod test_data;

use crate::cli::{self, Cli, Command};
use crate::exit::Exit;
use crate::process::guardian::Guard;
use crate::{console, stages};
use anyhow::Result;

/// Runs the subcommand that the command line names.
pub fn dispatch(cli: Cli) -> Result<Exit> {
    let _guard = Guard::start()?;
    let settings_files = cli.settings_files();
    if cli.stage_times {
        stages::start_timing();
    }
    let exit = match cli.command {
        None => measure::coverage(cli.coverage, settings_files),
        Some(Command::Hunt(arguments)) => hunt::hunt(*arguments, settings_files),
        Some(Command::Mutate(arguments)) => mutate::mutate(*arguments, settings_files),
        Some(Command::Analyze(arguments)) => analyze::analyze(*arguments, settings_files),
        Some(Command::Report(arguments)) => saved::report(arguments, settings_files),
        Some(Command::Explain(arguments)) => queries::explain(arguments),
        Some(Command::Transitions(arguments)) => queries::transitions(arguments),
        Some(Command::Minimize(arguments)) => queries::minimize(arguments),
        Some(Command::Locate(arguments)) => queries::locate(arguments),
        Some(Command::Merge(arguments)) => saved::merge(arguments, settings_files),
        Some(Command::Clean(arguments)) => saved::clean(arguments),
        Some(Command::Completions { shell }) => {
            console::results(&cli::completions(shell)).map(|()| Exit::Done).map_err(Into::into)
        }
    };
    stages::end("reporting");
    exit
}
