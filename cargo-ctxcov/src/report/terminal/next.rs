//! The section "What to test next": a numbered entry for each suggestion.

use super::grid;
use super::layout::{self, Cell, Section, WIDTH, escape, name_list, paint, truncate};
use crate::console::{BOLD, DIM, count};
use crate::criteria::{Coverage, Criterion, Figure, Goal};
use crate::report::detail::Detail;
use crate::report::pairing_coverage::{PairingCoverage, PairingTable};
use crate::report::suggestions::{self, Suggestion, Topic};
use crate::report::{headings, wording};
use crate::run::{ContextId, ContextKind, Run};
use itertools::Itertools;
use std::cmp::Reverse;

const MAX_ENTRIES: usize = 10;
const MAX_BODY_LINES: usize = 8;
const BODY_INDENT: &str = "      ";
const BODY_WIDTH: usize = WIDTH - BODY_INDENT.len();
/// The room for function names in the example of a missed pairing.
const EXAMPLE_NAMES_WIDTH: usize = 30;

/// A suggestion in words, before it is cut to fit.
struct Entry {
    heading: String,
    /// Added to the heading if there is no body.
    example: String,
    /// The preferred body, which can only be shown whole.
    grid: Option<Vec<String>>,
    /// The body that is used if there is no grid, or no room for it. It can be cut after any line.
    list: Vec<String>,
}

/// The short report keeps to `max_lines`, unless the headings alone need more. The full one ignores the limit.
pub fn section(coverage: &Coverage, detail: Detail, max_lines: usize) -> Section {
    let suggestions = suggestions::all(coverage, detail);
    if suggestions.is_empty() {
        return Vec::new();
    }
    let writer = EntryWriter { coverage, run: coverage.run, pairings: PairingTable::of(coverage), detail };
    let (shown, left_out) = suggestions.split_at(suggestions.len().min(detail.limit(MAX_ENTRIES)));
    // The title, each heading and the closing hint take a line each.
    let mut spare_lines = max_lines.saturating_sub(shown.len() + 2);
    let mut lines = vec![paint("What to test next", BOLD)];
    let mut is_cut = false;
    for (index, suggestion) in shown.iter().enumerate() {
        let Entry { heading, example, grid, mut list } = writer.entry(suggestion);
        let max_body_lines = detail.limit(share_of_lines(spare_lines, &shown[index + 1..]));
        let body = match grid {
            Some(grid) if grid.len() <= max_body_lines => grid,
            _ => {
                is_cut |= list.len() > max_body_lines;
                list.truncate(max_body_lines);
                list
            }
        };
        let heading = if body.is_empty() { writer.with_example(&heading, &example) } else { heading };
        lines.push(format!("{:>3}. {}", index + 1, escape(&heading)));
        lines.extend(body.iter().map(|line| format!("{BODY_INDENT}{line}")));
        spare_lines = spare_lines.saturating_sub(body.len());
    }
    if !left_out.is_empty() {
        lines.push(paint(&format!("     {}; --all-gaps shows them.", count(left_out.len(), "more group")), DIM));
    } else if is_cut {
        lines.push(paint("     --all-gaps shows the rest.", DIM));
    }
    lines
}

/// How many spare lines an entry's body may take. Equal shares are kept for up to two `later` entries about pairings.
fn share_of_lines(spare_lines: usize, later: &[Suggestion]) -> usize {
    let later_pairings = later.iter().filter(|suggestion| matches!(suggestion.topic, Topic::Pairings(_))).count();
    spare_lines.div_ceil(1 + later_pairings.min(2)).min(MAX_BODY_LINES)
}

struct EntryWriter<'a> {
    coverage: &'a Coverage<'a>,
    run: &'a Run,
    pairings: PairingTable,
    detail: Detail,
}

impl EntryWriter<'_> {
    /// The width of a line after its indent.
    fn width(&self) -> usize {
        self.detail.limit(BODY_WIDTH)
    }

    fn entry(&self, suggestion: &Suggestion) -> Entry {
        let heading = headings::of(self.coverage, suggestion);
        match suggestion.topic {
            Topic::Pairings(ContextKind::Expansion) if suggestion.gaps.iter().map(|gap| gap.site).all_equal() => {
                self.missed_contexts(heading, &suggestion.gaps)
            }
            Topic::Pairings(kind) => self.missed_pairings(heading, suggestion, kind),
            Topic::Functions => self.missed_functions(heading, &suggestion.gaps),
            Topic::Calls => self.missed_calls(heading, suggestion),
            Topic::Transitions => self.missed_contexts(heading, &suggestion.gaps),
            Topic::PathsInContext(_) | Topic::Paths | Topic::Operands => self.missed_paths(heading, &suggestion.gaps),
        }
    }

    /// The line of an entry with no body. A long heading gives way to the example, which says where to look.
    fn with_example(&self, heading: &str, example: &str) -> String {
        let room = self.width().saturating_sub(example.len() + 2);
        let heading = truncate(heading, room.max(self.width() * 2 / 3));
        truncate(&format!("{heading}: {example}"), self.width())
    }

    fn function_names(&self, gaps: &[&Goal]) -> Vec<&str> {
        gaps.iter().map(|gap| self.run[self.coverage.function_of(gap)].own_name()).collect()
    }

    fn location(&self, gap: &Goal) -> String {
        self.run.location(self.run[gap.site].place)
    }

    /// Ends a line of a body with a location, and cuts its text to fit.
    fn located(&self, text: &str, location: &str) -> String {
        let text = truncate(text, self.width().saturating_sub(location.len() + 2));
        format!("{}  {}", escape(&text), paint(location, DIM))
    }

    /// The short report has one line of reasons. The full one adds the states of each method.
    fn missed_calls(&self, heading: String, suggestion: &Suggestion) -> Entry {
        let location = self.location(suggestion.gaps[0]);
        let mut list = vec![self.located(&headings::reasons(self.coverage, suggestion), &location)];
        if self.detail == Detail::Full {
            for (_, gaps) in &suggestion.all_gaps().chunk_by(|gap| gap.site) {
                let gaps = gaps.collect_vec();
                let states = gaps.iter().filter_map(|gap| Some(&self.run[gap.context?].name)).join(", ");
                list.push(
                    self.located(&format!("{}: {states}", self.function_names(&gaps)[0]), &self.location(gaps[0])),
                );
            }
        }
        Entry { heading, example: location, grid: None, list }
    }

    /// For gaps that differ only in their context.
    fn missed_contexts(&self, heading: String, gaps: &[&Goal]) -> Entry {
        let names = gaps.iter().filter_map(|gap| Some(&self.run[gap.context?].name)).collect_vec();
        let location = self.location(gaps[0]);
        let list = vec![self.located(&name_list(&names, self.width().saturating_sub(location.len() + 2)), &location)];
        Entry { heading, example: name_list(&names, EXAMPLE_NAMES_WIDTH), grid: None, list }
    }

    fn missed_pairings(&self, heading: String, suggestion: &Suggestion, kind: ContextKind) -> Entry {
        let figures = suggestion.function_figures(self.coverage, kind);
        let by_context = suggestion.gaps.iter().filter_map(|gap| Some((gap.context?, *gap))).into_group_map();
        let worst_first =
            by_context.into_iter().sorted_by_key(|(context, gaps)| (Reverse(gaps.len()), *context)).collect_vec();
        let list = worst_first.iter().map(|(context, gaps)| self.context_line(*context, figures[context], gaps));

        let (worst_context, worst_gaps) = &worst_first[0];
        let names = name_list(&self.function_names(worst_gaps), EXAMPLE_NAMES_WIDTH);
        let example = format!("{names} {}", wording::in_context(self.run, *worst_context));
        let grid = self.grid(&suggestion.gaps, &figures.keys().copied().collect_vec(), kind);
        Entry { heading, example, grid, list: list.collect() }
    }

    /// Such as "`Full` never ran 2 of 5: push, grow". `figure` counts the functions that ran in `context`.
    fn context_line(&self, context: ContextId, figure: Figure, gaps: &[&Goal]) -> String {
        let run = self.run;
        let missed = figure.total - figure.covered;
        let mut start = format!("`{}` never ran {missed} of {}", run[context].name, figure.total);
        // A function that ran in no context at all is not among `gaps`: another entry names it.
        if gaps.len() < missed {
            start += &format!(", {} of which ran elsewhere", gaps.len());
        }
        start += ": ";
        let location = run.location(run[context].place.unwrap_or(run[gaps[0].site].place));
        let names_width = self.width().saturating_sub(start.len() + location.len() + 2);
        let names = name_list(&self.function_names(gaps), names_width);
        format!("{}  {}", escape(&(start + &names)), paint(&location, DIM))
    }

    /// A grid with a row for each function in `gaps`, and a column for each of `contexts`. `None` if it is too wide.
    fn grid(&self, gaps: &[&Goal], contexts: &[ContextId], kind: ContextKind) -> Option<Vec<String>> {
        let functions = gaps.iter().map(|gap| self.coverage.function_of(gap)).unique().collect_vec();
        let coverage_of = |function, context| match self.pairings.get(function, context) {
            // The missed branch may be impossible in that state, and "partly" would ask for a test that cannot exist.
            Some(PairingCoverage::Partly) if kind == ContextKind::State => Some(PairingCoverage::Covered),
            other => other,
        };
        let rows = grid::rows(self.run, &functions, contexts, coverage_of);
        (layout::table_width(&rows) <= BODY_WIDTH).then(|| layout::table(&rows))
    }

    fn missed_functions(&self, heading: String, gaps: &[&Goal]) -> Entry {
        let names = self.function_names(gaps);
        let first_location = self.location(gaps[0]);
        let names_width = BODY_WIDTH.saturating_sub(heading.len() + first_location.len() + 4);
        let example = format!("{}  {first_location}", name_list(&names, names_width));
        let list = match self.detail {
            // The short report saves its lines for gaps that need explaining.
            Detail::Short => Vec::new(),
            Detail::Full => {
                let row = |(name, gap): (&str, &&Goal)| vec![name.into(), Cell::styled(self.location(gap), DIM)];
                layout::table(&names.into_iter().zip(gaps).map(row).collect_vec())
            }
        };
        Entry { heading, example, grid: None, list }
    }

    fn missed_paths(&self, heading: String, gaps: &[&Goal]) -> Entry {
        let run = self.run;
        let list = gaps.iter().map(|gap| {
            let sentence = wording::gap(self.coverage, gap);
            let location = self.location(gap);
            // The values that close a gap of MC/DC are of no use unless they are all there, so they are never cut.
            if gap.criterion == Criterion::Mcdc {
                return format!("{}  {}", escape(&sentence), paint(&location, DIM));
            }
            self.located(&format!("{sentence}: {}", wording::code_at(run, run[gap.site].place)), &location)
        });
        let example = format!("the first at {}", self.location(gaps[0]));
        Entry { heading, example, grid: None, list: list.collect() }
    }
}
