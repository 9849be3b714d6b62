use super::{Build, Expansion};
use crate::cfg::Config;
use ctxcov_protocol::directive::Directive;
use ctxcov_protocol::manifest::{Record, Site};
use ctxcov_protocol::wire::Wire;

fn build() -> Build {
    Build {
        config: Config::new("unix\ntest\ndebug_assertions\nfeature=\"on\""),
        instances: false,
        dataflow: false,
        const_probes: true,
        only_marks: false,
    }
}

/// Weaves one item with an encoded [`Directive`], and gives the output and the records.
fn weave(build: &Build, directive: &str, source: &str) -> (String, Vec<Record>) {
    Directive::decode(directive).unwrap();
    let mut expansion = Expansion { build, records: Vec::new() };
    let output = expansion.item(format!("{directive:?}").parse().unwrap(), source.parse().unwrap());
    syn::parse2::<syn::File>(output.clone()).expect("woven code parses");
    (output.to_string(), expansion.records)
}

fn sites(directive: &str, source: &str) -> String {
    sites_in(&build(), directive, source)
}

/// Each site as its kind and the first characters at its place. A site in a closure ends in `~`.
fn sites_in(build: &Build, directive: &str, source: &str) -> String {
    let lines: Vec<_> = source.lines().collect();
    let describe = |site: &Site| {
        let from_site = lines[site.line as usize - 1].chars().skip(site.column as usize - 1);
        let word: String = from_site.take_while(|character| !" ();,".contains(*character)).collect();
        format!("{}@{word}{}", site.kind.name(), if site.deferred { "~" } else { "" })
    };
    let (_, records) = weave(build, directive, source);
    let all = records.iter().flat_map(|record| match record {
        Record::Function(function) => function.sites.iter().map(describe).collect(),
        Record::Note(note) => vec![format!("note: {}", note.reason)],
        _ => Vec::new(),
    });
    all.collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn check(body: &str, expected: &str) {
    assert_eq!(sites("()", &format!("fn f() {{ {body} }}")), format!("function@fn {expected}").trim_end());
}

#[test]
fn statements_are_all_but_items_and_what_the_compiler_evaluates() {
    check("let a = 1; struct S; ; const N: u8 = if x { 1 } else { 2 }; b", "statement@let statement@b");
    check("[a; if x { 1 } else { 2 }]; const { if x { y } }", "statement@[a statement@const");
}

#[test]
fn an_else_if_is_no_statement() {
    check(
        "if a { b } else if c { d }",
        "statement@if if_true@if if_false@if statement@b if_true@if if_false@if statement@d",
    );
}

#[test]
fn an_arm_is_a_branch_and_a_statement_unless_it_is_a_block() {
    check("match a { | B if c => d, _ => {} }", "statement@match arm@B guard_true@if guard_false@if statement@d arm@_");
    check("match a { B if let C = c => {} _ => {} }", "statement@match arm@B guard_true@if guard_false@if arm@_");
}

#[test]
fn only_leaves_are_conditions() {
    check("!(a && b) || (c)", "statement@! true@a false@a true@b false@b true@ false@");
    check(
        "while let A = a && b {}",
        "statement@while while_true@while while_false@while true@let false@let true@b false@b",
    );
}

#[test]
fn early_exits_have_two_outcomes() {
    check(
        "let A = a? else { return };",
        "statement@let try_ok@? try_return@? let_matched@else let_else@else statement@return",
    );
}

#[test]
fn closures_and_async_blocks_are_deferred() {
    check("g(|| a, async { b }); c", "statement@g statement@a~ statement@b~ statement@c");
}

#[test]
fn what_cfg_removes_or_only_tests_have_has_no_site() {
    check("#[cfg(windows)] a(); #[cfg(test)] b(); #[cfg(all(unix, feature = \"on\"))] c = 1;", "statement@c");
    check("match a { #[cfg_attr(unix, cfg(false))] B => {} C => {} }", "statement@match arm@C");
    check("S { #[cfg(not(unix))] a: b?, c: [#[cfg(windows)] d?] }", "statement@S");
}

#[test]
fn known_macros_are_entered_and_others_are_listed() {
    check(
        "println!(\"{}\", a?); matches!(b, C if d)",
        "statement@println! try_ok@? try_return@? statement@matches! guard_true@if guard_false@if",
    );
    check("select! { biased; A = a, if b => c, else => { d } }", "statement@select! statement@c statement@d");
    assert_eq!(
        sites("()", "fn f() { odd!(a, || { b }); odd!(c) }"),
        "note: the code inside `odd!` counts as one statement function@fn statement@odd! statement@odd!"
    );
}

#[test]
fn an_included_expression_is_listed() {
    assert!(sites("()", "fn f() { include!(\"body.rs\") }").starts_with("note: the expression that `include!`"));
}

#[test]
fn a_provided_methods_calls_are_those_of_its_own_trait_on_itself() {
    let source = "trait T { fn a(&self); fn b(); #[__ctxcov::weave(\"()\")] fn c(&self) { self.a(); Self::b(); T::a(self); other.a(); self.c(); self.d(); self.r#type(); } fn r#type(); }";
    assert_eq!(
        sites("(declaration=(id=2))", source).split(' ').filter(|site| site.starts_with("call")).collect::<Vec<_>>(),
        ["call@a", "call@b", "call@a", "call@r#type"]
    );
}

#[test]
fn a_cautious_weave_wraps_no_expression() {
    assert_eq!(
        sites("(for_function=(disabled=(expressions=true)))", "fn f() { if a && b? { c } }"),
        "function@fn statement@if if_true@if if_false@if statement@c"
    );
}

#[test]
fn tests_and_skipped_functions_are_left_as_they_are() {
    for attribute in ["tokio::test", "ctxcov::skip", "cfg_attr(nightly, coverage(off))"] {
        let source = format!("#[{attribute}] fn f() {{ a }}");
        assert_eq!(weave(&build(), "()", &source).0, source.parse::<proc_macro2::TokenStream>().unwrap().to_string());
    }
}

#[test]
fn an_impl_lists_the_overrides_that_cfg_leaves() {
    let source = "impl<const N: usize> a::Figure<{ N }> for B { const C: u8 = { 1 }; fn one() -> D<{ 1 }> {} #[cfg(windows)] fn two() {} }";
    let guesses = "trait_guesses=[(written_name='Figure' id=7) (written_name='Figure' id=9)]";
    let directive = format!("(for_impl=({guesses} rejected_traits=[(id=7 path='a::Figure')]))");
    let (_, records) = weave(&build(), &directive, source);
    let [Record::Impl(record)] = records.as_slice() else { panic!("{records:?}") };
    assert_eq!(record.trait_id.0, 9);
    assert_eq!(record.methods, ["one"]);
}

#[track_caller]
fn check_flow(body: &str, kinds: &[&str], expected: &str) {
    let source = format!("fn f(p: P) -> R {{ {body} }}");
    let (with, without) = (sites_in(&Build { dataflow: true, ..build() }, "()", &source), sites("()", &source));
    let is_of = |site: &str, kinds: &[&str]| kinds.contains(&site.split('@').next().unwrap());
    let others = with
        .split(' ')
        .filter(|site| !is_of(site, &["application", "closure", "constructor", "expression", "receiver"]));
    assert_eq!(others.collect::<Vec<_>>().join(" "), without);
    assert_eq!(with.split(' ').filter(|site| is_of(site, kinds)).collect::<Vec<_>>().join(" "), expected);
}

#[test]
fn expressions_are_what_a_statement_may_skip() {
    let body = "let a = g()?; h(a?, b && !(c || d), || { e }, || i(p())); match a { A => {} B => j }";
    check_flow(body, &["expression"], "expression@? expression@d expression@! expression@{~ expression@{}");
}

#[test]
fn only_a_local_or_a_value_may_be_a_closure() {
    check_flow(
        "let g = g(1); g(p(2)); (s.f)(); { let h = 1; } h(); move || 3",
        &["application", "closure"],
        "application@p application@g application@ closure@move~",
    );
}

#[test]
fn a_local_is_followed_unless_it_may_change_unseen() {
    let check = |between: &str, expected| {
        check_flow(
            &format!("let mut a = None; {between}; if let A = a {{}} g()"),
            &["constructor", "receiver"],
            expected,
        )
    };
    check("a.is_some(); a = Some(1)", "constructor@None constructor@Some receiver@if");
    for between in [
        "a.take()",
        "g(&mut a)",
        "let ref mut b = a",
        "|| a = g()",
        "odd!(a)",
        "(a, b) = g()",
        "#[cfg(test)] { a = b }",
        "let a = 1",
    ] {
        check(between, "");
    }
}

#[test]
fn results_are_made_in_the_functions_own_tail_or_return() {
    let body =
        "|| { return None; }; if a { return E::A; } match g() { _ => E::B { b }, _ => { E::MAX } _ => Ok(Some(1)) }";
    check_flow(body, &["constructor", "receiver"], "constructor@A receiver@match constructor@B constructor@Ok");
}
