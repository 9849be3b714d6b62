//! Pairs a method with each state of its type, and leaves out the sites that cannot run in that state.

use super::states::{State, States};
use crate::collect::compiled::Compiled;
use crate::collect::functions::MeasuredCopy;
use crate::run::{Pairing, Run, SiteId, SiteKind, StateUse, Status};
use crate::source::{Position, Tokens};
use crate::states::{MethodAnalysis, MethodInState, Outcome};
use std::collections::BTreeSet;

pub fn of(copy: &MeasuredCopy, states: &States, compiled: &Compiled, run: &Run) -> Vec<Pairing> {
    let record = copy.record;
    let Some(state_type) = record.state_type.and_then(|id| compiled.woven.plan.guesses.state_type(id)) else {
        return Vec::new();
    };
    // A private method has no goals of `state.function` if the type has public ones.
    let is_public = record.has_visibility || record.implemented_trait.is_some();
    let is_required = record.records_state && (is_public || !states.has_public_methods);

    let has_public_type = state_type.candidate.declaration.is_none_or(|id| compiled.sources.has_plain_pub(id));
    let is_exported = record.implemented_trait.is_some() || (has_public_type && run[copy.function].is_public);

    let mut pairings = Vec::new();
    for (set, guess) in states.sets.iter().zip(&state_type.sets) {
        let analysis = guess.analysis.methods.get(&copy.declaration);
        let is_read = record.records_state || record.records_private_state;
        let status = match analysis {
            _ if is_required => Status::Required,
            Some(analysis) if is_read && analysis.branches_on_state => Status::Private,
            _ => continue,
        };
        let method = Method { copy, analysis, compiled, run, is_exported };
        pairings.extend(set.states.iter().map(|state| method.pairing(state, status)));
    }
    pairings
}

struct Method<'a> {
    copy: &'a MeasuredCopy<'a>,
    /// `None` if the method could not be followed, which leaves it in doubt.
    analysis: Option<&'a MethodAnalysis>,
    compiled: &'a Compiled<'a>,
    run: &'a Run,
    /// Whether code outside the crate may call it.
    is_exported: bool,
}

impl Method<'_> {
    fn pairing(&self, state: &State, status: Status) -> Pairing {
        let in_state = self.analysis.and_then(|analysis| analysis.by_state.get(&state.components));
        let is_dead = |site: &SiteId| in_state.is_some_and(|in_state| self.is_dead(*site, in_state));
        let (impossible, possible): (BTreeSet<_>, BTreeSet<_>) = self.copy.sites.iter().copied().partition(is_dead);
        let depends_on_state = self.analysis.is_none_or(|analysis| analysis.depends_on_state);
        let state_use = depends_on_state.then(|| StateUse {
            has_effect: in_state.map_or(self.run[self.copy.function].may_change_self, |in_state| in_state.has_effect),
            names_state: self.names(state),
            only_delegates: self.analysis.is_some_and(|analysis| analysis.only_delegates),
            is_avoided: self.analysis.filter(|_| !self.is_exported).is_some_and(|analysis| {
                !analysis.called_in.is_empty() && !analysis.called_in.contains(&state.components)
            }),
            callees: in_state.map(|in_state| in_state.callees.clone()).unwrap_or_default(),
        });
        Pairing { context: state.context, status, sites: Some(possible), impossible, state_use }
    }

    fn is_dead(&self, site: SiteId, in_state: &MethodInState) -> bool {
        let site = &self.run[site];
        let text = &self.compiled.sources[self.copy.declaration.file].tokens.text;
        let offset = text.offset(Position { line: site.place.line, column: site.place.column });
        !site.deferred && in_state.dead_code.contains(offset, outcome_of(site.kind))
    }

    /// Whether the method tests for the state by name, as a pattern or a comparison does.
    fn names(&self, state: &State) -> bool {
        let sources = self.compiled.sources;
        let tokens = &sources[self.copy.declaration.file].tokens;
        let is_tested = |name: &String| {
            sources.body(self.copy.declaration).any(|index| tokens.at(index) == name && !makes_value(tokens, index))
        };
        state.components.iter().all(is_tested)
    }
}

/// Whether the path that ends at `last` is assigned, returned from an arm, or passed to a function.
fn makes_value(tokens: &Tokens, last: usize) -> bool {
    let is_in_path = |index: &usize| tokens.at(*index) == ":" || tokens.at(index + 1) == ":";
    let start = (0..last).rev().take_while(is_in_path).last().unwrap_or(last);
    let earlier = tokens.at(start.wrapping_sub(2));
    match tokens.before(start) {
        "=" => !matches!(earlier, "=" | "!"),
        ">" => earlier == "=",
        "(" => tokens.word(start.wrapping_sub(2)).is_some_and(|callee| callee.starts_with(char::is_lowercase)),
        _ => false,
    }
}

fn outcome_of(kind: SiteKind) -> Option<Outcome> {
    use SiteKind::*;
    match kind {
        IfTrue | WhileTrue | GuardTrue | LetMatched | TryOk => Some(Outcome::Branch(true)),
        IfFalse | WhileFalse | GuardFalse | LetElse | TryReturn => Some(Outcome::Branch(false)),
        True => Some(Outcome::Operand(true)),
        False => Some(Outcome::Operand(false)),
        _ => None,
    }
}
