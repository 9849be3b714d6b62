use super::*;
use crate::build::weaving::testing::plan_and_overlay;
use crate::source::Position;
use crate::source::tests::sources;
use insta::assert_snapshot;
use regex::Regex;

fn overlay(source: &str) -> String {
    overlay_with(Features::default(), source)
}

/// The overlay, with each attribute as `«directive»` and each id as `N`.
fn overlay_with(features: Features, source: &str) -> String {
    let sources = sources(&[("lib.rs", source)]);
    let (_, overlay) = plan_and_overlay(&sources, &Corrections::default(), features);
    let attribute = Regex::new(r#" #\[::__ctxcov::weave\("\(([^"]*)\)"\)\] "#).unwrap();
    let text = attribute.replace_all(overlay.text(SourceId(0)), "«$1»");
    let text = Regex::new("[0-9]{12,}").unwrap().replace_all(&text, "N");
    text.replace("\n#[cfg(test)] extern crate __ctxcov_runtime as _;", "")
}

#[test]
fn an_attribute_goes_first_and_at_the_end_of_the_line_before() {
    assert_eq!(
        overlay("use a;\n#[inline]\nfn f() {}\nstruct S;\n#[test]\nfn t() {}"),
        "use a;«»\n#[inline]\nfn f() {}\nstruct S;\n#[test]\nfn t() {}"
    );
}

#[test]
fn an_impl_is_told_the_traits_that_its_name_may_mean() {
    let source = "trait A { fn f() where Self: Copy {} }
trait Bare { fn g(); }
use A as B;
impl B for u8 {}
impl std::A for u8 {}
impl Bare for u8 {}";
    assert_snapshot!(overlay(source), @"
    «declaration=(id=N) for_trait=(bound_checks=1)»trait A {«» fn f() where Self: Copy {} }
    trait Bare { fn g(); }
    use A as B;«for_impl=(trait_guesses=[(written_name='B' id=N bound_checks=1)])»
    impl B for u8 {}«»
    impl std::A for u8 {}«»
    impl Bare for u8 {}
    ");
}

#[test]
fn the_nearest_trait_of_a_name_is_tried_first() {
    let source = "mod far { trait A { fn f() {} } } mod near { trait A { fn f() {} } impl A for u8 {} }";
    let sources = sources(&[("lib.rs", source)]);
    let plan = Plan::new(&sources, &Corrections::default(), Features::default());
    let guesses = &plan.directives.values().last().unwrap().for_impl.trait_guesses;
    let [far, near] = &plan.guesses.traits[..] else { panic!("there are two traits") };
    assert_eq!(Vec::from_iter(guesses.iter().map(|guess| guess.id)), [near.id, far.id]);
}

#[test]
fn only_the_enum_that_a_state_function_returns_is_marked() {
    let source = "#[ctxcov::state(s)] struct T;
enum E {}
enum F {}
impl T { fn s(&self) -> Option<E> {} }";
    assert_snapshot!(overlay(source), @r"
    «declaration=(id=N) for_type=(sets=[(id=N source=method name='s' enums=[N])])»#[ctxcov::state(s)] struct T;«declaration=(id=N)»
    enum E {}
    enum F {}«for_impl=(state_guesses=[(written_name='T' id=N sets=[(id=N source=method name='s' enums=[N])] may_wait=true counts_private_methods=true)] has_own_type=true)»
    impl T {«» fn s(&self) -> Option<E> {} }
    ");
    let sources = sources(&[("lib.rs", source)]);
    let names = state_and_context_functions(&sources).into_iter().map(|id| sources[id].name.known());
    assert_eq!(Vec::from_iter(names), [Some("s")]);
}

#[test]
fn a_trait_that_a_mocking_macro_reads_is_woven_last() {
    assert!(overlay("#[automock] trait A { fn f() {} }").contains("weave_last=true"));
    assert!(!overlay("#[async_trait] trait A { fn f() {} }").contains("weave_last"));
}

#[test]
fn a_macros_input_is_marked_only_where_that_is_safe() {
    let definitions = "
        macro_rules! items { ($($i:item)*) => { $($i)* } }
        macro_rules! picky { (fn $n:ident() {}) => {} }
        macro_rules! relay { ($($t:tt)*) => { picky! { $($t)* } } }
        macro_rules! quotes { ($i:item) => { $i const T: &str = stringify!($i); } }";
    let calls = "
items! { fn a() {} }
relay! { fn b() {} }
quotes! { fn c() {} }
foreign! { fn d() {} }
const X: u8 = foreign!(fn e() {});";
    assert_snapshot!(overlay(&format!("{definitions}{calls}")).replace(definitions, "").trim(), @"
    items! {«is_in_macro=true» fn a() {} }
    relay! { fn b() {} }
    quotes! { fn c() {} }
    foreign! {«is_in_macro=true» fn d() {} }
    const X: u8 = foreign!(fn e() {});
    ");
}

#[test]
fn test_code_is_told_the_macros_that_assert() {
    let source = "macro_rules! check { ($e:expr) => { assert!($e) } }
#[test] fn a() { check!(x); println!(); }
#[test] fn b() {}";
    assert_snapshot!(overlay_with(Features { assertions: true, ..Features::default() }, source), @"
    macro_rules! check { ($e:expr) => { assert!($e) } }«for_test_code=(asserting_macros=['check'])»
    #[test] fn a() { check!(x); println!(); }
    #[test] fn b() {}
    ");
}

#[test]
fn positions_in_the_overlay_lead_back_to_the_users() {
    let source = "/* é */ fn a() {} fn b() { x }";
    let sources = sources(&[("lib.rs", source)]);
    let (_, overlay) = plan_and_overlay(&sources, &Corrections::default(), Features::default());
    let text = overlay.text(SourceId(0));
    let column = text[..text.rfind("x }").unwrap()].chars().count() as u32 + 1;
    assert_eq!(overlay.location(SourceId(0), Position { line: 1, column }).offset, source.rfind('x').unwrap());
}
