use super::*;
use crate::source::tests::library;
use crate::source::{DeclarationId, Sources};
use ctxcov_protocol::states::StateSource;
use insta::assert_snapshot;
use itertools::Itertools;

const TYPES: &str = "#[derive(Clone, Copy, PartialEq)] enum P { A, B(u8) }
    impl P { fn is_a(&self) -> bool { matches!(self, P::A) } fn flip(&mut self) { *self = P::A } }
    struct S { p: P, n: usize, v: Vec<u8> }";

fn declaration(sources: &Sources, name: &str) -> DeclarationId {
    sources.product_declarations().find(|(_, declaration)| declaration.name.known() == Some(name)).unwrap().0
}

/// The analysis of the type `S`, whose states are read from `name`.
fn analyse(sources: &Sources, source: StateSource, name: &str) -> SetAnalysis {
    let domains =
        vec![if source == StateSource::Fill { Domain::Other } else { Domain::Enum(declaration(sources, "P")) }];
    let owner = declaration(sources, if source == StateSource::OwnVariant { "P" } else { "S" });
    analyze_all(&Types::new(sources), &[SetDefinition { owner, source, name: name.into(), domains }]).remove(0)
}

/// The calls in the method `m` that cannot run in `state`. Each call that matters is of a function such as `x1`.
fn dead_calls(source: &str, (from, name): (StateSource, &str), state: &str) -> String {
    let sources = library(source);
    let analysis = analyse(&sources, from, name);
    let Some(in_state) = analysis.methods[&declaration(&sources, "m")].by_state.get(&vec![state.to_owned()]) else {
        return "not followed".to_owned();
    };
    let calls = regex::Regex::new(r"x\d").unwrap();
    calls
        .find_iter(source)
        .filter(|call| in_state.dead_code.contains(call.start(), None))
        .map(|call| call.as_str())
        .join(" ")
}

/// As [`dead_calls`], for a body of `fn m(&mut self)` in the state `A` of the field `p`.
fn dead_in_a(body: &str) -> String {
    let helpers = "fn is_a(&self) -> bool { self.p == P::A } fn count(&mut self) { self.n += 1 }
        fn set(&mut self) { self.p = P::B(0) } fn check(&self) -> Result<(), ()> { if self.is_a() { return Err(()) } Ok(()) }
        fn again(&mut self) -> bool { self.again() }";
    dead_calls(&format!("{TYPES} impl S {{ {helpers} fn m(&mut self) {{ {body} }} }}"), (StateSource::Field, "p"), "A")
}

#[track_caller]
fn check_all(cases: &[(&str, &str)]) {
    for (body, dead) in cases {
        assert_eq!(dead_in_a(body), *dead, "in `{body}`");
    }
}

#[test]
fn code_for_another_state_is_dead() {
    check_all(&[
        ("match self.p { P::B(_) => x1(), P::A => x2(), _ => x3() }", "x1 x3"),
        ("match &mut self.p { P::B(n) => x1(), P::A if g() => x2(), _ => x3() }", "x1"),
        ("match (self.p, e) { (P::B(..), _) => x1(), (P::A, None) => x2(), (_, None) => x3(), _ => x4() }", "x1 x3"),
        ("if let P::B(n) = self.p { x1() } else { x2() }", "x1"),
        ("if self.p != P::A && x1() || x2() { x3() }", "x1"),
        ("if matches!(self.p, P::A) { return } x1(); x2()", "x1 x2"),
        ("let P::B(n) = self.p else { return x1() }; x2()", "x2"),
        ("let (a, b) = match self.p { P::A => (true, f()), _ => (false, true) }; if !a { x1() } if !b { x2() }", "x1"),
        ("while self.p != P::A { x1() } x2()", "x1"),
        ("assert!(self.p != P::A); x1()", "x1"),
        ("match std::mem::replace(&mut self.p, P::A) { P::A => x1(), P::B(_) => x2() }", "x2"),
    ]);
}

#[test]
fn helpers_are_followed() {
    check_all(&[
        ("if self.is_a() { x1() } else { x2() }", "x2"),
        ("if self.p.is_a() { x1() } else { x2() }", "x2"),
        ("self.check()?; x1()", "x1"),
        ("self.count(); self.v.push(1); if !self.is_a() { x1() }", "x1"),
        ("if self.again() { x1() } if !self.is_a() { x2() }", "x2"),
    ]);
}

#[test]
fn nothing_is_dead_after_what_may_change_the_state() {
    for change in [
        "self.p = next()",
        "*self = new()",
        "self.set()",
        "self.unknown()",
        "self.p.flip()",
        "self.through_deref = 1",
        "change(self)",
        "change(&mut self.p)",
        "let Self { p, .. } = self",
        "let this = &mut *self",
        "match self.p { ref mut p => change(p) }",
        "match &mut self.p { p @ P::A => change(p), _ => {} }",
        "let mut later = || self.set()",
        "change!(self.p)",
        "for _ in 0..n { if g() { self.set(); break } }",
        "if g() { self.set() }",
    ] {
        assert_eq!(dead_in_a(&format!("{change}; if self.p != P::A {{ x1() }}")), "", "after `{change}`");
    }
}

#[test]
fn doubt_keeps_code_alive() {
    check_all(&[
        ("loop { if self.p != P::A { x1() } self.set() }", ""),
        ("loop { if self.p != P::A { x1() } if g() { self.set(); return } }", "x1"),
        ("loop { if self.p == P::A { leave!() } else { break } } x1()", ""),
        ("let mut a = self.is_a(); a = g(); if !a { x1() }", ""),
        ("let a = self.is_a(); let a = g(); if !a { x1() }", ""),
        ("let a = self.is_a(); rebind!(a); if !a { x1() }", ""),
        ("let a = self.is_a(); for a in all { if !a { x1() } }", ""),
        ("match self.p { FIRST => x1(), _ => x2() }", ""),
        ("match self.p { #[cfg(unix)] P::A => x1(), _ => x2() }", ""),
        ("#[cfg(unix)] if self.is_a() { return } x1()", ""),
        ("debug_assert!(self.p != P::A); x1()", ""),
        ("macro_rules! set { () => { self.set() } } set!(); if !self.is_a() { x1() }", "not followed"),
    ]);
}

#[test]
fn a_comparison_counts_only_if_it_is_derived() {
    let source = "enum P { A, B } struct S { p: P } impl S { fn m(&self) { if self.p == P::B { x1() } } }";
    assert_eq!(dead_calls(source, (StateSource::Field, "p"), "A"), "");
}

#[test]
fn an_enum_that_is_its_own_state_is_followed() {
    let source = "enum P { A(u8), B } impl P { fn m(&mut self) {
        match self { P::A(n) => x1(n), P::B => x2() }
        if let P::B = *self { x3() }
        let this = self; *this = P::B;
        if let P::B = this { x4() }
    } }";
    assert_eq!(dead_calls(source, (StateSource::OwnVariant, ""), "A"), "x2 x3");
}

#[test]
fn a_state_function_is_trusted_only_if_it_reads_plain_data() {
    let dead_with = |function: &str| {
        let method = "fn m(&self) { if let P::B(_) = self.state() { x1() } if let P::B(_) = self.p { x2() } }";
        dead_calls(
            &format!("{TYPES} impl S {{ fn state(&self) -> {function} {method} }}"),
            (StateSource::Method, "state"),
            "A",
        )
    };
    assert_eq!(dead_with("P { self.p }"), "x1 x2");
    assert_eq!(dead_with("&P { &self.p }"), "x1 x2");
    assert_eq!(dead_with("P { if self.v.is_empty() && self.p == P::A { P::A } else { P::B(1) } }"), "x1");
    assert_eq!(dead_with("P { *self.p.lock() }"), "not followed");
    assert_eq!(dead_with("P { if self.n.len() > 0 { P::A } else { self.p } }"), "not followed");
    assert_eq!(dead_with("MaybeP { Some(self.p) }"), "");
}

#[test]
fn a_container_knows_whether_it_is_empty_or_full() {
    let source = format!(
        "{TYPES} impl S {{
            fn is_empty(&self) -> bool {{ self.v.is_empty() }}
            fn is_full(&self) -> bool {{ self.v.len() == self.n }}
            fn m(&mut self) {{ if self.is_empty() {{ x1() }} if self.is_full() {{ x2() }} self.v.pop(); if self.is_empty() {{ x3() }} }}
        }}"
    );
    let dead = ["Empty", "Partial", "Full"].map(|state| dead_calls(&source, (StateSource::Fill, "is_full"), state));
    assert_eq!(dead, ["", "x1 x2", "x1"]);
}

#[test]
fn dependence_follows_fields_calls_and_helpers() {
    let sources = library(&format!(
        "{TYPES}
        fn size_of(of: &S) -> usize {{ of.n }}
        fn phase_of(_: u8, of: &S) -> P {{ of.p }}
        impl S {{
            fn getter(&self) -> usize {{ self.n }}
            fn builder(mut self) -> Self {{ self.n = 1; self }}
            fn by_other_helper(&self) -> usize {{ size_of(self) }}
            fn reads(&self) -> P {{ self.p }}
            fn writes(&mut self) {{ self.p = P::A }}
            fn by_call(&mut self) {{ if self.n > 0 {{ Self::writes(self) }} }}
            fn by_helper(&self) -> P {{ phase_of(1, self) }}
            fn by_format(&self) -> String {{ format!(\"{{self:?}}\") }}
            fn escapes(&self) {{ elsewhere::look(self) }}
            fn branches(&self) {{ if let P::B {{ .. }} = self.reads() {{}} }}
            fn branches_on_a_local(&self) {{ let p = self.p; let q = (p, 1); match q {{}} }}
            fn tests_a_step(&mut self) {{ if self.writes() {{}} }}
            fn setter(&mut self) -> &mut Self {{ self.n = 1; self }}
            fn calls_setter(&mut self) {{ self.setter(); }}
            fn chains(&mut self) {{ self.setter().writes(); }}
            fn rebuilds(self) -> S {{ S::new(self.n) }}
            fn destructures(&self) -> usize {{ let Self {{ ref n, v: _, .. }} = *self; *n }}
            fn destructures_state(&mut self) {{ let S {{ p, .. }} = self; *p = P::A }}
            pub fn resets(&mut self) {{ self.p = P::A }}
            fn forwards(&mut self) {{ self.resets() }}
        }}"
    ));
    let analysis = analyse(&sources, StateSource::Field, "p");
    let lines = analysis.methods.iter().sorted_by_key(|(id, _)| **id).map(|(id, method)| {
        let facts = [
            (method.depends_on_state, " depends"),
            (method.branches_on_state, " branches"),
            (method.may_change_state, " changes"),
            (method.only_delegates, " delegates"),
        ];
        format!(
            "{}:{}",
            sources[*id].name.known().unwrap(),
            facts.iter().filter(|(holds, _)| *holds).map(|(_, word)| word).join("")
        )
    });
    assert_snapshot!(lines.collect_vec().join("\n"), @r"
    getter:
    builder: changes
    by_other_helper:
    reads: depends
    writes: depends changes
    by_call: depends changes
    by_helper: depends
    by_format: depends
    escapes: depends
    branches: depends branches
    branches_on_a_local: depends branches
    tests_a_step: depends changes
    setter:
    calls_setter:
    chains: depends changes
    rebuilds: depends changes
    destructures:
    destructures_state: depends changes
    resets: depends changes
    forwards: depends changes delegates
    ");
}

#[test]
fn a_chain_through_a_method_that_returns_its_object_may_change_the_state() {
    let source = format!(
        "{TYPES} impl S {{ fn me(&mut self) -> &mut Self {{ self }} fn set(&mut self) {{ self.p = P::B(0) }}
        fn m(&mut self) {{ self.me().set(); if self.p != P::A {{ x1() }} }} }}"
    );
    assert_eq!(dead_calls(&source, (StateSource::Field, "p"), "A"), "");
}

#[test]
fn no_fill_is_inferred_if_reading_it_could_wait_for_the_callers_own_lock() {
    let deadlocks = |push: &str| {
        let sources = library(&format!(
            "struct S(Mutex<Vec<u8>>); impl S {{ pub fn is_empty(&self) -> bool {{ self.0.lock().is_empty() }}
            pub fn is_full(&self) -> bool {{ self.0.lock().len() > 1 }} pub fn push(&self) {{ {push} }} }}"
        ));
        let types = Types::new(&sources);
        let id = declaration(&sources, "S");
        assert_eq!(infer(&types, id).is_none(), fill_could_deadlock(&types, id));
        fill_could_deadlock(&types, id)
    };
    assert!(deadlocks("let held = self.0.lock(); self.is_full();"));
    assert!(!deadlocks("if !self.is_full() { self.0.lock().push(1) }"));
}

#[test]
fn a_helper_is_called_only_in_the_states_that_pass_its_callers_guard() {
    let sources = library(&format!(
        "{TYPES} impl S {{ fn step(&mut self) {{ if self.p != P::A {{ self.m() }} }} fn m(&mut self) {{ self.p.flip() }} }}"
    ));
    let analysis = analyse(&sources, StateSource::Field, "p");
    assert_eq!(analysis.methods[&declaration(&sources, "m")].called_in, [vec!["B".to_owned()]].into());
}

#[test]
fn states_are_inferred_from_an_assigned_enum_field_or_else_from_fullness() {
    let inferred = |rest: &str| {
        let sources = library(&format!("enum P {{ A, B }} enum One {{ Only }} {rest}"));
        infer(&Types::new(&sources), declaration(&sources, "S")).map_or("none".to_owned(), |inferred| inferred.name)
    };
    let fullness = "fn is_empty(&self) -> bool {} } impl<T: Clone> S<T> { fn is_full(&self) -> bool {}";
    assert_eq!(inferred("struct S { a: P, b: P } impl S { fn m(&mut self) { self.b = self.a } }"), "b");
    let by_type =
        "enum LexState { A, B } struct S { a: P, st: LexState } impl S { fn m(&mut self) { self.a = x; self.st = x } }";
    assert_eq!(inferred(by_type), "st");
    assert_eq!(inferred("struct S(u8, pub P); impl S { fn m(&mut self) { mem::take(&mut self.1); } }"), "1");
    assert_eq!(
        inferred(
            "struct S { a: P, b: P } impl S { fn m(&mut self) { self.a = x; self.b = x } fn n(&self) { self.b } }"
        ),
        "b"
    );
    assert_eq!(
        inferred("struct S { a: P, state: P } impl S { fn m(&mut self) { self.a = x; self.state = x } }"),
        "state"
    );
    assert_eq!(inferred(&format!("struct S<T> {{ a: P }} impl<T> S<T> {{ {fullness} }}")), "is_full");
    for without in [
        "struct S { a: P } impl S { fn m(&self) -> bool { self.a == P::A } }",
        "struct S { a: One, b: Option<P> } impl S { fn m(&mut self) { self.a = x; self.b = x } }",
        "struct S { a: P } impl S { #[cfg(test)] fn m(&mut self) { self.a = x } }",
        "struct S; impl S { fn is_empty(&self) -> bool {} }",
        "#[repr(packed)] struct S { a: P } impl S { fn m(&mut self) { self.a = x } }",
        "#[ctxcov::state(a)] struct S { a: P } impl S { fn m(&mut self) { self.a = x } }",
        "struct S { a: P } mod other { struct S { a: P } impl S { fn m(&mut self) { self.a = x } } }",
    ] {
        assert_eq!(inferred(without), "none", "for `{without}`");
    }
}
