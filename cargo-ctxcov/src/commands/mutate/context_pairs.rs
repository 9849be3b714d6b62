//! Pairs each mutant with the contexts of its function, and finds the tests that reach it in each.

use crate::build::switching::Numbers;
use crate::commands::measure::Measurement;
use crate::mutants::Mutant;
use crate::run::{ContextId, FileId, FunctionId, FunctionsByPlace, Pairing, Place, SiteId, Status};
use crate::source::Sources;
use crate::testing::Outcome;
use crate::trials::{MutantStatus, MutantVerdict};
use crate::workspace::Workspace;
use ctxcov_runtime::map::{ContextFilter, Fact};
use itertools::Itertools;
use std::collections::HashMap;

/// One mutant in one context.
pub struct ContextPair {
    /// The mutant's index.
    pub mutant: usize,
    pub context: ContextId,
    /// The number that switches the mutant on.
    pub number: Option<u32>,
    /// `None` if the runtime cannot tell the context from the function's others.
    pub filter: Option<ContextFilter>,
    /// The passing tests that reach the mutant in the context.
    pub reaching: Vec<usize>,
}

impl ContextPair {
    /// The verdict of a pair that needs no test, or cannot be tried.
    pub fn known_verdict(&self) -> Option<MutantVerdict> {
        let skipped = |reason| Some(MutantVerdict::untried(MutantStatus::Skipped, reason));
        match (self.number, self.filter) {
            (None, _) => skipped("it needs a build of its own, which cannot tell contexts apart"),
            (_, None) => skipped("the context is not known where the mutant is, as in a closure for a state"),
            _ => None,
        }
    }
}

/// That a test reached a switch in a call with these contexts.
struct Visit<'a> {
    test: usize,
    implementor: u64,
    /// From the last text to the first.
    state_texts: Vec<&'a str>,
}

pub struct PairFinder<'a> {
    measurement: &'a Measurement<'a>,
    sources: &'a Sources,
    /// The id that each source file has in the measured run.
    files: Vec<Option<FileId>>,
    functions: FunctionsByPlace,
    sites: HashMap<FunctionId, Vec<SiteId>>,
    /// By the number of the switch.
    visits: HashMap<u64, Vec<Visit<'a>>>,
}

impl<'a> PairFinder<'a> {
    pub fn new(measurement: &'a Measurement<'a>, sources: &'a Sources, workspace: &Workspace) -> Self {
        let run = &measurement.run;
        let ids_by_path: HashMap<_, _> =
            run.files.iter().map(|file| file.path.as_str()).zip((0..).map(FileId)).collect();
        let files = sources.files.iter().map(|file| ids_by_path.get(workspace.relative(&file.path).as_str()).copied());
        let mut visits: HashMap<_, Vec<_>> = HashMap::new();
        let passed = measurement.results.iter().enumerate().filter(|(_, result)| result.outcome == Outcome::Passed);
        for (test, result) in passed {
            for &(fact, [switch, id]) in &result.hits.facts {
                let (implementor, state_texts) = match fact {
                    Fact::SwitchForImplementor => (id, Vec::new()),
                    Fact::SwitchInState => (0, result.hits.list_of_texts(id).into_iter().rev().collect()),
                    _ => continue,
                };
                visits.entry(switch).or_default().push(Visit { test, implementor, state_texts });
            }
        }
        let sites = run.site_ids().into_group_map_by(|site| run[*site].function);
        Self { measurement, sources, files: files.collect(), functions: run.functions_by_place(), sites, visits }
    }

    /// A pair for each implementor or state in which the mutant's code has goals.
    pub fn pairs(&self, index: usize, mutant: &Mutant, numbers: Numbers) -> Vec<ContextPair> {
        let Measurement { run, context_filters, .. } = self.measurement;
        let Some(place) = self.place_of(mutant) else { return Vec::new() };
        let Some(function) = self.functions.around(place) else { return Vec::new() };
        let required = run[function].pairings.iter().filter(|pairing| pairing.status == Status::Required);
        let pairings =
            required.filter_map(|pairing| Some((pairing, *context_filters.get(&pairing.context)?))).collect_vec();
        // A macro may write one method for several types whose states have the same names.
        let filter_counts = pairings.iter().counts_by(|(_, filter)| *filter);
        let visits = numbers.own.and(numbers.reached_at).and_then(|switch| self.visits.get(&switch.into()));

        let pairs = pairings.iter().filter_map(|&(pairing, filter)| {
            let is_in_context = |visit: &&Visit| {
                filter.accepts(visit.implementor, visit.state_texts.iter().map(|text| text.as_bytes()))
            };
            let reaching =
                visits.into_iter().flatten().filter(is_in_context).map(|visit| visit.test).dedup().collect_vec();
            let may_run = !reaching.is_empty() || self.can_run(function, place, pairing);
            // Some test detected the mutant, and so reached it. If no context was recorded, none can be.
            let filter = Some(filter).filter(|filter| visits.is_some() && filter_counts[filter] == 1);
            may_run.then_some(ContextPair {
                mutant: index,
                context: pairing.context,
                number: numbers.own,
                filter,
                reaching,
            })
        });
        pairs.collect()
    }

    fn place_of(&self, mutant: &Mutant) -> Option<Place> {
        let start = self.sources[mutant.file].tokens.text.position(mutant.bytes.start);
        Some(Place { file: self.files[mutant.file.0]?, line: start.line, column: start.column, end_line: start.line })
    }

    /// Whether the last site that starts up to `place` has a goal in the pairing's context. The arm for `Closed` in a
    /// `match` on the state has none in `Open`.
    fn can_run(&self, function: FunctionId, place: Place, pairing: &Pairing) -> bool {
        let run = &self.measurement.run;
        let start = |site: &&SiteId| (run[**site].place.line, run[**site].place.column);
        let earlier =
            self.sites.get(&function).into_iter().flatten().filter(|site| start(site) <= (place.line, place.column));
        let nearest = earlier.max_set_by_key(start);
        pairing.sites.as_ref().is_none_or(|possible| nearest.iter().any(|site| possible.contains(site)))
    }
}
