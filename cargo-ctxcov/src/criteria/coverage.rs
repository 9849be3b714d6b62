//! The coverage of a run within a scope: its goals, and the questions that gates and reports ask about them.

use super::criterion::{Criterion, Plain};
use super::figure::{self, Figure};
use super::goals::{self, FunctionGoals, Goal};
use super::ids::{self, SiteName};
use super::mcdc::Decisions;
use super::reach::Reach;
use super::scope::{Scope, Selection};
use crate::run::{
    ContextId, ContextKind, Finding, FunctionId, HuntTarget, InferableType, Mutant, Note, Observation, Pairing, Place,
    Run, SiteId, StandardImpl, Status, TEST_ROLE,
};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

pub struct Coverage<'a> {
    pub run: &'a Run,
    pub scope: &'a Scope,
    selection: Selection,
    /// What all counted tests ran.
    pub reach: Reach,
    pub decisions: Decisions<'a>,
    /// The sites of each function, in the order of the source.
    sites_by_function: Vec<Vec<SiteId>>,
    /// The goals in the scope, function by function in the order of the source.
    pub goals: Vec<Goal>,
    /// The figures as they are before the goals are narrowed to a diff.
    pub unnarrowed: BTreeMap<Criterion, Figure>,
    /// The names that ids are made from. They are computed on first use, since many reports show no id.
    site_names: OnceLock<Vec<SiteName>>,
}

impl<'a> Coverage<'a> {
    pub fn new(run: &'a Run, scope: &'a Scope) -> Self {
        let sites_by_function = sites_by_function(run);
        let reach = Reach::of(run, run.counted_tests());
        let decisions = Decisions::of(run, run.counted_tests());
        let mut goals = Vec::new();
        for function in functions_in_source_order(run) {
            let sites = &sites_by_function[function.index()];
            goals.extend(FunctionGoals { run, reach: &reach, decisions: &decisions, function, sites }.all());
        }

        let selection = scope.selection(run);
        goals.retain(|goal| selection.includes(goal.places(run)));
        let unnarrowed = figure::by_criterion(&goals);
        goals.retain(|goal| goal.places(run).any(|place| scope.is_in_diff(run, place)));
        Self {
            run,
            scope,
            selection,
            reach,
            decisions,
            sites_by_function,
            goals,
            unnarrowed,
            site_names: OnceLock::new(),
        }
    }

    /// All functions of the run, in the order of the source.
    pub fn functions(&self) -> Vec<FunctionId> {
        functions_in_source_order(self.run)
    }

    /// A function's sites, in the order of the source.
    pub fn sites_of(&self, function: FunctionId) -> &[SiteId] {
        &self.sites_by_function[function.index()]
    }

    /// Whether all of a function's statements and branches ran, in any context.
    pub fn is_plainly_full(&self, function: FunctionId) -> bool {
        let mut needed = self.sites_of(function).iter().filter(|site| goals::is_needed_for_full(self.run, **site));
        needed.all(|site| self.reach.has(*site, None))
    }

    /// The contexts that a function is paired with or ran in.
    ///
    /// The test's own thread is left out, unless the function also ran on another.
    pub fn contexts_of(&self, function: FunctionId) -> BTreeSet<ContextId> {
        let run = self.run;
        let is_thread = |context: ContextId| run[context].kind == ContextKind::Thread;
        let ran_on_other_thread =
            self.reach.seen(function).any(|context| is_thread(context) && run[context].name != TEST_ROLE);
        let seen = self.reach.seen(function).filter(|context| ran_on_other_thread || !is_thread(*context));
        run[function].pairings.iter().map(|pairing| pairing.context).chain(seen).collect()
    }

    /// Whether a site records contexts of the same kind as `context`. See [`goals::applies`].
    pub fn applies(&self, site: SiteId, context: ContextId) -> bool {
        goals::applies(self.run, site, self.run[context].kind)
    }

    /// The kinds of context that have no goals in the whole run, each with advice on how to get some.
    pub fn absent_kinds(&self) -> Vec<(ContextKind, &'static str)> {
        if !self.run.has_coverage() {
            return Vec::new();
        }
        let has_goals = |kind| self.unnarrowed.keys().any(|criterion| criterion.context_kind() == Some(kind));
        let advice = |kind| match kind {
            ContextKind::Instance if self.run.count_seen => "no generic function ran with two sets of types",
            _ => Criterion::Context(kind, Plain::Function).when_it_applies(),
        };
        ContextKind::PER_FUNCTION
            .into_iter()
            // No step gives a crate expansions, so there is no advice on them.
            .filter(|kind| !has_goals(*kind) && *kind != ContextKind::Expansion)
            .map(|kind| (kind, advice(kind)))
            .collect()
    }

    pub fn function_of(&self, goal: &Goal) -> FunctionId {
        self.run[goal.site].function
    }

    /// The name of a goal's function, without its type, trait or module.
    pub fn own_name_of(&self, goal: &Goal) -> &'a str {
        self.run[self.function_of(goal)].own_name()
    }

    /// The place of a goal's code, and that of its context if it has one.
    pub fn places(&self, goal: &Goal) -> impl Iterator<Item = Place> + Clone + use<> {
        goal.places(self.run)
    }

    pub fn gaps(&self) -> impl Iterator<Item = &Goal> {
        self.goals.iter().filter(|goal| !goal.covered)
    }

    /// The figure of each criterion that has goals.
    pub fn figures(&self) -> BTreeMap<Criterion, Figure> {
        figure::by_criterion(&self.goals)
    }

    /// A name for a goal that stays the same after reformatting, and after edits elsewhere.
    pub fn id(&self, goal: &Goal) -> String {
        let names =
            self.site_names.get_or_init(|| ids::site_names(self.run, &self.functions(), &self.sites_by_function));
        ids::goal_id(self.run, goal, &names[goal.site.index()])
    }

    /// The mutants in the scope.
    pub fn mutants(&self) -> impl Iterator<Item = &'a Mutant> {
        let place_of = |mutant: &Mutant| {
            // Lines that come back belong to a diff only through the lines on both sides of them.
            let earlier_lines = u32::from(mutant.original.is_empty());
            Place { line: mutant.place.line - earlier_lines, ..mutant.place }
        };
        self.run.mutants().iter().filter(move |mutant| self.includes(std::iter::once(place_of(mutant))))
    }

    /// The pairing of a goal's function with its context.
    pub fn pairing_of(&self, goal: &Goal) -> Option<&'a Pairing> {
        self.run[self.function_of(goal)].pairing(goal.context?)
    }

    /// Whether something with these places is in the scope: one of them is selected, and one is in the diff.
    pub fn includes(&self, places: impl Iterator<Item = Place> + Clone) -> bool {
        self.includes_with_origins(places, &[])
    }

    /// Whether a place is in a selected package and no excluded path, whatever the diff.
    pub fn is_selected(&self, place: Place) -> bool {
        self.selection.includes([place])
    }

    /// The types in the selected code that `--infer-states` would give states to.
    pub fn inferable_types(&self) -> impl Iterator<Item = &'a InferableType> {
        let is_selected = |each: &&InferableType| {
            self.run.packages.contains(&each.package) && !self.scope.excluded_paths.is_match(&each.file)
        };
        self.run.inferable_types.iter().filter(is_selected)
    }

    /// How many goals in the scope were left out because they are proved impossible.
    pub fn impossible_count(&self) -> usize {
        let run = self.run;
        let in_scope = |site: &SiteId, context: ContextId| {
            self.includes(std::iter::once(run[*site].place).chain(run[context].place))
        };
        let mut count = 0;
        for function in run.function_ids() {
            for pairing in &run[function].pairings {
                let sites = match pairing.status {
                    Status::Required => pairing.impossible.iter().collect(),
                    Status::Impossible => Vec::from_iter(self.sites_of(function)),
                    Status::Overridden | Status::Private | Status::Skipped => continue,
                };
                count += sites
                    .into_iter()
                    .filter(|site| Plain::of(run[**site].kind).is_some() && in_scope(site, pairing.context))
                    .count();
            }
        }
        count
    }

    /// As [`Self::includes`], where a diff may touch one of the `origins` instead.
    pub fn includes_with_origins(&self, places: impl Iterator<Item = Place> + Clone, origins: &[Place]) -> bool {
        let is_in_diff = |place| self.scope.is_in_diff(self.run, place);
        self.selection.includes(places.clone()) && places.chain(origins.iter().copied()).any(is_in_diff)
    }

    /// The impls in the scope whose laws `hunt` checks.
    pub fn standard_impls(&self) -> impl Iterator<Item = &'a StandardImpl> {
        self.run.standard_impls.iter().filter(|each| self.includes([each.place, each.type_place].into_iter()))
    }

    /// The findings in the scope, the accepted ones too.
    pub fn findings(&self) -> impl Iterator<Item = &'a Finding> {
        self.run.findings().iter().filter(|finding| self.includes_with_origins(finding.places(), &finding.origins))
    }

    pub fn observations(&self) -> impl Iterator<Item = &'a Observation> {
        self.run.hunt.iter().flat_map(|hunt| &hunt.observations).filter(|each| self.includes(each.places()))
    }

    pub fn hunt_targets(&self) -> impl Iterator<Item = &'a HuntTarget> {
        self.run
            .hunt
            .iter()
            .flat_map(|hunt| &hunt.targets)
            .filter(|target| self.includes_with_origins(target.places.iter().copied(), &target.origins))
    }

    /// The notes on code in the scope that has no goals or mutants.
    pub fn unmeasured(&self) -> impl Iterator<Item = &Note> {
        self.notes().filter(|note| !note.partly)
    }

    /// The notes on code in the scope that has only some of its goals or mutants.
    pub fn partly_measured(&self) -> impl Iterator<Item = &Note> {
        self.notes().filter(|note| note.partly)
    }

    fn notes(&self) -> impl Iterator<Item = &Note> {
        self.run.notes.iter().filter(|note| self.scope.includes_note(self.run, note))
    }
}

/// Sorts files by path and not by id, because ids follow the order of compilation, which varies.
fn functions_in_source_order(run: &Run) -> Vec<FunctionId> {
    let mut functions: Vec<_> = run.function_ids().collect();
    functions.sort_by_key(|function| {
        let place = run[*function].place;
        (&run[place.file].path, place)
    });
    functions
}

fn sites_by_function(run: &Run) -> Vec<Vec<SiteId>> {
    let mut by_function = vec![Vec::new(); run.functions.len()];
    for site in run.site_ids() {
        by_function[run[site].function.index()].push(site);
    }
    for sites in &mut by_function {
        sites.sort_by_key(|id| {
            let site = &run[*id];
            (&run[site.place.file].path, site.place.line, site.place.column, site.kind)
        });
    }
    by_function
}
