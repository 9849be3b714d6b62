//! Copies an inline module's annotation into the arguments of each `weave` attribute inside it.

use super::arguments::is_weave_attribute;
use crate::annotation::{Annotation, forwarder};
use crate::syntax::attribute::Meta;
use crate::syntax::item::Item;
use crate::syntax::tokens::{as_group, is_word, with_contents};
use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};

/// The argument that is added to each `weave` attribute.
enum Argument {
    /// The path of the forwarder depends on how deep in nested modules the attribute is.
    Context {
        forwarder: Ident,
        values: Option<TokenStream>,
    },
    Fixed(TokenStream),
}

/// Adds the annotation to each `weave` attribute in `module`. `arguments` are the annotation's, as the user wrote them.
pub fn propagate(annotation: &Annotation, arguments: TokenStream, mut module: Item) -> TokenStream {
    let Some(body) = module.body() else { return module.into_token_stream() };
    let argument = match annotation {
        Annotation::Context(function) => Argument::Context {
            forwarder: forwarder::name(&function.path),
            values: function.values.as_ref().map(|values| quote!(values = [#(#values),*])),
        },
        Annotation::Threads(_) => Argument::Fixed(quote!(threads(#arguments))),
        _ => Argument::Fixed(quote!(skip(#arguments))),
    };
    if let Some(changed) = add_argument(body.stream(), 0, &argument) {
        module.set_body(changed);
    }
    if let Annotation::Context(function) = annotation {
        forwarder::add_to(&mut module, &function.path);
    }
    module.into_token_stream()
}

impl Argument {
    fn at_depth(&self, module_depth: usize) -> TokenStream {
        match self {
            Self::Context { forwarder, values } => {
                let parents = std::iter::repeat_n(quote!(super::), module_depth);
                quote!(context(#(#parents)* #forwarder, #values))
            }
            Self::Fixed(tokens) => tokens.clone(),
        }
    }
}

/// Adds `argument` to each `weave` attribute in `tokens`. `None` if there is none: the caller then keeps the original
/// tokens, since rebuilding them would lose their grouping.
fn add_argument(tokens: TokenStream, module_depth: usize, argument: &Argument) -> Option<TokenStream> {
    let mut tokens: Vec<_> = tokens.into_iter().collect();
    let mut is_changed = false;
    for index in 0..tokens.len() {
        let TokenTree::Group(group) = &tokens[index] else { continue };
        let mut contents: Vec<_> = group.stream().into_iter().collect();
        let replacement = if group.delimiter() == Delimiter::Bracket && is_weave_attribute(&Meta::parse(&contents)) {
            let old = contents.pop().and_then(|last| as_group(&last, Delimiter::Parenthesis).map(Group::stream));
            let new = argument.at_depth(module_depth);
            Some(quote!(#(#contents)* (#old, #new)))
        } else {
            let is_module_body = index >= 2 && is_word(&tokens[index - 2], "mod");
            add_argument(group.stream(), module_depth + usize::from(is_module_body), argument)
        };
        if let Some(replacement) = replacement {
            tokens[index] = with_contents(group, replacement).into();
            is_changed = true;
        }
    }
    is_changed.then(|| tokens.into_iter().collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::{annotation, build, item, pretty, tokens};
    use crate::weave::tests::{WEAVE, functions};
    use crate::weave::{self, Expansion};
    use ctxcov_protocol::annotation::AnnotationName;

    #[test]
    fn a_nested_module_reaches_the_forwarder_through_super() {
        let module = item(&format!("mod m {{ {WEAVE} fn f() {{}} mod n {{ {WEAVE} fn g() {{}} }} }}"));
        let context = annotation(AnnotationName::Context, "mode");
        insta::assert_snapshot!(pretty(propagate(&context, tokens("mode"), module)), @r#"
        mod m {
          #[__ctxcov::weave("()", context(__ctxcov_HASH__mode,))] fn f() {}
          mod n {
            #[__ctxcov::weave("()", context(super::__ctxcov_HASH__mode,))] fn g() {}
          }
          #[allow(dead_code)] fn __ctxcov_HASH__mode() -> &'static::core::primitive::str {
            #[allow(unused_imports, clippy::wildcard_imports)] use super::*;
            mode()
          }
        }
        "#);
    }

    #[test]
    fn a_function_takes_the_roles_of_its_innermost_module() {
        let build = build();
        let mut expansion = Expansion::new(&build);
        weave::item(&mut expansion, quote!("()", threads("outer"), threads("inner")), tokens("fn f() {}"));
        assert_eq!(functions(&expansion.records)[0].roles, Some(vec!["inner".to_owned()]));
    }
}
