use super::{Lessons, Options, Plan};
use crate::build::Overlay;
use crate::source::tests::sources;
use crate::source::{Position, SourceId};
use regex::Regex;

/// The overlay, with each attribute as `«directive»` and each id as `N`.
fn overlay(source: &str) -> String {
    let sources = sources(&[("lib.rs", source)]);
    let plan = Plan::new(&sources, &Lessons::default(), Options::default());
    let overlay = Overlay::new(&sources, "/project".into(), |file| plan.edits(file));
    let text = Regex::new(r#" #\[::__ctxcov::weave\("\(([^"]*)\)"\)\] "#)
        .unwrap()
        .replace_all(overlay.text(SourceId(0)), "«$1»");
    Regex::new("[0-9]{12,}")
        .unwrap()
        .replace_all(&text, "N")
        .replace("\n#[cfg(test)] extern crate __ctxcov_runtime as _;", "")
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
    assert_eq!(
        overlay(
            "trait A { fn f() {} } trait Bare { fn g(); } use A as B; impl B for u8 {} impl std::A for u8 {} impl Bare for u8 {}"
        ),
        "«declaration=(id=N)»trait A {«» fn f() {} } trait Bare { fn g(); } use A as B;«for_impl=(trait_guesses=[(written_name='B' id=N)])» impl B for u8 {}«» impl std::A for u8 {}«» impl Bare for u8 {}"
    );
}

#[test]
fn only_the_enum_that_a_state_function_returns_is_marked() {
    assert_eq!(
        overlay("#[ctxcov::state(s)] struct T; enum E {} enum F {} impl T { fn s(&self) -> Option<E> {} }"),
        "«declaration=(id=N)»#[ctxcov::state(s)] struct T;«declaration=(id=N)» enum E {} enum F {}«for_impl=(state_guesses=[(written_name='T' id=N method='s' returned_enum=N counts_private_methods=true)])» impl T {«» fn s(&self) -> Option<E> {} }"
    );
}

#[test]
fn a_macros_input_is_marked_only_where_that_is_safe() {
    let definitions = "
        macro_rules! items { ($($i:item)*) => { $($i)* } }
        macro_rules! picky { (fn $n:ident() {}) => {} }
        macro_rules! relay { ($($t:tt)*) => { picky! { $($t)* } } }
        macro_rules! quotes { ($i:item) => { $i const T: &str = stringify!($i); } }";
    let calls = "items! { fn a() {} } relay! { fn b() {} } quotes! { fn c() {} } foreign! { fn d() {} } const X: u8 = foreign!(fn e() {});";
    assert_eq!(
        overlay(&format!("{definitions}\n{calls}")).lines().last().unwrap(),
        calls.replace("{ fn a", "{«is_in_macro=true» fn a").replace("{ fn d", "{«is_in_macro=true» fn d")
    );
}

#[test]
fn positions_in_the_overlay_lead_back_to_the_users() {
    let source = "/* é */ fn a() {} fn b() { x }";
    let sources = sources(&[("lib.rs", source)]);
    let plan = Plan::new(&sources, &Lessons::default(), Options::default());
    let overlay = Overlay::new(&sources, "/project".into(), |file| plan.edits(file));
    let text = overlay.text(SourceId(0));
    let column = text[..text.rfind("x }").unwrap()].chars().count() as u32 + 1;
    assert_eq!(overlay.spot(SourceId(0), Position { line: 1, column }).offset, source.rfind('x').unwrap());
}
