//! Helpers for the unit tests of mutants: source text goes in, and text comes out.

use super::operator::Operator;
use super::{Found, Selection, SwitchSite, find};
use crate::source::Sources;
use crate::source::tests::sources;
use itertools::Itertools;

/// Finds the mutants in a library of one file. `operators` are as for `--operators`, and `--error` is `Oops`.
pub fn search(operators: &str, source: &str) -> (Sources, Found) {
    let sources = sources(&[("lib.rs", source)]);
    let names = operators.split(',').map(str::to_owned).collect_vec();
    let found =
        find(&sources, &Selection::new(&names, vec!["Oops".to_owned()]), Vec::new(), |_| super::Wanted::Mutants);
    (sources, found)
}

/// What an operator makes of some code: a line of patched code for each mutant, or `no mutants`.
///
/// `code` is a whole function if it starts with `fn `, and otherwise the body of one.
pub fn check(operator: &Operator, code: &str) -> String {
    let source = if code.starts_with("fn ") { code.to_owned() } else { format!("fn f() {{ {code} }}") };
    let start = source.rfind(code).unwrap();
    let (_, found) = search(operator.name, &source);
    // Code that syn rejects also has no mutants, so a typo could make a `no mutants` test pass.
    assert!(found.notes.is_empty(), "{:?}", found.notes);
    if found.mutants.is_empty() {
        return "no mutants".to_owned();
    }
    let patched = found.mutants.iter().map(|mutant| mutant.patched(&source, start..start + code.len()));
    patched.map(|code| code.split_whitespace().join(" ")).join("\n")
}

/// The code that each switch in a function's body encloses. Consecutive duplicates are dropped.
pub fn switched(operators: &str, body: &str) -> Vec<String> {
    let source = format!("fn f() {{ {body} }}");
    let (_, found) = search(operators, &source);
    let enclosed = found.mutants.iter().map(|mutant| match (&mutant.switch_site, mutant.switch_site.enclosed()) {
        (_, Some(bytes)) => source[bytes].to_owned(),
        (SwitchSite::None, _) => "no switch".to_owned(),
        (SwitchSite::BodyCopy { .. }, _) => "the whole body".to_owned(),
        (other, _) => format!("{other:?}"),
    });
    enclosed.dedup().collect()
}
