//! Asks rustc which methods an impl has once the macro calls in it are expanded.
//!
//! A macro from any crate may write an override, and a goal for that pairing could never be met.

use super::arguments::Arguments;
use crate::source::Tokens;
use std::collections::BTreeMap;
use std::process::Command;

/// The methods of each impl that has an id. If rustc will not tell, the impls are listed as unmeasured.
pub fn impl_methods(mut rustc: Command, mut arguments: Arguments) -> BTreeMap<u64, Vec<String>> {
    arguments.remove("--emit", "");
    arguments.remove("-C", "incremental=");
    let output = rustc.args(arguments.0).arg("-Zunpretty=expanded").env("RUSTC_BOOTSTRAP", "1").output();
    let expanded = output.ok().filter(|output| output.status.success()).map(|output| output.stdout);
    expanded
        .and_then(|text| Tokens::lex(&String::from_utf8_lossy(&text)).ok())
        .map(|tokens| methods_by_id(&tokens))
        .unwrap_or_default()
}

fn methods_by_id(tokens: &Tokens) -> BTreeMap<u64, Vec<String>> {
    let bodies = (0..tokens.len()).filter(|index| tokens.at(*index) == "{").filter_map(|brace| {
        let functions = tokens.siblings(brace + 1).filter(|index| tokens.at(*index) == "fn");
        let hidden = functions.clone().find(|index| tokens.at(index + 1).starts_with("__ctxcov_"))?;
        let body = tokens.siblings(hidden).find(|index| tokens.at(*index) == "{")?;
        let id = tokens.at(body + 1).strip_suffix("u64")?.parse().ok()?;
        Some((id, functions.filter_map(|index| tokens.word(index + 1)).map(str::to_owned).collect()))
    });
    bodies.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_impls_own_methods_are_listed() {
        let text = "impl A for B { fn r#one() { fn nested() {} } type F = fn(u8); fn __ctxcov_5(&self) -> u64 { 77u64 } } impl B { fn two() {} }";
        let methods = methods_by_id(&Tokens::lex(text).unwrap());
        assert_eq!(methods, BTreeMap::from([(77, vec!["one".to_owned(), "__ctxcov_5".to_owned()])]));
    }
}
