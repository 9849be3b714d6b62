//! `cargo ctxcov analyze`: measures coverage, and then tries each mutant with every test that reaches it.

use super::measure::measure;
use super::mutate::{self, Plan, SkipReason};
use super::session::Session;
use super::{reporting, saved};
use crate::cli::{MutateArguments, SettingsFiles};
use crate::exit::Exit;
use crate::run::{self, Kind};
use crate::source::Sources;
use crate::trials::Depth;
use anyhow::Result;
use std::time::Instant;

pub fn analyze(arguments: MutateArguments, settings_files: SettingsFiles) -> Result<Exit> {
    if arguments.mutating.list || arguments.mutating.list_operators {
        return mutate::mutate(arguments, settings_files);
    }
    let start = Instant::now();
    let MutateArguments { mutating, mut common } = arguments;
    common.measuring.count_seen = true;
    common.measuring.count_assertions = true;
    let session = Session::open(common.cargo, common.measuring, &common.reporting, settings_files)?;
    session.reports.check_kind(Kind::Analysis)?;
    let workspace = &session.project.workspace;
    let sources = Sources::of(workspace);
    let plan = Plan::new(&session, &sources, &mutating, Depth::EveryKiller, start)?;

    let lock = session.start_run()?;
    let measured = measure(&session, &sources)?;
    let mutated = match SkipReason::after_baseline(&measured) {
        Some(reason) => plan.skip_all(reason),
        None => {
            let mut mutated = plan.execute()?;
            plan.survivors(&mutated).add_context_gaps(&mut mutated, &measured);
            mutated
        }
    };
    let run = run::join(measured, mutated);
    saved::save(&run, workspace)?;
    drop(lock);
    reporting::present(&session.reports, &run)
}
