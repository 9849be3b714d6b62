//! The commands. Each one only takes data through the stages.

mod measure;
mod present;

use crate::cli::Cli;
use crate::exit::Exit;
use crate::process::guardian::Guard;
use anyhow::Result;

pub fn dispatch(cli: Cli) -> Result<Exit> {
    let _guard = Guard::start()?;
    measure::coverage(cli.cargo, &cli.measuring, &cli.reporting)
}
