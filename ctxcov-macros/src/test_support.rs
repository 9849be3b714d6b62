//! Helpers for unit tests: source text in, readable text out.

use crate::annotation::Annotation;
use crate::environment::Build;
use crate::syntax::item::Item;
use ctxcov_protocol::annotation::AnnotationName;
use ctxcov_protocol::environment::{Compilation, Features};
use proc_macro2::{Delimiter, Spacing, Span, TokenStream, TokenTree};

/// The kinds of site that only data flow adds.
pub const FLOW_SITES: [&str; 5] = ["application", "closure", "constructor", "expression", "receiver"];

pub fn tokens(source: &str) -> TokenStream {
    source.parse().unwrap()
}

pub fn item(source: &str) -> Item {
    Item::parse(tokens(source))
}

pub fn annotation(name: AnnotationName, arguments: &str) -> Annotation {
    Annotation::parse(name, tokens(arguments), Span::call_site()).unwrap()
}

/// A debug build of tests for Unix, with the cargo feature `on`.
pub fn build_with(features: Features) -> Build {
    let cfg_options = ["unix", "test", "debug_assertions", "feature=\"on\""].map(str::to_owned).into();
    Build::from(Compilation { features, cfg_options, has_const_probes: true, only_marks: false })
}

pub fn dataflow_build() -> Build {
    build_with(Features { dataflow: true, ..Features::default() })
}

pub fn build() -> Build {
    build_with(Features::default())
}

/// Lays tokens out with a statement on each line. The runtime's path is left out, and each hash is shown as `HASH`.
pub fn pretty(tokens: TokenStream) -> String {
    const MAX_COLUMNS: usize = 104;
    let mut text = String::new();
    print(tokens, &mut text);
    let text = without_hashes(&text).replace(":: __ctxcov_runtime :: probes :: ", "");
    let tightened = [" ;", " ,", " :: ", " . ", "( ", " )", "[ ", " ]", "# ", "& ", " <", "< ", " >"];
    let text = tightened.iter().fold(text, |text, spaced| text.replace(spaced, spaced.trim()));
    let text = text.replace(" : ", ": ").replace("\n;", ";").replace("\n,", ",").replace("\n)", ")");

    let mut lines = Vec::new();
    let mut depth = 0;
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        depth -= usize::from(line.starts_with('}'));
        let mut current = "  ".repeat(depth);
        for word in line.split_inclusive(' ') {
            if current.len() + word.len() > MAX_COLUMNS {
                lines.push(current.trim_end().to_owned());
                current = "  ".repeat(depth + 2);
            }
            current.push_str(word);
        }
        lines.push(current);
        depth += usize::from(line.ends_with('{'));
    }
    lines.join("\n")
}

fn print(tokens: TokenStream, text: &mut String) {
    for token in tokens {
        match token {
            TokenTree::Group(group) => {
                let [open, close] = match group.delimiter() {
                    Delimiter::Brace if group.stream().is_empty() => ["{", "}\n"],
                    Delimiter::Brace => ["{\n", "\n}\n"],
                    Delimiter::Parenthesis => ["( ", ") "],
                    Delimiter::Bracket => ["[ ", "] "],
                    Delimiter::None => ["«", "» "],
                };
                let follows_name = text.trim_end().ends_with(|last: char| last.is_alphanumeric() || last == '>');
                if group.delimiter() == Delimiter::Parenthesis && follows_name {
                    text.truncate(text.trim_end().len());
                }
                text.push_str(open);
                print(group.stream(), text);
                text.push_str(close);
            }
            TokenTree::Punct(punct) if punct.as_char() == ';' => text.push_str(";\n"),
            TokenTree::Punct(punct) if punct.spacing() == Spacing::Joint => text.push(punct.as_char()),
            other => text.push_str(&format!("{other} ")),
        }
    }
}

/// Hashes may change between versions of Rust, so snapshots must not hold them.
fn without_hashes(text: &str) -> String {
    const MIN_HASH_DIGITS: usize = 12;
    let numbers = text.split(|character: char| !character.is_ascii_digit());
    let hashes = numbers.filter(|number| number.len() >= MIN_HASH_DIGITS);
    hashes.fold(text.to_owned(), |text, hash| text.replace(hash, "HASH")).replace("HASHu64", "HASH")
}
