//! Helpers that make [`Sources`] from text, and tests of whole outlines.

use super::modules::Root;
use super::{SourceFile, Sources};
use camino::Utf8Path;
use itertools::Itertools;
use proptest::prelude::*;

/// Takes each file's path in `/project`, and its text. The first file is the root of the library `subject`.
pub fn sources(files: &[(&str, &str)]) -> Sources {
    let project = Utf8Path::new("/project");
    let root = Root {
        path: project.join(files[0].0),
        package: "subject".into(),
        crate_name: "subject".into(),
        is_edition_2015: false,
        is_product: true,
    };
    Sources::load(vec![root], &|path| {
        let (_, text) = files.iter().find(|(name, _)| project.join(name) == path)?;
        Some(Ok(text.to_string()))
    })
}

/// A library of one file.
pub fn library(source: &str) -> Sources {
    sources(&[("lib.rs", source)])
}

/// Joins the one-letter names in `source` at whose offset `passes` holds.
pub fn letters_where(source: &str, passes: impl Fn(&SourceFile, usize) -> bool) -> String {
    let sources = library(source);
    let file = &sources.files[0];
    let tokens = &file.tokens;
    let is_letter = |index: &usize| tokens.word(*index).is_some_and(|word| word.len() == 1 && word != "_");
    let letters = (0..tokens.len()).filter(is_letter);
    letters.filter(|index| passes(file, tokens.start(*index))).map(|index| tokens.at(index)).join("")
}

pub fn letters_with_goals(source: &str) -> String {
    letters_where(source, |file, offset| file.has_goals(offset, None))
}

#[test]
fn a_file_that_cannot_be_lexed_is_kept_with_the_reason() {
    let sources = library("fn f() {}\n}");
    assert_eq!(sources.files[0].unreadable.as_ref().unwrap().line, 2);
    assert_eq!(sources.product_declarations().count(), 0);
}

#[test]
fn included_data_is_found_in_code_and_in_attributes() {
    let sources = library(r#"#![doc = include_str!("../../README.md")] const A: &[u8] = include_bytes!("a.bin");"#);
    let outline = &sources.files[0].outline;
    assert_eq!(outline.included_data.iter().map(|(_, path)| path).collect_vec(), ["../../README.md", "a.bin"]);
    assert_eq!(outline.reach_upwards, 2);
}

#[test]
fn a_skip_is_unstable_as_an_inner_attribute_or_on_a_file_module() {
    let source = "use ctxcov::skip; #[skip] mod a; #[ctxcov::skip] mod b {} mod c { #![skip] }";
    let sources = library(source);
    let outline = &sources.files[0].outline;
    let unstable = outline.unstable_annotations.iter().map(|bytes| &source[bytes.clone()]);
    assert_eq!(unstable.collect_vec(), ["#[skip]", "#![skip]"]);
    assert!(!outline.declares_contexts);
}

#[test]
fn a_context_annotation_gives_the_path_of_its_function() {
    let sources = library("#[ctxcov::context(crate::mode, A, B)] fn f() {}");
    let outline = &sources.files[0].outline;
    assert_eq!(outline.context_functions, [(0, vec!["crate".to_owned(), "mode".to_owned()])]);
    assert!(outline.declares_contexts);
}

#[test]
fn an_attribute_goes_after_the_code_before_but_not_into_a_doc_comment() {
    let source = "//! Inner.\nfn a() {}\nfn b() {}";
    let sources = library(source);
    let rests = sources.product_declarations().map(|(_, declaration)| &source[declaration.attribute_offset..]);
    assert_eq!(rests.collect_vec(), ["fn a() {}\nfn b() {}", "\nfn b() {}"]);
}

/// Random tokens that matter to the scanner, in balanced brackets.
fn random_tokens() -> impl Strategy<Value = String> {
    const WORDS: &str = "fn impl trait enum mod for pub use as self type macro_rules cfg cfg_attr a tt \
                         # ! $ * ; : , < > => -> = \"é\"";
    const COMMENTS: [&str; 2] = ["/// é\n", "// ctxcov: skip\n"];
    let tokens = WORDS.split(' ').chain(COMMENTS).collect_vec();
    let token = proptest::sample::select(tokens).prop_map(str::to_owned);
    token.prop_recursive(4, 80, 12, |inner| {
        let brackets = proptest::sample::select(&[("", ""), ("(", ")"), ("[", "]"), ("{", "}")][..]);
        (brackets, proptest::collection::vec(inner, 0..12))
            .prop_map(|((open, close), parts)| format!("{open} {} {close}", parts.join(" ")))
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, ..crate::seeded() })]
    #[test]
    fn any_tokens_give_declarations_that_lie_in_their_parents(random in random_tokens()) {
        // The last function makes sure that there is a declaration to check.
        let sources = library(&format!("{random} ; fn last() {{}}"));
        let declarations = &sources.files[0].outline.declarations;
        prop_assert!(!declarations.is_empty());
        for declaration in declarations {
            prop_assert!(declaration.attribute_offset <= declaration.bytes.start);
            if let Some(parent) = declaration.parent {
                prop_assert!(declaration.bytes.end <= declarations[parent].bytes.end);
            }
        }
    }
}
