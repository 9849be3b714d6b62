use super::*;
use crate::build::Rejected;
use crate::build::weaving::plan::Plan;
use crate::build::weaving::testing::plan_and_overlay;
use crate::source::tests::sources;
use crate::source::{SourceId, Sources};
use ctxcov_protocol::environment::Features;
use ctxcov_protocol::names;
use ctxcov_protocol::wire::Wire;
use insta::assert_snapshot;
use serde_json::json;

/// A coverage build of one file, in which the test plays rustc.
struct Build {
    sources: Sources,
    features: Features,
    original: Original,
    corrections: Corrections,
}

impl Build {
    fn of(source: &str) -> Self {
        Self {
            sources: sources(&[("lib.rs", source)]),
            features: Features::default(),
            original: Original::Compiles,
            corrections: Corrections::default(),
        }
    }

    fn plan(&self) -> Plan<'_> {
        Plan::new(&self.sources, &self.corrections, self.features)
    }

    /// Fails a round with one error, at the first occurrence of `at` in the overlay. With none, the error has no span.
    fn fail(&mut self, message: &str, at: &str) -> Decision {
        let (plan, overlay) = plan_and_overlay(&self.sources, &self.corrections, self.features);
        let span = overlay.text(SourceId(0)).lines().zip(1..).find_map(|(text, line)| {
            let column = text.find(at)? + 1;
            Some(json!({
                "file_name": "lib.rs", "byte_start": 0, "byte_end": 0, "is_primary": true, "text": [],
                "line_start": line, "line_end": line, "column_start": column, "column_end": column,
            }))
        });
        let spans = Vec::from_iter(span);
        let error = json!({"message": message, "rendered": message, "level": "error", "spans": spans, "children": []});
        let errors = vec![("subject".to_owned(), serde_json::from_value(error).unwrap())];
        let rejected = Rejected { errors, stderr: String::new() };
        decide(
            &FailedRound { plan: &plan, overlay: &overlay, rejected: &rejected },
            self.original,
            &mut self.corrections,
        )
    }

    /// Each declaration that has a fallback, by its name, with what it has lost.
    fn fallbacks(&self) -> String {
        let described = self.sources.product_declarations().filter_map(|(id, declaration)| {
            let fallback = self.corrections.fallback(&self.sources, id)?;
            let state = match fallback {
                _ if fallback.is_unmarked => "unmarked".to_owned(),
                _ if fallback.skips_bound_checks => "no bound checks".to_owned(),
                _ if fallback.is_woven_last => "woven last".to_owned(),
                _ => format!("without {}", fallback.disabled.encode().replace("=true", "")),
            };
            Some(format!("{}: {state}", declaration.name.known().unwrap()))
        });
        described.collect_vec().join(", ")
    }

    /// Fails every round with the same error, and gives the fallbacks after each.
    fn fail_until_stopped(&mut self, message: &str, at: &str) -> String {
        let mut rounds = Vec::new();
        loop {
            match self.fail(message, at) {
                Decision::RetryWithFewerProbes => rounds.push(self.fallbacks()),
                Decision::Stop(Failure::NoFallback) => return rounds.join("\n"),
                other => panic!("{other:?}"),
            }
        }
    }
}

fn misuse_message(decision: Decision) -> String {
    let Decision::Stop(Failure::Misuses(misuses)) = decision else { panic!("{decision:?}") };
    misuses.into_iter().exactly_one().unwrap().message
}

#[test]
fn a_function_loses_its_probes_step_by_step_and_its_neighbour_keeps_them_longest() {
    let mut build = Build::of("fn bad() { HERE } fn good() {}");
    build.features.dataflow = true;
    assert_snapshot!(build.fail_until_stopped("mismatched types", "HERE"), @"
    bad: without (dataflow)
    bad: without (dataflow expressions)
    bad: without (dataflow expressions contexts)
    bad: without (dataflow expressions contexts all)
    bad: unmarked
    bad: unmarked, good: unmarked
    ");
}

#[test]
fn an_error_that_names_a_probe_disables_that_one_first() {
    for (message, expected) in [
        ("the trait `ReadState<7>` is not implemented", "f: without (state)"),
        ("no function `__ctxcov_7_static` found", "f: without (contexts)"),
    ] {
        let mut build = Build::of("fn f() { HERE }");
        assert_eq!(build.fail(message, "HERE"), Decision::RetryWithFewerProbes);
        assert_eq!(build.fallbacks(), expected);
    }
}

#[test]
fn a_trait_that_another_macro_reads_is_postponed_before_it_loses_anything() {
    let mut build = Build::of("#[mocking] trait Store { fn get() {} }");
    assert_snapshot!(build.fail_until_stopped("cannot mock this", "Store"), @"
    Store: woven last
    Store: no bound checks
    Store: unmarked
    Store: unmarked, get: unmarked
    ");
}

#[test]
fn a_macro_that_rejects_one_attribute_loses_all_in_that_call() {
    let mut build = Build::of("picky! { fn a() {} fn b() {} } fn c() {}");
    assert_eq!(build.fail("no rules expected `#`", "#[::__ctxcov"), Decision::RetryWithFewerProbes);
    assert_eq!(build.fallbacks(), "a: unmarked, b: unmarked");
}

#[test]
fn an_error_outside_all_marked_code_unmarks_macros_then_traits_then_the_rest() {
    let mut build = Build::of("fn plain() {} trait T { fn get() {} } other! { fn made() {} } const HERE: u8 = 1;");
    assert_snapshot!(build.fail_until_stopped("cycle detected", "HERE"), @"
    made: unmarked
    T: unmarked, made: unmarked
    plain: unmarked, T: unmarked, get: unmarked, made: unmarked
    ");
}

#[test]
fn an_error_that_names_a_hidden_method_is_its_traits_fault() {
    let mut build = Build::of("trait T { fn get() {} } const HERE: u8 = 1;");
    let method = names::impl_id_method(build.plan().guesses.traits[0].id);
    build.fail(&format!("multiple applicable items: `{method}`"), "HERE");
    assert_eq!(build.fallbacks(), "T: no bound checks");
}

#[test]
fn a_wrong_trait_is_corrected_without_a_check_of_the_original() {
    let mut build = Build::of("trait Store { fn get() {} } impl other::Store for Disk {}");
    build.original = Original::NotChecked;
    let id = build.plan().guesses.traits[0].id;
    let message = format!("method `{}` is not a member of trait `other::Store`", names::impl_id_method(id));
    assert_eq!(build.fail(&message, "impl other"), Decision::RetryWithOtherGuesses);
    let plan = build.plan();
    let rejected = &plan.directives.values().last().unwrap().for_impl.rejected_traits;
    assert_eq!(rejected.iter().map(|rejected| (rejected.id, &*rejected.path)).collect_vec(), [(id, "other::Store")]);
    drop(plan);
    // The same error again teaches nothing, so the rounds cannot go on for ever.
    assert_eq!(build.fail(&message, "impl other"), Decision::CheckOriginal);
}

#[test]
fn a_wrong_enum_gives_way_to_the_next_of_that_name_until_none_is_left() {
    let mut build = Build::of(
        "#[ctxcov::state(fill)] struct Stack; enum Fill {} mod far { enum Fill {} }
        impl Stack { fn fill(&self) -> Fill {} }",
    );
    let mut fail_with_current_guess = || {
        let plan = build.plan();
        let set = &plan.guesses.state_types[0].sets[0].set;
        let guessed = set.enums[0];
        let message = format!(
            "ctxcov-wrong-states {} {} Option<foreign::Fill>",
            ctxcov_protocol::states::StateSet::component_id(set.id, 0).0,
            guessed.0
        );
        (guessed, build.fail(&message, "fn fill"))
    };
    let rounds: [_; 4] = std::array::from_fn(|_| fail_with_current_guess());
    let [(near, _), (far, _), (none, retry), (_, last)] = rounds;
    assert!(near != far && far != ItemId::NO_ENUM);
    assert_eq!((none, retry), (ItemId::NO_ENUM, Decision::RetryWithOtherGuesses));
    assert!(misuse_message(last).starts_with("this state function returns `Option<foreign::Fill>`, which is no enum"));
}

#[test]
fn a_mistake_in_an_annotation_stops_the_build_and_costs_no_probes() {
    let mut build = Build::of("#[ctxcov::context(mode)] fn f() {}");
    let decision = build.fail("cannot find function `mode`", "mode");
    assert_eq!(misuse_message(decision), "cannot find function `mode`");
    let decision = build.fail("ctxcov-wrong-states 6 0 String", "fn f");
    assert_eq!(misuse_message(decision), "with `values`, a state function returns `&'static str`, not `String`");
    assert_eq!(build.corrections, Corrections::default());
}

#[test]
fn failures_of_the_machine_are_not_blamed_on_probes() {
    let mut build = Build::of("fn f() { HERE }");
    assert_eq!(build.fail("linking with `cc` failed", "NOWHERE"), Decision::Stop(Failure::NoFallback));
    let decision = build.fail(&format!("{}disk full", names::CANNOT_WRITE), "HERE");
    assert_eq!(decision, Decision::Stop(Failure::CannotWriteManifest { reason: "disk full".to_owned() }));
    assert_eq!(build.corrections, Corrections::default());
}

/// Each declaration that has lost some of the code for `hunt`, with what it has lost.
fn lost_hunt(build: &Build) -> String {
    let plan = build.plan();
    let lost = plan.directives.iter().filter(|(_, directive)| directive.without_hunt.calls).map(|(id, directive)| {
        format!(
            "{} {}",
            build.sources[*id].name.known().unwrap(),
            if directive.without_hunt.all { "all" } else { "calls" }
        )
    });
    lost.collect_vec().join(", ")
}

#[test]
fn under_hunt_its_own_code_goes_before_any_probe() {
    let mut build = Build::of("impl A { fn f(&self) { here } fn g(&self) {} }");
    build.features.hunt = true;
    for expected in ["f calls", "f all"] {
        assert_eq!(build.fail("mismatched types", "here"), Decision::RetryWithFewerProbes);
        assert_eq!((lost_hunt(&build).as_str(), build.fallbacks().as_str()), (expected, "f: without ()"));
    }
}

#[test]
fn endless_instantiation_costs_the_named_type_its_calls_and_only_then_the_others() {
    let mut build = Build::of("impl Nested { fn f(&self) { here } } impl Other {}");
    build.features.hunt = true;
    for expected in ["Nested calls", "Nested calls, f calls, Other calls", "Nested all, f all, Other all"] {
        build.fail("reached the recursion limit while instantiating `Nested<Nested<...>>::next`", "here");
        assert_eq!(lost_hunt(&build), expected);
    }
}
