use super::{Fates, Splicer};
use crate::build::Overlay;
use crate::mutants::{Selection, find};
use crate::source::SourceId;
use crate::source::tests::sources;
use proptest::prelude::*;

fn spliced(operators: &str, source: &str) -> String {
    let sources = sources(&[("lib.rs", source)]);
    let found = find(&sources, &Selection::new(&[operators.to_owned()], Vec::new()), |_| true);
    let (splicer, fates) =
        (Splicer { sources: &sources, found: &found }, Fates::new(&found, &vec![true; found.mutants.len()]));
    Overlay::new(&sources, "/project".into(), |file| splicer.switched(file, &fates))
        .text(SourceId(0))
        .replace("::__ctxcov_runtime::probes::", "")
        .replace("\n#[cfg(test)] extern crate __ctxcov_runtime as _;", "")
}

#[test]
fn switches_nest_in_the_original_alone() {
    insta::assert_snapshot!(spliced(
        "cargo-mutants",
        "fn f(a: u8) -> bool {\n    match a {\n        0 => g(|b| !b),\n        _ => a << 1 // Why.\n            != 2,\n    }\n}\nconst C: i8 = -1;"
    ));
}

fn statements() -> impl Strategy<Value = String> {
    let leaf = proptest::sample::select(&["a", "1", "true", "\"x\ny\"", "g()"][..]).prop_map(str::to_owned);
    let forms = [
        "% + %",
        "(% < %)",
        "% && %",
        "-%.min(%)",
        "h(|b| %, %)",
        "(if % { % } else if a { g(); } else { return; })",
        "&s[%..%]",
        "(match % { 1 | 2 => %, b if b => { a = b; } _ => 0 })",
        "{ for b in 0..(%) { // Why.\n %; } }",
        "vec![%, %]",
        "odd!(%, %)",
        "(S { a: %, ..% })",
    ];
    leaf.prop_recursive(4, 24, 2, move |inner| {
        (proptest::sample::select(forms.to_vec()), inner.clone(), inner)
            .prop_map(|(form, one, other)| form.replacen('%', &one, 1).replacen('%', &other, 1))
    })
}

proptest! {
    #![proptest_config(crate::seeded())]
    #[test]
    fn the_overlay_parses_and_keeps_every_line(code in statements()) {
        let source = format!("fn f() -> u8 {{ g({code}); 2 }}");
        if syn::parse_file(&source).is_ok() {
            let overlay = spliced("all", &source);
            prop_assert!(syn::parse_file(&overlay).is_ok(), "{overlay}");
            prop_assert_eq!(overlay.lines().count(), source.lines().count());
        }
    }
}
