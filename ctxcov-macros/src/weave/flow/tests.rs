use crate::test_support::{FLOW_SITES, dataflow_build};
use crate::weave::tests::{functions, sites, sites_in, weave, woven};

/// Checks the sites of these `kinds`, and that data flow changes no site of control flow.
#[track_caller]
fn check_flow(body: &str, kinds: &[&str], expected: &str) {
    let source = format!("fn f(p: P) -> R {{ {body} }}");
    let with = sites_in(&dataflow_build(), "()", &source);
    let without = sites("()", &source);
    let is_of = |site: &str, kinds: &[&str]| kinds.contains(&site.split('@').next().unwrap());
    let others = with.split(' ').filter(|site| !is_of(site, &FLOW_SITES));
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

/// Where the value of the body's only receiver may come from: each constructor's first letter, and each call's path.
fn sources(body: &str) -> Vec<String> {
    let source = format!("fn f(&self) {{ {body} }}");
    let (_, records) = weave(&dataflow_build(), "()", &source);
    let function = functions(&records)[0];
    let [receiver] = function.flows.as_ref().unwrap().receivers.as_slice() else { panic!("{records:?}") };
    let constructors = function.sites.iter().filter(|site| receiver.constructors.contains(&site.slot));
    let letters = constructors.map(|site| source[site.column as usize - 1..][..1].to_owned());
    letters.chain(receiver.calls.clone()).collect()
}

#[test]
fn a_receiver_sees_the_assignments_that_may_reach_it() {
    assert_eq!(sources("let mut a = A; a = B; if b { a = C } match a {} a = D;"), ["B", "C"]);
    assert_eq!(sources("let mut a = A; for _ in b { match a {} a = m::g(); }"), ["A", "m::g"]);
}

#[test]
fn a_known_macro_can_change_only_a_mutable_local() {
    assert_eq!(sources("let a: E = A; println!(\"{}\", a); let B = a else { return };"), ["A"]);
    check_flow("let mut a = A; println!(\"{}\", a); match a {};", &["receiver"], "");
}

#[test]
fn a_name_in_an_arms_pattern_hides_a_local_from_its_guard() {
    check_flow("let a = A; match p { a if a? => {} };", &["receiver"], "");
    check_flow("let a = A; match p { b if a? => {} };", &["receiver"], "receiver@?");
}

#[test]
fn a_constant_in_a_type_or_an_attribute_has_no_site() {
    let source = "fn f() { #[a = b()?] g.h::<{ b()? }>(c as [u8; b()?]); }";
    assert_eq!(sites_in(&dataflow_build(), "()", source), "function@fn statement@g.h::<{");
}

#[test]
fn a_method_has_a_path_only_if_it_is_called_on_self() {
    assert_eq!(sources("self.g()?;"), ["Self::g"]);
    assert_eq!(sources("let A = a().g().await else { return };"), [""]);
}

#[test]
fn a_followed_local_has_a_tag_that_goes_with_its_value() {
    insta::assert_snapshot!(woven(&dataflow_build(), "()", "fn f() -> R { let a = None; a }"), @r#"
    fn f() -> R {
      const __CTXCOV_FUNCTION: (u64, u32) = (HASH, 3u32);
      clear_pending();
      let __ctxcov = enter(HASH, 3u32);
      let mut __ctxcov_result = ResultGuard::new(__CTXCOV_FUNCTION.0.wrapping_add(0),
          "f",::core::module_path ! ());
      let mut __ctxcov_flow_1 = 0_u64;
      __ctxcov_flow_1 = 0;
      let a = stored(None, &mut __ctxcov_flow_1, __CTXCOV_FUNCTION.0.wrapping_add(1));
      hit(__ctxcov, 2);
      returned(a, &mut __ctxcov_result, __ctxcov_flow_1)
    }
    "#);
}

#[test]
fn an_application_is_announced_after_its_last_argument_that_runs_code() {
    insta::assert_snapshot!(woven(&dataflow_build(), "()", "fn f(p: P) { p(g(), 1) }"), @r#"
    fn f(p: P) {
      const __CTXCOV_FUNCTION: (u64, u32) = (HASH, 2u32);
      let __ctxcov_leaving = ExitGuard::clearing();
      clear_pending();
      let __ctxcov = enter(HASH, 2u32);
      let mut __ctxcov_flow_0 = "";
      called({
        __ctxcov_flow_0 = {
          let __ctxcov_type = TypeOf::unknown();
          if false {
            __ctxcov_type.is_that_of(&(p))
          }
          __ctxcov_type.name()
        };;
        CallGuard
      }, p(after(g(), about_to_call(__CTXCOV_FUNCTION.0.wrapping_add(1), __ctxcov_flow_0)), 1))
    }
    "#);
}

#[test]
fn a_function_without_a_result_clears_what_is_pending_unless_it_is_drop() {
    let woven = |source| woven(&dataflow_build(), "()", source);
    assert!(woven("fn f() {}").contains("ExitGuard::clearing()"));
    assert!(woven("fn drop(&mut self) {}").contains("ExitGuard::preserving()"));
    assert!(!woven("const fn f() -> R { None }").contains("Guard"));
}
