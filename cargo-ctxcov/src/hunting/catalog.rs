//! What `hunt` could try in a run, by the ids that a test's process knows.

use crate::run::{ContextId, FunctionId, Place};
use ctxcov_protocol::hunt::{Pairing, Panic};
use ctxcov_protocol::ids::ImplId;
use ctxcov_protocol::manifest::Uncallable;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::RangeInclusive;

/// A function in a context, by the run's ids.
pub type RunPairing = (FunctionId, ContextId);

#[derive(Default)]
pub struct Catalog {
    pub impls: BTreeMap<ImplId, KnownImpl>,
    /// By an index into the run's `standard_impls`.
    pub origins: HashMap<usize, Origins>,
    /// The pairings that some test has an object for. Several may stand for one pairing of the run.
    pub pairings: BTreeMap<Pairing, RunPairing>,
    /// For an object with several sets of states, all that one of `pairings` could stand for.
    pub alternatives: BTreeMap<Pairing, Vec<RunPairing>>,
    /// For each target, the indices of the tests that have an object for it.
    pub tests: BTreeMap<Target, Vec<usize>>,
    /// The different arguments that tests passed to each method, as `hunt::PassedArguments` has them.
    pub passed_arguments: HashMap<FunctionId, BTreeSet<Vec<Option<String>>>>,
    pub uncallable: HashMap<FunctionId, Uncallable>,
    pub intents: HashMap<FunctionId, Intent>,
    /// The lines of each function in test code, by the path of its file from the workspace's root.
    pub test_lines: HashMap<String, Vec<RangeInclusive<u32>>>,
    /// The code that a comment says is deliberate.
    pub accepted: Vec<Place>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    Impl(ImplId),
    Pairing(Pairing),
}

#[derive(Clone, Copy)]
pub struct KnownImpl {
    /// An index into the run's `standard_impls`.
    pub index: usize,
    /// Without its marker, a test's process cannot know of the impl.
    pub has_marker: bool,
}

/// The code outside an impl that decides whether its type keeps the laws.
#[derive(Clone, Default)]
pub struct Origins {
    /// Of the type, with its derives.
    pub declarations: Vec<Place>,
    /// The functions that set up an iterator or a stream of the type.
    pub makers: Vec<Place>,
}

/// What a function's source says about its panics.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Intent {
    /// Whether its documentation, or its trait's, says that it may panic.
    pub is_documented: bool,
    /// The lines of its own `panic!`, `assert!` and the like.
    pub deliberate_lines: Vec<u32>,
}

impl Catalog {
    /// Lets each object with several states stand for one that its method never ran in, where there is such a state.
    /// Any other object stands for its state in the same set as such a gap, so that the two can be compared.
    pub fn prefer_gaps(&mut self, is_gap: impl Fn(RunPairing) -> bool) {
        let mut chosen = BTreeSet::new();
        let mut set_by_method = HashMap::new();
        let mut without_gap = Vec::new();
        for (pairing, alternatives) in &self.alternatives {
            let gaps = alternatives.iter().copied().enumerate().filter(|(_, each)| is_gap(*each));
            // A gap that no other object stands for yet comes first.
            match gaps.min_by_key(|(_, gap)| chosen.contains(gap)) {
                Some((set, gap)) => {
                    chosen.insert(gap);
                    set_by_method.insert(pairing.method, set);
                    self.pairings.insert(*pairing, gap);
                }
                None => without_gap.push((pairing, alternatives)),
            }
        }
        for (pairing, alternatives) in without_gap {
            let in_same_set = set_by_method.get(&pairing.method).and_then(|set| alternatives.get(*set));
            self.pairings.extend(in_same_set.map(|control| (*pairing, *control)));
        }
    }

    /// All the origins of the impl with this index.
    pub fn origins_of(&self, index: usize) -> Vec<Place> {
        let origins = self.origins.get(&index).cloned().unwrap_or_default();
        [origins.declarations, origins.makers].concat()
    }

    pub fn is_in_test_code(&self, panic: &Panic) -> bool {
        self.test_lines.get(&panic.file).into_iter().flatten().any(|lines| lines.contains(&panic.line))
    }

    pub fn is_accepted(&self, place: Place) -> bool {
        self.accepted.iter().any(|accepted| accepted.encloses(place))
    }
}
