//! Weaves a trait or impl only after its other attribute macros have read it.
//!
//! `#[automock]` would otherwise mock the hidden methods too. So the `weave` attributes are removed from the item and
//! its methods, and one attribute that holds all their directives is added after the item's other attributes.

use super::arguments::WeaveArguments;
use super::emit::macro_crate;
use crate::syntax::item::{Item, ItemKind, ItemList};
use crate::syntax::spelling::spelling;
use ctxcov_protocol::directive::{Directive, Postponed, PostponedMethod};
use ctxcov_protocol::ids::ItemId;
use ctxcov_protocol::names::WEAVE_ATTRIBUTE;
use ctxcov_protocol::wire::Wire;
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

pub fn postpone(arguments: &WeaveArguments, mut item: Item) -> TokenStream {
    let Some(body) = item.body() else { return item.into_token_stream() };
    let mut postponed = Postponed { item: id_by_name(&item), methods: Vec::new() };
    let mut members = ItemList::parse(body.stream());
    for member in &mut members.items {
        if let Some(taken) = WeaveArguments::take_from(member)
            && let Some(name) = member.name()
        {
            postponed.methods.push(PostponedMethod { name: name.to_string(), directive: taken.directive });
        }
    }
    item.set_body(members.into_token_stream());
    let directive = Directive { weave_last: false, postponed: Some(postponed), ..arguments.directive.clone() };
    let last_attribute = attribute("instrument", &directive, arguments);
    let Item { attributes, tokens } = item;
    quote!(#(#attributes)* #last_attribute #(#tokens)*)
}

/// Gives the methods of a postponed item their attributes back.
///
/// `None` if the item must not be woven, because another macro generated it and copied the attribute onto it.
pub fn resume(arguments: &WeaveArguments, mut item: Item) -> Option<Item> {
    let Some(postponed) = &arguments.directive.postponed else { return Some(item) };
    if id_by_name(&item) != postponed.item {
        return None;
    }
    let ItemList { inner_attributes, items } = ItemList::parse(item.body()?.stream());
    let members = items.into_iter().map(|member| {
        let restored = directive_for(postponed, &member).map(|taken| attribute(WEAVE_ATTRIBUTE, taken, arguments));
        quote!(#restored #member)
    });
    item.set_body(quote!(#inner_attributes #(#members)*));
    Some(item)
}

fn directive_for<'a>(postponed: &'a Postponed, member: &Item) -> Option<&'a Directive> {
    let name = member.name().filter(|_| member.kind() == ItemKind::Function)?;
    postponed.methods.iter().find(|method| name == method.name).map(|method| &method.directive)
}

/// An attribute with a new directive, and with the annotations that `original` inherited from modules.
fn attribute(name: &str, directive: &Directive, original: &WeaveArguments) -> TokenStream {
    let inherited = original.inherited.iter().map(|tokens| quote!(#(#tokens)*));
    let ctxcov = macro_crate();
    let name = format_ident!("{name}");
    let directive = directive.encode();
    quote!(#[::#ctxcov::#name(#directive #(, #inherited)*)])
}

/// A hash of a trait's name, or of an impl's type.
fn id_by_name(item: &Item) -> ItemId {
    let name = match item.kind() {
        ItemKind::Trait => item.name().map(|name| format!("trait {name}")),
        ItemKind::Impl => item.header::<syn::ItemImpl>().map(|header| format!("impl {}", spelling(&header.self_ty))),
        _ => None,
    };
    ItemId::of(name)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::{item, pretty, tokens};
    use crate::weave::tests::WEAVE;

    /// A postponed trait as rustc hands it back, and the arguments of the attribute that went last.
    fn postponed() -> (WeaveArguments, Item) {
        let arguments = WeaveArguments::parse(tokens(r#""(weave_last=true)", threads("a")"#)).unwrap();
        let original = item(&format!("#[automock] trait T {{ {WEAVE} fn f() {{}} fn g(); }}"));
        let mut postponed = Item::parse(postpone(&arguments, original));
        let last = postponed.attributes.pop().unwrap();
        (WeaveArguments::parse(last.meta().arguments).unwrap(), postponed)
    }

    #[test]
    fn other_macros_see_no_weave_attribute_on_a_method() {
        let (arguments, item) = postponed();
        assert_eq!(pretty(item.to_token_stream()), pretty(tokens("#[automock] trait T { fn f() {} fn g(); }")));
        insta::assert_snapshot!(pretty(resume(&arguments, item).into_token_stream()), @r#"
        #[automock] trait T {
          #[::__ctxcov::weave("()", threads("a"))] fn f() {}
          fn g();
        }
        "#);
    }

    #[test]
    fn an_item_that_another_macro_copied_the_attribute_to_is_not_woven() {
        let (arguments, _) = postponed();
        assert!(resume(&arguments, item("impl T for MockT {}")).is_none());
    }
}
