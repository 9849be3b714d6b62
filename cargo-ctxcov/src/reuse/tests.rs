use super::snapshot::Part;
use super::woven_ids::WovenId;
use super::*;
use crate::source::tests::library;
use crate::testing::{Suite, Test, fixtures};
use itertools::Itertools;
use std::sync::Arc;

const SOURCE: &str = r#"
const LIMIT: u8 = 5;
pub fn small(n: u8) -> bool { n < LIMIT }
pub const fn constant() -> u8 { 1 }
pub fn opaque() -> impl Sized { 2 }
pub fn untracked() -> u8 { 3 }
#[instrument] pub fn wrapped() -> u8 { 4 }
pub async fn later() -> u8 { 6 }
impl Stack { pub fn top(&self) -> u8 { fn inner() -> u8 { 7 } inner() } }
#[cfg(test)]
mod tests {
    fn helper() -> u8 { 8 }
    #[test] fn first() { small(9); }
    #[test] fn shared() { small(10); }
    #[test] fn second() { shared(); }
}
"#;

fn basis(source: &str) -> Basis {
    let sources = library(source);
    let snapshot = Snapshot::of(&sources, &Targets::default(), |id| sources[id].name.known() != Some("untracked"));
    Basis { inputs: 0, snapshot }
}

/// What replacing `old` with `new` in `source` affects.
fn affected_in(source: &str, old: &str, new: &str) -> String {
    assert_eq!(source.matches(old).count(), 1, "{old}");
    let edits = Edits::between(&basis(source), &basis(&source.replace(old, new)));
    let Some(edits) = edits else { return "all".to_owned() };
    let sources = library(source);
    let name_of = |part: &Part| match part {
        Part::Body(id) => {
            let mut declarations = sources.ids().flat_map(|file| sources.declarations_in(file));
            let function = declarations.find(|each| sources.body_id(*each) == *id).unwrap();
            format!("callers of {}", sources[function].name.known().unwrap())
        }
        Part::Test(path) => path.clone(),
        Part::TestCode(name) => format!("tests of {name}"),
        Part::Rest => unreachable!("that affects all"),
    };
    edits.parts.union(&edits.readers).map(name_of).sorted().join(", ")
}

#[test]
fn an_edit_affects_only_what_can_notice_it() {
    let table = [
        ("n < LIMIT", "n <= LIMIT", "callers of small"),
        ("n < LIMIT", "\n    // Why.\n    n<LIMIT\n", ""),
        ("{ 7 }", "{ 0 }", "callers of top"),
        ("{ 6 }", "{ 0 }", "callers of later"),
        ("small(9)", "small(0)", "subject::tests::first"),
        ("#[test] fn first", "#[test] #[should_panic] fn first", "subject::tests::first"),
        ("#[test] fn first", "#[test] fn new() {}\n#[test] fn first", "subject::tests::new"),
        ("{ 8 }", "{ 0 }", "tests of subject"),
        ("small(10)", "small(0)", "tests of subject"),
        ("= 5", "= 2", "all"),
        ("n: u8", "n: u16", "all"),
        ("{ 1 }", "{ 0 }", "all"),
        ("{ 2 }", "{ 0 }", "all"),
        ("{ 3 }", "{ 0 }", "all"),
        ("{ 4 }", "{ 0 }", "all"),
        ("n < LIMIT", "impl Drop for Stack { fn drop(&mut self) {} } true", "all"),
        ("pub fn small", "/// A doctest.\npub fn small", "all"),
    ];
    for (old, new, expected) in table {
        assert_eq!(affected_in(SOURCE, old, new), expected, "{new}");
    }
}

#[test]
fn code_that_looks_at_the_source_widens_what_an_edit_affects() {
    let table = [
        ("fn place() -> u32 { line!() }", "n < LIMIT", "\nn < LIMIT", "all"),
        ("fn size() { size_of_val(&later()); }", "{ 6 }", "{ 0 }", "all"),
        ("const TEXT: &str = include_str!(\"lib.rs\");", "{ 7 }", "{ 0 }", "all"),
        ("#[test] fn tidy() { read(\"src\"); }", "{ 7 }", "{ 0 }", "callers of top, subject::tidy"),
        ("#[test] fn own() { read(file!()); }", "{ 7 }", "{ 0 }", "callers of top, subject::own"),
        ("/// read(format!(\"{}/src\", root))\nfn f() {}", "{ 7 }", "{ 0 }", "callers of top, tests of subject"),
        ("#[test] fn at() { says(r#\"lib.rs:3\"#); }", "n < LIMIT", "\nn < LIMIT", "all"),
        ("#[test] fn again() { spawn(first); }", "small(9)", "small(0)", "tests of subject"),
        ("#[test] fn ui() { trybuild::TestCases::new(); }", "{ 7 }", "{ 0 }", "callers of top, subject::ui"),
    ];
    for (addition, old, new, expected) in table {
        assert_eq!(affected_in(&format!("{SOURCE}{addition}"), old, new), expected, "{addition}");
    }
}

#[test]
fn a_doctest_is_compiled_again_after_an_edit_to_an_async_body() {
    let suite = Arc::new(Suite { kind: "doc".into(), ..Suite::clone(&fixtures::suite("subject")) });
    let doctest = &fixtures::tests_of(&suite, fixtures::launch("a"), &["f (line 1)"])[0];
    let is_changed_by = |old| {
        let edits = Edits::between(&basis(SOURCE), &basis(&SOURCE.replace(old, "{ 0 }"))).unwrap();
        edits.change_test(doctest, &fixtures::passed_in(0.0))
    };
    assert_eq!(["{ 6 }", "{ 7 }"].map(is_changed_by), [true, false]);
}

#[test]
fn an_operator_is_not_its_characters_apart() {
    assert_eq!(affected_in("fn f() { a && b }", "&& ", "& &"), "callers of f");
}

#[test]
fn other_inputs_affect_every_test() {
    assert!(Edits::between(&basis(SOURCE), &basis(SOURCE)).is_some_and(|edits| !edits.has_any));
    assert!(Edits::between(&basis(SOURCE), &Basis { inputs: 1, ..basis(SOURCE) }).is_none());
}

#[test]
fn an_id_follows_its_code_unless_that_is_edited() {
    let woven = |id, shape, body| WovenId { id, count: 3, shape, body };
    let earlier = WovenIds(vec![woven(10, 1, None), woven(20, 1, None), woven(30, 2, Some(7)), woven(40, 3, None)]);
    let now = WovenIds(vec![woven(110, 1, None), woven(120, 1, None), woven(130, 2, Some(7))]);
    let mut edits = Edits::default();
    edits.parts.insert(Part::Body(7));
    let translation = earlier.translation_to(&now, &edits);
    assert_eq!([10, 22, 30, 40, 50].map(|id| translation.id(id)), [Some(110), Some(122), None, None, Some(50)]);
    assert_eq!([[20], [30]].map(|bits| translation.entry_bits(&bits)), [Some(vec![120]), None]);

    edits.has_moved = true;
    assert_eq!(earlier.translation_to(&now, &edits).id(50), None);
}

#[test]
fn doctests_are_keyed_by_their_order_and_not_their_line() {
    let suite = Arc::new(Suite { kind: "doc".into(), ..Suite::clone(&fixtures::suite("a")) });
    let tests: Vec<Test> =
        fixtures::tests_of(&suite, fixtures::launch("a"), &["f (line 10)", "f (line 9)", "g (line 1)"]);
    assert_eq!(test_keys(&tests), ["package::doc/a f 1", "package::doc/a f 0", "package::doc/a g 0"]);
}
