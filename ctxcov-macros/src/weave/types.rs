//! The hidden impls that give a type its states, and an enum's variants their names.

use super::scope::StateType;
use super::settings::annotation_name;
use super::signature::Signature;
use super::{Expansion, hidden, runtime};
use crate::annotation::{self, Annotation, StateFunction};
use crate::cfg::Presence;
use crate::item::Item;
use crate::place::place_of;
use ctxcov_protocol::annotation::AnnotationName as Name;
use ctxcov_protocol::directive::Directive;
use ctxcov_protocol::ids::ItemId;
use ctxcov_protocol::manifest::Measured;
use ctxcov_protocol::manifest::{self, Record};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Data, DeriveInput, Generics, ItemImpl};

/// Weaves a type that may have a `state` attribute, or is an enum whose variants may be states.
pub fn weave(expansion: &mut Expansion, directive: &Directive, mut item: Item, tokens: TokenStream) -> TokenStream {
    let Ok(definition) = syn::parse2::<DeriveInput>(tokens.clone()) else {
        expansion.note(
            item.keyword().span(),
            Measured::Partly,
            "this type has no states: ctxcov cannot read its definition",
        );
        return tokens;
    };
    let Some(id) = directive.declared_id(&definition.ident.to_string()) else { return tokens };
    let found = item.attributes.iter().enumerate().find_map(|(index, attribute)| {
        let meta = attribute.meta();
        (annotation_name(directive, &meta) == Some(Name::State)).then_some((index, meta))
    });
    let state =
        match found.map(|(index, meta)| (index, annotation::checked(Name::State, meta.arguments, meta.span, &item))) {
            Some((index, Ok(Annotation::State(function)))) => {
                item.attributes.remove(index);
                Some(function)
            }
            Some(_) => return tokens,
            None => directive.for_type.variants_are_states.then_some(None),
        };
    let variants = variant_names(expansion, id, &definition, directive);
    let states =
        state.map(|function| states(expansion, id, &definition, function.as_ref(), directive.for_type.returned_enum));
    quote!(#item #variants #states)
}

/// Expands a `state` attribute on a type that the subcommand could not mark. It learns the id from the manifest.
pub fn annotate_unmarked(
    expansion: &mut Expansion,
    function: Option<&StateFunction>,
    item: &Item,
    tokens: TokenStream,
) -> TokenStream {
    let Ok(definition) = syn::parse2::<DeriveInput>(tokens.clone()) else {
        expansion.note(
            item.keyword().span(),
            Measured::Partly,
            "this type has no states: ctxcov cannot read its definition",
        );
        return tokens;
    };
    // Not the column: the overlay's changes from one round to the next.
    let place = place_of(definition.ident.span());
    let id = ItemId::of((place.file, place.line, definition.ident.to_string()));
    let variants = function.is_none().then(|| variant_names(expansion, id, &definition, &Directive::default()));
    let states = states(expansion, id, &definition, function, None);
    quote!(#tokens #variants #states)
}

/// Reads the state next to the state function, where it is visible and its bounds hold.
pub fn reader_beside_method(
    expansion: &mut Expansion,
    header: &ItemImpl,
    state: &StateType,
    method: &Item,
) -> Option<TokenStream> {
    let name = method.name()?;
    let span = hidden(name.span());
    let id = state.id.0;
    let claim = state.claim.0;
    let runtime = runtime(span);
    let (enum_id, claim) = (state.reads_enum?, quote_spanned!(span=> #runtime::claim::<#id, #claim, Self>();));
    let value = match &header.trait_ {
        _ if !Signature::of(method).only_borrows_self => quote_spanned!(span=> #runtime::NotBorrowingSelf),
        Some((path, _)) => quote_spanned!(span=> { #claim <Self as #path>::#name(self) }),
        None => quote_spanned!(span=> { #claim Self::#name(self) }),
    };
    expansion.records.push(Record::StateFunction(state.id));
    Some(reader(state.id, enum_id, &header.generics, &header.self_ty, value, span))
}

fn states(
    expansion: &mut Expansion,
    id: ItemId,
    definition: &DeriveInput,
    function: Option<&StateFunction>,
    reads_enum: Option<ItemId>,
) -> TokenStream {
    let name = &definition.ident;
    expansion.records.push(Record::StateType(manifest::StateType {
        id,
        name: name.to_string(),
        place: place_of(name.span()),
        method: function.map(|function| function.method.to_string()),
        method_place: function.map(|function| place_of(function.method.span())),
        values: function.and_then(|function| function.values.clone()),
    }));
    let span = hidden(function.map_or(name.span(), |function| function.method.span()));
    let (runtime, self_type) = (runtime(span), self_type(definition));
    let reader = match function {
        None => Some(reader(id, id, &definition.generics, &self_type, quote_spanned!(span=> *self), span)),
        Some(StateFunction { method, .. }) => reads_enum.map(|enum_id| {
            reader(id, enum_id, &definition.generics, &self_type, quote_spanned!(span=> self.#method()), span)
        }),
    };
    expansion.records.extend(reader.as_ref().map(|_| Record::StateFunction(id)));
    let id = id.0;
    let (generics, claim) = with_constant(&definition.generics, span);
    let (parameters, _, bounds) = generics.split_for_impl();
    quote_spanned!(span=> impl #parameters #runtime::Annotated<#id, #claim> for #self_type #bounds {} #reader)
}

fn reader(
    ItemId(id): ItemId,
    ItemId(enum_id): ItemId,
    generics: &Generics,
    self_type: &impl ToTokens,
    value: TokenStream,
    span: Span,
) -> TokenStream {
    let (runtime, (parameters, _, bounds)) = (runtime(span), generics.split_for_impl());
    quote_spanned! {span=>
        impl #parameters #runtime::ReadState<#id> for #self_type #bounds {
            fn ctxcov_state(&self) -> #runtime::Option<&'static #runtime::str> {
                #runtime::state_name::<#id, #enum_id, _>(&#value)
            }
        }
    }
}

fn variant_names(
    expansion: &mut Expansion,
    id: ItemId,
    definition: &DeriveInput,
    directive: &Directive,
) -> Option<TokenStream> {
    let Data::Enum(data) = &definition.data else { return None };
    let id = id.0;
    let config = &expansion.build.config;
    let variants = data.variants.iter().filter(|variant| config.presence_of(&variant.attrs) == Presence::Present);
    let span = hidden(definition.ident.span());
    let runtime = runtime(span);
    // rustc warns where a variant has a field that can have no value.
    let with_fields = variants
        .clone()
        .enumerate()
        .filter(|(_, variant)| !variant.fields.is_empty() && !directive.for_type.skips_variant_checks);
    let checks = with_fields.map(|(index, variant)| {
        let fields = variant.fields.iter().filter(|field| config.presence_of(&field.attrs) == Presence::Present);
        let types = fields.map(|field| &field.ty);
        let import = quote_spanned!(span=> use #runtime::{any_value as __ctxcov_any, Subject as __CtxcovSubject};);
        // It does not warn of a call that has a macro's span.
        quote_spanned! {variant.ident.span()=> if false {
            #import
            __ctxcov_any::<(__CtxcovSubject<#id, #index>, #(#types),*)>();
            (0u8,);
        }}
    });
    let checks: Vec<_> = checks.collect();
    let variants: Vec<_> = variants.map(|variant| &variant.ident).collect();
    let names: Vec<_> =
        variants.iter().map(|variant| variant.to_string().trim_start_matches("r#").to_owned()).collect();
    let listed = variants
        .iter()
        .zip(&names)
        .map(|(variant, name)| manifest::Variant { name: name.clone(), place: place_of(variant.span()) });
    expansion.records.push(Record::Enum(manifest::Enum { id: ItemId(id), variants: listed.collect() }));

    let self_type = self_type(definition);
    let (generics, any_type) = with_constant(&definition.generics, span);
    let (parameters, _, bounds) = generics.split_for_impl();
    Some(quote_spanned! {span=>
        impl #parameters #runtime::StateName<#any_type, #id> for #self_type #bounds {
            fn ctxcov_name(&self) -> #runtime::Option<&'static #runtime::str> {
                #(#checks)*
                match *self {
                    #(Self::#variants { .. } => #runtime::Some(#names),)*
                    _ => #runtime::None,
                }
            }
        }
    })
}

fn self_type(definition: &DeriveInput) -> TokenStream {
    let (name, (_, arguments, _)) = (&definition.ident, definition.generics.split_for_impl());
    quote!(#name #arguments)
}

/// `generics` with one more const parameter, and that parameter's name.
fn with_constant(generics: &Generics, span: Span) -> (Generics, Ident) {
    let (mut generics, name, runtime) = (generics.clone(), Ident::new("__CTXCOV", span), runtime(span));
    generics.params.push(syn::parse_quote_spanned!(span=> const #name: #runtime::u64));
    (generics, name)
}
