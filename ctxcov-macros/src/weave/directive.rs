//! Reads the arguments of a `weave` attribute: `#[weave("<directive>", threads("a"), ...)]`.

use crate::attribute::{Meta, split_at_commas};
use crate::item::Item;
use ctxcov_protocol::directive::Directive;
use ctxcov_protocol::names::{MACRO_CRATE, WEAVE_ATTRIBUTE};
use ctxcov_protocol::wire::Wire;
use proc_macro2::{Span, TokenStream};

#[derive(Clone, Default)]
pub struct WeaveArguments {
    /// From the subcommand.
    pub directive: Directive,
    /// The annotations of the modules around the item, outermost first.
    pub handed_down: Vec<Meta>,
}

impl WeaveArguments {
    pub fn parse(arguments: TokenStream) -> syn::Result<Self> {
        let mut parts = split_at_commas(arguments).into_iter();
        let literal = parts.next().and_then(|first| Some(first.first()?.to_string())).unwrap_or_default();
        let directive = Directive::decode(literal.trim_matches('"')).map_err(|error| {
            syn::Error::new(Span::call_site(), format!("ctxcov cannot read its directive: {error}"))
        })?;
        Ok(Self { directive, handed_down: parts.map(|tokens| Meta::parse(&tokens)).collect() })
    }

    /// Takes the `weave` attributes off a method, and gives the arguments of the first.
    ///
    /// One that cannot be read stays, so that rustc expands it and it reports its error.
    pub fn take_from(item: &mut Item) -> Option<Self> {
        let mut first = None;
        item.attributes.retain(|attribute| {
            let meta = attribute.meta();
            if !is_weave_attribute(&meta) {
                return true;
            }
            let Ok(arguments) = Self::parse(meta.arguments) else { return true };
            first.get_or_insert(arguments);
            false
        });
        first
    }
}

pub fn is_weave_attribute(meta: &Meta) -> bool {
    meta.is(&[MACRO_CRATE, WEAVE_ATTRIBUTE])
}
