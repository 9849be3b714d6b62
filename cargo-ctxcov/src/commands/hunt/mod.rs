//! `cargo ctxcov hunt`: measures coverage, and then makes calls that no test makes on the objects that tests build.

mod backtrace;
mod hunter;

use super::measure::{self, Measurement};
use super::session::Session;
use super::{noticed, reporting, saved, scratch_copy};
use crate::build::{LineTables, Purpose, Recipe};
use crate::cli::{HuntArguments, SettingsFiles};
use crate::console;
use crate::criteria::Coverage;
use crate::exit::{BadUsage, Exit};
use crate::hunting::{Narrowing, Repeats, Selection, Triage};
use crate::report::terminal;
use crate::run::{Finding, Hunt, Kind, Run};
use crate::source::Sources;
use crate::{process, stages};
use anyhow::{Result, bail};
use ctxcov_protocol::environment::Features;
use hunter::Hunter;
use std::time::Instant;

pub fn hunt(arguments: HuntArguments, settings_files: SettingsFiles) -> Result<Exit> {
    let HuntArguments { hunting: flags, common } = arguments;
    let deadline = flags.time_budget.and_then(|budget| Instant::now().checked_add(budget));
    let session = Session::open(common.cargo, common.measuring, &common.reporting, settings_files)?;
    session.reports.check_kind(Kind::Hunt)?;
    if flags.repeat.is_some() && session.reports.output_paths().next().is_some() {
        bail!(BadUsage("--repeat writes no report; `cargo ctxcov report` can write one afterwards".to_owned()));
    }
    let workspace = &session.project.workspace;
    let sources = Sources::of(workspace);
    let lock = session.start_run()?;

    let mut scratch = scratch_copy::plan(&session, &sources)?;
    scratch.create()?;
    let scratch_root = scratch.root.clone();
    let recipe = Recipe {
        features: Features { hunt: true, ..measure::features(&session) },
        scratch_root: Some(&scratch_root),
        line_tables: if flags.repeat.is_some() { LineTables::Kept } else { LineTables::Stripped },
        ..Recipe::new(Purpose::Coverage)
    };
    let mut measurement = measure::measure_with(&session, &sources, recipe, Some(&mut scratch))?;
    let coverage = Coverage::new(&measurement.run, &session.reports.scope);
    measurement.catalog.prefer_gaps(|(function, context)| !coverage.reach.has_seen(function, context));
    let Measurement { run, catalog, .. } = &measurement;

    let selection = Selection::new(catalog, &Narrowing { coverage: &coverage, shard: flags.shard });
    let hunter = Hunter::new(&session, &measurement, &selection, &scratch);
    let search = hunter.search(deadline)?;
    stages::end("hunting");
    let ran_out_of_time = search.is_cut_short && !process::is_interrupted();
    let triage = Triage { run, catalog, selection: &selection, reports: &search.reports, ran_out_of_time };
    let (hunt, repeats) = triage.conclude(|sighting| hunter.confirm(sighting))?;
    stages::end("confirming");

    let mut run = Run {
        hunt: Some(Hunt {
            shard: flags.shard,
            is_partial: search.is_cut_short || coverage.scope.changes.is_some(),
            ..hunt
        }),
        interrupted: process::is_interrupted(),
        ..run.clone()
    };
    run.warnings.extend(search.warnings);
    noticed::remember(&mut run, workspace)?;
    saved::save(&run, workspace)?;
    if let Some(id) = flags.repeat.filter(|_| !run.interrupted) {
        if let Some(finding) = run.findings().iter().find(|finding| finding.id == id) {
            return repeat(finding, &run, &repeats, &hunter);
        }
        // Otherwise the fault may only be hidden, and the usual report says by what.
        if reporting::tests_passed(&coverage) {
            console::results(&format!(
                "No finding has the id {id} now: its fault is mended, no test builds its object, or the id is wrong.\n"
            ))?;
            return Ok(Exit::Done);
        }
    }
    drop(lock);
    reporting::present(&session.reports, &run)
}

/// Shows one finding, and then has it fail its test.
fn repeat(finding: &Finding, run: &Run, repeats: &Repeats, hunter: &Hunter) -> Result<Exit> {
    console::results(&terminal::finding(run, finding))?;
    let (test, trial) = &repeats[&finding.id];
    let failure = hunter.fail(*test, trial)?;
    console::results(&format!("\n{failure}\n"))?;
    Ok(Exit::TestFailed)
}
