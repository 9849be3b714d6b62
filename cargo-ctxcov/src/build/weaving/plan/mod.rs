//! Decides which declarations get the macro's attribute. One that gets it is *marked*.

use super::assertions::asserting_functions;
use super::context_functions::context_functions;
use super::corrections::Corrections;
use super::directives::DirectiveWriter;
use super::guesses::Guesses;
use super::own_names::{OwnNames, is_in_standard_impl};
use crate::build::overlay::Edit;
use crate::source::{DeclarationId, Macros, SourceFile, SourceId, Sources, Tolerance};
use ctxcov_protocol::directive::{Directive, TestCodeDirective};
use ctxcov_protocol::environment::Features;
use ctxcov_protocol::names::{MACRO_CRATE, WEAVE_ATTRIBUTE};
use ctxcov_protocol::wire::Wire;
use std::collections::{BTreeMap, BTreeSet};

pub struct Plan<'a> {
    sources: &'a Sources,
    pub features: Features,
    pub guesses: Guesses<'a>,
    /// What the attribute on each marked declaration says.
    pub directives: BTreeMap<DeclarationId, Directive>,
    /// The declarations that should have an attribute and cannot, each with the reason.
    pub unmarked: BTreeMap<DeclarationId, String>,
    /// The functions of test code whose assertions are not counted, because the function can take no attribute.
    pub uncounted_assertions: Vec<DeclarationId>,
}

/// Why a declaration can take no attribute.
enum Obstacle<'a> {
    /// It is in a call such as `quote!`, so it is not code of this crate.
    Quoted,
    /// It is in a call of this macro, which may not accept an attribute there.
    InMacroCall(&'a str),
}

impl<'a> Plan<'a> {
    pub fn new(sources: &'a Sources, corrections: &Corrections, features: Features) -> Self {
        let macros = sources.macros();
        let context_functions = context_functions(sources);
        let mut markable = BTreeSet::new();
        let mut unmarked = BTreeMap::new();
        for (id, _) in sources.product_declarations().filter(|(id, _)| !context_functions.contains(id)) {
            if let Some(reason) = sources.too_deep(id) {
                unmarked.insert(id, reason);
            } else if let Some(obstacle) = obstacle(sources, &macros, id) {
                if let Obstacle::InMacroCall(name) = obstacle {
                    unmarked.insert(id, format!("an attribute could change what `{name}!` makes of it"));
                }
            } else if let Some(fallback) = corrections.fallback(sources, id).filter(|fallback| fallback.is_unmarked) {
                unmarked.insert(id, format!("it does not compile with probes ({})", fallback.cause));
            } else {
                markable.insert(id);
            }
        }
        let guesses = Guesses::new(sources, &markable, corrections, features);
        let writer = DirectiveWriter {
            sources,
            guesses: &guesses,
            own_names: OwnNames::new(sources),
            corrections,
            features,
            followed_methods: guesses.followed_methods(),
        };
        let directives = markable.into_iter().filter_map(|id| Some((id, writer.directive(id)?))).collect();
        let mut plan = Self { sources, features, guesses, directives, unmarked, uncounted_assertions: Vec::new() };
        plan.list_quoting_macros(&macros);
        plan.mark_test_code(&macros, corrections);
        plan
    }

    pub fn is_marked(&self, id: DeclarationId) -> bool {
        self.directives.contains_key(&id)
    }

    /// Whether a marked function may read its object's state as it returns.
    pub fn may_record_transitions(&self, id: DeclarationId) -> bool {
        let parent = self.sources.parent(id).and_then(|parent| self.directives.get(&parent));
        let may_have_states = match parent {
            Some(directive) => !directive.for_impl.state_guesses.is_empty(),
            None => self.sources[id].is_in_macro() && !self.guesses.state_types.is_empty(),
        };
        may_have_states && self.sources.receiver(id).is_some() && !self.directives[&id].for_function.keeps_state
    }

    /// The attributes to insert in one file of the overlay.
    pub fn edits(&self, file: SourceId) -> Vec<Edit> {
        let in_file = DeclarationId { file, index: 0 }..=DeclarationId { file, index: usize::MAX };
        let root = self.sources[file].extern_prefix();
        let edits = self.directives.range(in_file).map(|(id, directive)| {
            let attribute = format!(" #[{root}{MACRO_CRATE}::{WEAVE_ATTRIBUTE}(\"{}\")] ", directive.encode());
            Edit::insertion(self.sources[*id].attribute_offset, attribute)
        });
        edits.collect()
    }

    /// Adds to each function's directive the macros that it calls and that quote their input, as `stringify!` does. A
    /// probe in such a macro's input would show in the quoted text.
    fn list_quoting_macros(&mut self, macros: &Macros) {
        for file in self.sources.ids() {
            let SourceFile { tokens, outline, .. } = &self.sources[file];
            for call in outline.macro_calls.iter().filter(|call| !call.is_item && macros.stringifies(&call.name)) {
                let Some(index) = outline.declarations_at(tokens.start(call.arguments.start)).next() else { continue };
                let Some(caller) = self.directives.get_mut(&DeclarationId { file, index }) else { continue };
                let quoting_macros = &mut caller.for_function.quoting_macros;
                if !quoting_macros.contains(&call.name) {
                    quoting_macros.push(call.name.clone());
                }
            }
        }
    }

    /// Test code has no goals. It is marked to count its assertions, because it may run between the two ends of a flow,
    /// and so that `hunt` knows when an impl of a test's own takes part.
    fn mark_test_code(&mut self, macros: &Macros, corrections: &Corrections) {
        let sources = self.sources;
        let mut functions = if self.features.assertions { asserting_functions(sources) } else { BTreeMap::new() };
        let may_lie = |id: &DeclarationId| self.features.hunt && is_in_standard_impl(sources, *id);
        if self.features.dataflow || self.features.hunt {
            for file in sources.ids() {
                let needs_probe = |id: &DeclarationId| self.features.dataflow || may_lie(id);
                for id in sources.test_functions_in(file).filter(needs_probe) {
                    functions.entry(id).or_default();
                }
            }
        }
        for (id, asserting_macros) in functions {
            let is_markable = match obstacle(sources, macros, id) {
                Some(Obstacle::Quoted) => continue,
                Some(Obstacle::InMacroCall(_)) => false,
                None => corrections.fallback(sources, id).is_none() && sources.too_deep(id).is_none(),
            };
            if is_markable {
                let asserting_macros = asserting_macros.into_iter().map(str::to_owned).collect();
                let directive = Directive {
                    is_in_macro: sources[id].is_in_macro(),
                    for_test_code: Some(TestCodeDirective { is_in_standard_impl: may_lie(&id), asserting_macros }),
                    ..Directive::default()
                };
                self.directives.insert(id, directive);
            } else if !asserting_macros.is_empty() {
                self.uncounted_assertions.push(id);
            }
        }
    }
}

/// Why the declaration can take no attribute, if it cannot. The least tolerant macro call around it decides.
fn obstacle<'a>(sources: &'a Sources, macros: &Macros, id: DeclarationId) -> Option<Obstacle<'a>> {
    let file = &sources[id.file];
    let declaration = &sources[id];
    let keyword = file.tokens.at(declaration.keyword);
    let calls = declaration.macro_calls.iter().map(|index| &file.outline.macro_calls[*index]);
    let (tolerance, name) = calls.map(|call| (macros.tolerance(call, keyword), &call.name)).max()?;
    match tolerance {
        Tolerance::Accepts => None,
        Tolerance::Refuses => Some(Obstacle::InMacroCall(name)),
        Tolerance::Quotes => Some(Obstacle::Quoted),
    }
}

/// The functions that the annotations seem to name as state and context functions.
pub fn state_and_context_functions(sources: &Sources) -> BTreeSet<DeclarationId> {
    if !sources.files.iter().any(|file| file.outline.declares_contexts) {
        return BTreeSet::new();
    }
    let plan = Plan::new(sources, &Corrections::default(), Features::default());
    let sets = plan.guesses.state_types.into_iter().flat_map(|state_type| state_type.sets);
    let state_functions = sets.flat_map(|set| set.state_functions);
    state_functions.chain(context_functions(sources)).collect()
}

#[cfg(test)]
mod tests;
