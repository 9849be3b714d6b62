//! In a plain build nothing calls a state or context function. These uses keep `dead_code` quiet.

use super::{Annotation, StateFunction};
use crate::item::{Item, Kind};
use crate::weave::modules;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

/// The item as `tokens` has it, with a use of the function that the annotation names.
pub fn keep_alive(annotation: &Annotation, mut item: Item, tokens: TokenStream) -> TokenStream {
    match (annotation, item.kind(), item.body()) {
        (Annotation::State(Some(function)), ..) => {
            let usage = state_function_use(function, tokens.clone());
            quote!(#tokens #usage)
        }
        (Annotation::Context(function), Kind::Function, Some(body)) => {
            let path = &function.path;
            let (inner_attributes, _) = Item::parse_all(body.stream());
            let statements = body.stream().into_iter().skip(inner_attributes.clone().into_iter().count());
            item.set_body(quote!(#inner_attributes let _ = #path; #(#statements)*));
            item.into_token_stream()
        }
        (Annotation::Context(function), Kind::Module, Some(_)) => {
            modules::add_context_function(&mut item, &function.path);
            item.into_token_stream()
        }
        // `Self::mode` can be named only inside the impl.
        (Annotation::Context(function), ..) if !function.path.to_string().starts_with("Self") => {
            let path = &function.path;
            quote!(#tokens #[allow(dead_code)] const _: () = { let _ = #path; };)
        }
        _ => tokens,
    }
}

fn state_function_use(function: &StateFunction, definition: TokenStream) -> Option<TokenStream> {
    let definition: syn::DeriveInput = syn::parse2(definition).ok()?;
    let (parameters, arguments, bounds) = definition.generics.split_for_impl();
    let (name, method) = (&definition.ident, &function.method);
    // The trait answers where the method is private to another module, or needs further bounds.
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
