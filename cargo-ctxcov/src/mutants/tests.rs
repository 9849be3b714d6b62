use super::{Carrier, Mutant, Selection, find, operators};
use crate::source::tests::sources;
use itertools::Itertools;

fn each<T>(operators: &str, source: &str, describe: impl Fn(&Mutant, &str) -> T) -> Vec<T> {
    let (sources, names) = (sources(&[("lib.rs", source)]), operators.split(',').map(str::to_owned).collect_vec());
    find(&sources, &Selection::new(&names, vec!["Oops".into()]), |_| true)
        .mutants
        .iter()
        .map(|mutant| describe(mutant, source))
        .collect()
}

/// Each mutant of a function's body, as the patched body.
fn patched(operators: &str, body: &str) -> Vec<String> {
    each(operators, &format!("fn f() {{ {body} }}"), |mutant, source| {
        mutant.patched(source, 9..source.len() - 2).split_whitespace().join(" ")
    })
}

/// The code that each mutant's switch encloses.
fn switched(operators: &str, body: &str) -> Vec<String> {
    let carried = each(operators, &format!("fn f() {{ {body} }}"), |mutant, source| match &mutant.carrier {
        Carrier::Expression { start, end, .. } => source[*start..*end].to_owned(),
        other => format!("{other:?}"),
    });
    carried.into_iter().dedup().collect()
}

#[test]
fn every_operator_makes_a_mutant_here() {
    let source = "fn f() -> u8 { loop { g(-a + 1 <= b | c && true, \"s\", 0..a.min(b), S { a, ..b }); if a { return 0; } match a { A | B => break, C if d => {} _ => {} } } }";
    let used = each("all", source, |mutant, _| mutant.operator.name);
    assert_eq!(
        operators::all().map(|operator| operator.name).filter(|name| !used.contains(name)).collect_vec(),
        [""; 0]
    );
}

#[test]
fn every_family_is_registered() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/mutants/operators")).unwrap();
    let families = folder
        .map(|file| file.unwrap().path().file_stem().unwrap().to_str().unwrap().to_owned())
        .filter(|name| name != "mod");
    assert_eq!(
        families.filter(|name| !include_str!("operators/mod.rs").contains(&format!("{name}::OPERATORS"))).collect_vec(),
        [""; 0]
    );
}

#[test]
fn a_body_becomes_each_value_of_its_type() {
    let values = |returned: &str| {
        each("body", &format!("fn f() -> {returned} {{ a; b }}"), |mutant, _| mutant.replacement.clone()).join(" | ")
    };
    assert_eq!(values("io::Result<Option<i8>>"), "Ok(None) | Ok(Some(0)) | Ok(Some(1)) | Ok(Some(-1)) | Err(Oops)");
    assert_eq!(values("(bool, &[T])").matches("Vec::leak").count(), 4);
    assert_eq!(
        values("Arc<BTreeMap<K, ()>>"),
        "Arc::new(BTreeMap::new()) | Arc::new(BTreeMap::from_iter([(Default::default(), ())]))"
    );
    assert_eq!(
        values("impl Iterator<Item = [T; N]>"),
        "::std::iter::empty() | ::std::iter::once([Default::default(); N])"
    );
    assert_eq!(values("!"), "");
}

#[test]
fn patterns_and_fields_lose_their_separators_too() {
    assert_eq!(patched("alternative", "matches!(a, Some(1 | 2))"), ["matches!(a, Some(2))", "matches!(a, Some(1))"]);
    assert_eq!(patched("field", "S { a, b: 1, ..c }"), ["S { b: 1, ..c }", "S { a, ..c }"]);
    assert_eq!(
        patched("arm,arm-order", "match a { 1 => b, _ => c }"),
        ["match a { _ => c }", "match a { _ => c, 1 => b, }"]
    );
}

#[test]
fn nothing_is_made_in_logs_or_hints_or_that_changes_nothing() {
    assert_eq!(
        patched(
            "statement,arithmetic,comparison",
            "log::info!(\"{}\", a + b); debug_assert!(a == b); Vec::with_capacity(a * 2);"
        ),
        [""; 0]
    );
    assert_eq!(patched("condition", "if true {}"), ["if false {}"]);
    assert_eq!(patched("body", "()"), [""; 0]);
}

#[test]
fn only_the_wider_presets_go_where_cargo_mutants_does_not() {
    let source = "impl A { fn new() -> u8 { 2 } unsafe fn u() { g(); } fn m() { vec![!a]; } } impl Default for A { fn default() -> u8 { 2 } }";
    let items = |operators| {
        each(operators, source, |mutant, _| format!("{} {}", mutant.item, mutant.operator.name))
            .into_iter()
            .dedup()
            .collect_vec()
    };
    assert_eq!(items("cargo-mutants"), ["A::m body"]);
    assert_eq!(items("body,unary"), ["A::new body", "A::u body", "A::m body", "A::m unary", "A::default body"]);
}

#[test]
fn a_switch_encloses_all_that_the_patch_regroups() {
    assert_eq!(switched("arithmetic", "a < b - c * d"), ["b - c * d", "c * d"]);
    assert_eq!(switched("logic", "g(a && b || c)"), ["a && b || c"]);
    assert_eq!(switched("logic", "if let A = a && b {}"), ["Unparsable"]);
    assert_eq!(switched("comparison", "a as u8 > b"), ["a as u8 > b", "Unparsable", "a as u8 > b"]);
}

#[test]
fn a_switch_keeps_temporaries_casts_and_promotion() {
    assert_eq!(switched("unary", "g(!a.lock().b, c);"), ["g(!a.lock().b, c)"]);
    assert_eq!(switched("unary", "g(-1 as u64, &[-2], -3)"), ["-1 as u64", "&[-2]", "-3"]);
    assert_eq!(switched("range", "for a in 0..b {} g(&c[1..d]);"), ["for a in 0..b {}", "g(&c[1..d])"]);
    assert_eq!(switched("unary", "assert!(!a); assert_eq!(!a, b);"), ["assert!(!a)", "!a"]);
}

#[test]
fn a_const_fn_acts_at_compile_time_only_if_a_constant_may_call_it() {
    let source = "const A: u8 = S::outer(); static V: Vec<u8> = Vec::new(); static L: Lazy = Lazy::new(|| !a);
        impl S { const fn outer() -> u8 { inner() } const fn new() -> u8 { 2 } } const fn inner() -> u8 { 2 }";
    let acting = each("body,unary", source, |mutant, _| mutant.acts_at_compile_time.then(|| mutant.item.clone()));
    assert_eq!(acting.into_iter().flatten().dedup().collect_vec(), ["S::outer", "inner"]);
}

#[test]
fn ids_survive_reformatting_and_edits_elsewhere() {
    let ids = |source| {
        each("all", source, |mutant, _| (mutant.item == "f").then(|| mutant.id.clone()))
            .into_iter()
            .flatten()
            .collect_vec()
    };
    let before = ids("fn f(a: u8) -> u8 { g(|b| a + b, a + a + a) }");
    assert!(before.iter().all_unique());
    assert_eq!(ids("fn e() { a + b; }\nfn f(\n a: u8,\n) -> u8 {\n g(\n |b| { a + b },\n a + a + a,\n )\n}"), before);
}
