//! `cargo ctxcov analyze`: measures coverage, and then runs every test on every mutant that it reaches.

use super::measure::measure;
use super::mutate::{Depth, Plan};
use super::present::keep;
use super::session::Session;
use crate::cli::MutateArguments;
use crate::exit::Exit;
use crate::run::{self, Kind};
use crate::source::Sources;
use anyhow::Result;
use std::time::Instant;

pub fn analyze(arguments: MutateArguments, reads_settings: bool) -> Result<Exit> {
    if arguments.mutating.list || arguments.mutating.list_operators {
        return super::mutate::mutate(arguments, reads_settings);
    }
    let (start, MutateArguments { mutating, mut common }) = (Instant::now(), arguments);
    (common.measuring.count_seen, common.measuring.count_assertions) = (true, true);
    let session = Session::open(common.cargo, common.measuring, &common.reporting, reads_settings)?;
    session.presentation.check_kind(Kind::Analysis)?;
    let workspace = &session.project.workspace;
    let sources = Sources::of(workspace);
    let plan = Plan::new(&session, &sources, &mutating, Depth::EveryKiller, start)?;

    let lock = session.start_run()?;
    let measured = measure(&session, &sources)?;
    let mutated = if session.is_green(measured.tests.iter().map(|test| test.outcome)) && !measured.interrupted {
        let mut mutated = plan.carry_out()?;
        plan.add_context_gaps(&mut mutated, &measured);
        mutated
    } else {
        plan.leave_untried(if measured.interrupted { "the run was interrupted" } else { super::mutate::RED_SUITE })
    };
    let run = run::join(measured, mutated);
    keep(&run, workspace)?;
    drop(lock);
    session.presentation.present(&run)
}
