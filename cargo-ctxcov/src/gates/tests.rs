use super::{Area, Gate, judge};
use crate::criteria::{Changes, Coverage, Scope};
use crate::run::Run;
use crate::run::tests::{saved, saved_mutation};
use itertools::Itertools;

/// One line for each verdict.
fn check(run: &Run, scope: &Scope, area: Area, gate: &str) -> String {
    let coverage = Coverage::new(run, scope);
    let verdicts = judge(&[Gate::parse(area, gate).unwrap()], &coverage);
    let mut lines = verdicts
        .iter()
        .map(|verdict| format!("{} {}", if verdict.passed { "passed" } else { "missed" }, verdict.message));
    lines.join("\n")
}

fn in_area(area: Result<Area, String>, gate: &str) -> String {
    check(&saved(), &Scope::default(), area.unwrap(), gate)
}

fn in_whole(run: &Run, gate: &str) -> String {
    check(run, &Scope::default(), Area::Whole, gate)
}

#[test]
fn each_package_is_judged_by_itself() {
    insta::assert_snapshot!(in_area(Area::packages("*"), "function=65"), @r"
    passed function at 65% in package `api`: 2 of 3 is 66.6%
    missed function at 65% in package `shapes`: 3 of 5 is 60.0%, 1 goal short
    ");
}

#[test]
fn an_area_that_matches_nothing_is_missed_but_one_without_goals_passes() {
    assert_eq!(in_area(Area::paths("scr/**"), "branch=1"), "missed branch at 1% in `scr/**`: no measured file matches");
    assert_eq!(
        in_area(Area::packages("app"), "branch=1"),
        "missed branch at 1% in package `app`: the workspace has no such package"
    );
    assert_eq!(in_area(Area::paths("shapes/"), "branch=1"), "passed branch at 1% in `shapes`: it has no goals there");

    let only_shapes = Run { packages: ["shapes".to_owned()].into(), ..saved() };
    assert_eq!(
        check(&only_shapes, &Scope::default(), Area::packages("api").unwrap(), "branch=1"),
        "passed branch at 1% in package `api`: that package was not selected"
    );
}

#[test]
fn a_criterion_without_goals_is_missed_unless_a_diff_emptied_it() {
    let empty_diff = Scope { changes: Some(Changes::default()), ..Scope::default() };
    let in_diff = |gate| check(&saved(), &empty_diff, Area::Whole, gate);
    assert!(in_diff("thread.function=0").starts_with("missed thread.function at 0%: the run has no goals"));
    assert_eq!(in_diff("branch=100"), "passed branch at 100%: the diff touches none of its goals");
}

#[test]
fn a_run_that_did_not_measure_the_subject_misses_the_gate() {
    let verdicts = [
        in_whole(&saved(), "mutation=0"),
        in_whole(&saved_mutation(), "branch=0"),
        in_whole(&Run { interrupted: true, ..saved() }, "branch=0"),
    ];
    insta::assert_snapshot!(verdicts.join("\n"), @r"
    missed mutation at 0%: this run tried no mutants; `cargo ctxcov mutate` does
    missed branch at 0%: a run of `mutate` measures no coverage; `cargo ctxcov` does
    missed branch at 0%: the run was interrupted
    ");
}

#[test]
fn a_gate_suits_only_the_runs_that_measure_its_subject() {
    let suits = |gate, run: Run| Gate::parse(Area::Whole, gate).unwrap().suits(&run);
    assert!(suits("branch=1", saved()));
    assert!(!suits("branch=1", saved_mutation()));
    assert!(!suits("mutation=1", saved()));
    assert!(suits("mutation=1", saved_mutation()));
}

#[test]
fn a_run_without_mutants_passes_only_if_it_is_all_of_a_diff() {
    const MISSED: &str = "missed mutation at 50%: the run has no mutant that counts";
    let mut run = saved_mutation();
    run.mutation.as_mut().unwrap().mutants.clear();
    assert_eq!(in_whole(&run, "mutation=50"), MISSED);
    run.mutation.as_mut().unwrap().is_narrowed = true;
    assert_eq!(in_whole(&run, "mutation=50"), "passed mutation at 50%: the diff touches none of its mutants");
    run.mutation.as_mut().unwrap().is_sample = true;
    assert_eq!(in_whole(&run, "mutation=50"), MISSED);
}

#[test]
fn a_miss_lists_its_survivors_and_only_a_pass_is_overruled() {
    let run = saved_mutation();
    let scope = Scope::default();
    let coverage = Coverage::new(&run, &scope);
    let gates = ["mutation=50", "mutation=70"].map(|gate| Gate::parse(Area::Whole, gate).unwrap());
    let mut verdicts = judge(&gates, &coverage);
    assert_eq!(verdicts.iter().map(|verdict| verdict.survivors.len()).collect_vec(), [0, 9]);

    for verdict in &mut verdicts {
        verdict.overrule("a test failed");
        assert!(!verdict.passed);
    }
    assert_eq!(verdicts[0].message, "mutation at 50%: 13 of 22 is 59.0%, but a test failed");
    assert_eq!(verdicts[1].message, "mutation at 70%: 13 of 22 is 59.0%, 3 mutants short");
}

#[test]
fn gates_have_the_same_target_if_only_their_thresholds_differ() {
    let gate = |area: Result<Area, String>, text| Gate::parse(area.unwrap(), text).unwrap();
    let gates = [
        gate(Ok(Area::Whole), "branch=1"),
        gate(Ok(Area::Whole), "mutation=1"),
        gate(Area::packages("api"), "branch=1"),
        gate(Area::packages("shapes"), "branch=1"),
        gate(Area::paths("api"), "branch=1"),
        gate(Area::paths("shapes"), "branch=1"),
    ];
    assert!(gates.iter().all(|gate| gate.has_same_target(gate)));
    assert!(gates.iter().tuple_combinations().all(|(one, other)| !one.has_same_target(other)));
    assert!(gates[4].has_same_target(&gate(Area::paths("./api/"), "branch=2")));
}

#[test]
fn a_mistaken_gate_is_refused_with_advice() {
    let errors = ["branch", "brunch=1", "state=1", "dataflow=1", "mutaton=1", "dataflow.closure=1"]
        .map(|gate| Gate::parse(Area::Whole, gate).unwrap_err());
    insta::assert_snapshot!(errors.join("\n"), @r"
    write NAME=PERCENT, such as `branch=80`
    there is no criterion `brunch`; did you mean `branch`?
    there is no criterion `state`; did you mean `state.dependent`?
    there is no criterion `dataflow`; did you mean `dataflow.constructor`?
    there is no criterion `mutaton`; did you mean `mutation`?
    `dataflow.closure` counts the pairs that ran and has no total, so it takes no gate
    ");
}
