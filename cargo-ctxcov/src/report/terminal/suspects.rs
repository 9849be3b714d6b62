//! The output of `locate`: the code that is most likely to have made the tests fail.

use super::layout::{self, Cell, truncate};
use crate::analysis::locate::Suspect;
use crate::console::{BOLD, DIM, count};
use crate::report::detail::Detail;
use crate::report::wording;
use crate::run::Run;
use itertools::Itertools;

const MAX_SUSPECTS: usize = 10;
const CODE_WIDTH: usize = 40;

/// `suspects` has the highest score first.
pub fn suspects(run: &Run, suspects: &[Suspect], detail: Detail) -> String {
    let failed = run.tests.iter().filter(|test| test.outcome.is_failure()).count();
    if failed == 0 {
        return "No test failed in this run, so there is no fault to locate.\n".to_owned();
    }
    if suspects.is_empty() {
        return format!("{} failed without running any measured code.\n", count(failed, "test"));
    }
    let max_shown = detail.limit(MAX_SUSPECTS);
    let rows = suspects.iter().take(max_shown).map(|suspect| {
        // Suspects with the same score share a rank.
        let rank = 1 + suspects.partition_point(|other| other.score > suspect.score);
        row(run, suspect, rank)
    });
    let mut lines = layout::table(&rows.collect_vec());
    lines.extend(layout::left_out_line(suspects.len(), max_shown));
    let title = format!("Suspects for {}, by Ochiai's score", count(failed, "failing test"));
    layout::join_sections([layout::section(&title, lines)])
}

fn row(run: &Run, suspect: &Suspect, rank: usize) -> Vec<Cell> {
    let site = &run[suspect.site];
    let mut name = format!("`{}`", run.function_name(site.function, suspect.context));
    if let Some(context) = suspect.context {
        name += &format!(" {}", wording::in_context(run, context));
    }
    let code = truncate(wording::code_at(run, site.place), CODE_WIDTH);
    vec![
        format!("{rank:>2}.").into(),
        format!("{:.2}", suspect.score).into(),
        Cell::styled(name, BOLD),
        format!("{} failed, {} passed", suspect.failed, suspect.passed).into(),
        Cell::styled(format!("{}  {code}", run.location(site.place)), DIM),
    ]
}
