//! Chooses the targets of a hunt, and for each a few of the tests that have an object for it.

use super::catalog::{Catalog, RunPairing, Target};
use crate::criteria::{Coverage, Criterion, Plain};
use crate::files;
use crate::run::{ContextKind, Outcome, Run, Shard, SiteId, Status};
use ctxcov_protocol::hunt::{Orders, Pairing, PassedArguments};
use itertools::Itertools;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

const MAX_TESTS_FOR_AN_IMPL: usize = 12;
const MAX_TESTS_FOR_A_PAIRING: usize = 3;
const MAX_PASSED_ARGUMENTS: usize = 4;
/// A test that takes longer than this is run again only if too few others have the object.
const SLOW_TEST_SECONDS: f64 = 2.0;

pub struct Narrowing<'a> {
    /// Its scope has the packages, paths and diff that the user asked for.
    pub coverage: &'a Coverage<'a>,
    pub shard: Option<Shard>,
}

#[derive(Default)]
pub struct Selection {
    /// Indices into the run's `standard_impls`.
    pub impls: BTreeSet<usize>,
    /// The state and implementor pairings that no test ran.
    pub gaps: BTreeSet<RunPairing>,
    /// The pairings that tests ran, of the functions that have gaps. A call in a gap is compared with these.
    pub controls: BTreeSet<RunPairing>,
    /// The pairings whose implementor has its own version of the method.
    pub overridden: BTreeSet<RunPairing>,
    /// By the index of the test that is to follow them.
    pub orders: BTreeMap<usize, Orders>,
}

impl Selection {
    pub fn new(catalog: &Catalog, narrowing: &Narrowing) -> Self {
        let run = narrowing.coverage.run;
        let mut selection = Self { impls: narrowing.impls(catalog), ..Self::default() };
        selection.add_pairings(narrowing);

        // The impls of one type mostly have the same tests, so the choice among those is made once.
        let mut choices = HashMap::new();
        for (target, tests) in &catalog.tests {
            let max_tests = match target {
                Target::Impl(id) if selection.impls.contains(&catalog.impls[id].index) => MAX_TESTS_FOR_AN_IMPL,
                Target::Pairing(pairing) if selection.has_pairing(catalog.pairings[pairing]) => MAX_TESTS_FOR_A_PAIRING,
                _ => continue,
            };
            for test in choices.entry((tests, max_tests)).or_insert_with(|| choose_tests(run, tests, max_tests)).iter()
            {
                let orders = selection.orders.entry(*test).or_default();
                match *target {
                    Target::Impl(id) => orders.impls.push(id),
                    Target::Pairing(pairing) => {
                        orders.pairings.push(pairing);
                        orders
                            .overridden
                            .extend(selection.overridden.contains(&catalog.pairings[&pairing]).then_some(pairing));
                    }
                }
            }
        }
        for orders in selection.orders.values_mut() {
            orders.passed_arguments = passed_arguments(&orders.pairings, catalog);
        }
        selection
    }

    fn has_pairing(&self, pairing: RunPairing) -> bool {
        [&self.gaps, &self.controls, &self.overridden].iter().any(|pairings| pairings.contains(&pairing))
    }

    fn add_pairings(&mut self, narrowing: &Narrowing) {
        let coverage = narrowing.coverage;
        let run = coverage.run;
        let is_of_objects = |criterion| {
            matches!(criterion, Criterion::Context(ContextKind::State | ContextKind::Implementor, Plain::Function))
        };
        for gap in coverage.gaps().filter(|gap| is_of_objects(gap.criterion)) {
            let function = coverage.function_of(gap);
            if let Some(context) = gap.context.filter(|_| narrowing.is_in_shard(&run[function].path)) {
                self.gaps.insert((function, context));
                self.controls.extend(coverage.reach.seen(function).map(|context| (function, context)));
            }
        }
        for function in run.function_ids().filter(|function| narrowing.is_in_shard(&run[*function].path)) {
            for pairing in run[function].pairings.iter().filter(|pairing| pairing.status == Status::Overridden) {
                if coverage.includes(std::iter::once(run[function].place).chain(run[pairing.context].place)) {
                    self.overridden.insert((function, pairing.context));
                }
            }
        }
    }
}

impl Narrowing<'_> {
    /// A law involves several of a type's impls, so they are all tried if one of them is in the scope.
    fn impls(&self, catalog: &Catalog) -> BTreeSet<usize> {
        let all = &self.coverage.run.standard_impls;
        let in_scope = all.iter().enumerate().filter(|(index, each)| {
            self.coverage.includes_with_origins([each.place, each.type_place].into_iter(), &catalog.origins_of(*index))
        });
        let types: HashSet<_> = in_scope.map(|(_, each)| each.type_name()).collect();
        let is_chosen = |name| types.contains(name) && self.is_in_shard(name);
        all.iter().positions(|each| is_chosen(each.type_name())).collect()
    }

    fn is_in_shard(&self, name: &str) -> bool {
        self.shard.is_none_or(|shard| files::digest(name) % shard.count as u64 + 1 == shard.index as u64)
    }
}

/// Each test gets the same ones for a method, so that its calls can be compared with those of another test.
fn passed_arguments(pairings: &[Pairing], catalog: &Catalog) -> Vec<PassedArguments> {
    let mut all = Vec::new();
    for pairing in pairings.iter().unique_by(|pairing| pairing.method) {
        let (function, _) = catalog.pairings[pairing];
        let passed = catalog.passed_arguments.get(&function).into_iter().flatten().take(MAX_PASSED_ARGUMENTS);
        all.extend(passed.map(|values| PassedArguments { method: pairing.method, values: values.clone() }));
    }
    all
}

/// First the tests that each add the most new code, since their objects are likeliest to differ. Then an even spread.
fn choose_tests(run: &Run, tests: &[usize], max_tests: usize) -> Vec<usize> {
    let mut candidates = tests.iter().copied().filter(|test| run.tests[*test].outcome == Outcome::Passed).collect_vec();
    let is_quick = |test: &usize| run.tests[*test].seconds < SLOW_TEST_SECONDS;
    if candidates.iter().filter(|test| is_quick(test)).count() >= MAX_TESTS_FOR_A_PAIRING {
        candidates.retain(is_quick);
    }
    if candidates.len() <= max_tests {
        return candidates;
    }

    let sites_of = |test: usize| run.tests[test].hits.iter().flat_map(|hits| &hits.sites);
    let mut covered = HashSet::<SiteId>::new();
    let mut chosen = Vec::new();
    while chosen.len() < max_tests {
        let gains = candidates.iter().map(|test| sites_of(*test).filter(|site| !covered.contains(site)).count());
        let best = gains.enumerate().filter(|(_, gain)| *gain > 0).min_by_key(|(_, gain)| std::cmp::Reverse(*gain));
        let Some((index, _)) = best else { break };
        covered.extend(sites_of(candidates[index]));
        chosen.push(candidates.remove(index));
    }
    let missing = max_tests - chosen.len();
    chosen.extend((0..missing).map(|number| candidates[number * candidates.len() / missing]));
    chosen
}
