//! The commands. Each one only takes data through the stages.

mod analyze;
mod browser;
mod hints;
mod measure;
mod mutate;
mod outputs;
mod present;
mod questions;
mod saved;
mod session;

use crate::cli::{self, Cli, Command};
use crate::exit::Exit;
use crate::process::guardian::Guard;
use crate::{console, stages};
use anyhow::Result;

pub fn dispatch(cli: Cli) -> Result<Exit> {
    let _guard = Guard::start()?;
    let reads_settings = !cli.no_settings;
    if cli.stage_times {
        stages::start_timing();
    }
    let exit = match cli.command {
        None => measure::coverage(cli.coverage, reads_settings),
        Some(Command::Mutate(arguments)) => mutate::mutate(*arguments, reads_settings),
        Some(Command::Analyze(arguments)) => analyze::analyze(*arguments, reads_settings),
        Some(Command::Report { run, seed, project, reporting }) => {
            saved::report(run, seed, project, &reporting, reads_settings)
        }
        Some(Command::Explain { subject, all_gaps, saved }) => questions::explain(&subject, saved, all_gaps),
        Some(Command::Minimize(arguments)) => questions::minimize(arguments),
        Some(Command::Locate { all_gaps, saved }) => questions::locate(saved, all_gaps),
        Some(Command::Merge { runs, project, reporting }) => saved::merge(&runs, project, &reporting, reads_settings),
        Some(Command::Clean { cache, project }) => saved::clean(project, cache),
        Some(Command::Completions { shell }) => {
            console::results(&cli::completions(shell)).map(|()| Exit::Done).map_err(Into::into)
        }
    };
    stages::end("reporting");
    exit
}
