//! Weaves impls and traits: their methods, and the hidden items that tell which one is running.

use super::directive::WeaveArguments;
use super::grouping::Parenthesise;
use super::scope::{Facts, Provider, Scope, StateType};
use super::settings::Settings;
use super::signature::Signature;
use super::{Expansion, MARK, bounds, function, hidden, runtime, types};
use crate::cfg::Presence;
use crate::item::{Item, Kind, flattened, group};
use crate::place::place_of;
use crate::spelling::spelling;
use ctxcov_protocol::annotation::{LIBRARY, PairingKind};
use ctxcov_protocol::directive::Directive;
use ctxcov_protocol::directive::{RejectedTrait, TraitGuess};
use ctxcov_protocol::ids::{ClaimId, ImplId, ItemId};
use ctxcov_protocol::manifest::Measured;
use ctxcov_protocol::manifest::{self, Record};
use ctxcov_protocol::names;
use proc_macro2::{Delimiter, Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use std::cell::RefCell;
use std::collections::HashMap;
use syn::visit_mut::VisitMut;
use syn::{GenericParam, ItemImpl, ItemTrait, Type};

/// The methods by which an impl tells its id: one with a receiver, and one without.
pub fn hidden_methods(trait_id: ItemId, span: Span) -> [Ident; 2] {
    let name = names::impl_id_method(trait_id);
    [Ident::new(&name, span), format_ident!("{name}_static", span = span)]
}

pub fn weave_trait(expansion: &mut Expansion, directive: &Directive, mut item: Item) -> TokenStream {
    let (Some(name), Some(body)) = (item.name(), item.body()) else { return item.into_token_stream() };
    let settings = Settings::read(expansion.build, directive, &item);
    let members = Members::parse(expansion, body.stream());
    let id = directive.declared_id(&name.to_string()).filter(|_| settings.is_measured());
    let header = item.header::<ItemTrait>();
    if id.is_some() && header.is_none() {
        expansion.note(
            name.span(),
            Measured::Partly,
            &format!("`{name}` has no implementor goals: ctxcov cannot read its header"),
        );
    }
    let bounded = id.zip(header.as_ref()).map(|(id, header)| {
        let count = directive.for_trait.bound_checks;
        bounds::for_trait(id, count, header, members.methods(), hidden(item.keyword().span()))
    });
    let bounds::Bounded { names: bounded_methods, hidden_methods: for_bounds, items_beside } =
        bounded.unwrap_or_default();
    let provider = id.zip(header).map(|(id, header)| {
        let arguments = header.generics.params.iter().map(|parameter| match parameter {
            GenericParam::Lifetime(parameter) => parameter.lifetime.to_string(),
            GenericParam::Type(parameter) => parameter.ident.to_string(),
            GenericParam::Const(parameter) => parameter.ident.to_string(),
        });
        Provider {
            id,
            path: format!("{name}<{}>", arguments.collect::<Vec<_>>().join(",")),
            methods: members.method_names(),
        }
    });
    let hidden_items = provider.as_ref().map(|provider| {
        expansion.records.push(Record::Trait(manifest::Trait {
            id: provider.id,
            name: name.to_string(),
            place: place_of(name.span()),
            bounded_methods,
        }));
        let span = hidden(item.keyword().span());
        let (runtime, [with_receiver, without]) = (runtime(span), hidden_methods(provider.id, span));
        // The bound keeps a trait usable as `dyn`. One that is not may need the method for unsized types.
        let mut signatures = members.methods().map(Signature::of);
        let may_be_dyn = signatures.all(|signature| signature.receiver.is_some() || signature.bounds_self);
        let bound = may_be_dyn.then(|| quote_spanned!(span=> where Self: #runtime::Sized));
        quote_spanned! {span=>
            #[doc(hidden)] fn #with_receiver(&self) -> #runtime::u64 { 0 }
            #[doc(hidden)] fn #without() -> #runtime::u64 #bound { 0 }
        }
    });
    let facts = Facts {
        owner: Some(name.to_string()),
        owner_place: Some(place_of(name.span())),
        provider,
        skipped: !settings.is_measured(),
        ..Facts::default()
    };
    let woven = members.weave(expansion, &Scope { facts, annotations: settings.annotations });
    item.set_body(quote!(#woven #hidden_items #for_bounds));
    quote!(#item #items_beside)
}

pub fn weave_impl(expansion: &mut Expansion, directive: &Directive, mut item: Item) -> TokenStream {
    let Some(body) = item.body() else { return item.into_token_stream() };
    let settings = Settings::read(expansion.build, directive, &item);
    let members = Members::parse(expansion, body.stream());
    let mut scope = Scope {
        facts: Facts { skipped: !settings.is_measured(), ..Facts::default() },
        annotations: settings.annotations,
    };
    let (mut hidden_items, mut reader) = (None, None);
    match item.header::<ItemImpl>() {
        Some(header) => {
            scope.facts.owner = Some(spelling(&header.self_ty));
            scope.facts.owner_place = Some(place_of(type_start(&header.self_ty)));
            scope.facts.implemented_trait = header.trait_.as_ref().map(|(path, _)| spelling(path));
            scope.facts.type_parameters =
                header.generics.type_params().map(|parameter| parameter.ident.to_string()).collect();
            scope.facts.state = state_type(directive, &header);
            reader = scope.facts.state.as_ref().and_then(|state| {
                let method = members
                    .methods()
                    .find(|method| method.name().is_some_and(|name| state.is_state_function(&name)))?;
                types::reader_beside_method(expansion, &header, state, method)
            });
            if !scope.facts.skipped {
                hidden_items = implementor_methods(expansion, directive, &header, &members, &scope);
            }
        }
        None => expansion.note(
            item.keyword().span(),
            Measured::Partly,
            "this impl is no context: ctxcov cannot read its header",
        ),
    }
    let woven = members.weave(expansion, &scope);
    item.set_body(quote!(#woven #hidden_items));
    let mark = expansion.build.only_marks.then(|| quote!(#[doc = #MARK]));
    quote!(#mark #item #reader)
}

/// Overrides the hidden methods of the trait that the impl seems to be of. rustc rejects a wrong guess.
fn implementor_methods(
    expansion: &mut Expansion,
    directive: &Directive,
    header: &ItemImpl,
    members: &Members,
    scope: &Scope,
) -> Option<TokenStream> {
    let (path, _) = header.trait_.as_ref().filter(|_| header.modifiers.polarity.is_none())?;
    let written: Vec<_> =
        path.segments.iter().map(|segment| segment.ident.to_string().replace("$crate", "crate")).collect();
    let is_rejected = |guess: &TraitGuess| {
        directive.for_impl.rejected_traits.contains(&RejectedTrait { id: guess.id, path: written.join("::") })
    };
    let mut guesses = directive.for_impl.trait_guesses.iter();
    let guess = guesses.find(|guess| written.last() == Some(&guess.written_name) && !is_rejected(guess))?;
    let trait_id = guess.id;

    let facts = &scope.facts;
    let place = place_of(header.impl_token.span);
    let impl_id = numbered((&place, &facts.owner_place, &facts.implemented_trait, &facts.owner));
    let skipped = scope.annotations.skipped_pairings.iter().filter(|pairing| pairing.kind == PairingKind::Implementor);
    expansion.records.push(Record::Impl(manifest::Impl {
        id: impl_id,
        trait_id,
        implemented_trait: facts.implemented_trait.clone()?,
        owner: facts.owner.clone()?,
        owner_place: facts.owner_place.clone()?,
        place,
        methods: members.method_names(),
        calls_macros: members.may_gain_methods(),
        skipped: skipped.map(|pairing| pairing.name.clone()).collect(),
    }));
    let span = hidden(header.impl_token.span);
    let (runtime, [with_receiver, without]) = (runtime(span), hidden_methods(trait_id, span));
    let checks = bounds::for_impl(impl_id, trait_id, guess.bound_checks, header);
    let id = impl_id.0;
    Some(quote_spanned! {span=>
        fn #with_receiver(&self) -> #runtime::u64 { #id }
        fn #without() -> #runtime::u64 { #id }
        #checks
    })
}

/// An id for `description` that differs each time: a macro may write the same impl in two modules.
fn numbered(description: impl std::hash::Hash) -> ImplId {
    thread_local!(static SEEN: RefCell<HashMap<ImplId, u32>> = RefCell::default());
    let id = ImplId::of((std::env::var("CARGO_PKG_NAME").ok(), description));
    let count = SEEN.with_borrow_mut(|seen| *seen.entry(id).and_modify(|count| *count += 1).or_default());
    ImplId::of((id, count))
}

/// The first annotated type of the right name that rustc has not rejected for this impl.
fn state_type(directive: &Directive, header: &ItemImpl) -> Option<StateType> {
    let mut self_type = &*header.self_ty;
    let name = loop {
        self_type = match self_type {
            Type::Group(inner) => &inner.elem,
            Type::Paren(inner) => &inner.elem,
            Type::Reference(inner) => &inner.elem,
            Type::Path(path) => break path.path.segments.last()?.ident.to_string(),
            _ => return None,
        };
    };
    let mut guesses = directive.for_impl.state_guesses.iter().filter(|guess| guess.written_name == name);
    guesses.find_map(|guess| {
        let claim = ClaimId::of((guess.id, spelling(&header.self_ty)));
        let is_rejected = directive.for_impl.rejected_claims.contains(&claim);
        (!is_rejected).then(|| StateType {
            id: guess.id,
            claim,
            method: guess.method.clone(),
            reads_enum: guess.returned_enum,
            counts_private_methods: guess.counts_private_methods,
        })
    })
}

/// For a macro's `$type`, this is at the call.
fn type_start(self_type: &Type) -> Span {
    let tokens = flattened(self_type.to_token_stream());
    let named = tokens.iter().find(|token| !matches!(token, proc_macro2::TokenTree::Punct(_)));
    named.map_or_else(Span::call_site, proc_macro2::TokenTree::span)
}

struct Member {
    item: Item,
    /// From the `weave` attribute that it had.
    directive: Option<WeaveArguments>,
    is_compiled: bool,
    has_unknown_attribute: bool,
}

struct Members {
    inner_attributes: TokenStream,
    list: Vec<Member>,
}

impl Members {
    fn parse(expansion: &Expansion, body: TokenStream) -> Self {
        const INERT: &[&str] =
            &["allow", "cfg", "cold", "deprecated", "doc", "expect", "inline", "must_use", "track_caller"];
        let (inner_attributes, items) = Item::parse_all(body);
        let config = &expansion.build.config;
        let list = items.into_iter().map(|mut item| {
            let directive = WeaveArguments::take_from(&mut item);
            let attributes: Vec<_> = item.attributes.iter().flat_map(|attribute| attribute.effective(config)).collect();
            let is_known =
                |path: &[String]| path.first().is_some_and(|first| INERT.contains(&first.as_str()) || first == LIBRARY);
            let has_unknown_attribute = !attributes.iter().all(|meta| is_known(&meta.path));
            Member {
                item,
                directive,
                is_compiled: config.presence(&attributes) != Presence::Absent,
                has_unknown_attribute,
            }
        });
        Self { inner_attributes, list: list.collect() }
    }

    fn methods(&self) -> impl Iterator<Item = &Item> {
        self.list
            .iter()
            .filter(|member| member.is_compiled && member.item.kind() == Kind::Function)
            .map(|member| &member.item)
    }

    fn method_names(&self) -> Vec<String> {
        self.methods().filter_map(Item::name).map(|name| name.to_string().trim_start_matches("r#").to_owned()).collect()
    }

    /// Whether only the expanded source can tell which methods there are.
    fn may_gain_methods(&self) -> bool {
        self.list
            .iter()
            .any(|member| member.is_compiled && (member.item.kind() == Kind::MacroCall || member.has_unknown_attribute))
    }

    /// The methods are woven now, before an attribute such as `#[async_trait]` rewrites them.
    fn weave(self, expansion: &mut Expansion, scope: &Scope) -> TokenStream {
        let mut woven = self.inner_attributes;
        for Member { item, directive, is_compiled, .. } in self.list {
            woven.extend(match (item.kind(), directive) {
                (Kind::Function, Some(directive)) if is_compiled => function::weave(expansion, &directive, scope, item),
                (Kind::MacroCall, _) if is_compiled => scope.around(item.into_token_stream()),
                (Kind::Other, _) => with_grouping_kept(item),
                _ => item.into_token_stream(),
            });
        }
        woven
    }
}

/// An associated `const N: u32 = 2 * $e;`.
fn with_grouping_kept(item: Item) -> TokenStream {
    let has_group = item.tokens.iter().any(|token| group(token, Delimiter::None).is_some());
    let tokens = item.into_token_stream();
    match has_group.then(|| syn::parse2::<syn::ImplItemConst>(tokens.clone())) {
        Some(Ok(mut constant)) => {
            Parenthesise.visit_impl_item_const_mut(&mut constant);
            constant.into_token_stream()
        }
        _ => tokens,
    }
}
