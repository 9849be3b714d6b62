use crate::environment::Build;
use crate::test_support::{build, build_with};
use crate::weave::tests::{WEAVE, weave, woven};
use ctxcov_protocol::environment::Features;
use ctxcov_protocol::manifest::Record;
use insta::assert_snapshot;

fn hunt_build() -> Build {
    build_with(Features { hunt: true, ..Features::default() })
}

/// Each `fn` of `source` gets the attribute, and the path of the hunt's crate is left out of the result.
fn hunted(directive: &str, source: &str) -> String {
    let source = source
        .replace("pub fn", "PUBLIC")
        .replace("fn ", &format!("{WEAVE} fn "))
        .replace("PUBLIC", &format!("{WEAVE} pub fn"));
    woven(&hunt_build(), directive, &source).replace(":: __ctxcov_hunt::", "").replace("::__ctxcov_hunt::", " ")
}

#[test]
fn a_public_method_offers_its_object_and_is_a_source_if_it_may_return_an_iterator() {
    let source = "impl<T: Ord> Set<T> {
        pub fn range(&mut self, from: usize) -> Range<'_, T> {} pub fn len(&self) -> usize {} fn root(&self) -> Node {}
    }";
    assert_snapshot!(hunted("()", source));
}

#[test]
fn a_comparison_offers_both_sides_and_a_borrow_names_its_form() {
    let equality = hunted("()", "impl PartialEq for Name { fn eq(&self, other: &Self) -> bool {} }");
    assert_snapshot!(equality + "\n" + &hunted("()", "impl Borrow<str> for Name { methods!(); }"));
}

#[test]
fn a_comparison_with_another_type_says_which_side_is_the_workspaces() {
    let method = "{ fn eq(&self, other: &Other) -> bool {} }";
    let own_on_the_left =
        hunted("(for_impl=(has_own_type=true))", &format!("impl<T> PartialEq<[T]> for Name {method}"));
    assert_snapshot!(own_on_the_left + "\n" + &hunted("()", &format!("impl PartialEq<Name> for str {method}")));
}

#[test]
fn a_trait_lists_its_provided_methods_with_a_copy_of_each_body() {
    let source = "trait Shape { fn scaled(&self, by: u8) -> u8 { by } fn count() -> u8 { static N: u8 = 0; N } }";
    assert_snapshot!(hunted("(declaration=(id=2))", source));
}

#[test]
fn a_method_with_states_is_called_in_each_though_it_cannot_be_named() {
    let directive = "(for_impl=(state_guesses=[(written_name='Ring' id=2)] has_own_type=true))";
    let visit_of =
        |source| hunted(directive, source).lines().find(|line| line.contains("in_state")).unwrap().trim().to_owned();
    assert_snapshot!(visit_of("impl Drop for Ring { fn drop(&mut self) {} }"), @"
    visitor.in_state(self, HASH, 0usize, | inputs | inputs.dropped());
    ");
    assert_snapshot!(visit_of("impl Display for Ring { fn fmt(&self, f: &mut F) -> R {} }"), @"
    visitor.in_state(self, HASH, 0usize, | inputs | inputs.formatted(<Self as Display>::fmt));
    ");
}

#[test]
fn only_a_standard_trait_is_recorded_and_in_any_build() {
    let cases = [
        ("()", "impl<T> core::cmp::PartialEq<Self> for A<T> { fn eq() {} }", Some(true)),
        ("()", "impl<T> PartialOrd<A<T>> for A<T> { fn partial_cmp() {} }", Some(true)),
        ("()", "impl ExactSizeIterator for A {}", Some(true)),
        ("()", "impl<Q> Borrow<Q> for A { fn borrow() {} }", Some(false)),
        ("(without_hunt=(all=true))", "impl Eq for A {}", Some(false)),
        ("()", "impl<T> PartialEq<T> for A { fn eq() {} }", Some(true)),
        ("()", "impl Hash<Sha1> for A { fn hash() {} }", None),
        ("()", "impl fmt::Write for A { fn write_str() {} }", None),
        ("()", "impl !Eq for A {}", None),
        ("()", "#[ctxcov::skip] impl Eq for A {}", None),
        ("(for_impl=(has_own_trait=true))", "impl Read for A { fn read() {} }", None),
    ];
    for (directive, source, has_marker) in cases {
        let (output, records) = weave(&build(), directive, source);
        let recorded = records.iter().find_map(|record| match record {
            Record::StandardImpl(record) => Some(record.has_marker),
            _ => None,
        });
        assert_eq!(recorded, has_marker, "{source}");
        assert!(!output.contains("hunt"), "{output}");
    }
}

#[test]
fn a_const_async_or_unsafe_method_offers_nothing() {
    for qualifier in ["const", "async", "unsafe"] {
        let source = format!("impl A {{ {WEAVE} pub {qualifier} fn f(&self) {{}} }}");
        assert!(!woven(&hunt_build(), "()", &source).contains("offer"), "{qualifier}");
    }
}

#[test]
fn a_tests_own_impl_says_that_it_ran() {
    let output = woven(&hunt_build(), "(for_test_code=(is_in_standard_impl=true))", "fn next(&mut self) { a }");
    assert!(output.contains("enter_test_impl();"), "{output}");
}
