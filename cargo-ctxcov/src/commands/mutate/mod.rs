//! `cargo ctxcov mutate`: builds every mutant at once, and runs the tests that reach each.
//!
//! [`plan`] calls the other modules in this order, and none of them imports `plan`:
//!
//! 1. [`choice`] picks the mutants, with [`filters`] and [`sampling`].
//! 2. [`switched_build`] builds them all, each behind a switch.
//! 3. [`baseline`] runs the tests with no mutant. [`comparisons`] tells from that where each mutant would differ.
//! 4. [`campaign`] tries the mutants. It keeps the earlier verdicts that no edit can have changed.
//! 5. [`recheck`] and [`verify`] compare some verdicts with plain `cargo test`, through [`patch_tester`].
//! 6. [`by_context`] tries the detected mutants again in each of their [`context_pairs`].
//! 7. [`record`] turns the [`results`] into a run, to which [`survivors`] adds context gaps.

mod baseline;
mod by_context;
mod campaign;
mod choice;
mod comparisons;
mod context_pairs;
mod filters;
mod patch_tester;
mod plan;
mod rebuilt_tests;
mod recheck;
mod record;
mod results;
mod sampling;
mod survivors;
mod switched_build;
mod verify;
mod workers;

pub use plan::Plan;
pub use results::SkipReason;

use super::session::Session;
use super::{measure, reporting, saved};
use crate::cli::{MutateArguments, SettingsFiles};
use crate::console;
use crate::exit::Exit;
use crate::mutants::operators;
use crate::report::terminal;
use crate::run::Kind;
use crate::source::Sources;
use crate::trials::Depth;
use anyhow::Result;
use itertools::Itertools;
use std::time::Instant;

pub fn mutate(arguments: MutateArguments, settings_files: SettingsFiles) -> Result<Exit> {
    let start = Instant::now();
    let MutateArguments { mutating, common } = arguments;
    if mutating.list_operators {
        console::results(&operator_table())?;
        return Ok(Exit::Done);
    }
    let session = Session::open(common.cargo, common.measuring, &common.reporting, settings_files)?;
    session.reports.check_kind(Kind::Mutation)?;
    let workspace = &session.project.workspace;
    let sources = Sources::of(workspace);
    let plan = Plan::new(&session, &sources, &mutating, Depth::FirstKiller, start)?;
    if mutating.list {
        let run = plan.skip_all(SkipReason::OnlyListed);
        for warning in &run.warnings {
            console::warning(warning);
        }
        let listing = terminal::list(&run, |index| plan.would_try(index));
        reporting::present_listing(&session.reports, &run, &listing)?;
        return Ok(Exit::Done);
    }

    let _lock = session.start_run()?;
    let mut run = plan.execute()?;
    let survivors = plan.survivors(&run);
    let may_have_context_gaps = survivors.may_have_context_gaps(measure::features(&session));
    if mutating.time_budget.is_none() && !run.interrupted && may_have_context_gaps {
        console::status("Measuring", "coverage, for the context gaps of the survivors");
        match measure::measure(&session, &sources) {
            Ok(coverage) => survivors.add_context_gaps(&mut run, &coverage),
            Err(error) => console::warning(format_args!("the survivors' context gaps are not shown: {error:#}")),
        }
    }
    saved::save(&run, workspace)?;
    reporting::present(&session.reports, &run)
}

/// The output of `--list-operators`.
fn operator_table() -> String {
    operators::all()
        .map(|operator| format!("{:<12} {:<14} {}\n", operator.name, operator.preset.name(), operator.description))
        .join("")
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_operator_is_listed_with_its_smallest_preset() {
        let table = super::operator_table();
        assert_eq!(table.lines().count(), super::operators::all().count());
        assert!(table.lines().any(|line| line.starts_with("body         cargo-mutants  ")), "{table}");
    }
}
