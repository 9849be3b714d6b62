//! The arguments of a `weave` attribute: `#[weave("<directive>", threads("a"), ...)]`.

use crate::annotation::Annotations;
use crate::syntax::attribute::Meta;
use crate::syntax::item::Item;
use crate::syntax::tokens::split_at_commas;
use ctxcov_protocol::directive::Directive;
use ctxcov_protocol::names::{MACRO_CRATE, WEAVE_ATTRIBUTE};
use ctxcov_protocol::wire::Wire;
use proc_macro2::{Span, TokenStream, TokenTree};

pub struct WeaveArguments {
    /// From the subcommand.
    pub directive: Directive,
    /// The tokens of each annotation that a module around the item added, outermost first.
    pub inherited: Vec<Vec<TokenTree>>,
}

impl WeaveArguments {
    pub fn parse(arguments: TokenStream) -> syn::Result<Self> {
        let mut parts = split_at_commas(arguments).into_iter();
        let literal = parts.next().and_then(|first| Some(first.first()?.to_string())).unwrap_or_default();
        let directive = Directive::decode(literal.trim_matches('"')).map_err(|error| {
            syn::Error::new(Span::call_site(), format!("ctxcov cannot read its directive: {error}"))
        })?;
        Ok(Self { directive, inherited: parts.collect() })
    }

    /// Takes the `weave` attributes off a method, and returns the arguments of the first.
    ///
    /// An attribute that cannot be read stays, so that rustc expands it and it reports its error.
    pub fn take_from(method: &mut Item) -> Option<Self> {
        let mut first = None;
        method.attributes.retain(|attribute| {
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

    pub fn inherited_annotations(&self) -> Annotations {
        let attributes: Vec<_> = self.inherited.iter().map(|tokens| Meta::parse(tokens)).collect();
        Annotations::of_modules(&attributes)
    }
}

pub fn is_weave_attribute(meta: &Meta) -> bool {
    meta.has_path(&[MACRO_CRATE, WEAVE_ATTRIBUTE])
}
