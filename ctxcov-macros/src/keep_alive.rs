//! Expands an annotation in a plain build.
//!
//! Nothing calls a state or context function there, so rustc would warn that it is dead code. The expansion names the
//! function in code that has no effect.

use crate::annotation::{Annotation, StateFunction, forwarder};
use crate::syntax::item::{Item, ItemKind};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

/// Adds a use of the function that the annotation names. `tokens` is `item` as rustc gave it.
pub fn keep_alive(annotation: &Annotation, item: Item, tokens: TokenStream) -> TokenStream {
    match annotation {
        Annotation::State(Some(function)) => {
            let usage = state_function_use(function, tokens.clone());
            quote!(#tokens #usage)
        }
        Annotation::Context(function) => with_context_function_use(&function.path, item, tokens),
        _ => tokens,
    }
}

fn with_context_function_use(path: &TokenStream, mut item: Item, tokens: TokenStream) -> TokenStream {
    match item.kind() {
        ItemKind::Function if item.body().is_some() => {
            item.prepend_to_body(quote!(let _ = #path;));
            item.into_token_stream()
        }
        ItemKind::Module if item.body().is_some() => {
            forwarder::add_to(&mut item, path);
            item.into_token_stream()
        }
        // `Self::mode` can be named only inside the impl.
        _ if path.to_string().starts_with("Self") => tokens,
        _ => quote!(#tokens #[allow(dead_code)] const _: () = { let _ = #path; };),
    }
}

fn state_function_use(function: &StateFunction, definition: TokenStream) -> Option<TokenStream> {
    let definition: syn::DeriveInput = syn::parse2(definition).ok()?;
    let (parameters, arguments, bounds) = definition.generics.split_for_impl();
    let name = &definition.ident;
    let syn::Member::Named(method) = &function.member else { return None };
    // The trait is a fallback. The call resolves to it if the name is a field's, or if the user's method is private to
    // another module or needs further bounds.
    Some(quote! {
        #[allow(dead_code, deprecated, clippy::all, clippy::pedantic, clippy::nursery)]
        const _: () = {
            trait Unreachable {
                fn #method(&self) {}
            }
            impl<T: ?::core::marker::Sized> Unreachable for &T {}
            fn read_state #parameters (object: &#name #arguments) #bounds {
                let _ = object.#method();
            }
        };
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::{annotation, item, pretty, tokens};
    use ctxcov_protocol::annotation::AnnotationName::{self, Context, State};

    fn expand(name: AnnotationName, arguments: &str, source: &str) -> String {
        pretty(keep_alive(&annotation(name, arguments), item(source), tokens(source)))
    }

    #[test]
    fn a_state_function_is_called_beside_its_type() {
        insta::assert_snapshot!(expand(State, "fill", "struct Stack<T>(T);"), @r"
        struct Stack<T>(T);
        #[allow(dead_code, deprecated, clippy::all, clippy::pedantic, clippy::nursery)] const _: () = {
          trait Unreachable {
            fn fill(&self) {}
          }
          impl<T: ?::core::marker::Sized> Unreachable for &T {}
          fn read_state<T>(object: &Stack<T>) {
            let _ = object.fill();
          }
        };
        ");
    }

    #[test]
    fn a_context_function_is_named_after_a_functions_inner_attributes() {
        insta::assert_snapshot!(expand(Context, "mode", "fn f() { #![allow(unused)] g() }"), @r"
        fn f() {
          #! [allow(unused)] let _ = mode;
          g()
        }
        ");
    }

    #[test]
    fn a_context_function_is_named_beside_an_impl_unless_it_needs_self() {
        assert!(expand(Context, "mode", "impl A {}").contains("let _ = mode;"));
        assert_eq!(expand(Context, "Self::mode", "impl A {}"), "impl A {}");
    }
}
