//! The body of each macro: chooses between a plain and a woven build, and writes the manifest.

use crate::annotation;
use crate::environment::{self, Build};
use crate::keep_alive::keep_alive;
use crate::syntax::item::Item;
use crate::weave::{self, Expansion};
use ctxcov_protocol::annotation::AnnotationName;
use ctxcov_protocol::manifest;
use ctxcov_protocol::names::CANNOT_WRITE;
use proc_macro2::{Span, TokenStream};
use quote::quote;
use std::io;

/// Expands an attribute that the user wrote.
pub fn annotation(name: AnnotationName, arguments: TokenStream, tokens: TokenStream) -> TokenStream {
    let item = Item::parse(tokens.clone());
    let annotation = match annotation::parse_and_validate(name, arguments.clone(), Span::call_site(), &item) {
        Ok(annotation) => annotation,
        Err(error) => {
            // Without the item, each use of it would add an error of its own.
            let error = error.into_compile_error();
            return quote!(#tokens #error);
        }
    };
    match Build::current() {
        Some(build) => {
            with_manifest(build, |expansion| weave::annotation(expansion, &annotation, arguments, item, tokens))
        }
        None => keep_alive(&annotation, item, tokens),
    }
}

/// Expands the `weave` attribute that the subcommand wrote.
pub fn weave(arguments: TokenStream, tokens: TokenStream) -> TokenStream {
    match Build::current() {
        Some(build) => with_manifest(build, |expansion| weave::item(expansion, arguments, tokens)),
        None => tokens,
    }
}

/// Expands `compiled!(number)`.
pub fn compiled(number: TokenStream) -> TokenStream {
    match environment::append_to_manifest(&compiled_line(&number)) {
        Ok(()) => TokenStream::new(),
        Err(error) => cannot_write(&error),
    }
}

/// What `compiled!(number)` adds to the manifest.
fn compiled_line(number: &TokenStream) -> String {
    format!("{number}\n")
}

/// Runs `expand`, and appends the records that it makes to the manifest.
fn with_manifest(build: &Build, expand: impl FnOnce(&mut Expansion) -> TokenStream) -> TokenStream {
    let mut expansion = Expansion::new(build);
    let output = expand(&mut expansion);
    match environment::append_to_manifest(&manifest::encode(&expansion.records)) {
        Ok(()) => output,
        Err(error) => cannot_write(&error),
    }
}

fn cannot_write(error: &io::Error) -> TokenStream {
    syn::Error::new(Span::call_site(), format!("{CANNOT_WRITE}{error}")).into_compile_error()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::{build, pretty, tokens};

    #[test]
    fn a_misused_attribute_keeps_its_item_and_adds_one_error() {
        let output = annotation(AnnotationName::State, TokenStream::new(), tokens("fn f() {}"));
        insta::assert_snapshot!(pretty(output), @r#"
        fn f() {}
        :: core::compile_error ! {
          "`ctxcov::state` goes on a struct, enum or union; move it to the type's definition"
        }
        "#);
    }

    #[test]
    fn an_expansion_that_records_nothing_gives_its_output() {
        assert_eq!(with_manifest(&build(), |_| tokens("a")).to_string(), "a");
    }

    #[test]
    fn a_failed_write_is_an_error_that_the_subcommand_can_find() {
        let output = cannot_write(&io::Error::other("disk full")).to_string();
        assert!(output.contains("\"ctxcov-cannot-write disk full\""), "{output}");
    }

    #[test]
    fn compiled_writes_its_number_on_a_line() {
        assert_eq!(compiled_line(&tokens("12")), "12\n");
    }
}
