//! Decides which declarations get the macro's attribute, and what each attribute says.

use super::Options;
use super::assertions::asserting_functions;
use super::guesses::{Guesses, StateType};
use super::lessons::Lessons;
use crate::build::overlay::Edit;
use crate::source::{DeclarationId, Item, Macros, Name, SourceFile, SourceId, Sources, Tolerance};
use ctxcov_protocol::annotation::{AnnotationImport, AnnotationName};
use ctxcov_protocol::directive::{
    Declaration, Directive, ImplDirective, StateGuess, TestCodeDirective, TraitGuess, TypeDirective,
};
use ctxcov_protocol::names::{MACRO_CRATE, WEAVE_ATTRIBUTE};
use ctxcov_protocol::wire::Wire;
use std::collections::{BTreeMap, BTreeSet};

/// Attribute macros that write more code from the methods that they see, and leave the item as it is.
const READING_ATTRIBUTES: &[&str] =
    &["auto_impl", "automock", "delegatable_trait", "enum_dispatch", "mocked", "unimock"];

pub struct Plan<'a> {
    sources: &'a Sources,
    pub options: Options,
    pub guesses: Guesses<'a>,
    /// What each attribute says.
    pub directives: BTreeMap<DeclarationId, Directive>,
    /// The declarations that should have an attribute and cannot, each with the reason.
    pub unmarked: BTreeMap<DeclarationId, String>,
    /// If assertions are counted, the functions of test code in which they cannot be.
    pub uncounted: Option<Vec<DeclarationId>>,
}

impl<'a> Plan<'a> {
    pub fn new(sources: &'a Sources, lessons: &Lessons, options: Options) -> Self {
        let macros = sources.macros();
        let (mut marked, mut unmarked) = (BTreeSet::new(), BTreeMap::new());
        let readers = context_functions(sources);
        for (id, _) in sources.product_declarations().filter(|(id, _)| !readers.contains(id)) {
            if let Some(reason) = sources.too_deep(id) {
                unmarked.insert(id, reason);
                continue;
            }
            match (least_tolerant(sources, &macros, id), lessons.setback(sources, id)) {
                (Some((Tolerance::Quotes, _)), _) => {}
                (Some((Tolerance::Refuses, name)), _) => {
                    drop(unmarked.insert(id, format!("an attribute could change what `{name}!` makes of it")))
                }
                (_, Some(setback)) if setback.unmarked => {
                    drop(unmarked.insert(id, format!("it does not compile with probes ({})", setback.cause)))
                }
                _ => drop(marked.insert(id)),
            }
        }
        let guesses = Guesses::new(sources, &marked, lessons, options.auto_states);
        let mut plan = Self { sources, options, guesses, directives: BTreeMap::new(), unmarked, uncounted: None };
        plan.directives =
            marked.into_iter().filter_map(|id| Some((id, plan.directive(id, lessons, options)?))).collect();
        for file in sources.ids() {
            let SourceFile { tokens, outline, .. } = &sources[file];
            for call in outline.macro_calls.iter().filter(|call| !call.is_item && macros.stringifies(&call.name)) {
                let caller = outline.declarations_at(tokens.start(call.arguments.start)).next();
                let Some(directive) = caller.and_then(|index| plan.directives.get_mut(&DeclarationId { file, index }))
                else {
                    continue;
                };
                let quoting_macros = &mut directive.for_function.quoting_macros;
                if !quoting_macros.contains(&call.name) {
                    quoting_macros.push(call.name.clone());
                }
            }
        }
        plan.uncounted = Some(plan.mark_test_code(&macros, lessons)).filter(|_| options.assertions);
        plan
    }

    /// Gives the functions with assertions that it must leave out.
    fn mark_test_code(&mut self, macros: &Macros, lessons: &Lessons) -> Vec<DeclarationId> {
        let (sources, mut uncounted) = (self.sources, Vec::new());
        let mut functions = if self.options.assertions { asserting_functions(sources) } else { BTreeMap::new() };
        for file in sources.ids().filter(|_| self.options.dataflow) {
            let all = (0..sources[file].outline.declarations.len()).map(|index| DeclarationId { file, index });
            all.filter(|id| sources.is_test_function(*id)).for_each(|id| _ = functions.entry(id).or_default());
        }
        for (id, names) in functions {
            match least_tolerant(sources, macros, id) {
                Some((Tolerance::Quotes, _)) => {}
                Some((Tolerance::Refuses, _)) => uncounted.extend(names.first().map(|_| id)),
                _ if lessons.setback(sources, id).is_some() || sources.too_deep(id).is_some() => {
                    uncounted.extend(names.first().map(|_| id))
                }
                _ => {
                    let asserting_macros = names.into_iter().map(str::to_owned).collect();
                    let directive = Directive {
                        is_in_macro: sources[id].is_in_macro(),
                        for_test_code: Some(TestCodeDirective { asserting_macros }),
                        ..Directive::default()
                    };
                    self.directives.insert(id, directive);
                }
            }
        }
        uncounted
    }

    pub fn edits(&self, file: SourceId) -> Vec<Edit> {
        let own = self.directives.range(DeclarationId { file, index: 0 }..=DeclarationId { file, index: usize::MAX });
        let root = self.sources[file].extern_prefix();
        let edit = |(id, directive): (&DeclarationId, &Directive)| {
            Edit::insertion(
                self.sources[*id].attribute_offset,
                format!(" #[{root}{MACRO_CRATE}::{WEAVE_ATTRIBUTE}(\"{}\")] ", directive.encode()),
            )
        };
        own.map(edit).collect()
    }

    /// Nothing if the declaration needs no attribute.
    fn directive(&self, id: DeclarationId, lessons: &Lessons, options: Options) -> Option<Directive> {
        let declaration = &self.sources[id];
        let mut directive = Directive::default();
        match &declaration.item {
            Item::Function(_) => {
                directive.is_in_macro = declaration.is_in_macro();
                directive.for_function.disabled =
                    lessons.setback(self.sources, id).map(|setback| setback.disabled).unwrap_or_default();
            }
            Item::Impl { implemented, is_standard_trait } => {
                directive.for_impl =
                    self.impl_directive(id, implemented.as_ref().filter(|_| !is_standard_trait), lessons);
            }
            Item::Trait { may_provide: false } => return None,
            Item::Trait { may_provide: true } => {
                directive.for_trait.bound_checks = self.bounds_to_check(id, lessons).unwrap_or(0);
            }
            Item::Type { is_enum, state } => {
                let has_own_states = *is_enum && options.auto_states;
                if state.is_none() && !has_own_states && !self.guesses.state_enums.contains(&id) {
                    return None;
                }
                let is_this = |state_type: &&StateType| Some(&state_type.candidate.id) == self.guesses.ids.get(&id);
                let reader =
                    self.guesses.types.iter().find(is_this).filter(|state_type| state_type.functions.is_empty());
                directive.for_type = TypeDirective {
                    variants_are_states: has_own_states,
                    skips_variant_checks: lessons.setback(self.sources, id).is_some_and(|setback| setback.no_bounds),
                    returned_enum: reader.map(|state_type| state_type.returns),
                };
            }
        }
        directive.weave_last = self.is_woven_last(id, lessons);
        let is_named_by_macro = declaration.name == Name::Variable;
        directive.declaration = self.guesses.ids.get(&id).map(|id| Declaration { id: *id, is_named_by_macro });
        let imports = self.sources[id.file].outline.annotation_imports.iter();
        directive.imports = imports
            .filter_map(|(alias, name)| {
                Some(AnnotationImport { alias: alias.clone(), annotation: AnnotationName::from_name(name)? })
            })
            .collect();
        Some(directive)
    }

    /// Whether a trait or impl waits until its other attribute macros have read it.
    pub fn is_woven_last(&self, id: DeclarationId, lessons: &Lessons) -> bool {
        matches!(self.sources[id].item, Item::Trait { .. } | Item::Impl { .. })
            && (self.sources.attribute_macros(id).any(|name| READING_ATTRIBUTES.contains(&name))
                || lessons.setback(self.sources, id).is_some_and(|setback| setback.woven_last))
    }

    /// No fewer than the provided methods of a trait that have a `where` clause. Nothing if there are none.
    fn bounds_to_check(&self, id: DeclarationId, lessons: &Lessons) -> Option<usize> {
        let (tokens, declaration) = (&self.sources[id.file].tokens, &self.sources[id]);
        let body = tokens.before_group(tokens.index_at(declaration.bytes.end));
        let count = tokens.siblings(body + 1).filter(|index| tokens.at(*index) == "where").count();
        let is_given_up = lessons.setback(self.sources, id).is_some_and(|setback| setback.no_bounds);
        Some(count).filter(|count| *count > 0 && !is_given_up && declaration.name != Name::Variable)
    }

    fn impl_directive(&self, id: DeclarationId, implemented: Option<&Name>, lessons: &Lessons) -> ImplDirective {
        let (guesses, here) = (&self.guesses, (id.file.0, id.index));
        let traits = implemented
            .map(|name| guesses.matching(name, id, &guesses.traits, |candidate| candidate))
            .unwrap_or_default();
        let checks_bounds = !lessons.setback(self.sources, id).is_some_and(|setback| setback.no_bounds);
        let mut directive = ImplDirective::default();
        for (written_name, candidate) in traits {
            let count =
                candidate.declaration.filter(|_| checks_bounds).and_then(|id| self.bounds_to_check(id, lessons));
            directive.trait_guesses.push(TraitGuess {
                written_name,
                id: candidate.id,
                bound_checks: count.unwrap_or(0),
            });
        }
        for (written, state_type) in
            guesses.matching(&self.sources[id].name, id, &guesses.types, |state_type| &state_type.candidate)
        {
            let StateType { candidate, method, returns, functions, counts_private_methods } = state_type;
            directive.state_guesses.push(StateGuess {
                written_name: written,
                id: candidate.id,
                method: method.clone(),
                returned_enum: (!functions.is_empty()).then_some(*returns),
                counts_private_methods: *counts_private_methods,
            });
        }
        let wrong_traits = lessons.names.wrong_traits.iter().filter(|(file, index, ..)| (*file, *index) == here);
        directive.rejected_traits = wrong_traits.map(|(.., rejected)| rejected.clone()).collect();
        let wrong_types = lessons.names.wrong_types.iter().filter(|(file, index, _)| (*file, *index) == here);
        directive.rejected_claims = wrong_types.map(|(.., claim)| *claim).collect();
        directive
    }
}

/// Of the macro calls around a declaration, the one that takes an attribute worst.
fn least_tolerant<'a>(sources: &'a Sources, macros: &Macros, id: DeclarationId) -> Option<(Tolerance, &'a String)> {
    let (file, declaration) = (&sources[id.file], &sources[id]);
    let calls = declaration.macro_calls.iter().map(|index| &file.outline.macro_calls[*index]);
    calls.map(|call| (macros.tolerance(call, file.tokens.at(declaration.keyword)), &call.name)).max()
}

/// The functions that `context` attributes name: of those that fit the path, the nearest.
pub fn context_functions(sources: &Sources) -> BTreeSet<DeclarationId> {
    let named = sources.ids().flat_map(|file| {
        sources[file].outline.context_functions.iter().map(move |(offset, path)| (file, *offset, path))
    });
    let found = named.filter_map(|(file, offset, path)| {
        let (name, qualifiers) = path.split_last()?;
        let here = sources.module_at(crate::source::Spot { file, offset });
        let fitting = sources.product_declarations().filter(|(_, declaration)| {
            declaration.name.known() == Some(name)
                && matches!(&declaration.item, Item::Function(function) if !function.has_parameters)
        });
        let nearest = fitting.max_by_key(|(id, declaration)| {
            let module = sources.module_at(sources.keyword(*id));
            let owner = declaration.parent.and_then(|index| sources[id.file].outline.declarations[index].name.known());
            let is_qualified_so = qualifiers.last().is_some_and(|last| {
                owner.or(module.last().copied()) == Some(last) || last == "crate" && module.len() == 1
            });
            (
                is_qualified_so,
                module.iter().zip(&here).take_while(|(one, other)| one == other).count(),
                std::cmp::Reverse(module.len()),
            )
        });
        nearest.map(|(id, _)| id)
    });
    found.collect()
}
