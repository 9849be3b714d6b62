//! Decides what to do about rustc's errors: correct a guess, tell the user, or roll back.

use super::error_messages::{self, WeavingError};
use super::lessons::Lessons;
use super::plan::Plan;
use crate::build::diagnostics::{self, Mark};
use crate::build::{Overlay, Rejected};
use crate::source::{DeclarationId, Item, Sources, Spot};
use cargo_metadata::diagnostic::Diagnostic;
use ctxcov_protocol::ids::ItemId;
use ctxcov_protocol::names;
use itertools::Itertools;

pub struct Judge<'a> {
    pub plan: &'a Plan<'a>,
    pub overlay: &'a Overlay<'a>,
    pub rejected: &'a Rejected,
}

impl Judge<'_> {
    fn sources(&self) -> &Sources {
        self.overlay.sources
    }

    fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.rejected
            .errors
            .iter()
            .map(|(_, error)| error)
            .filter(|error| !error.message.starts_with("aborting due to"))
    }

    /// The marked declarations that an error is in, likeliest first.
    fn suspects(&self, error: &Diagnostic) -> Vec<DeclarationId> {
        let around = |Mark { spot, is_inserted, .. }: Mark| {
            let file = &self.sources()[spot.file];
            // An inserted attribute may stand before its declaration, at the end of the token before.
            let offset = if is_inserted { file.tokens.start(file.tokens.index_at(spot.offset)) } else { spot.offset };
            file.outline.declarations_at(offset).map(move |index| DeclarationId { file: spot.file, index })
        };
        diagnostics::marks(self.overlay, error)
            .into_iter()
            .flat_map(around)
            .filter(|id| self.plan.directives.contains_key(id))
            .collect()
    }

    /// Notes the guesses that rustc rejected. Other errors may only follow from those.
    pub fn correct_guesses(&self, lessons: &mut Lessons) {
        let before = lessons.names.clone();
        for error in self.errors() {
            let mut impls =
                self.suspects(error).into_iter().filter(|id| matches!(self.sources()[*id].item, Item::Impl { .. }));
            let Some(DeclarationId { file, index }) = impls.next() else { continue };
            match WeavingError::parse(&error.message) {
                Some(WeavingError::WrongTrait(rejected)) => {
                    lessons.names.wrong_traits.insert((file.0, index, rejected));
                }
                Some(WeavingError::WrongType(claim)) => {
                    lessons.names.wrong_types.insert((file.0, index, claim));
                }
                _ => {}
            }
        }
        if lessons.names != before {
            return;
        }
        for (type_id, enum_id, returned) in
            self.errors().filter_map(wrong_states).filter(|(_, enum_id, _)| *enum_id != ItemId::STRING_STATES)
        {
            lessons.names.wrong_enums.insert((type_id, enum_id));
            let name = returned
                .trim_start_matches("Option<")
                .split(['<', '>'])
                .next()
                .and_then(|path| path.rsplit("::").next());
            lessons.names.returned_names.extend(name.map(|name| (type_id, name.to_owned())));
        }
    }

    /// The errors that lie with the user's annotations.
    pub fn misuses(&self) -> Vec<(Spot, String)> {
        let misuse = |error: &Diagnostic| {
            let Mark { spot, .. } = diagnostics::mark(self.overlay, error.spans.iter().find(|span| span.is_primary)?)?;
            let is_in_annotation =
                self.sources()[spot.file].outline.annotations.iter().any(|bytes| bytes.contains(&spot.offset));
            let message = match wrong_states(error) {
                Some((.., returned)) if returned.ends_with("NotBorrowingSelf") => {
                    "a state function takes `&self` and nothing else".to_owned()
                }
                Some((_, ItemId::STRING_STATES, returned)) => {
                    format!("with `values`, a state function returns `&'static str`, not `{returned}`")
                }
                Some((_, ItemId::NO_ENUM, returned)) => {
                    format!(
                        "this state function returns `{returned}`, which is no enum of this workspace; return one, or a `&'static str` that `values = [...]` lists"
                    )
                }
                None if is_in_annotation || error.message.contains("`ctxcov::") => error.message.clone(),
                _ => return None,
            };
            Some((spot, message))
        };
        self.errors().filter_map(misuse).unique().collect()
    }

    /// Takes one step of weaving away from each declaration that an error is in.
    pub fn roll_back(&self, lessons: &mut Lessons) {
        if self.postpone(lessons) {
            return;
        }
        let blamed = self.errors().flat_map(|error| self.blamed_for(error).into_iter().map(move |id| (id, error)));
        for (id, error) in blamed.unique_by(|(id, _)| *id) {
            let declaration = &self.sources()[id];
            let setback = lessons.setback_mut(self.sources(), id, &error.message);
            let is_in_attribute = diagnostics::marks(self.overlay, error).first().is_some_and(|mark| mark.is_inserted);
            let is_about_contexts = error.rendered.as_deref().is_some_and(error_messages::mentions_implementor_probe);
            let is_function = matches!(declaration.item, Item::Function(_));
            let step = if !is_function && !is_in_attribute && !setback.no_bounds {
                &mut setback.no_bounds
            } else if is_in_attribute || !is_function || setback.disabled.all {
                &mut setback.unmarked
            } else if error.rendered.as_deref().is_some_and(error_messages::mentions_state_probe)
                && !setback.disabled.state
            {
                &mut setback.disabled.state
            } else if self.plan.options.dataflow && !setback.disabled.dataflow {
                &mut setback.disabled.dataflow
            } else if !setback.disabled.contexts && (is_about_contexts || setback.disabled.expressions) {
                &mut setback.disabled.contexts
            } else if !setback.disabled.expressions {
                &mut setback.disabled.expressions
            } else {
                &mut setback.disabled.all
            };
            *step = true;
        }
    }

    /// An error in a trait or impl may come of another attribute macro that read woven code. Tells whether any could.
    fn postpone(&self, lessons: &mut Lessons) -> bool {
        let sources = self.sources();
        let may_be_read = |id: &DeclarationId| {
            matches!(sources[*id].item, Item::Trait { .. } | Item::Impl { .. })
                && sources.attribute_macros(*id).any(|name| name != "async_trait")
                && !self.plan.is_woven_last(*id, lessons)
        };
        let suspects = self.errors().flat_map(|error| self.suspects(error).into_iter().map(move |id| (id, error)));
        let read = suspects.filter(|(id, _)| may_be_read(id)).collect_vec();
        for (id, error) in &read {
            lessons.setback_mut(sources, *id, &error.message).woven_last = true;
        }
        !read.is_empty()
    }

    fn blamed_for(&self, error: &Diagnostic) -> Vec<DeclarationId> {
        let marks = diagnostics::marks(self.overlay, error);
        let suspect = self.suspects(error).first().copied();
        // A macro that cannot parse its input stops at the first attribute, and would at each of the others.
        let is_about_input = error.code.is_none()
            && error.spans.iter().any(|span| span.label.as_ref().is_some_and(|label| label.contains("macro")));
        let in_call = marks
            .first()
            .filter(|mark| is_about_input || suspect.is_none() || mark.is_inserted)
            .map(|mark| self.marked_in_call_at(mark.spot));
        let hidden_method_of = |id: &ItemId| error.message.contains(&names::impl_id_method(*id));
        let named_trait =
            self.plan.guesses.ids.iter().find(|(_, id)| hidden_method_of(id)).map(|(declaration, _)| *declaration);
        in_call.filter(|all| !all.is_empty()).unwrap_or_else(|| suspect.or(named_trait).into_iter().collect())
    }

    /// The outermost marked declarations in the innermost macro call around a spot.
    fn marked_in_call_at(&self, spot: Spot) -> Vec<DeclarationId> {
        let file = &self.sources()[spot.file];
        let contains_spot = |call: &crate::source::MacroCall| {
            file.tokens.bytes(&(call.arguments.start - 3..call.arguments.end + 1)).contains(&spot.offset)
        };
        let Some(call) = file.outline.macro_calls.iter().rposition(contains_spot) else { return Vec::new() };
        let in_call = |id: &DeclarationId| {
            id.file == spot.file
                && self.sources()[*id].macro_calls.contains(&call)
                && self.plan.directives.contains_key(id)
        };
        let is_outermost = |id: &DeclarationId| {
            !self.sources()[*id].parent.is_some_and(|index| in_call(&DeclarationId { index, ..*id }))
        };
        self.plan.directives.keys().copied().filter(in_call).filter(is_outermost).collect()
    }

    /// For errors that point at nothing of ours: unmarks ever wider sets, from the likeliest cause.
    pub fn retreat(&self, lessons: &mut Lessons) {
        let sources = self.sources();
        let in_failed_package =
            |id: &DeclarationId| self.rejected.errors.iter().any(|(package, _)| package == sources[id.file].package());
        let in_macro = |id: &DeclarationId| sources[*id].is_in_macro();
        let is_trait = |id: &DeclarationId| matches!(sources[*id].item, Item::Trait { .. });
        let circles: [&dyn Fn(&DeclarationId) -> bool; 5] = [
            &|id| in_failed_package(id) && in_macro(id),
            &|id| in_failed_package(id) && is_trait(id),
            &in_failed_package,
            &|id| in_macro(id) || is_trait(id),
            &|_| true,
        ];
        let Some(cause) = self.errors().next() else { return };
        let circle = circles
            .iter()
            .map(|is_in| self.plan.directives.keys().copied().filter(is_in).collect_vec())
            .find(|circle| !circle.is_empty());
        for id in circle.unwrap_or_default() {
            lessons.setback_mut(sources, id, &cause.message).unmarked = true;
        }
    }
}

/// A type's id, the id of the enum that was tried, and what the state function does return.
fn wrong_states(error: &Diagnostic) -> Option<(ItemId, ItemId, &str)> {
    match WeavingError::parse(&error.message)? {
        WeavingError::WrongStates { state_type, guessed, returned } => Some((state_type, guessed, returned)),
        _ => None,
    }
}
