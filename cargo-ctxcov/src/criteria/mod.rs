//! The goals of a run, and which of them its tests cover. Nothing here does I/O.

mod by_test;
mod criterion;
mod figure;
mod goals;
mod ids;
mod reach;
mod scope;
#[cfg(test)]
mod tests;

pub use criterion::{Criterion, Plain};
pub use figure::{Figure, mutation_score, scores_by_operator};
pub use reach::Reach;
pub use scope::{Changes, FileChanges, Scope};

use crate::run::{ContextId, ContextKind, FunctionId, Mutant, Note, Place, Run, SiteId, TEST_ROLE};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Goal {
    pub criterion: Criterion,
    pub site: SiteId,
    pub context: Option<ContextId>,
    pub covered: bool,
}

pub struct Coverage<'a> {
    pub run: &'a Run,
    pub scope: &'a Scope,
    /// What all counted tests ran.
    pub reach: Reach,
    /// The sites of each function, in the order of the source.
    sites: Vec<Vec<SiteId>>,
    /// The goals in the scope, function by function in the order of the source.
    pub goals: Vec<Goal>,
    /// Before narrowing to a diff.
    pub unnarrowed: BTreeMap<Criterion, Figure>,
    site_names: OnceLock<Vec<(String, usize)>>,
}

impl<'a> Coverage<'a> {
    pub fn new(run: &'a Run, scope: &'a Scope) -> Self {
        let mut sites = vec![Vec::new(); run.functions.len()];
        run.site_ids().for_each(|site| sites[run[site].function.index()].push(site));
        sites.iter_mut().for_each(|own| {
            own.sort_by_key(|site| {
                (&run[run[*site].place.file].path, run[*site].place.line, run[*site].place.column, run[*site].kind)
            })
        });
        let reach = Reach::of(run, run.counted_tests());
        let mut coverage = Self {
            run,
            scope,
            reach,
            sites,
            goals: Vec::new(),
            unnarrowed: BTreeMap::new(),
            site_names: OnceLock::new(),
        };

        let selection = scope.selection(run);
        let mut goals: Vec<_> =
            coverage.functions().into_iter().flat_map(|function| goals::of_function(&coverage, function)).collect();
        goals.retain(|goal| selection.admits(coverage.places(goal)));
        coverage.unnarrowed = figure::by_criterion(&goals);
        if let Some(changes) = &scope.changes {
            goals.retain(|goal| {
                coverage.places(goal).any(|place| changes.touches(&run[place.file].path, place.line, place.end_line))
            });
        }
        Self { goals, ..coverage }
    }

    /// In the order of the source.
    pub fn functions(&self) -> Vec<FunctionId> {
        let mut functions: Vec<_> = self.run.function_ids().collect();
        functions.sort_by_key(|id| (&self.run[self.run[*id].place.file].path, self.run[*id].place));
        functions
    }

    pub fn sites_of(&self, function: FunctionId) -> &[SiteId] {
        &self.sites[function.index()]
    }

    /// Whether all of a function's statements and branches ran, in any context.
    pub fn is_plainly_full(&self, function: FunctionId) -> bool {
        let counts = |site: &&SiteId| Plain::of(self.run[**site].kind).is_some_and(|plain| plain != Plain::Condition);
        self.sites_of(function).iter().filter(counts).all(|site| self.reach.has(*site, None))
    }

    /// The contexts that a function has or ran in. The test's own thread is none while it is the only one.
    pub fn contexts_of(&self, function: FunctionId) -> BTreeSet<ContextId> {
        let run = self.run;
        let is_thread = |context: &ContextId| run[*context].kind == ContextKind::Thread;
        let has_threads =
            self.reach.seen(function).any(|context| is_thread(&context) && run[context].name != TEST_ROLE);
        let seen = self.reach.seen(function).filter(|context| has_threads || !is_thread(context));
        run[function].pairings.iter().map(|pairing| pairing.context).chain(seen).collect()
    }

    /// Whether a site records this context of its function.
    pub fn applies(&self, site: SiteId, context: ContextId) -> bool {
        goals::applies(self.run, site, self.run[context].kind)
    }

    /// The kinds of context that have no goals in the whole run, each with what would give it some.
    pub fn absent_kinds(&self) -> Vec<(ContextKind, &'static str)> {
        let is_absent = |kind: &ContextKind| {
            self.run.has_coverage() && !self.unnarrowed.keys().any(|criterion| criterion.context_kind() == Some(*kind))
        };
        let advice = |kind| match kind {
            ContextKind::Instance if self.run.count_seen => "no generic function ran with two sets of types",
            _ => Criterion::Context(kind, Plain::Function).when_it_applies(),
        };
        ContextKind::ALL.into_iter().filter(is_absent).map(|kind| (kind, advice(kind))).collect()
    }

    pub fn function_of(&self, goal: &Goal) -> FunctionId {
        self.run[goal.site].function
    }

    /// A goal's code and, if it has a place, its context.
    pub fn places(&self, goal: &Goal) -> impl Iterator<Item = Place> + Clone + use<> {
        std::iter::once(self.run[goal.site].place).chain(goal.context.and_then(|context| self.run[context].place))
    }

    pub fn gaps(&self) -> impl Iterator<Item = &Goal> {
        self.goals.iter().filter(|goal| !goal.covered)
    }

    /// Only of the criteria that have goals.
    pub fn figures(&self) -> BTreeMap<Criterion, Figure> {
        figure::by_criterion(&self.goals)
    }

    /// A name for a goal that edits elsewhere, and reformatting, leave as it is.
    pub fn id(&self, goal: &Goal) -> String {
        let (site, alike_before) = &self.site_names.get_or_init(|| ids::site_names(self))[goal.site.index()];
        let context = goal.context.map_or("", |context| &self.run[context].path);
        let family = crate::files::digest(&format!("{}\n{site}\n{context}", goal.criterion));
        if *alike_before == 0 { format!("{family:016x}") } else { format!("{family:016x}.{alike_before}") }
    }

    /// The mutants in the scope.
    pub fn mutants(&self) -> impl Iterator<Item = &'a Mutant> {
        let (run, selection) = (self.run, self.scope.selection(self.run));
        let is_changed = move |place: Place| {
            self.scope
                .changes
                .as_ref()
                .is_none_or(|changes| changes.touches(&run[place.file].path, place.line, place.end_line))
        };
        run.mutants()
            .iter()
            .filter(move |mutant| selection.admits(std::iter::once(mutant.place)) && is_changed(mutant.place))
    }

    /// The notes about the selected code. A diff narrows them to the files that it changes.
    pub fn notes(&self, partly: bool) -> impl Iterator<Item = &Note> {
        self.run.notes.iter().filter(move |note| note.partly == partly && self.scope.admits_note(self.run, note))
    }
}
