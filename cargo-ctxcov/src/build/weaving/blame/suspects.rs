//! Finds the marked declarations that a compiler error may be caused by.

use crate::build::diagnostics::{self, Mark};
use crate::build::weaving::plan::Plan;
use crate::build::{Overlay, Rejected};
use crate::source::{DeclarationId, Location, MacroCall, Sources};
use cargo_metadata::diagnostic::Diagnostic;
use ctxcov_protocol::names;

/// A round of the coverage build that rustc rejected.
pub struct FailedRound<'a> {
    pub plan: &'a Plan<'a>,
    pub overlay: &'a Overlay<'a>,
    pub rejected: &'a Rejected,
}

impl FailedRound<'_> {
    pub fn sources(&self) -> &Sources {
        self.overlay.sources
    }

    /// The round's errors, without rustc's closing "aborting due to" summary.
    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        let errors = self.rejected.errors.iter().map(|(_, error)| error);
        errors.filter(|error| !error.message.starts_with("aborting due to"))
    }

    /// The marked declarations that an error is in, likeliest first.
    pub fn suspects(&self, error: &Diagnostic) -> Vec<DeclarationId> {
        let declarations_around = |Mark { location, is_inserted, .. }: Mark| {
            let file = &self.sources()[location.file];
            // An inserted attribute lies just before its declaration, not in it. So move on to the next token.
            let offset =
                if is_inserted { file.tokens.start(file.tokens.index_at(location.offset)) } else { location.offset };
            file.outline.declarations_at(offset).map(move |index| DeclarationId { file: location.file, index })
        };
        let declarations = diagnostics::marks(self.overlay, error).into_iter().flat_map(declarations_around);
        declarations.filter(|id| self.plan.is_marked(*id)).collect()
    }

    /// Whether an error is about the attribute itself, and not about the code that it weaves.
    pub fn is_in_attribute(&self, error: &Diagnostic) -> bool {
        diagnostics::marks(self.overlay, error).first().is_some_and(|mark| mark.is_inserted)
    }

    /// The declarations that should be woven less because of an error.
    pub fn culprits(&self, error: &Diagnostic) -> Vec<DeclarationId> {
        let suspect = self.suspects(error).first().copied();
        // A macro that cannot parse its input reports only the first attribute. Blaming every marked declaration in the
        // call at once saves a round for each of them.
        let may_be_about_macro_input = is_macro_parse_error(error) || suspect.is_none() || self.is_in_attribute(error);
        if may_be_about_macro_input && let Some(mark) = diagnostics::marks(self.overlay, error).first() {
            let in_call = self.marked_in_call_at(mark.location);
            if !in_call.is_empty() {
                return in_call;
            }
        }
        suspect.or_else(|| self.trait_named_in(error)).into_iter().collect()
    }

    /// The trait whose hidden method an error's message names.
    fn trait_named_in(&self, error: &Diagnostic) -> Option<DeclarationId> {
        let mut ids = self.plan.guesses.ids.iter();
        let (declaration, _) = ids.find(|(_, id)| error.message.contains(&names::impl_id_method(**id)))?;
        Some(*declaration)
    }

    /// The outermost marked declarations in the innermost macro call around a location.
    fn marked_in_call_at(&self, location: Location) -> Vec<DeclarationId> {
        let file = &self.sources()[location.file];
        let contains_location = |call: &MacroCall| {
            // The name, the `!` and the opening bracket come before the arguments, and the closing one after them.
            let whole_call = call.arguments.start - 3..call.arguments.end + 1;
            file.tokens.bytes(&whole_call).contains(&location.offset)
        };
        let Some(call) = file.outline.macro_calls.iter().rposition(contains_location) else { return Vec::new() };
        let is_marked_in_call = |id: &DeclarationId| {
            id.file == location.file && self.sources()[*id].macro_calls.contains(&call) && self.plan.is_marked(*id)
        };
        let is_outermost = |id: &DeclarationId| {
            !self.sources()[*id].parent.is_some_and(|index| is_marked_in_call(&DeclarationId { index, ..*id }))
        };
        self.plan.directives.keys().copied().filter(is_marked_in_call).filter(is_outermost).collect()
    }
}

/// Whether a macro could not parse its input. Such an error has no code, and has a label such as "no rules expected
/// this token in macro call".
fn is_macro_parse_error(error: &Diagnostic) -> bool {
    let mut labels = error.spans.iter().filter_map(|span| span.label.as_ref());
    error.code.is_none() && labels.any(|label| label.contains("macro"))
}
