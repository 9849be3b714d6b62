//! The hidden impls that give a type its states. They implement three traits of the runtime:
//!
//! - `Annotated` confirms the guess that an impl is for this type.
//! - `ReadState` calls the state function.
//! - `StateName` gives the name of an enum's variant.

use super::emit::{IdLiteral, hygienic, runtime};
use super::expansion::Expansion;
use super::scope::AnnotatedType;
use crate::annotation::{Annotation, StateFunction, annotation_name, parse_and_validate};
use crate::syntax::cfg::Config;
use crate::syntax::item::Item;
use crate::syntax::place::place_of;
use crate::syntax::signature::Signature;
use crate::syntax::spelling::unraw;
use ctxcov_protocol::annotation::AnnotationName;
use ctxcov_protocol::directive::{Directive, TypeDirective};
use ctxcov_protocol::ids::ItemId;
use ctxcov_protocol::manifest::{self, Measured, Record};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Data, DeriveInput, Generics, ItemImpl, Variant};

/// A struct, enum or union.
struct Definition {
    id: ItemId,
    syntax: DeriveInput,
}

/// The parts of an `impl ReadState`.
struct ReadState<'a> {
    type_id: ItemId,
    enum_id: ItemId,
    generics: &'a Generics,
    self_type: &'a dyn ToTokens,
    /// An expression for the state, in terms of `self`.
    state: TokenStream,
}

/// Weaves a type that may have a `state` attribute, or is an enum whose variants may be states.
pub fn weave(expansion: &mut Expansion, directive: &Directive, mut item: Item, tokens: TokenStream) -> TokenStream {
    let Some(syntax) = parse_or_note(expansion, &item, tokens.clone()) else { return tokens };
    let Some(id) = directive.declared_id(&syntax.ident.to_string()) else { return tokens };
    // A wrong attribute stays on the item, and reports its error when rustc expands it.
    let Ok(annotation) = take_state_attribute(directive, &mut item) else { return tokens };

    let definition = Definition { id, syntax };
    let for_type = &directive.for_type;
    let state_name = definition.state_name_impl(expansion, for_type);
    let states = match annotation {
        Some(Annotation::State(function)) => Some(definition.state_impls(expansion, function.as_ref(), for_type)),
        _ => for_type.variants_are_states.then(|| definition.state_impls(expansion, None, for_type)),
    };
    quote!(#item #state_name #states)
}

/// Expands a `state` attribute on a type that the subcommand could not mark with `weave`. The id is made up here, and
/// the subcommand learns it from the manifest.
pub fn weave_unmarked(
    expansion: &mut Expansion,
    function: Option<&StateFunction>,
    item: &Item,
    tokens: TokenStream,
) -> TokenStream {
    let Some(syntax) = parse_or_note(expansion, item, tokens.clone()) else { return tokens };
    // The id leaves out the column, which changes in the overlay from one build round to the next.
    let place = place_of(syntax.ident.span());
    let definition = Definition { id: ItemId::of((place.file, place.line, syntax.ident.to_string())), syntax };
    let directive = TypeDirective::default();
    let state_name = if function.is_none() { definition.state_name_impl(expansion, &directive) } else { None };
    let states = definition.state_impls(expansion, function, &directive);
    quote!(#tokens #state_name #states)
}

/// If the state function is among `methods`, writes an `impl ReadState` to go beside the impl that holds them. There
/// the state function is visible, and its bounds hold.
pub fn read_state_beside_impl<'a>(
    expansion: &mut Expansion,
    header: &ItemImpl,
    annotated: &AnnotatedType,
    mut methods: impl Iterator<Item = &'a Item>,
) -> Option<TokenStream> {
    let enum_id = annotated.returned_enum?;
    let method = methods.find(|method| method.name().is_some_and(|name| annotated.is_state_function(&name)))?;
    let name = method.name()?;
    let span = hygienic(name.span());
    let runtime = runtime(span);
    let claim = annotated.claim_statement(span);
    let state = match &header.trait_ {
        _ if !Signature::of(method).only_borrows_self => quote_spanned!(span=> #runtime::NotBorrowingSelf),
        Some((path, _)) => quote_spanned!(span=> { #claim <Self as #path>::#name(self) }),
        None => quote_spanned!(span=> { #claim Self::#name(self) }),
    };
    let parts =
        ReadState { type_id: annotated.id, enum_id, generics: &header.generics, self_type: &header.self_ty, state };
    Some(parts.emit(expansion, span))
}

fn parse_or_note(expansion: &mut Expansion, item: &Item, tokens: TokenStream) -> Option<DeriveInput> {
    let definition = syn::parse2(tokens).ok();
    if definition.is_none() {
        let reason = "this type has no states: ctxcov cannot read its definition";
        expansion.note(item.keyword().span(), Measured::Partly, reason);
    }
    definition
}

/// Removes the item's first `state` attribute, so that rustc does not expand it as well.
fn take_state_attribute(directive: &Directive, item: &mut Item) -> syn::Result<Option<Annotation>> {
    let mut attributes = item.attributes.iter().map(|attribute| attribute.meta()).enumerate();
    let found = attributes.find(|(_, meta)| annotation_name(&directive.imports, meta) == Some(AnnotationName::State));
    let Some((index, meta)) = found else { return Ok(None) };
    let annotation = parse_and_validate(AnnotationName::State, meta.arguments, meta.span, item)?;
    item.attributes.remove(index);
    Ok(Some(annotation))
}

impl Definition {
    /// Implements `Annotated`, and `ReadState` unless that goes beside the state function's impl.
    fn state_impls(
        &self,
        expansion: &mut Expansion,
        function: Option<&StateFunction>,
        directive: &TypeDirective,
    ) -> TokenStream {
        let name = &self.syntax.ident;
        expansion.records.push(Record::StateType(manifest::StateType {
            id: self.id,
            name: name.to_string(),
            place: place_of(name.span()),
            method: function.map(|function| function.method.to_string()),
            method_place: function.map(|function| place_of(function.method.span())),
            values: function.and_then(|function| function.values.clone()),
        }));
        let span = hygienic(function.map_or(name.span(), |function| function.method.span()));
        let self_type = self.self_type();
        let (enum_id, state) = match function {
            None => (Some(self.id), quote_spanned!(span=> *self)),
            Some(StateFunction { method, .. }) => (directive.returned_enum, quote_spanned!(span=> self.#method())),
        };
        let read_state = enum_id.map(|enum_id| {
            ReadState { type_id: self.id, enum_id, generics: &self.syntax.generics, self_type: &self_type, state }
                .emit(expansion, span)
        });

        let runtime = runtime(span);
        let id = self.id.literal();
        let any_claim = const_parameter(span);
        let generics = self.generics_with(&any_claim);
        let (parameters, _, bounds) = generics.split_for_impl();
        quote_spanned! {span=>
            impl #parameters #runtime::Annotated<#id, #any_claim> for #self_type #bounds {}
            #read_state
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
                fn ctxcov_name(&self) -> #runtime::Option<&'static #runtime::str> {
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

impl ReadState<'_> {
    /// Writes the impl, and records that the type's state can be read.
    fn emit(self, expansion: &mut Expansion, span: Span) -> TokenStream {
        let Self { type_id, enum_id, generics, self_type, state } = self;
        expansion.records.push(Record::StateFunction(type_id));
        let runtime = runtime(span);
        let type_id = type_id.literal();
        let enum_id = enum_id.literal();
        let (parameters, _, bounds) = generics.split_for_impl();
        quote_spanned! {span=>
            impl #parameters #runtime::ReadState<#type_id> for #self_type #bounds {
                fn ctxcov_state(&self) -> #runtime::Option<&'static #runtime::str> {
                    #runtime::state_name::<#type_id, #enum_id, _>(&#state)
                }
            }
        }
    }
}
