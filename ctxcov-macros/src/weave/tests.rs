//! Tests of whole functions, and the helpers that the other tests of weaving share.

use super::Expansion;
use crate::environment::Build;
use crate::test_support::{annotation, build, build_with, item, pretty, tokens};
use ctxcov_protocol::annotation::AnnotationName;
use ctxcov_protocol::directive::Directive;
use ctxcov_protocol::environment::Features;
use ctxcov_protocol::manifest::{Function, Record, Site};
use ctxcov_protocol::wire::Wire;

/// The attribute that the subcommand puts on a method.
pub const WEAVE: &str = "#[__ctxcov::weave(\"()\")]";

/// Weaves one item with an encoded [`Directive`], and gives the output and the records.
pub fn weave(build: &Build, directive: &str, source: &str) -> (String, Vec<Record>) {
    Directive::decode(directive).unwrap();
    let mut expansion = Expansion::new(build);
    let output = super::item(&mut expansion, tokens(&format!("{directive:?}")), tokens(source));
    syn::parse2::<syn::File>(output.clone()).expect("woven code parses");
    (output.to_string(), expansion.records)
}

pub fn sites(directive: &str, source: &str) -> String {
    sites_in(&build(), directive, source)
}

/// Describes each site as its kind and the first characters at its place: `statement@let`. A site in a
/// closure ends in `~`.
pub fn sites_in(build: &Build, directive: &str, source: &str) -> String {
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

/// The woven item, laid out for a snapshot.
pub fn woven(build: &Build, directive: &str, source: &str) -> String {
    pretty(tokens(&weave(build, directive, source).0))
}

pub fn functions(records: &[Record]) -> Vec<&Function> {
    let functions = records.iter().filter_map(|record| match record {
        Record::Function(function) => Some(&**function),
        _ => None,
    });
    functions.collect()
}

#[test]
fn tests_and_skipped_functions_are_left_as_they_are() {
    for attribute in ["tokio::test", "ctxcov::skip", "cfg_attr(nightly, coverage(off))"] {
        let source = format!("#[{attribute}] fn f() {{ a }}");
        assert_eq!(weave(&build(), "()", &source).0, source.parse::<proc_macro2::TokenStream>().unwrap().to_string());
    }
}

#[test]
fn a_function_that_can_hold_no_probe_says_why() {
    let build = Build { has_const_probes: false, ..build() };
    for (directive, source, reason) in [
        ("(for_function=(disabled=(all=true)))", "fn f() {}", "it does not compile with probes"),
        ("()", "#[unsafe(naked)] fn f() {}", "a naked function can hold no probe"),
        ("()", "#[proc_macro] fn f() {}", "a macro's entry point runs in the compiler, not in a test"),
        ("()", "const fn f() {}", "this toolchain cannot run probes in a `const fn`"),
    ] {
        let (_, records) = weave(&build, directive, source);
        let [Record::Note(note), Record::NotWoven(_)] = records.as_slice() else { panic!("{records:?}") };
        assert_eq!(note.reason, format!("`f`: {reason}"));
    }
}

#[test]
fn an_unreadable_directive_is_an_error_that_keeps_the_item() {
    let output = super::item(&mut Expansion::new(&build()), tokens("\"(colour=1)\""), tokens("fn f() {}"));
    insta::assert_snapshot!(pretty(output), @r#"
    :: core::compile_error ! {
      "ctxcov cannot read its directive: expected `)`, found `colour=1)`"
    }
    fn f() {}
    "#);
}

#[test]
fn the_pass_that_only_marks_adds_no_probe() {
    let build = Build { only_marks: true, ..build() };
    insta::assert_snapshot!(woven(&build, "()", &format!("impl A {{ {WEAVE} fn f() {{ a }} }}")), @r#"
    #[doc = "__ctxcov_marked"] impl A {
      fn f() {
        "__ctxcov_marked";
        a
      }
    }
    "#);
}

#[test]
fn only_copies_that_are_woven_alike_share_a_key() {
    let key = |source| functions(&weave(&build(), "()", source).1)[0].key;
    assert_eq!(key("fn f() { a }"), key("fn f() { b }"));
    assert_ne!(key("fn f() { a }"), key("fn f() { a; b }"));
}

#[test]
fn a_function_reads_its_user_context_as_it_is_entered() {
    let source = r#"#[ctxcov::context(config::mode, values = ["a"])] fn f() {}"#;
    insta::assert_snapshot!(woven(&build(), "()", source), @r#"
    #[ctxcov::context(config::mode, values = ["a"])] fn f() {
      let __ctxcov = enter_in(HASH, 1u32, 0, 0, user(HASH, config::mode), 0, 0);
    }
    "#);
    let (_, records) = weave(&build(), "()", source);
    assert_eq!(functions(&records)[0].context.as_ref().unwrap().name, "config::mode");
    assert!(!woven(&build(), "(for_function=(disabled=(contexts=true)))", source).contains("enter_in"));
}

#[test]
fn an_instance_is_made_of_type_parameters_and_named_opaque_parameters() {
    let build = build_with(Features { instances: true, ..Features::default() });
    let source = format!("impl<A> S<A> {{ {WEAVE} fn f<B>(c: impl C) {{}} }}");
    insta::assert_snapshot!(woven(&build, "()", &source), @r"
    impl<A> S<A> {
      fn f<B>(c: impl C) {
        let __ctxcov = enter_in(HASH, 1u32, 0, 0, 0, instance_of(instance::<B>(instance::<A>(0)), &c), 0);
      }
    }
    ");
    assert!(sites_in(&build, "()", "fn f(_: impl C) {}").starts_with("note: `f`: its instances are not told apart"));
}

const STATE_GUESS: &str =
    "(for_impl=(state_guesses=[(written_name='S' id=6 sets=[(id=8 source=method name='fill' enums=[7])])]))";

#[test]
fn a_public_method_records_its_state_and_a_private_one_only_claims_its_type() {
    let source = format!("impl S {{ {WEAVE} pub fn a(&self) {{}} {WEAVE} fn b(&self) {{}} }}");
    insta::assert_snapshot!(woven(&build(), STATE_GUESS, &source), @r"
    impl S {
      pub fn a(&self) {
        claim::<6u64, HASH, Self>();
        let __ctxcov = enter_in(HASH, 1u32, 0, state::<Sets<8u64, ()>, Self>(&self, OnPanic::Report), 0, 0,
            0);
        let __ctxcov_guard = ReturnGuard(borrowed::<Sets<8u64, ()>, Self>(&self, __ctxcov));
        return {};
      }
      fn b(&self) {
        claim::<6u64, HASH, Self>();
        let __ctxcov = enter(HASH, 1u32);
      }
    }
    ");
}

#[test]
fn the_state_function_has_no_goals_and_is_called_beside_its_impl() {
    let source = format!("impl S {{ {WEAVE} fn fill(&self) -> Fill {{ a }} }}");
    insta::assert_snapshot!(woven(&build(), STATE_GUESS, &source), @r"
    impl S {
      fn fill(&self) -> Fill {
        a
      }
    }
    impl ReadState<8u64> for S {
      fn ctxcov_state(&self, __ctxcov_list: u64) -> u64 {
        let __ctxcov_state = &{
          claim::<6u64, HASH, Self>();
          Self::fill(self)
        };
        append_state::<HASH, 7u64, _>(__ctxcov_list, __ctxcov_state)
      }
    }
    ");
    assert!(woven(&build(), STATE_GUESS, &source.replace("&self", "&mut self")).contains("NotBorrowingSelf"));
}

#[test]
fn an_enum_names_the_variants_that_cfg_leaves() {
    let source = "#[ctxcov::state] enum E { A, B(u8), #[cfg(windows)] C }";
    insta::assert_snapshot!(woven(&build(), "(declaration=(id=6))", source), @r#"
    enum E {
      A, B(u8), #[cfg(windows)] C
    }
    impl<const __CTXCOV: u64> StateName<__CTXCOV, 6u64> for E {
      fn ctxcov_name(&self) -> Option<&str> {
        if false {
          use {
            any_value as __ctxcov_any, Subject as __CtxcovSubject
          };
          __ctxcov_any::<(__CtxcovSubject<6u64, 1usize>, u8)>();
          (0u8,);
        }
        match * self {
          Self::A {
            ..
          }
          => Some("A"), Self::B {
            ..
          }
          => Some("B"), _ => None,
        }
      }
    }
    impl<const __CTXCOV: u64> Annotated<6u64, __CTXCOV> for E {}
    impl ReadState<6u64> for E {
      fn ctxcov_state(&self, __ctxcov_list: u64) -> u64 {
        let __ctxcov_state = &* self;
        append_state::<HASH, 6u64, _>(__ctxcov_list, __ctxcov_state)
      }
    }
    "#);
}

#[test]
fn a_struct_calls_its_own_state_function_if_no_impl_does() {
    let id = ctxcov_protocol::ids::ItemId(6).with_name("fill").0;
    let sets =
        format!("(id={id} source=generated_method name='fill' enums=[7]) (id=8 source=field name='of_other_type')");
    let directive = format!("(declaration=(id=6) for_type=(sets=[{sets}]))");
    insta::assert_snapshot!(woven(&build(), &directive, "#[ctxcov::state(fill)] struct S<T>(T);"), @r"
    struct S<T>(T);
    impl<T, const __CTXCOV: u64> Annotated<6u64, __CTXCOV> for S<T> {}
    impl<T> ReadState<HASH> for S<T> {
      fn ctxcov_state(&self, __ctxcov_list: u64) -> u64 {
        let __ctxcov_state = &self.r#fill();
        append_state::<HASH, 7u64, _>(__ctxcov_list, __ctxcov_state)
      }
    }
    ");
}

#[test]
fn a_type_without_a_weave_attribute_gets_its_states_from_its_annotation() {
    let build = build();
    let mut expansion = Expansion::new(&build);
    let state = annotation(AnnotationName::State, "");
    super::annotation(&mut expansion, &state, tokens(""), item("enum E { A }"), tokens("enum E { A }"));
    let [Record::Enum(variants), Record::StateType(states), Record::StateReader(id)] = &expansion.records[..] else {
        panic!("{:?}", expansion.records)
    };
    assert_eq!([variants.id, states.id], [*id; 2]);
}
