//! Decides what each of rustc's errors says about which mutant.

use super::splice::{self, Tag};
use super::{Fate, Fates};
use crate::build::diagnostics::{self, Mark};
use crate::build::{Overlay, Rejected};
use crate::mutants::{Carrier, Mutant};
use crate::source::Spot;
use cargo_metadata::diagnostic::Diagnostic;
use itertools::Itertools;

/// Errors that a patched copy has by itself: missing operators, methods, names and arms, and wrong operands.
const OF_THE_PATCH: &[&str] = &[
    "E0004",
    "E0015",
    "E0061",
    "E0063",
    "E0080",
    "E0107",
    "E0277",
    "E0308",
    "E0368",
    "E0369",
    "E0408",
    "E0412",
    "E0423",
    "E0425",
    "E0433",
    "E0599",
    "E0600",
    "E0604",
    "E0605",
    "E0606",
    "E0608",
    "E0614",
    "E0624",
    "E0658",
    "E0696",
    "long_running_const_eval",
];

pub struct Judge<'a> {
    pub mutants: &'a [Mutant],
    pub overlay: &'a Overlay<'a, Tag>,
    pub rejected: &'a Rejected,
}

impl Judge<'_> {
    fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.rejected.errors.iter().map(|(_, error)| error).filter(|error| !error.spans.is_empty())
    }

    /// Takes out the switches whose copies have errors.
    pub fn weed(&self, fates: &mut Fates) {
        // An objection to running a function is about the function, whichever constant called it.
        for error in self.errors().filter(|error| splice::evaluated_entries(&error.message).next().is_none()) {
            let secondary = || diagnostics::marks(self.overlay, error).into_iter().find_map(|mark| mark.tag);
            let (index, fate) = match (
                diagnostics::primary_marks(self.overlay, error).into_iter().find_map(|mark| mark.tag),
                secondary(),
            ) {
                (Some(Tag::Comparison(index)), _) => (index, changed_bits(error).map_or(Fate::Patched, Fate::Changes)),
                (Some(Tag::Copy(index)), _) if self.is_the_patchs(error, &self.mutants[index]) => {
                    (index, Fate::Unviable(error.message.clone()))
                }
                (Some(Tag::Copy(index)), _) | (None, Some(Tag::Copy(index) | Tag::Comparison(index))) => {
                    (index, Fate::Patched)
                }
                (None, None) => continue,
            };
            if !matches!(fates.of[index], Fate::Unviable(_)) {
                fates.of[index] = fate;
            }
        }
    }

    fn is_the_patchs(&self, error: &Diagnostic, mutant: &Mutant) -> bool {
        let rendered = error.rendered.as_deref().unwrap_or_default();
        // Where the original decided a type, the patch alone might have decided another.
        let is_against_the_original = ["incompatible types", "opaque type", "because of return type `impl"]
            .iter()
            .any(|words| rendered.contains(words));
        let code = error.code.as_ref().map(|code| code.code.as_str());
        !is_against_the_original
            && (mutant.carrier == Carrier::Body || code.is_some_and(|code| OF_THE_PATCH.contains(&code)))
    }

    /// For errors outside every copy: takes out the nearest switches, whose mutants then need their real patches.
    pub fn retreat(&self, fates: &mut Fates) {
        let switched = (0..self.mutants.len()).filter(|index| fates.of[*index] == Fate::Switched).collect_vec();
        for error in self.errors() {
            let marks = diagnostics::marks(self.overlay, error);
            let length = |index: &usize| self.carried(*index).map(|bytes| bytes.len());
            let encloses = |index: &usize, spot: &Spot| {
                self.mutants[*index].file == spot.file
                    && self.carried(*index).is_some_and(|bytes| (bytes.start..=bytes.end).contains(&spot.offset))
            };
            let is_named = |index: &usize| marks.iter().any(|Mark { spot, .. }| encloses(index, spot));
            let in_function = |index: &usize| marks.first().is_some_and(|mark| self.is_in_item_of(*index, mark.spot));
            let is_deletion =
                |index: &usize| matches!(self.mutants[*index].carrier, Carrier::Statement { .. } | Carrier::Arm { .. });
            let circles: [&dyn Fn(&usize) -> bool; 4] = [
                &|index| is_named(index) && is_deletion(index),
                &|index| in_function(index) && self.may_change_flow(*index, error),
                &is_named,
                &in_function,
            ];
            for (rank, is_in) in circles.iter().enumerate() {
                let circle = switched.iter().copied().filter(is_in).collect_vec();
                let shortest = circle.iter().filter_map(length).min().filter(|_| rank == 2);
                circle
                    .iter()
                    .filter(|index| shortest.is_none() || length(index) == shortest)
                    .for_each(|index| fates.of[*index] = Fate::Patched);
                if !circle.is_empty() {
                    break;
                }
            }
        }
    }

    /// Whether the error could come of a statement that no longer always runs, or an arm that no longer always matches.
    fn may_change_flow(&self, index: usize, error: &Diagnostic) -> bool {
        let tokens = &self.overlay.sources[self.mutants[index].file].tokens;
        match (&self.mutants[index].carrier, error.code.as_ref().map(|code| code.code.as_str())) {
            (Carrier::Arm { .. }, Some("E0004")) | (Carrier::Statement { .. }, Some("E0381" | "E0382")) => true,
            // A call that never returns gave its block a type.
            (Carrier::Statement { end, .. }, Some("E0308" | "E0317")) => tokens.at(tokens.index_at(*end)) == "}",
            _ => false,
        }
    }

    fn carried(&self, index: usize) -> Option<std::ops::Range<usize>> {
        match self.mutants[index].carrier {
            Carrier::Expression { start, end, .. }
            | Carrier::Statement { start, end }
            | Carrier::Constant { start, end, .. } => Some(start..end),
            _ => None,
        }
    }

    fn is_in_item_of(&self, index: usize, spot: Spot) -> bool {
        let mutant = &self.mutants[index];
        mutant.file == spot.file
            && mutant.function.is_some_and(|function| self.overlay.sources[function].bytes.contains(&spot.offset))
    }

    /// In a build with real patches, each in a function of its own: those that an error is in, with its message.
    pub fn broken(&self, patched: &[usize]) -> Vec<(usize, String)> {
        let owner = |error: &Diagnostic| {
            // Other spans may point at a function that is only called.
            let marks = diagnostics::primary_marks(self.overlay, error);
            let index =
                marks.iter().find_map(|mark| patched.iter().find(|index| self.is_in_item_of(**index, mark.spot)))?;
            Some((*index, error.message.clone()))
        };
        self.errors().filter_map(owner).unique_by(|(index, _)| *index).collect()
    }
}

/// The comparison fails by indexing with the bits in which the two values differ.
fn changed_bits(error: &Diagnostic) -> Option<u64> {
    error
        .rendered
        .as_deref()?
        .split_once("but the index is ")?
        .1
        .split(|character: char| !character.is_ascii_digit())
        .next()?
        .parse()
        .ok()
}
