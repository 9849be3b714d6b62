//! `cargo ctxcov mutate`: builds every mutant at once, and runs the tests that reach each.

mod campaign;
mod choice;
mod inputs;
mod plan;
mod recheck;
mod record;
mod verify;

pub use crate::trials::Depth;
pub use plan::{Plan, RED_SUITE};

use super::measure;
use super::present::keep;
use super::session::Session;
use crate::cli::MutateArguments;
use crate::console;
use crate::exit::Exit;
use crate::mutants::operators;
use crate::report::terminal;
use crate::run::Kind;
use crate::source::Sources;
use anyhow::Result;
use itertools::Itertools;
use std::time::Instant;

pub fn mutate(MutateArguments { mutating, common }: MutateArguments, reads_settings: bool) -> Result<Exit> {
    let start = Instant::now();
    if mutating.list_operators {
        console::results(
            &operators::all()
                .map(|operator| format!("{:<12} {:<14} {}\n", operator.name, operator.tier.preset(), operator.meaning))
                .join(""),
        )?;
        return Ok(Exit::Done);
    }
    let session = Session::open(common.cargo, common.measuring, &common.reporting, reads_settings)?;
    session.presentation.check_kind(Kind::Mutation)?;
    let workspace = &session.project.workspace;
    let sources = Sources::of(workspace);
    let plan = Plan::new(&session, &sources, &mutating, Depth::FirstKiller, start)?;
    if mutating.list {
        let run = plan.leave_untried("it was only listed");
        run.warnings.iter().for_each(console::warning);
        session.presentation.list(&run, &terminal::list(&run, |index| plan.choice.verdicts[index].is_none()))?;
        return Ok(Exit::Done);
    }

    let _lock = session.start_run()?;
    let mut run = plan.carry_out()?;
    if mutating.time_budget.is_none() && !run.interrupted && plan.may_have_context_gaps(&run) {
        console::status("Measuring", "coverage, for the context gaps of the survivors");
        match measure::measure(&session, &sources) {
            Ok(coverage) => plan.add_context_gaps(&mut run, &coverage),
            Err(error) => console::warning(format_args!("the survivors' context gaps are not shown: {error:#}")),
        }
    }
    keep(&run, workspace)?;
    session.presentation.present(&run)
}
