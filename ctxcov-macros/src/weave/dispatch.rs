//! Chooses how to weave an item, by its kind.

use super::arguments::WeaveArguments;
use super::expansion::Expansion;
use super::{function, impls, modules, postponement, scope, test_code, traits, transitions, types};
use crate::annotation::Annotation;
use crate::syntax::item::{Item, ItemKind};
use proc_macro2::TokenStream;

/// Expands `#[weave(arguments)] tokens`.
pub fn item(expansion: &mut Expansion, arguments: TokenStream, tokens: TokenStream) -> TokenStream {
    let arguments = match WeaveArguments::parse(arguments) {
        Ok(arguments) => arguments,
        Err(error) => return TokenStream::from_iter([error.into_compile_error(), tokens]),
    };
    let directive = &arguments.directive;
    let Some(item) = postponement::resume(&arguments, Item::parse(tokens.clone())) else { return tokens };
    match item.kind() {
        ItemKind::Impl | ItemKind::Trait if directive.weave_last => postponement::postpone(&arguments, item),
        ItemKind::Function if directive.for_test_code.is_some() => test_code::weave(expansion.build, directive, item),
        ItemKind::Function => scope::within_current(|scope| function::weave(expansion, &arguments, scope, item)),
        ItemKind::Impl => impls::weave(expansion, directive, item),
        ItemKind::Trait => traits::weave(expansion, directive, item),
        ItemKind::Enum | ItemKind::Struct => types::weave(expansion, directive, item, tokens),
        _ => tokens,
    }
}

/// Expands a user's attribute under `cargo ctxcov`. `tokens` is `item` as rustc gave it.
///
/// Most attributes have nothing left to do, because `weave` is expanded first and reads the attributes of its item.
pub fn annotation(
    expansion: &mut Expansion,
    annotation: &Annotation,
    arguments: TokenStream,
    item: Item,
    tokens: TokenStream,
) -> TokenStream {
    match (annotation, item.kind()) {
        (Annotation::State(function), _) => types::weave_unmarked(expansion, function.clone(), item, tokens),
        (Annotation::Transitions(declared), _) => {
            transitions::record_declaration(expansion, declared, &item);
            tokens
        }
        (Annotation::Skip, _) => tokens,
        (_, ItemKind::Module) => modules::propagate(annotation, arguments, item),
        _ => tokens,
    }
}
