//! The grid that `explain` draws: a row for each site, a column for each context, and the covering tests in each cell.

use crate::console::{BOLD, DIM, GOOD, count};
use crate::criteria::{Coverage, Criterion, Goal};
use crate::report::detail::Detail;
use crate::report::pairing_coverage::PairingCoverage;
use crate::report::terminal::grid::cell as pairing_cell;
use crate::report::terminal::layout::{self, Cell, Section, WIDTH, escape, name_list, paint, truncate};
use crate::report::terminal::threads::is_spawned_thread;
use crate::report::wording;
use crate::run::{Context, ContextId, ContextKind, FunctionId, Run, SiteId, SiteKind, Test};
use itertools::Itertools;
use std::collections::{BTreeSet, HashMap, HashSet};

const CODE_WIDTH: usize = 36;
/// The room for test names in a line of the legend.
const LEGEND_WIDTH: usize = WIDTH - 10;

/// A site in one context or, with `None`, in any.
type SiteInContext = (SiteId, Option<ContextId>);

struct Row {
    site: SiteId,
    label: String,
}

struct Column {
    /// `None` for the first column, which stands for any context.
    context: Option<ContextId>,
    heading: Cell,
}

pub struct GridWriter<'a> {
    coverage: &'a Coverage<'a>,
    run: &'a Run,
    detail: Detail,
    counted_tests: Vec<&'a Test>,
    goals: HashSet<SiteInContext>,
}

impl<'a> GridWriter<'a> {
    pub fn new(coverage: &'a Coverage<'a>, detail: Detail) -> Self {
        let run = coverage.run;
        let goals = coverage.goals.iter().map(|goal| (goal.site, goal.context)).collect();
        Self { coverage, run, detail, counted_tests: run.counted_tests().collect(), goals }
    }

    /// A grid of `functions` by the contexts that `is_wanted` accepts. `None` if it would have no rows.
    pub fn of_functions(
        &self,
        title: String,
        functions: impl Iterator<Item = FunctionId>,
        is_wanted: impl Fn(&Context) -> bool,
    ) -> Option<Section> {
        let run = self.run;
        let row = |function| {
            let entry = self.coverage.sites_of(function).iter().find(|site| run[**site].kind == SiteKind::Function)?;
            Some(Row { site: *entry, label: run[function].name.clone() })
        };
        let rows = functions.filter_map(row).collect_vec();
        (!rows.is_empty()).then(|| self.grid(title, &rows, is_wanted))
    }

    /// A grid with a row for each of these sites of `function`.
    pub fn of_sites(&self, function: FunctionId, sites: &[SiteId]) -> Section {
        let run = self.run;
        let function = &run[function];
        let has_row = |site: &SiteId| match run[*site].kind {
            // The start of a flow is a column, not a row. The end of a flow has a row only if a value can reach it.
            SiteKind::Constructor | SiteKind::Closure => false,
            SiteKind::Receiver | SiteKind::Application => {
                function.pairings.iter().any(|pairing| self.goals.contains(&(*site, Some(pairing.context))))
            }
            _ => true,
        };
        let row = |site: SiteId| {
            let place = run[site].place;
            let kind = run[site].kind.name().replace('_', " ");
            let code = truncate(wording::code_at(run, place), CODE_WIDTH);
            Row { site, label: format!("{:>4}  {kind:<12} {code}", place.line) }
        };
        let rows = sites.iter().copied().filter(has_row).map(row).collect_vec();
        let name = paint(&format!("`{}`", function.name), BOLD);
        let title = format!("{name}  {}", paint(&run.location(function.place), DIM));
        let mut section = self.grid(title, &rows, |_| true);
        let mcdc_gaps =
            self.coverage.gaps().filter(|gap| gap.criterion == Criterion::Mcdc && sites.contains(&gap.site));
        let describe =
            |gap: &Goal| format!("mcdc, line {}: {}", run[gap.site].place.line, wording::gap(self.coverage, gap));
        section.extend(layout::indent(mcdc_gaps.map(|gap| escape(&describe(gap)))));
        section
    }

    /// Draws a grid and its legend. In a cell such as "2 tests [1]", `[1]` is the legend's line that names the tests.
    fn grid(&self, title: String, rows: &[Row], is_wanted: impl Fn(&Context) -> bool) -> Section {
        let columns = self.columns(rows, is_wanted);
        let covering_tests = self.covering_tests(rows);
        let mut legend = Legend::default();

        let mut header = vec![Cell::default()];
        header.extend(columns.iter().map(|column| column.heading.clone()));
        let mut table = vec![header];
        for row in rows {
            let mut cells = vec![Cell::from(&row.label)];
            for column in &columns {
                cells.push(match covering_tests.get(&(row.site, column.context)) {
                    Some(tests) => {
                        Cell::styled(format!("{} [{}]", count(tests.len(), "test"), legend.number(tests)), GOOD)
                    }
                    None => self.uncovered_cell(row.site, column.context),
                });
            }
            table.push(cells);
        }

        let mut lines = layout::wrapped_table(&table);
        for (number, tests) in (1..).zip(legend.test_sets) {
            let names = tests.iter().map(|test| &self.counted_tests[*test].name).collect_vec();
            lines.push(escape(&format!("[{number}] {}", name_list(&names, self.detail.limit(LEGEND_WIDTH)))));
        }
        let mut section = vec![title];
        section.extend(layout::indent(lines).map(|line| line.trim_end().to_owned()));
        section
    }

    /// The contexts that the rows' functions are paired with or ran in.
    fn columns(&self, rows: &[Row], is_wanted: impl Fn(&Context) -> bool) -> Vec<Column> {
        let run = self.run;
        let functions = rows.iter().map(|row| run[row.site].function).unique().collect_vec();
        let pairings = functions.iter().flat_map(|function| &run[*function].pairings);
        let paired: BTreeSet<_> = pairings.map(|pairing| pairing.context).collect();
        let seen: BTreeSet<_> = functions.iter().flat_map(|function| self.coverage.reach.seen(*function)).collect();
        let has_spawned_threads = seen.iter().any(|context| is_spawned_thread(&run[*context]));

        let mut columns = vec![Column { context: None, heading: Cell::styled("any", BOLD) }];
        for &id in paired.union(&seen).sorted_by_key(|context| run[**context].kind) {
            let context = &run[id];
            let is_paired = paired.contains(&id);
            let has_goals = rows.iter().any(|row| self.goals.contains(&(row.site, Some(id))));
            let is_informative = match context.kind {
                // If only the test's own thread ran the code, its column would repeat "any".
                ContextKind::Thread => is_paired || has_spawned_threads,
                ContextKind::Constructor | ContextKind::Closure => has_goals,
                _ => true,
            };
            if !is_informative || !is_wanted(context) {
                continue;
            }
            let heading = if has_goals || is_paired {
                Cell::styled(&context.name, BOLD)
            } else {
                Cell::styled(format!("{} (not counted)", context.name), DIM)
            };
            columns.push(Column { context: Some(id), heading });
        }
        columns
    }

    /// The tests that ran each row's site, in any context and in each, as indices into `counted_tests`.
    fn covering_tests(&self, rows: &[Row]) -> HashMap<SiteInContext, Vec<usize>> {
        let sites: HashSet<_> = rows.iter().map(|row| row.site).collect();
        let mut covering = HashMap::<_, Vec<_>>::new();
        for (index, test) in self.counted_tests.iter().enumerate() {
            for pair in test.pairs().filter(|(site, _)| sites.contains(site)) {
                let tests = covering.entry(pair).or_default();
                if tests.last() != Some(&index) {
                    tests.push(index);
                }
            }
        }
        covering
    }

    /// Says why no test ran a site in a context: it is a gap, it is exempt, or the context does not apply.
    fn uncovered_cell(&self, site: SiteId, context: Option<ContextId>) -> Cell {
        if self.goals.contains(&(site, context)) {
            return pairing_cell(Some(PairingCoverage::Missed));
        }
        let function = &self.run[self.run[site].function];
        let pairing = context.and_then(|context| function.pairing(context));
        if pairing.is_some_and(|pairing| pairing.impossible.contains(&site)) {
            return pairing_cell(Some(PairingCoverage::Impossible));
        }
        pairing_cell(pairing.and_then(|pairing| PairingCoverage::of_exempt(pairing.status)))
    }
}

/// The distinct sets of tests in a grid, in the order in which they first appear.
#[derive(Default)]
struct Legend<'a> {
    test_sets: Vec<&'a [usize]>,
}

impl<'a> Legend<'a> {
    /// The legend's number for this set of tests, counting from 1. Adds the set if it is new.
    fn number(&mut self, tests: &'a [usize]) -> usize {
        if let Some(index) = self.test_sets.iter().position(|known| *known == tests) {
            return index + 1;
        }
        self.test_sets.push(tests);
        self.test_sets.len()
    }
}
