use super::reach::Reach;
use super::*;
use crate::run::tests::{saved, saved_with_flows, saved_with_states};
use crate::run::{
    Context, ContextId, ContextKind, FunctionId, Hits, Note, Outcome, Pairing, Run, SiteId, Status, Transition,
};
use itertools::Itertools;
use proptest::prelude::*;

/// Such as "function 2/3, branch 1/4".
fn figures(run: &Run, scope: &Scope) -> String {
    let figures = Coverage::new(run, scope).figures();
    figures.iter().map(|(criterion, figure)| format!("{criterion} {}/{}", figure.covered, figure.total)).join(", ")
}

/// The scope of a diff that changes one file.
fn changed(path: &str, added: &[u32], removed_before: &[u32]) -> Scope {
    let lines = FileChanges {
        added: added.iter().copied().collect(),
        removed_before: removed_before.iter().copied().collect(),
        hunks: Vec::new(),
    };
    Scope { changes: Some(Changes([(path.to_owned(), lines)].into())), ..Scope::default() }
}

fn excluding(pattern: &str) -> Scope {
    let glob = crate::gates::path_glob(pattern).unwrap();
    Scope { excluded_paths: globset::GlobSet::new([glob]).unwrap(), changes: None }
}

#[test]
fn a_goal_is_in_a_diff_by_its_code_or_by_its_context() {
    let run = saved();
    assert_eq!(figures(&run, &changed("shapes/src/lib.rs", &[3], &[])), "");
    assert_eq!(
        figures(&run, &changed("shapes/src/lib.rs", &[4], &[])),
        "implementor.function 2/2, implementor.statement 3/4, implementor.branch 1/2, implementor.call 2/2"
    );
    assert_eq!(figures(&run, &changed("api/src/lib.rs", &[14], &[])), "function 0/1, statement 0/1, branch 0/2");
}

#[test]
fn a_removal_touches_only_what_is_around_it() {
    let run = saved();
    assert_eq!(figures(&run, &changed("api/src/lib.rs", &[], &[13])), "");
    assert_eq!(figures(&run, &changed("api/src/lib.rs", &[], &[14])), "function 0/1");
}

#[test]
fn an_excluded_path_takes_its_contexts_with_it() {
    let scope = excluding("shapes");
    assert_eq!(figures(&saved(), &scope), "function 2/3, statement 3/5, branch 1/4, implementor.once_full 1/2");
}

#[test]
fn a_skipped_pairing_and_a_skipped_test_count_for_nothing() {
    let mut run = saved();
    for pairing in run.functions.iter_mut().flat_map(|function| &mut function.pairings) {
        pairing.status = Status::Skipped;
    }
    for test in &mut run.tests {
        test.outcome = Outcome::Failed;
    }
    run.skip_failing = true;
    assert_eq!(figures(&run, &Scope::default()), "function 0/8, statement 0/9, branch 0/4, condition 0/4");
}

#[test]
fn only_a_full_figure_is_100_percent() {
    assert_eq!([9999, 10_000].map(|covered| Figure { covered, total: 10_000 }.percent()), ["99.9%", "100.0%"]);
}

#[test]
fn ids_are_distinct() {
    let run = saved();
    let scope = Scope::default();
    let coverage = Coverage::new(&run, &scope);
    let ids = coverage.goals.iter().map(|goal| coverage.id(goal)).collect_vec();
    assert!(!ids.is_empty());
    assert!(ids.iter().all_unique());
}

#[test]
fn sites_that_read_alike_share_an_id_but_for_a_suffix() {
    let mut run = saved();
    let scope = Scope::default();
    let statement = run.sites.iter().find(|site| Plain::of(site.kind) == Some(Plain::Statement)).unwrap().clone();
    let digest = statement.digest;
    run.sites.push(statement);
    let coverage = Coverage::new(&run, &scope);
    let statements = coverage.goals.iter().filter(|goal| goal.criterion == Criterion::Plain(Plain::Statement));
    let ids = statements.filter(|goal| run[goal.site].digest == digest).map(|goal| coverage.id(goal)).collect_vec();
    assert_eq!(ids, [ids[0].clone(), format!("{}.1", ids[0])]);
}

#[test]
fn the_subjects_are_the_criteria_and_mutation() {
    let names = Subject::all().join(" ");
    assert_eq!(names, format!("{} mutation mutation.context", Criterion::all().join(" ")));
}

proptest! {
    #![proptest_config(crate::seeded())]
    #[test]
    fn fewer_hits_change_no_total_and_cover_no_more(kept in proptest::collection::vec(any::<bool>(), 64)) {
        let whole = saved();
        let mut part = saved();
        let scope = Scope::default();
        for hits in part.tests.iter_mut().flat_map(|test| &mut test.hits) {
            hits.sites.retain(|site| kept[site.index() % kept.len()]);
        }
        let whole = Coverage::new(&whole, &scope);
        let part = Coverage::new(&part, &scope);
        prop_assert!(!whole.goals.is_empty());
        for (before, after) in whole.goals.iter().zip_eq(&part.goals) {
            prop_assert_eq!(*after, Goal { covered: before.covered && after.covered, ..*before });
            prop_assert!(!after.covered || part.reach.has(after.site, None));
        }
    }
}

#[test]
fn a_samples_interval_is_wilsons() {
    let rounded =
        |covered, total| Figure { covered, total }.interval().map(|ends| ends.map(|end| format!("{end:.2}")).join(" "));
    assert_eq!(
        [rounded(8, 10), rounded(20, 20), rounded(0, 0)],
        [Some("49.02 94.33".into()), Some("83.89 100.00".into()), None]
    );
}

#[test]
fn every_criterion_in_the_order_of_reports() {
    let describe = |criterion: Criterion| {
        assert_eq!(Criterion::parse(&criterion.to_string()), Some(criterion));
        let refined = criterion.refines().map(|plain| plain.to_string());
        let marks = (criterion.needs_dataflow(), criterion.is_count());
        format!("{criterion}: {:?} {refined:?} {marks:?} {}", criterion.group(), criterion.when_it_applies())
    };
    assert!(Criterion::all().tuple_windows().all(|(one, next)| one < next));
    assert_eq!(Criterion::parse("state"), None);
    insta::assert_snapshot!(Criterion::all().map(describe).join("\n"));
}

#[test]
fn contexts_that_were_seen_and_flows_have_goals_only_when_asked_for() {
    let mut run = saved_with_flows();
    let scope = Scope::default();
    let absent = |run: &Run| {
        let kinds = Coverage::new(run, &scope).absent_kinds();
        kinds.iter().map(|(kind, advice)| format!("{}: {advice}", kind.name())).join("\n")
    };
    let mut sections = vec![format!("{}\n{}", figures(&run, &scope), absent(&run))];

    for function in &mut run.functions {
        function.closures_know_instance = false;
    }
    sections.push(figures(&run, &scope));

    run.count_seen = false;
    run.dataflow = false;
    sections.push(figures(&run, &scope));
    sections.push(absent(&run));

    let saw_no_instance = Run { count_seen: true, ..saved() };
    sections.push(absent(&saw_no_instance));
    insta::assert_snapshot!(sections.join("\n\n"));

    // Without the seed it is a run of `mutate`, which has no goals at all and needs no advice.
    run.mutation.as_mut().unwrap().analysis_seed = None;
    assert_eq!(absent(&run), "");
}

#[test]
fn a_closures_pair_that_no_counted_test_ran_is_no_gap() {
    let mut run = saved_with_flows();
    run.tests.clear();
    let found = figures(&run, &Scope::default());
    assert!(found.contains("dataflow.constructor 0/") && !found.contains("dataflow.closure"), "{found}");
}

#[test]
fn a_goals_tests_are_those_that_cover_it_alone() {
    let mut run = saved_with_flows();
    let scope = Scope::default();
    run.tests.extend_from_within(..);
    let coverage = Coverage::new(&run, &scope);
    assert!(coverage.goals.iter().any(|goal| goal.covered));
    let reaches = run.tests.iter().map(|test| Reach::of(&run, [test])).collect_vec();
    for (goal, tests) in coverage.goals.iter().zip_eq(coverage.tests_by_goal(&run.tests)) {
        let covers = |reach: &Reach| goal.criterion != Criterion::OnceFull && reach.has(goal.site, goal.context);
        assert_eq!(tests, reaches.iter().positions(covers).map(|test| test as u32).collect_vec());
    }
}

#[test]
fn what_is_known_of_each_function() {
    let run = saved_with_flows();
    let scope = Scope::default();
    let coverage = Coverage::new(&run, &scope);
    let describe = |function: FunctionId| {
        let contexts = coverage.contexts_of(function).into_iter().map(|context| {
            let sites = coverage.sites_of(function).iter().filter(|site| coverage.applies(**site, context)).count();
            format!("{} {} {sites}", run[context].name, coverage.reach.has_seen(function, context))
        });
        format!("{} {}: {}", run[function].name, coverage.is_plainly_full(function), contexts.sorted().join(", "))
    };
    insta::assert_snapshot!(coverage.functions().into_iter().map(describe).join("\n"));
}

#[test]
fn mutants_and_notes_are_narrowed_as_goals_are() {
    let mut run = saved_with_flows();
    let note = |package: &str, partly| Note {
        file: "src/lib.rs".into(),
        line: 1,
        package: package.into(),
        partly,
        reason: String::new(),
    };
    run.notes =
        vec![note("false_flows", true), note("false_flows", true), note("false_flows", false), note("other", false)];
    let counts = |scope: &Scope| {
        let coverage = Coverage::new(&run, scope);
        [coverage.mutants().count(), coverage.partly_measured().count(), coverage.unmeasured().count()]
    };
    let excluded = excluding("src");
    let scopes = [Scope::default(), changed("src/lib.rs", &[8], &[]), changed("other.rs", &[8], &[]), excluded];
    assert_eq!(scopes.each_ref().map(counts), [[46, 2, 1], [3, 2, 1], [0, 0, 0], [0, 0, 0]]);
}

#[test]
fn scores_leave_out_the_mutants_that_do_not_count() {
    let mut run = saved_with_flows();
    for mutant in run.mutation.iter_mut().flat_map(|mutation| &mut mutation.mutants) {
        mutant.operator = match mutant.verdict.status {
            status if !status.is_scored() => "none that counts",
            _ if mutant.function == "never_run" => "rare",
            _ => "common",
        }
        .to_owned();
    }
    let scores = scores_by_operator(&run.mutants().iter().collect_vec());
    assert_eq!(scores, [("common", Figure { covered: 38, total: 42 }), ("rare", Figure { covered: 0, total: 3 })]);
    assert_eq!(
        scores.iter().map(|(_, score)| (score.share(), score.is_full())).collect_vec(),
        [(38.0 / 42.0, false), (0.0, false)]
    );
    assert!(Figure { covered: 2, total: 2 }.is_full());
}

#[test]
fn one_full_implementor_is_enough_for_once_full() {
    let mut run = saved();
    let describe = FunctionId(0);
    let square = run[describe].pairings[0].context;
    let sites = run.site_ids().filter(|site| run[*site].function == describe).collect();
    run.tests[0].hits.push(Hits { contexts: vec![square], sites });
    assert!(figures(&run, &Scope::default()).contains("implementor.once_full 2/2"));
}

#[test]
fn a_package_has_the_goals_that_its_impls_inherit() {
    let run = Run { packages: ["shapes".to_owned()].into(), ..saved() };
    assert!(figures(&run, &Scope::default()).contains("implementor.function 2/3"));
}

#[test]
fn a_removal_before_the_last_line_touches_a_function() {
    assert_eq!(figures(&saved(), &changed("api/src/lib.rs", &[], &[15])), "function 0/1");
}

/// The criteria and contexts of the goals of `Shape::describe`, once it has run in contexts `c`, `b` and `a`.
fn goals_after_seeing(kind: ContextKind, status_of_a: Option<Status>) -> String {
    let mut run = Run { count_seen: true, ..saved() };
    let scope = Scope::default();
    run.functions[0].pairings.clear();
    for test in &mut run.tests {
        test.hits.clear();
    }
    for name in ["c", "b", "a"] {
        let context = ContextId(run.contexts.len() as u32);
        run.contexts.push(Context { kind, name: name.into(), path: name.into(), owner: None, place: None, ends: None });
        run.tests[0].hits.push(Hits { contexts: vec![context], sites: vec![SiteId(0)] });
        let status = status_of_a.filter(|_| name == "a");
        run.functions[0].pairings.extend(status.map(|status| Pairing {
            context,
            status,
            sites: None,
            impossible: [].into(),
            state_use: None,
        }));
    }
    let coverage = Coverage::new(&run, &scope);
    let own = coverage.goals.iter().filter(|goal| coverage.function_of(goal) == FunctionId(0));
    let in_contexts = own.filter(|goal| goal.context.is_some()).collect_vec();
    let criteria = in_contexts.iter().map(|goal| goal.criterion).unique().join(" ");
    let contexts = in_contexts.iter().map(|goal| &run[goal.context.unwrap()].name).dedup().join(" ");
    format!("{criteria}: {contexts}")
}

#[test]
fn seen_contexts_have_goals_unless_they_are_skipped_or_some_are_declared() {
    use ContextKind::*;
    assert_eq!(goals_after_seeing(User, None), "user.statement user.branch: a b c");
    assert_eq!(goals_after_seeing(User, Some(Status::Skipped)), "user.statement user.branch: b c");
    assert_eq!(goals_after_seeing(User, Some(Status::Required)), "user.function user.statement user.branch: a");
    assert_eq!([Implementor, State].map(|kind| goals_after_seeing(kind, None)), [": ", ": "]);
}

#[test]
fn goals_follow_the_source_whatever_was_compiled_first() {
    let mut run = saved();
    let scope = Scope::default();
    run.files[0].path = "z.rs".to_owned();
    run.sites[1].place.line += 1;
    let coverage = Coverage::new(&run, &scope);
    assert_eq!(coverage.functions()[0], FunctionId(3));
    assert_eq!(coverage.sites_of(FunctionId(0)).last(), Some(&SiteId(1)));
}

#[test]
fn a_transition_is_declared_forbidden_or_of_a_set_with_no_declaration() {
    let run = saved_with_states();
    let scope = Scope::default();
    let describe = |seen: &SeenTransition| {
        let methods = seen.method_names(&run).join(" ");
        format!(
            "{} {} by {methods} in {}: {:?}",
            seen.type_name(),
            seen.context.name,
            seen.tests.len(),
            seen.permission
        )
    };
    insta::assert_snapshot!(Coverage::new(&run, &scope).transitions().iter().map(describe).join("\n"), @r"
    Link dirty: false -> true by send in 1: Unspecified
    Link dirty: true -> false by close in 1: Unspecified
    Link phase: Idle -> Open by open in 1: Declared
    Link phase: Open -> Closed by close in 1: Declared
    Link phase: Closed -> Open by open in 1: Forbidden
    Slots Empty -> Full by put in 1: Unspecified
    ");
    assert!(Coverage::new(&run, &excluding("src")).transitions().is_empty());
}

#[test]
fn impossible_goals_are_counted_within_the_scope() {
    let count = |run: &Run, scope: &Scope| Coverage::new(run, scope).impossible_count();
    let mut run = saved_with_states();
    assert!(count(&run, &Scope::default()) > 0);
    assert_eq!(count(&run, &excluding("src")), 0);

    run = saved();
    let implementor_goals = |run: &Run| {
        let is_repeated = |goal: &&Goal| matches!(goal.criterion, Criterion::Context(..));
        Coverage::new(run, &Scope::default()).goals.iter().filter(is_repeated).count()
    };
    let goals_before = implementor_goals(&run);
    for pairing in run.functions.iter_mut().flat_map(|function| &mut function.pairings) {
        if pairing.status == Status::Required {
            pairing.status = Status::Impossible;
        }
    }
    assert_eq!((implementor_goals(&run), count(&run, &Scope::default())), (0, goals_before));
}

#[test]
fn a_transition_names_each_test_once_and_needs_its_ends() {
    let mut run = saved_with_states();
    let test = run.tests.iter_mut().find(|test| test.name == "reopened").unwrap();
    let made = *test.transitions.first().unwrap();
    test.transitions.insert(Transition { method: FunctionId(made.method.0 + 1), ..made });
    let counts = |run: &Run| {
        let scope = Scope::default();
        let transitions = Coverage::new(run, &scope).transitions();
        let forbidden = transitions.iter().find(|seen| seen.permission == Permission::Forbidden);
        forbidden.map(|seen| (seen.methods.len(), seen.tests.len()))
    };
    assert_eq!(counts(&run), Some((2, 1)));
    run.contexts[made.context.index()].ends = None;
    assert_eq!(counts(&run), None);
}

#[test]
fn a_transition_is_no_context_of_ordinary_code() {
    let run = saved_with_states();
    let sites = (0..).map(SiteId).take(run.sites.len());
    let in_transitions = sites.filter(|site| goals::applies(&run, *site, ContextKind::Transition));
    assert_eq!(in_transitions.map(|site| run[site].kind).dedup().collect_vec(), [crate::run::SiteKind::Transition]);
}

#[test]
fn only_a_goal_with_a_context_has_a_pairing() {
    let run = saved();
    let scope = Scope::default();
    let coverage = Coverage::new(&run, &scope);
    let kinds = coverage.gaps().map(|gap| (gap.context.is_some(), coverage.pairing_of(gap).is_some()));
    assert_eq!(kinds.sorted().dedup().collect_vec(), [(false, false), (true, true)]);
}
