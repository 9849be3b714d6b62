//! "What to test next".

use super::layout::{self, WIDTH, clipped, harmless, listed, painted};
use crate::console::{BOLD, DIM, count};
use crate::criteria::{Coverage, Goal};
use crate::report::leads::{self, Lead, Topic};
use crate::report::standings::{Standing, Standings};
use crate::report::wording;
use crate::run::{ContextKind, Run};
use itertools::Itertools;
use std::cmp::Reverse;

const MOST_GROUPS: usize = 10;
const MOST_LINES_IN_A_GROUP: usize = 8;
const INDENT: &str = "      ";

/// A group in words. Its heading is of use by itself, for when there is no room for more.
struct Group {
    heading: String,
    /// Added to the heading if no details follow.
    sample: String,
    grid: Option<Vec<String>>,
    details: Vec<String>,
}

struct Writer<'a> {
    coverage: &'a Coverage<'a>,
    run: &'a Run,
    standings: Standings,
    /// Of a line of details.
    width: usize,
}

/// With `room`, the section keeps to that many lines if it can. Without, it has every group in full.
pub fn section(coverage: &Coverage, room: Option<usize>) -> Vec<String> {
    let leads = leads::leads(coverage, room.is_none());
    if leads.is_empty() {
        return Vec::new();
    }
    let width = room.map_or(usize::MAX / 2, |_| WIDTH - INDENT.len());
    let writer = Writer { coverage, run: coverage.run, standings: Standings::of(coverage), width };
    let shown = &leads[..room.map_or(leads.len(), |_| leads.len().min(MOST_GROUPS))];
    let mut spare = room.map_or(usize::MAX, |room| room.saturating_sub(shown.len() + 2));
    let mut lines = vec![painted("What to test next", BOLD)];
    let mut is_cut = false;
    for (index, lead) in shown.iter().enumerate() {
        let Group { heading, sample, grid, mut details } = writer.group(lead);
        // While groups of context gaps are still to come, one leaves them their share.
        let to_come = shown[index + 1..].iter().filter(|lead| matches!(lead.topic, Topic::Pairings(_))).count();
        let allowed = room.map_or(usize::MAX, |_| spare.div_ceil(1 + to_come.min(2)).min(MOST_LINES_IN_A_GROUP));
        match grid {
            Some(grid) if grid.len() <= allowed => details = grid,
            _ => {
                is_cut |= details.len() > allowed;
                details.truncate(allowed);
            }
        }
        let heading = if details.is_empty() { clipped(&format!("{heading}: {sample}"), width) } else { heading };
        lines.push(format!("{:>3}. {}", index + 1, harmless(&heading)));
        spare -= details.len().min(spare);
        lines.extend(details.into_iter().map(|line| format!("{INDENT}{line}")));
    }
    match leads.len() - shown.len() {
        0 if !is_cut => {}
        0 => lines.push(painted("     --all-gaps shows the rest.", DIM)),
        hidden => lines.push(painted(&format!("     {}; --all-gaps shows them.", count(hidden, "more group")), DIM)),
    }
    lines
}

impl Writer<'_> {
    fn group(&self, lead: &Lead) -> Group {
        match lead.topic {
            Topic::Pairings(kind) => self.pairings(lead, kind),
            Topic::Functions => self.functions(lead),
            Topic::PathsInContext(_) | Topic::Paths => self.paths(lead),
        }
    }

    fn names(&self, gaps: &[&Goal]) -> Vec<&str> {
        gaps.iter().map(|goal| self.run[self.coverage.function_of(goal)].own_name()).collect()
    }

    fn pairings(&self, lead: &Lead, kind: ContextKind) -> Group {
        let (coverage, run, tallies) = (self.coverage, self.run, lead.tallies(self.coverage, kind));
        let (heading, contexts) = (lead.heading(coverage), tallies.keys().copied().collect_vec());
        let by_context = lead
            .gaps
            .iter()
            .copied()
            .into_group_map_by(|goal| goal.context)
            .into_iter()
            .filter_map(|(context, gaps)| Some((context?, gaps)));
        let by_context = by_context.sorted_by_key(|(context, gaps)| (Reverse(gaps.len()), *context)).collect_vec();

        let (worst, worst_gaps) = &by_context[0];
        let details = by_context.iter().map(|(context, gaps)| {
            let (missed, total) = (tallies[context].total - tallies[context].covered, tallies[context].total);
            let place = run.location(run[*context].place.unwrap_or(run[gaps[0].site].place));
            // The rest ran nowhere, which other groups say.
            let part =
                if gaps.len() < missed { format!(", {} of which ran elsewhere", gaps.len()) } else { String::new() };
            let start = format!("`{}` never ran {missed} of {total}{part}: ", run[*context].name);
            let names = listed(&self.names(gaps), self.width.saturating_sub(start.len() + place.len() + 2));
            format!("{}  {}", harmless(&(start + &names)), painted(&place, DIM))
        });
        let functions = lead.gaps.iter().map(|goal| coverage.function_of(goal)).unique().collect_vec();
        // Where a branch may be impossible in a state, "partly" would send the reader after nothing.
        let mut rows = self.standings.rows(coverage, &functions, &contexts);
        for cell in rows
            .iter_mut()
            .skip(1)
            .flat_map(|row| &mut row[1..])
            .filter(|cell| kind == ContextKind::State && cell.0 == "partly")
        {
            *cell = Standing::cell(Some(Standing::Covered));
        }
        let grid = (layout::table_width(&rows) + INDENT.len() <= WIDTH).then(|| layout::table(&rows));
        let sample = format!("{} {}", listed(&self.names(worst_gaps), 30), wording::in_context(run, *worst));
        Group { heading, sample, grid, details: details.collect() }
    }

    fn functions(&self, lead: &Lead) -> Group {
        let heading = lead.heading(self.coverage);
        let place = |goal: &Goal| self.run.location(self.run[goal.site].place);
        let first = place(lead.gaps[0]);
        let sample = format!(
            "{}  {first}",
            listed(&self.names(&lead.gaps), (WIDTH - INDENT.len()).saturating_sub(heading.len() + first.len() + 4))
        );
        let rows = lead
            .gaps
            .iter()
            .zip(self.names(&lead.gaps))
            .map(|(goal, name)| vec![name.into(), layout::Cell(place(goal), DIM)]);
        // The short report's lines are better spent on gaps that need explaining.
        let details = if self.width < WIDTH { Vec::new() } else { layout::table(&rows.collect_vec()) };
        Group { heading, sample, grid: None, details }
    }

    fn paths(&self, lead: &Lead) -> Group {
        let (run, heading) = (self.run, lead.heading(self.coverage));
        let details = lead.gaps.iter().map(|goal| {
            let place = run[goal.site].place;
            let (location, sentence) =
                (run.location(place), format!("{}: {}", wording::gap(run, goal), wording::code_at(run, place)));
            format!(
                "{}  {}",
                harmless(&clipped(&sentence, self.width.saturating_sub(location.len() + 2))),
                painted(&location, DIM)
            )
        });
        let sample = format!("the first at {}", run.location(run[lead.gaps[0].site].place));
        Group { heading, sample, grid: None, details: details.collect() }
    }
}
