//! Weaves a trait or impl only after its other attribute macros have read it.
//!
//! `#[automock]` would otherwise mock the hidden methods too. So the attributes of ours leave the item and its methods,
//! and one that holds them all goes last.

use super::directive::Directive;
use crate::attribute::split_at_commas;
use crate::item::{Item, Kind};
use crate::manifest::{id_of, spelling};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

pub fn postpone(directive: &Directive, arguments: &TokenStream, mut item: Item) -> TokenStream {
    let Some(body) = item.body() else { return item.into_token_stream() };
    let mut words: Vec<_> = directive.words.iter().filter(|word| *word != "last").cloned().collect();
    words.push(format!("postponed={}", identity(&item)));
    let (inner_attributes, mut members) = Item::parse_all(body.stream());
    for member in &mut members {
        if let Some((own, name)) = Directive::take_from(member).zip(member.name()) {
            words.push(format!("method={name}:{}", own.words.join(",")));
        }
    }
    item.set_body(quote!(#inner_attributes #(#members)*));
    let Item { attributes, tokens } = item;
    let ours = attribute(quote!(instrument), &words.join(" "), arguments);
    quote!(#(#attributes)* #ours #(#tokens)*)
}

/// Gives the methods their attributes back. Nothing for an item that a macro only copied our attribute onto.
pub fn resume(directive: &Directive, arguments: &TokenStream, mut item: Item) -> Option<Item> {
    let Some(postponed) = directive.number("postponed") else { return Some(item) };
    let body = item.body().filter(|_| identity(&item) == postponed)?;
    let (inner_attributes, members) = Item::parse_all(body.stream());
    let members = members.into_iter().map(|member| {
        let name = member.name().filter(|_| member.kind() == Kind::Function);
        let own = directive.all("method").find(|[method, _]| name.as_ref().is_some_and(|name| name == method));
        let ours = own.map(|[_, words]| attribute(quote!(weave), &words.replace(',', " "), arguments));
        quote!(#ours #member)
    });
    item.set_body(quote!(#inner_attributes #(#members)*));
    Some(item)
}

/// It keeps what modules handed down in `arguments`.
fn attribute(name: TokenStream, words: &str, arguments: &TokenStream) -> TokenStream {
    let handed_down = split_at_commas(arguments.clone()).into_iter().skip(1).map(TokenStream::from_iter);
    quote!(#[::__ctxcov::#name(#words #(, #handed_down)*)])
}

/// Of a trait's name, or of an impl's type.
fn identity(item: &Item) -> u64 {
    let name = match item.kind() {
        Kind::Trait => item.name().map(|name| format!("trait {name}")),
        Kind::Impl => item.header::<syn::ItemImpl>().map(|header| format!("impl {}", spelling(&header.self_ty))),
        _ => None,
    };
    id_of(&name.unwrap_or_default())
}
