//! The hidden impls that give a type its states. They implement three traits of the runtime:
//!
//! - `Annotated` confirms the guess that an impl is for this type.
//! - `ReadState` reads one set of states. `state_readers` writes it.
//! - `StateName` gives the name of an enum's variant.

use super::emit::{IdLiteral, hygienic, runtime};
use super::expansion::Expansion;
use super::state_readers;
use crate::annotation::{Annotation, StateFunction, annotation_name, parse_and_validate};
use crate::syntax::cfg::Config;
use crate::syntax::item::Item;
use crate::syntax::place::place_of;
use crate::syntax::spelling::unraw;
use ctxcov_protocol::annotation::{AnnotationImport, AnnotationName};
use ctxcov_protocol::directive::{Directive, TypeDirective};
use ctxcov_protocol::ids::ItemId;
use ctxcov_protocol::manifest::{self, Measured, Record};
use ctxcov_protocol::states::{StateSet, StateSource};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Generics, Variant};

/// A struct, enum or union.
struct Definition {
    id: ItemId,
    syntax: DeriveInput,
}

/// The arguments of one `state` attribute. It has none on an enum that is its own state.
type StateArguments = Option<StateFunction>;

/// Weaves a type that may have states, or is an enum whose variants may be states.
pub fn weave(expansion: &mut Expansion, directive: &Directive, mut item: Item, tokens: TokenStream) -> TokenStream {
    let Some(syntax) = parse_or_note(expansion, &item, tokens.clone()) else { return tokens };
    let Some(id) = directive.declared_id(&syntax.ident.to_string()) else { return tokens };
    // A wrong attribute stays on the item, and reports its error when rustc expands it.
    let Ok(mut annotations) = take_state_attributes(&directive.imports, &mut item) else { return tokens };

    let definition = Definition { id, syntax };
    let for_type = &directive.for_type;
    if annotations.is_empty() && for_type.variants_are_states {
        annotations.push(None);
    }
    let state_name = definition.state_name_impl(expansion, for_type);
    let has_states = for_type.is_inferred || !annotations.is_empty();
    let states = has_states.then(|| definition.state_impls(expansion, &annotations, for_type));
    quote!(#item #state_name #states)
}

/// Expands the first `state` attribute on a type that the subcommand could not mark with `weave`. The id is made up
/// here, and the subcommand learns it from the manifest.
pub fn weave_unmarked(
    expansion: &mut Expansion,
    first: StateArguments,
    mut item: Item,
    tokens: TokenStream,
) -> TokenStream {
    let Some(syntax) = parse_or_note(expansion, &item, tokens.clone()) else { return tokens };
    let Ok(mut annotations) = take_state_attributes(&[], &mut item) else { return tokens };
    annotations.insert(0, first);
    // The id leaves out the column, which changes in the overlay from one build round to the next.
    let place = place_of(syntax.ident.span());
    let definition = Definition { id: ItemId::of((place.file, place.line, syntax.ident.to_string())), syntax };

    let directive = TypeDirective::default();
    let is_own_state = annotations.iter().any(Option::is_none);
    let state_name = if is_own_state { definition.state_name_impl(expansion, &directive) } else { None };
    let states = definition.state_impls(expansion, &annotations, &directive);
    quote!(#item #state_name #states)
}

fn parse_or_note(expansion: &mut Expansion, item: &Item, tokens: TokenStream) -> Option<DeriveInput> {
    let definition = syn::parse2(tokens).ok();
    if definition.is_none() {
        let reason = "this type has no states: ctxcov cannot read its definition";
        expansion.note(item.keyword().span(), Measured::Partly, reason);
    }
    definition
}

/// Removes the item's `state` attributes, so that rustc does not expand them as well. A repeated one counts once.
fn take_state_attributes(imports: &[AnnotationImport], item: &mut Item) -> syn::Result<Vec<StateArguments>> {
    let mut taken: Vec<StateArguments> = Vec::new();
    let name_of = |arguments: &StateArguments| arguments.as_ref().map(StateFunction::name);
    for attribute in std::mem::take(&mut item.attributes) {
        let meta = attribute.meta();
        if annotation_name(imports, &meta) != Some(AnnotationName::State) {
            item.attributes.push(attribute);
        } else if let Annotation::State(arguments) =
            parse_and_validate(AnnotationName::State, meta.arguments, meta.span, item)?
            && taken.iter().all(|earlier| name_of(earlier) != name_of(&arguments))
        {
            taken.push(arguments);
        }
    }
    Ok(taken)
}

impl Definition {
    /// Implements `Annotated`, and each `ReadState` that does not go beside an impl.
    fn state_impls(
        &self,
        expansion: &mut Expansion,
        annotations: &[StateArguments],
        directive: &TypeDirective,
    ) -> TokenStream {
        let name = &self.syntax.ident;
        expansion.records.push(Record::StateType(manifest::StateType {
            id: self.id,
            name: name.to_string(),
            place: place_of(name.span()),
            annotations: annotations.iter().map(|arguments| self.describe(arguments)).collect(),
        }));

        // The directive cannot list this set for an enum that takes its name from a macro's argument.
        let own_variants =
            StateSet { id: self.id, source: StateSource::OwnVariant, name: String::new(), enums: vec![self.id] };
        let own_variants = annotations.iter().any(Option::is_none).then_some(&own_variants);
        let named_sets = directive.sets.iter().filter(|set| set.id == StateSet::id_for(self.id, Some(&set.name)));
        let self_type = self.self_type();
        let mut readers = TokenStream::new();
        for set in own_variants.into_iter().chain(named_sets) {
            let function = annotations.iter().flatten().find(|function| function.name() == set.name);
            let span = hygienic(function.map_or(name.span(), |function| function.member.span()));
            let target = state_readers::Target { generics: &self.syntax.generics, self_type: &self_type, span };
            readers.extend(state_readers::beside_type(expansion, set, &target));
        }

        let span = hygienic(name.span());
        let runtime = runtime(span);
        let id = self.id.literal();
        let any_claim = const_parameter(span);
        let generics = self.generics_with(&any_claim);
        let (parameters, _, bounds) = generics.split_for_impl();
        quote_spanned! {span=>
            impl #parameters #runtime::Annotated<#id, #any_claim> for #self_type #bounds {}
            #readers
        }
    }

    fn describe(&self, arguments: &StateArguments) -> manifest::StateAnnotation {
        let function = arguments.as_ref();
        manifest::StateAnnotation {
            name: function.map(StateFunction::name),
            place: place_of(function.map_or(self.syntax.ident.span(), |function| function.member.span())),
            values: function.and_then(|function| function.values.clone()),
        }
    }

    /// Implements `StateName`. `None` unless the type is an enum.
    fn state_name_impl(&self, expansion: &mut Expansion, directive: &TypeDirective) -> Option<TokenStream> {
        let Data::Enum(data) = &self.syntax.data else { return None };
        let config = &expansion.build.config;
        let variants: Vec<_> = data.variants.iter().filter(|variant| config.is_present(&variant.attrs)).collect();
        let listed = variants
            .iter()
            .map(|variant| manifest::Variant { name: unraw(&variant.ident), place: place_of(variant.ident.span()) });
        expansion.records.push(Record::Enum(manifest::Enum { id: self.id, variants: listed.collect() }));

        let span = hygienic(self.syntax.ident.span());
        let checks = (!directive.skips_variant_checks).then(|| self.uninhabited_checks(config, &variants, span));
        let identifiers = variants.iter().map(|variant| &variant.ident);
        let names = identifiers.clone().map(unraw);
        let runtime = runtime(span);
        let id = self.id.literal();
        let self_type = self.self_type();
        let any_type = const_parameter(span);
        let generics = self.generics_with(&any_type);
        let (parameters, _, bounds) = generics.split_for_impl();
        Some(quote_spanned! {span=>
            impl #parameters #runtime::StateName<#any_type, #id> for #self_type #bounds {
                fn ctxcov_name(&self) -> #runtime::Option<&#runtime::str> {
                    #checks
                    match *self {
                        #(Self::#identifiers { .. } => #runtime::Some(#names),)*
                        _ => #runtime::None,
                    }
                }
            }
        })
    }

    /// Code in which rustc warns of an unreachable statement for each variant that has an uninhabited field.
    fn uninhabited_checks(&self, config: &Config, variants: &[&Variant], span: Span) -> TokenStream {
        let runtime = runtime(span);
        let id = self.id.literal();
        let import = quote_spanned!(span=> use #runtime::{any_value as __ctxcov_any, Subject as __CtxcovSubject};);
        let with_fields = variants.iter().enumerate().filter(|(_, variant)| !variant.fields.is_empty());
        let checks = with_fields.map(|(index, variant)| {
            let types = variant.fields.iter().filter(|field| config.is_present(&field.attrs)).map(|field| &field.ty);
            // The span is the user's own, because rustc does not warn of a call that has a macro's span.
            quote_spanned! {variant.ident.span()=> if false {
                #import
                __ctxcov_any::<(__CtxcovSubject<#id, #index>, #(#types),*)>();
                (0u8,);
            }}
        });
        checks.collect()
    }

    /// The type with its own parameters as arguments.
    fn self_type(&self) -> TokenStream {
        let name = &self.syntax.ident;
        let (_, arguments, _) = self.syntax.generics.split_for_impl();
        quote!(#name #arguments)
    }

    fn generics_with(&self, const_parameter: &Ident) -> Generics {
        let span = const_parameter.span();
        let runtime = runtime(span);
        let mut generics = self.syntax.generics.clone();
        generics.params.push(syn::parse_quote_spanned!(span=> const #const_parameter: #runtime::u64));
        generics
    }
}

/// The name of the const parameter that makes an impl generic over an id, as in `impl<const __CTXCOV: u64>`.
fn const_parameter(span: Span) -> Ident {
    Ident::new("__CTXCOV", span)
}
