//! Hands an inline module's annotation down to the `weave` attributes inside it.

use crate::annotation::Annotation;
use crate::attribute::Meta;
use crate::item::{Item, Kind, flattened, group, is_word, refilled};
use crate::spelling::spelling;
use ctxcov_protocol::ids::ContextFunctionId;
use ctxcov_protocol::names;
use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};

pub fn hand_down(annotation: &Annotation, arguments: TokenStream, mut module: Item) -> TokenStream {
    let Some(body) = module.body() else { return module.into_token_stream() };
    let at_depth: Box<dyn Fn(usize) -> TokenStream> = match annotation {
        Annotation::Context(function) => {
            let name = context_function_name(&function.path);
            let values = function.values.as_ref().map(|values| quote!(values = [#(#values),*]));
            Box::new(move |depth| {
                let parents = std::iter::repeat_n(quote!(super::), depth);
                quote!(context(#(#parents)* #name, #values))
            })
        }
        Annotation::Threads(_) => Box::new(move |_| quote!(threads(#arguments))),
        _ => Box::new(move |_| quote!(skip(#arguments))),
    };
    if let Some(changed) = with_argument(body.stream(), 0, &at_depth) {
        module.set_body(changed);
    }
    if let Annotation::Context(function) = annotation {
        add_context_function(&mut module, &function.path);
    }
    module.into_token_stream()
}

/// Gives the module a function that calls `path`, which may be in the module or beside it.
pub fn add_context_function(module: &mut Item, path: &TokenStream) {
    let Some(body) = module.body().map(|body| body.stream()) else { return };
    let first = flattened(path.clone()).first().map(ToString::to_string).unwrap_or_default();
    let is_inside = Item::parse_all(body.clone()).1.iter().any(|item| match item.kind() {
        Kind::Other => mentions(item.tokens.iter().cloned().collect(), &first),
        _ => item.name().is_some_and(|name| name == first),
    });
    let import = (!is_inside).then(|| {
        quote!(
            #[allow(unused_imports, clippy::wildcard_imports)]
            use super::*;
        )
    });
    let name = context_function_name(path);
    module.set_body(quote! {
        #body
        #[allow(dead_code)]
        fn #name() -> &'static ::core::primitive::str { #import #path() }
    });
}

fn context_function_name(path: &TokenStream) -> Ident {
    let path = spelling(path);
    let last = path
        .rsplit("::")
        .next()
        .unwrap_or_default()
        .replace(|character: char| !character.is_alphanumeric() && character != '_', "");
    Ident::new(&names::context_forwarder(ContextFunctionId::of(&path), &last), Span::call_site())
}

fn mentions(tokens: TokenStream, word: &str) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => mentions(group.stream(), word),
        token => is_word(&token, word),
    })
}

/// Gives nothing where there is no `weave` attribute, so that such tokens stay as they are.
fn with_argument(tokens: TokenStream, depth: usize, argument: &dyn Fn(usize) -> TokenStream) -> Option<TokenStream> {
    let mut tokens: Vec<_> = tokens.into_iter().collect();
    let mut changed = false;
    for index in 0..tokens.len() {
        let TokenTree::Group(original) = &tokens[index] else { continue };
        let mut inner: Vec<_> = original.stream().into_iter().collect();
        let replacement = if original.delimiter() == Delimiter::Bracket
            && super::directive::is_weave_attribute(&Meta::parse(&inner))
        {
            let old = inner.pop().and_then(|last| group(&last, Delimiter::Parenthesis).map(proc_macro2::Group::stream));
            let new = argument(depth);
            Some(quote!(#(#inner)* (#old, #new)))
        } else {
            let is_module = index >= 2 && is_word(&tokens[index - 2], "mod");
            with_argument(original.stream(), depth + usize::from(is_module), argument)
        };
        if let Some(replacement) = replacement {
            tokens[index] = refilled(original, replacement).into();
            changed = true;
        }
    }
    changed.then(|| tokens.into_iter().collect())
}
