//! The sections that the saved run of `report::tests` does not have: mutants, failures, explorations and the like.

use super::*;
use crate::analysis::{Analysis, Pool};
use crate::criteria::Coverage;
use crate::report::detail::Detail;
use crate::report::samples::{self, render, without_colours};
use crate::report::suggestions;
use crate::run::tests::saved;
use crate::run::{
    Context, ContextId, ContextKind, Exploration, ExplorationEnding, Note, Outcome, PassCondition, Run, StandardImpl,
    Test, Verification, VerificationResult,
};
use insta::assert_snapshot;

fn text(section: layout::Section) -> String {
    without_colours(&section.join("\n"))
}

fn what_to_test_next(coverage: &Coverage, detail: Detail, max_lines: usize) -> String {
    text(next::section(coverage, &suggestions::all(coverage, detail), detail, max_lines))
}

#[test]
fn the_report_of_mutation() {
    let mut run = samples::with_mutants();
    let mutation = run.mutation.as_mut().unwrap();
    mutation.is_sample = true;
    mutation.reused = 1;
    let note = Some("`cargo test` passes".to_owned());
    mutation.mutants[0].verification = Some(Verification { result: VerificationResult::Corrected, note });
    assert_snapshot!("mutation_short", render(&run, |coverage| report(coverage, &[], Detail::Short)));
    assert_snapshot!("mutation_full", render(&run, |coverage| report(coverage, &[], Detail::Full)));
}

#[test]
fn mutants_are_listed_and_explained() {
    let run = samples::with_mutants();
    assert_eq!(without_colours(&list(&run, |index| index == 2)), "src/lib.rs:8:7  in `f`, `*` becomes `/`  m3\n");
    assert_eq!(
        without_colours(&explain_mutant(&run, &run.mutants()[2])),
        "src/lib.rs:8: in `f`, `*` becomes `/` (killed)\nkilled by square\nreached by square\n\n"
    );
}

#[test]
fn failed_and_flaky_tests_are_named() {
    let mut run = saved();
    assert_eq!(failures(&run), "");
    run.tests[0].outcome = Outcome::TimedOut;
    run.tests[0].output = "still going".into();
    run.tests[1].pass_condition = Some(PassCondition::Flaky);
    run.tests.push(Test { outcome: Outcome::Ignored, ..saved().tests.remove(0) });
    assert_eq!(failures(&run), "failures:\n\n---- painter stdout ----\nstill going\n\n");
    assert_snapshot!(text(outcomes::section(&run, Detail::Short)), @r"
    1 test passed, 1 timed out, 1 ignored
    Failed: painter
    Passed on a retry: square
    ");
}

#[test]
fn the_short_report_cuts_the_inputs_of_an_exploration() {
    let mut run = saved();
    let inputs = ["a", "b\n", "c", "d"].map(str::to_owned).into();
    run.tests[0].explorations = vec![Exploration { ending: ExplorationEnding::Exhausted, runs: 9, depth: 2, inputs }];
    assert_snapshot!(text(explorations::section(&run, Detail::Short)), @r"
    Explorations
      `painter` ended at depth 2, after 9 runs: there is no other input; 4 inputs can cover as much:
        a
        b\n
        c
      --all-gaps shows the rest.
    ");
    assert!(text(explorations::section(&run, Detail::Full)).ends_with("c\n    d"));
}

#[test]
fn the_next_command_keeps_the_states_and_is_no_second_hunt() {
    let mut run = saved();
    run.infer_states = true;
    let place = run.functions[0].place;
    let (implemented, owner, subject) = ("Hash".into(), "Name".into(), "Name".into());
    run.standard_impls = vec![StandardImpl { implemented, owner, subject, place, type_place: place }];
    let hint = |run: &Run| render(run, |coverage| text(hints::section(coverage, &[], Detail::Short)));
    assert!(hint(&run).contains("Next: `cargo ctxcov hunt --infer-states` looks for faults in 1 impl"));
    run.noticed_by_hunt.insert(("f".into(), "Idle".into()));
    assert!(hint(&run).contains("Next: `cargo ctxcov mutate`"));
}

#[test]
fn only_the_short_report_cuts_a_long_warning() {
    let run = Run { warnings: [format!("{}`last`", "`a_test`, ".repeat(100))].into(), ..saved() };
    let caveats = |detail| render(&run, |coverage| text(caveats::section(coverage, detail)));
    assert!(caveats(Detail::Short).ends_with("… (--all-gaps has it whole)"));
    assert!(caveats(Detail::Full).ends_with("`a_test`, `last`"));
}

#[test]
fn the_short_report_only_counts_partly_measured_places() {
    let note = |line, partly| Note { file: "a.rs".into(), line, package: "api".into(), partly, reason: "why".into() };
    let notes = vec![note(1, false), note(2, true), note(3, true)];
    let run = Run { notes, warnings: ["careful".to_owned()].into(), ..saved() };
    assert_snapshot!(render(&run, |coverage| text(caveats::section(coverage, Detail::Short))), @r"
    Warning: careful
    Not measured: a.rs:1: why
    2 places only partly measured; --all-gaps lists them.
    ");
    let full = render(&run, |coverage| text(caveats::section(coverage, Detail::Full)));
    assert!(full.ends_with("Partly measured: a.rs:2: why\nPartly measured: a.rs:3: why"), "{full}");
}

#[test]
fn spawned_threads_are_listed_with_their_functions() {
    let mut run = saved();
    let worker = ContextId(run.contexts.len() as u32);
    let name = "worker".to_owned();
    run.contexts.push(Context {
        kind: ContextKind::Thread,
        path: name.clone(),
        name,
        owner: None,
        place: None,
        ends: None,
    });
    for hits in &mut run.tests[1].hits {
        hits.contexts.push(worker);
    }
    assert_eq!(
        render(&run, |coverage| text(threads::section(coverage, Detail::Short))),
        "Thread `worker` ran Shape::describe, Shape::is_triangle, Square::sides"
    );
}

#[test]
fn one_suggestion_is_shown_even_when_there_is_no_room() {
    assert_snapshot!(render(&saved(), |coverage| what_to_test_next(coverage, Detail::Short, 0)));
}

#[test]
fn later_suggestions_take_one_line_where_room_is_short() {
    let names = ["a", "b", "c", "d", "e", "f"].map(|name| [format!("Long::{name}"), format!("Short::{name}")]);
    let mut functions = vec![("Tiny::x", 1, 0), ("Tiny::y", 1, 0), ("Small::z", 5, 4)];
    functions.extend(names.iter().flat_map(|[long, short]| [(long.as_str(), 30, 29), (short.as_str(), 1, 0)]));
    let run = samples::with_functions(&functions);
    assert_snapshot!(render(&run, |coverage| what_to_test_next(coverage, Detail::Short, 19)));
    for max_lines in 5..40 {
        let section = render(&run, |coverage| what_to_test_next(coverage, Detail::Short, max_lines));
        assert!(section.lines().count() <= max_lines, "{max_lines}: {section}");
    }
}

#[test]
fn implementors_and_operands_wait_until_no_other_gap_is_left() {
    let mut run = saved();
    let first_screen = |run: &Run| render(run, |coverage| report(coverage, &[], Detail::Short));
    let with_other_gaps = first_screen(&run);
    assert!(!with_other_gaps.contains("never ran for") && !with_other_gaps.contains("operand"), "{with_other_gaps}");
    assert!(with_other_gaps.contains("Also measured: condition 50.0%, implementor.function 66.6%"));

    for function in &mut run.functions {
        function.pairings.retain(|pairing| run.contexts[pairing.context.index()].kind == ContextKind::Implementor);
    }
    let sites = run.site_ids().collect();
    run.tests[0].hits.push(crate::run::Hits { contexts: Vec::new(), sites });
    let with_none = first_screen(&run);
    assert!(with_none.contains("`Shape::describe` never ran for `Polygon<X, Y>`"), "{with_none}");
    assert!(with_none.contains("implementor.function  2 / 3"), "{with_none}");
}

#[test]
fn each_command_of_a_suggestion_explains_something() {
    for run in [saved(), crate::run::tests::saved_with_states(), crate::run::tests::saved_with_flows()] {
        render(&run, |coverage| {
            let section = what_to_test_next(coverage, Detail::Full, 0);
            let subjects: Vec<_> = section.lines().filter_map(|line| line.split_once("ctxcov explain ")).collect();
            assert!(!subjects.is_empty());
            for (_, subject) in subjects {
                assert!(explain(coverage, subject, Detail::Short).unwrap().contains("NEVER"), "{subject}");
            }
            section
        });
    }
}

#[test]
fn missed_flows_are_suggested() {
    let run = crate::run::tests::saved_with_flows();
    assert_snapshot!(render(&run, |coverage| what_to_test_next(coverage, Detail::Short, 30)));
}

#[test]
fn the_full_report_of_an_analysis_ends_with_its_summary() {
    let text = render(&crate::analysis::tests::analyzed(), |coverage| {
        analysis(&Analysis::of(&Pool::of(coverage), 0), &[], Detail::Full, Detail::Short)
    });
    let titles = ["What to test next", "Survivors, as tests", "Adequate sets", "Do tests that are picked"];
    assert!(titles.map(|title| text.find(title).expect(title)).is_sorted(), "{text}");
}
