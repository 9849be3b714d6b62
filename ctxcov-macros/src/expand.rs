//! The body of each macro: chooses between a plain and a woven build, and writes the manifest.

use crate::annotation;
use crate::environment::{self, Build};
use crate::keep_alive::keep_alive;
use crate::syntax::item::Item;
use crate::weave::{self, Expansion};
use ctxcov_protocol::annotation::AnnotationName;
use ctxcov_protocol::environment::COMPILATION_VARIABLE;
use ctxcov_protocol::manifest::Record;
use ctxcov_protocol::names::CANNOT_WRITE;
use ctxcov_protocol::wire::DecodeError;
use proc_macro2::{Span, TokenStream};
use quote::quote;
use std::io;

/// Expands an attribute that the user wrote.
pub fn annotation(name: AnnotationName, arguments: TokenStream, tokens: TokenStream) -> TokenStream {
    let item = Item::parse(tokens.clone());
    let annotation = match annotation::parse_and_validate(name, arguments.clone(), Span::call_site(), &item) {
        Ok(annotation) => annotation,
        Err(error) => {
            // Keep the item, or else each use of it would cause a further error.
            let error = error.into_compile_error();
            return quote!(#tokens #error);
        }
    };
    match Build::current() {
        Some(Ok(build)) => {
            with_manifest(build, |expansion| weave::annotation(expansion, &annotation, arguments, item, tokens))
        }
        Some(Err(error)) => unreadable_build(error, tokens),
        None => keep_alive(&annotation, item, tokens),
    }
}

/// Expands the `weave` attribute that the subcommand wrote.
pub fn weave(arguments: TokenStream, tokens: TokenStream) -> TokenStream {
    match Build::current() {
        Some(Ok(build)) => with_manifest(build, |expansion| weave::item(expansion, arguments, tokens)),
        Some(Err(error)) => unreadable_build(error, tokens),
        None => tokens,
    }
}

/// Expands `compiled!(number)`.
pub fn compiled(number: TokenStream) -> TokenStream {
    let record = match compiled_record(number) {
        Ok(record) => record,
        Err(error) => return error.into_compile_error(),
    };
    match environment::append_to_manifest(&[record]) {
        Ok(()) => TokenStream::new(),
        Err(error) => cannot_write(&error),
    }
}

fn compiled_record(number: TokenStream) -> syn::Result<Record> {
    let number: syn::LitInt = syn::parse2(number)?;
    Ok(Record::Compiled(number.base10_parse()?))
}

/// Runs `expand`, and appends the records that it makes to the manifest.
fn with_manifest(build: &Build, expand: impl FnOnce(&mut Expansion) -> TokenStream) -> TokenStream {
    let mut expansion = Expansion::new(build);
    let output = expand(&mut expansion);
    match environment::append_to_manifest(&expansion.records) {
        Ok(()) => output,
        Err(error) => cannot_write(&error),
    }
}

/// Keeps the item, and adds an error.
fn unreadable_build(error: &DecodeError, item: TokenStream) -> TokenStream {
    let message = format!("ctxcov cannot read the variable {COMPILATION_VARIABLE}: {error}");
    let error = syn::Error::new(Span::call_site(), message).into_compile_error();
    quote!(#item #error)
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
    fn an_unknown_option_is_an_error_that_keeps_the_item() {
        let error = Build::decode("(fast=true)").err().unwrap();
        insta::assert_snapshot!(pretty(unreadable_build(&error, tokens("fn f() {}"))), @r#"
        fn f() {}
        :: core::compile_error ! {
          "ctxcov cannot read the variable CTXCOV_WEAVE: expected `)`, found `fast=true)`"
        }
        "#);
    }

    #[test]
    fn compiled_takes_a_number() {
        assert_eq!(compiled_record(tokens("12")).unwrap(), Record::Compiled(12));
        assert!(compiled(tokens("twelve")).to_string().contains("compile_error"));
    }
}
