//! `locate`.

use super::layout::{self, Cell, clipped, painted};
use crate::analysis::locate::Suspect;
use crate::console::{BOLD, DIM, count};
use crate::report::wording;
use crate::run::Run;
use itertools::Itertools;

const MOST_LISTED: usize = 10;

pub fn suspects(run: &Run, suspects: &[Suspect], everything: bool) -> String {
    let failed = run.tests.iter().filter(|test| test.outcome.is_failure()).count();
    if failed == 0 {
        return "No test failed in this run, so there is no fault to locate.\n".to_owned();
    } else if suspects.is_empty() {
        return format!("{} failed without running any measured code.\n", count(failed, "test"));
    }
    let shown = &suspects[..if everything { suspects.len() } else { suspects.len().min(MOST_LISTED) }];
    let rows = shown.iter().map(|suspect| {
        let site = &run[suspect.site];
        let context = suspect.context.map(|context| format!(" {}", wording::in_context(run, context)));
        // Equals share a rank.
        let rank = 1 + suspects.partition_point(|other| other.score > suspect.score);
        vec![
            format!("{rank:>2}.").into(),
            format!("{:.2}", suspect.score).into(),
            Cell(
                format!("`{}`{}", run.function_name(site.function, suspect.context), context.unwrap_or_default()),
                BOLD,
            ),
            format!("{} failed, {} passed", suspect.failed, suspect.passed).into(),
            Cell(format!("{}  {}", run.location(site.place), clipped(wording::code_at(run, site.place), 40)), DIM),
        ]
    });
    let rest = (shown.len() < suspects.len())
        .then(|| painted(&format!("{} more; --all-gaps lists them.", suspects.len() - shown.len()), DIM));
    let title = format!("Suspects for {}, by Ochiai's score", count(failed, "failing test"));
    layout::section(&title, layout::table(&rows.collect_vec()).into_iter().chain(rest)).join("\n") + "\n"
}
