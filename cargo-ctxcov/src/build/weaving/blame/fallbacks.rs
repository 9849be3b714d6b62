//! Takes probes away, a step at a time, from code that compiles only without them.

use super::suspects::FailedRound;
use crate::build::weaving::corrections::{Corrections, Fallback};
use crate::build::weaving::error_messages::{mentions_implementor_probe, mentions_state_probe};
use crate::source::{DeclarationId, Item};
use cargo_metadata::diagnostic::Diagnostic;
use itertools::Itertools;

/// Moves each declaration that has an error to its next fallback.
pub fn weave_less(round: &FailedRound, corrections: &mut Corrections) {
    // Weaving after the other attribute macros loses no goals, so it is tried first.
    let to_postpone = to_postpone(round);
    for (id, error) in &to_postpone {
        corrections.fallback_mut(round.sources(), *id, &error.message).is_woven_last = true;
    }
    if !to_postpone.is_empty() {
        return;
    }
    let culprits = round.errors().flat_map(|error| round.culprits(error).into_iter().map(move |id| (id, error)));
    for (id, error) in culprits.unique_by(|(id, _)| *id) {
        let fallback = corrections.fallback_mut(round.sources(), id, &error.message);
        if round.is_in_attribute(error) {
            fallback.is_unmarked = true;
        } else if round.plan.features.hunt && !fallback.without_hunt.all {
            step_down_hunt(fallback);
        } else if matches!(round.sources()[id].item, Item::Function(_)) {
            step_down_function(round, id, error, fallback);
        } else if fallback.skips_bound_checks {
            fallback.is_unmarked = true;
        } else {
            fallback.skips_bound_checks = true;
        }
    }
}

/// The traits and impls in which an error may come from another attribute macro that was given woven code.
fn to_postpone<'a>(round: &'a FailedRound) -> Vec<(DeclarationId, &'a Diagnostic)> {
    let sources = round.sources();
    // `async_trait` rewrites the methods, so they must be woven before it runs.
    let can_be_postponed = |id: DeclarationId| {
        matches!(sources[id].item, Item::Trait { .. } | Item::Impl { .. })
            && sources.attribute_macros(id).any(|name| name != "async_trait")
            && !round.plan.directives[&id].weave_last
    };
    let suspects = round.errors().flat_map(|error| round.suspects(error).into_iter().map(move |id| (id, error)));
    suspects.filter(|(id, _)| can_be_postponed(*id)).collect()
}

/// The code for `hunt` goes first, since the figures of coverage must be those of a plain run.
fn step_down_hunt(fallback: &mut Fallback) {
    fallback.without_hunt.all = fallback.without_hunt.calls;
    fallback.without_hunt.calls = true;
}

/// For errors that point at no marked declaration, as when a call makes rustc instantiate ever larger types.
///
/// First the impls of the types that the error names lose their calls, then all code does, and then it loses the rest.
pub fn hunt_less_widely(round: &FailedRound, corrections: &mut Corrections) {
    let sources = round.sources();
    let Some(cause) = round.errors().next().filter(|_| round.plan.features.hunt) else { return };
    let words = cause.message.split(|character: char| !character.is_alphanumeric() && character != '_').collect_vec();
    let is_named = |id: DeclarationId| sources[id].name.known().is_some_and(|name| words.contains(&name));

    let product_code = round.plan.directives.iter().filter(|(_, directive)| directive.for_test_code.is_none());
    let with_calls = product_code.clone().filter(|(_, directive)| !directive.without_hunt.calls).map(|(id, _)| *id);
    let named = with_calls.clone().filter(|id| !matches!(sources[*id].item, Item::Function(_)) && is_named(*id));
    let groups = [named.collect_vec(), with_calls.collect_vec(), product_code.map(|(id, _)| *id).collect_vec()];
    for id in groups.into_iter().find(|group| !group.is_empty()).unwrap_or_default() {
        step_down_hunt(corrections.fallback_mut(sources, id, &cause.message));
    }
}

/// Disables the probes that the error names, or else those whose loss costs the fewest goals.
fn step_down_function(round: &FailedRound, id: DeclarationId, error: &Diagnostic, fallback: &mut Fallback) {
    let rendered = error.rendered.as_deref().unwrap_or_default();
    let disabled = &mut fallback.disabled;
    if disabled.all {
        fallback.is_unmarked = true;
    } else if !disabled.state && mentions_state_probe(rendered) {
        disabled.state = true;
    } else if !disabled.transitions && round.plan.may_record_transitions(id) {
        disabled.transitions = true;
    } else if !disabled.dataflow && round.plan.features.dataflow {
        disabled.dataflow = true;
    } else if !disabled.contexts && (mentions_implementor_probe(rendered) || disabled.expressions) {
        disabled.contexts = true;
    } else if !disabled.expressions {
        disabled.expressions = true;
    } else {
        disabled.all = true;
    }
}

/// The last resort, when no single declaration can be blamed. Tries several groups of marked declarations, likeliest
/// first, and unmarks the first group that is not empty.
pub fn unmark_likeliest_group(round: &FailedRound, corrections: &mut Corrections) {
    let sources = round.sources();
    let Some(cause) = round.errors().next() else { return };
    let is_in_failed_package =
        |id: &DeclarationId| round.rejected.errors.iter().any(|(package, _)| package == sources[id.file].package());
    // Marks in macros and on traits can break code elsewhere: a macro expands at its calls, and a trait gains methods.
    let is_in_macro = |id: &DeclarationId| sources[*id].is_in_macro();
    let is_trait = |id: &DeclarationId| matches!(sources[*id].item, Item::Trait { .. });
    let groups: [&dyn Fn(&DeclarationId) -> bool; 5] = [
        &|id| is_in_failed_package(id) && is_in_macro(id),
        &|id| is_in_failed_package(id) && is_trait(id),
        &is_in_failed_package,
        &|id| is_in_macro(id) || is_trait(id),
        &|_| true,
    ];
    let marked = || round.plan.directives.keys().copied();
    let Some(is_in_group) = groups.into_iter().find(|is_in_group| marked().any(|id| is_in_group(&id))) else { return };
    for id in marked().filter(is_in_group) {
        corrections.fallback_mut(sources, id, &cause.message).is_unmarked = true;
    }
}
