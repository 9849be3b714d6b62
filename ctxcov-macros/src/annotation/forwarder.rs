//! The function through which the code in a module calls the module's context function.
//!
//! In `#[ctxcov::context(mode)] mod m {...}`, `mode` may be declared inside `m` or beside it. The forwarder is added to
//! `m` and resolves that path once. Code at any depth in `m` then reaches the forwarder through `super::`.

use crate::syntax::item::{Item, ItemKind, ItemList};
use crate::syntax::spelling::{is_word_character, spelling};
use crate::syntax::tokens::{contains_word, flattened};
use ctxcov_protocol::ids::ContextFunctionId;
use ctxcov_protocol::names;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

/// The name of the forwarder that calls `path`.
pub fn name(path: &TokenStream) -> Ident {
    let path = spelling(path);
    let last_segment = path.rsplit("::").next().unwrap_or_default();
    let last_segment = last_segment.replace(|character| !is_word_character(character), "");
    Ident::new(&names::context_forwarder(ContextFunctionId::of(&path), &last_segment), Span::call_site())
}

pub fn add_to(module: &mut Item, path: &TokenStream) {
    let Some(body) = module.body() else { return };
    let contents = body.stream();
    let first_segment = flattened(path.clone()).first().map(ToString::to_string).unwrap_or_default();
    let starts_inside = ItemList::parse(contents.clone()).items.iter().any(|item| may_declare(item, &first_segment));
    let import = (!starts_inside).then(|| {
        quote!(
            #[allow(unused_imports, clippy::wildcard_imports)]
            use super::*;
        )
    });
    let name = name(path);
    module.set_body(quote! {
        #contents
        #[allow(dead_code)]
        fn #name() -> &'static ::core::primitive::str { #import #path() }
    });
}

fn may_declare(item: &Item, name: &str) -> bool {
    match item.kind() {
        // Any word of such an item may be a name that it declares, as in `use a::{b, name};`.
        ItemKind::Other => contains_word(item.tokens.iter().cloned(), name),
        _ => item.name().is_some_and(|own| own == name),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::{item, pretty, tokens};
    use quote::ToTokens;

    #[test]
    fn the_parent_is_imported_only_if_the_module_lacks_the_name() {
        let imports_parent = |source| {
            let mut module = item(source);
            add_to(&mut module, &tokens("config::mode"));
            pretty(module.into_token_stream()).contains("use super::*;")
        };
        assert!(imports_parent("mod m { fn mode() {} }"));
        assert!(!imports_parent("mod m { mod config {} }"));
        assert!(!imports_parent("mod m { use a::{b, config}; }"));
    }
}
