//! Decides what to do about a round that rustc rejected. It starts no process.

mod fallbacks;
mod suspects;
#[cfg(test)]
mod tests;

use super::corrections::{Corrections, RejectedEnum};
use super::error_messages::WeavingError;
use crate::build::diagnostics;
use crate::source::{Item, Location};
use cargo_metadata::diagnostic::Diagnostic;
use ctxcov_protocol::ids::ItemId;
use ctxcov_protocol::states::{MAX_COMPONENTS, StateSource};
use itertools::Itertools;
pub use suspects::FailedRound;

/// What is known about the user's source, built without ctxcov.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Original {
    NotChecked,
    Compiles,
}

#[derive(Debug, PartialEq)]
pub enum Decision {
    /// Build again. The guesses at names that rustc rejected are now in the corrections.
    RetryWithOtherGuesses,
    /// Build again. The declarations that are to blame now have fallbacks in the corrections.
    RetryWithFewerProbes,
    /// Find out whether the source compiles without ctxcov, and then ask again.
    CheckOriginal,
    Stop(Failure),
}

/// Why no further round can succeed.
#[derive(Debug, PartialEq)]
pub enum Failure {
    CannotWriteManifest {
        reason: String,
    },
    /// rustc gave no error, so cargo refused a flag or a build script failed.
    Cargo,
    Misuses(Vec<Misuse>),
    /// No attribute is to blame, or none is left to take away.
    NoFallback,
}

/// A mistake in one of the user's annotations.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Misuse {
    pub location: Location,
    pub message: String,
}

/// Changes `corrections` if, and only if, it decides to retry.
pub fn decide(round: &FailedRound, original: Original, corrections: &mut Corrections) -> Decision {
    let before = corrections.clone();
    // A wrong guess also causes other errors, so ignore all other errors until every guess is right.
    reject_impl_guesses(round, corrections);
    if *corrections == before {
        reject_enum_guesses(round, corrections);
    }
    if *corrections != before {
        return Decision::RetryWithOtherGuesses;
    }

    for error in round.errors() {
        if let Some(WeavingError::CannotWrite { reason }) = WeavingError::parse(&error.message) {
            return Decision::Stop(Failure::CannotWriteManifest { reason: reason.to_owned() });
        }
    }
    if round.rejected.errors.is_empty() {
        return Decision::Stop(Failure::Cargo);
    }
    if original == Original::NotChecked {
        return Decision::CheckOriginal;
    }
    let misuses = round.errors().filter_map(|error| misuse(round, error)).unique().collect_vec();
    if !misuses.is_empty() {
        return Decision::Stop(Failure::Misuses(misuses));
    }

    reject_inferences(round, corrections);
    if *corrections != before {
        return Decision::RetryWithOtherGuesses;
    }
    if !round.errors().any(is_from_instantiation) {
        fallbacks::weave_less(round, corrections);
    }
    if *corrections == before {
        fallbacks::hunt_less_widely(round, corrections);
    }
    if *corrections == before {
        fallbacks::weave_less(round, corrections);
    }
    // An error without a place is about linking or the disk, and no probe is to blame for it.
    if *corrections == before && round.errors().any(|error| !error.spans.is_empty()) {
        fallbacks::unmark_likeliest_group(round, corrections);
    }
    if *corrections == before { Decision::Stop(Failure::NoFallback) } else { Decision::RetryWithFewerProbes }
}

/// Records each wrong guess about an impl: a trait that it does not implement, or an annotated type that it is not for.
fn reject_impl_guesses(round: &FailedRound, corrections: &mut Corrections) {
    for error in round.errors() {
        let mut suspects = round.suspects(error).into_iter();
        let Some(impl_id) = suspects.find(|id| matches!(round.sources()[*id].item, Item::Impl { .. })) else {
            continue;
        };
        match WeavingError::parse(&error.message) {
            Some(WeavingError::WrongTrait(rejected)) => {
                corrections.rejected.traits.insert((impl_id.into(), rejected));
            }
            Some(WeavingError::WrongType(claim)) => {
                corrections.rejected.claims.insert((impl_id.into(), claim));
            }
            _ => {}
        }
    }
}

/// Notes the enums that rustc says a state function does not return.
fn reject_enum_guesses(round: &FailedRound, corrections: &mut Corrections) {
    for error in round.errors() {
        // `STRING_STATES` is not a guess: it follows from the user's `values`. `misuse` reports a mismatch there.
        if let Some(WeavingError::WrongStates { component, guessed, returned }) = WeavingError::parse(&error.message)
            && guessed != ItemId::STRING_STATES
        {
            let returned_name = type_name(returned).to_owned();
            corrections.rejected.enums.insert(RejectedEnum { component, guessed, returned_name });
        }
    }
}

/// Takes inferred states from each type that has an error where they are read. No goal of a plain run is lost that way.
fn reject_inferences(round: &FailedRound, corrections: &mut Corrections) {
    let guesses = &round.plan.guesses;
    for error in round.errors() {
        let Some(&culprit) = round.suspects(error).first() else { continue };
        for state_type in guesses.state_types.iter().filter(|state_type| state_type.is_inferred) {
            let Some(owner) = state_type.candidate.declaration else { continue };
            let set = &state_type.sets[0].set;
            let reads_here = match set.source {
                StateSource::Fill => {
                    let mut methods = guesses.types.methods_named(owner, &set.name).into_iter();
                    methods.any(|method| round.sources().parent(method) == Some(culprit))
                }
                _ => culprit == owner,
            };
            if reads_here {
                corrections.rejected.inferences.insert(state_type.candidate.id, error.message.clone());
            }
        }
    }
}

/// Such an error points at the last link of a chain of generic calls, which says nothing of the call that began it.
fn is_from_instantiation(error: &Diagnostic) -> bool {
    ["while instantiating", "overflow evaluating"].iter().any(|words| error.message.contains(words))
}

/// `Fill` for `Option<&stack::Fill<T>>`.
fn type_name(printed: &str) -> &str {
    let mut parts = printed.split(['<', '>', '&']);
    let path = parts.find(|part| !part.is_empty() && *part != "Option").unwrap_or_default();
    path.rsplit("::").next().unwrap_or_default()
}

/// The message for the user, if one of their annotations caused the error.
fn misuse(round: &FailedRound, error: &Diagnostic) -> Option<Misuse> {
    let primary_span = error.spans.iter().find(|span| span.is_primary)?;
    let location = diagnostics::mark(round.overlay, primary_span)?.location;
    if let Some(WeavingError::WrongStates { guessed, returned, .. }) = WeavingError::parse(&error.message) {
        return Some(Misuse { location, message: wrong_state_function(guessed, returned)? });
    }
    let annotations = &round.sources()[location.file].outline.annotations;
    let is_in_annotation = annotations.iter().any(|bytes| bytes.contains(&location.offset));
    let names_an_annotation = error.message.contains("`ctxcov::");
    (is_in_annotation || names_an_annotation).then(|| Misuse { location, message: error.message.clone() })
}

/// Says what is wrong with a state function that returns the type `returned`. `None` if the fault is only that ctxcov
/// guessed the wrong enum.
fn wrong_state_function(guessed: ItemId, returned: &str) -> Option<String> {
    // If the state function cannot be called with just `&self`, the macro uses this runtime type in place of the call.
    if returned.ends_with("NotBorrowingSelf") {
        return Some("a state function takes `&self` and nothing else".to_owned());
    }
    match guessed {
        ItemId::STRING_STATES => {
            Some(format!("with `values`, a state function returns `&'static str`, not `{returned}`"))
        }
        ItemId::NO_ENUM => Some(format!(
            "this state function returns `{returned}`, which is no enum of this workspace; \
             return one, a `bool`, a tuple of up to {MAX_COMPONENTS} of those, or a `&str` that `values = [...]` lists"
        )),
        _ => None,
    }
}
