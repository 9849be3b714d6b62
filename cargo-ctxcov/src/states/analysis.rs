//! How each method of a type relates to one set of its states.

use super::interpreter::{self, MethodInState, Program};
use super::reader::{Reader, SetDefinition};
use super::types::Types;
use super::uses::{Callee, UseFinder, ends_with_self};
use crate::source::DeclarationId;
use std::collections::{HashMap, HashSet};

/// With more states than this, none of a type's code is proved impossible.
const MAX_STATES: usize = 1000;
/// Parsing and following a method recurse once for each level of its syntax.
const STACK_BYTES: usize = 1 << 30;

#[derive(Default)]
pub struct SetAnalysis {
    /// Whether reading the state is known never to wait for a lock, nor to mind a change that is half done.
    pub is_stable: bool,
    /// A method that is missing here could not be followed.
    pub methods: HashMap<DeclarationId, MethodAnalysis>,
}

pub struct MethodAnalysis {
    /// Whether it reads or writes what the state is read from, itself or through calls.
    pub depends_on_state: bool,
    /// Whether one of its own decisions does.
    pub branches_on_state: bool,
    /// Whether it reaches the state only through public methods, which have goals of their own.
    pub only_delegates: bool,
    pub may_change_state: bool,
    /// By the names of a state's components. Empty if the method could not be followed.
    pub by_state: HashMap<Vec<String>, MethodInState>,
    /// The states in which another method may call it, before anything has changed the state.
    pub called_in: HashSet<Vec<String>>,
}

/// The analysis of each of `definitions`, in order.
pub fn analyze_all(types: &Types, definitions: &[SetDefinition]) -> Vec<SetAnalysis> {
    if definitions.is_empty() {
        return Vec::new();
    }
    let analyze_each = || definitions.iter().map(|definition| analyze(types, definition)).collect();
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, analyze_each);
        thread.expect("a thread can be started").join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn analyze(types: &Types, definition: &SetDefinition) -> SetAnalysis {
    let finder = UseFinder::new(types, definition.owner);
    let reader = Reader::new(&finder, definition);
    let with_uses =
        |method: &DeclarationId| (*method, uses_of_state(types, definition.owner, *method, &finder, &reader));
    let mut methods: HashMap<_, _> = types.methods(definition.owner).iter().map(with_uses).collect();

    let states: Vec<_> = reader.states().take(MAX_STATES + 1).collect();
    if reader.is_stable && states.len() <= MAX_STATES {
        let program = Program::new(types, definition);
        for state in states {
            let object = interpreter::Object::new(&finder, &reader.places, reader.knowledge(&state));
            for (method, analysis) in methods.iter_mut().filter(|(_, analysis)| analysis.depends_on_state) {
                analysis.by_state.extend(program.follow(*method, &object).map(|result| (state.clone(), result)));
            }
        }
    }
    note_callers(types, definition.owner, &mut methods);
    SetAnalysis { is_stable: reader.is_stable, methods }
}

/// What a method does with the state, whichever that is.
fn uses_of_state(
    types: &Types,
    owner: DeclarationId,
    method: DeclarationId,
    finder: &UseFinder,
    reader: &Reader,
) -> MethodAnalysis {
    let sources = types.sources;
    let callee = Callee::method(method);
    let borrows_self = sources.receiver_has(method, "&");
    // What such a method returns counts as its object, so building that sets the state.
    let replaces_object = !borrows_self
        && types.returns_own_type(method, owner)
        && !ends_with_self(types.tokens(method), sources.body(method));
    let own_uses = finder.in_body(&callee);
    let depends_on_state = replaces_object || finder.with_callees(own_uses.clone()).touches(&reader.places);
    let mut undelegated = own_uses;
    undelegated.callees.retain(|callee| callee.object != "self" || !sources.has_plain_pub(callee.function));
    let is_direct = replaces_object || finder.with_callees(undelegated).touches(&reader.places);
    let mut tested = finder.in_decisions(&callee);
    // `self.advance()?` tests how a step went, and not what the state is.
    tested.callees.retain(|callee| callee.object != "self" || sources.shares_self(callee.function));
    let branches_on_state = finder.with_callees(tested).touches(&reader.places);
    let keeps_state = reader.is_stable && borrows_self && (!depends_on_state || sources.shares_self(method));
    MethodAnalysis {
        depends_on_state,
        branches_on_state,
        only_delegates: depends_on_state && !is_direct && !branches_on_state,
        may_change_state: !keeps_state,
        by_state: HashMap::new(),
        called_in: HashSet::new(),
    }
}

/// Fills in [`MethodAnalysis::called_in`].
fn note_callers(types: &Types, owner: DeclarationId, methods: &mut HashMap<DeclarationId, MethodAnalysis>) {
    let mut calls = HashSet::new();
    for (state, in_state) in methods.values().flat_map(|method| &method.by_state) {
        let callees = in_state.callees.iter().flat_map(|name| types.methods_named(owner, name));
        calls.extend(callees.map(|callee| (callee, state.clone())));
    }
    for (callee, state) in calls {
        if let Some(method) = methods.get_mut(&callee) {
            method.called_in.insert(state);
        }
    }
}
