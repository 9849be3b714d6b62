//! Weaves a trait or impl only after its other attribute macros have read it.
//!
//! `#[automock]` would otherwise mock the hidden methods too. So the attributes of ours leave the item and its methods,
//! and one that holds them all goes last.

use super::directive::WeaveArguments;
use crate::attribute::split_at_commas;
use crate::item::{Item, Kind};
use crate::spelling::spelling;
use ctxcov_protocol::directive::{Directive, Postponed, PostponedMethod};
use ctxcov_protocol::ids::ItemId;
use ctxcov_protocol::wire::Wire;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

pub fn postpone(directive: &Directive, arguments: &TokenStream, mut item: Item) -> TokenStream {
    let Some(body) = item.body() else { return item.into_token_stream() };
    let mut postponed = Postponed { item: identity(&item), methods: Vec::new() };
    let (inner_attributes, mut members) = Item::parse_all(body.stream());
    for member in &mut members {
        if let Some((own, name)) = WeaveArguments::take_from(member).zip(member.name()) {
            postponed.methods.push(PostponedMethod { name: name.to_string(), directive: own.directive });
        }
    }
    item.set_body(quote!(#inner_attributes #(#members)*));
    let Item { attributes, tokens } = item;
    let directive = Directive { weave_last: false, postponed: Some(postponed), ..directive.clone() };
    let ours = attribute(quote!(instrument), &directive, arguments);
    quote!(#(#attributes)* #ours #(#tokens)*)
}

/// Gives the methods their attributes back. Nothing for an item that a macro only copied our attribute onto.
pub fn resume(directive: &Directive, arguments: &TokenStream, mut item: Item) -> Option<Item> {
    let Some(postponed) = &directive.postponed else { return Some(item) };
    let body = item.body().filter(|_| identity(&item) == postponed.item)?;
    let (inner_attributes, members) = Item::parse_all(body.stream());
    let members = members.into_iter().map(|member| {
        let name = member.name().filter(|_| member.kind() == Kind::Function);
        let own = postponed.methods.iter().find(|method| name.as_ref().is_some_and(|name| *name == method.name));
        let ours = own.map(|method| attribute(quote!(weave), &method.directive, arguments));
        quote!(#ours #member)
    });
    item.set_body(quote!(#inner_attributes #(#members)*));
    Some(item)
}

/// It keeps what modules handed down in `arguments`.
fn attribute(name: TokenStream, directive: &Directive, arguments: &TokenStream) -> TokenStream {
    let handed_down = split_at_commas(arguments.clone()).into_iter().skip(1).map(TokenStream::from_iter);
    let ctxcov = super::macro_crate();
    let directive = directive.encode();
    quote!(#[::#ctxcov::#name(#directive #(, #handed_down)*)])
}

/// Of a trait's name, or of an impl's type.
fn identity(item: &Item) -> ItemId {
    let name = match item.kind() {
        Kind::Trait => item.name().map(|name| format!("trait {name}")),
        Kind::Impl => item.header::<syn::ItemImpl>().map(|header| format!("impl {}", spelling(&header.self_ty))),
        _ => None,
    };
    ItemId::of(name)
}
