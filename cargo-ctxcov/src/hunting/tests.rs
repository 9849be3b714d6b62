//! The test plays the processes: it gives the reports, and says what happens again.

use super::confirmation::{Repeated, confirm};
use super::suspects::Evidence;
use super::*;
use crate::criteria::{Changes, Coverage, FileChanges, Scope};
use crate::run::tests::{passed_test, saved_hunt};
use crate::run::{ContextId, FunctionId, Hits, Hunt, Outcome, Run, Shard, SiteId};
use ctxcov_protocol::hunt::*;
use ctxcov_protocol::ids::{FunctionKey, ImplId};
use ctxcov_protocol::manifest::Uncallable;
use insta::assert_snapshot;
use itertools::Itertools;

/// The fixture `broken_laws`, in which an impl's id is its index and a method's key is its function's.
struct Project {
    run: Run,
    catalog: Catalog,
    reports: Vec<TestReports>,
}

impl Project {
    fn new() -> Self {
        let run = Run { hunt: None, ..saved_hunt() };
        let known = |index| (ImplId(index as u64), KnownImpl { index, has_marker: true });
        let catalog = Catalog { impls: (0..run.standard_impls.len()).map(known).collect(), ..Catalog::default() };
        Self { run, catalog, reports: Vec::new() }
    }

    fn impl_of(&self, owner: &str) -> ImplId {
        ImplId(self.run.standard_impls.iter().position(|each| each.type_name() == owner).unwrap() as u64)
    }

    fn function(&self, name: &str) -> FunctionId {
        self.run.function_ids().find(|id| self.run[*id].name == name).unwrap()
    }

    /// Each breach is in a test's run of its own, so only what it says can link it to another.
    fn add_breach(&mut self, owner: &str, [law, culprit]: [&str; 2], calls: &[&str]) -> &mut Breached {
        let breach = Breach {
            law: law.into(),
            impls: vec![self.impl_of(owner)],
            method: law.into(),
            culprit: culprit.into(),
            calls: calls.iter().map(|call| call.to_string()).collect(),
            ..Breach::default()
        };
        let trial = TrialId { offer: 1, script: self.reports.len(), ..TrialId::default() };
        let breached = Breached {
            trial,
            breach,
            type_name: format!("subject::{owner}<'_>"),
            reference: Reference::default(),
            was_wrong_at_once: false,
        };
        self.reports
            .push(TestReports { test: self.reports.len() % 5, reports: vec![Report::Breached(Box::new(breached))] });
        let Some(Report::Breached(breached)) = self.reports.last_mut().unwrap().reports.first_mut() else {
            unreachable!()
        };
        breached
    }

    fn add_call(&mut self, function: &str, context: &str, choice: usize, ending: Ending) -> &mut Call {
        let function = self.function(function);
        let context = self.run.contexts.iter().position(|each| each.name == context).unwrap();
        let pairing = Pairing { method: FunctionKey(function.0.into()), context: context as u64 };
        self.catalog.pairings.insert(pairing, (function, ContextId(context as u32)));
        let trial = TrialId { script: choice, ..TrialId::default() };
        let call = Call { trial, pairing, object: None, arguments: vec![choice.to_string()], ending, provided: None };
        self.reports.push(TestReports { test: 0, reports: vec![Report::Called(Box::new(call))] });
        let Some(Report::Called(call)) = self.reports.last_mut().unwrap().reports.first_mut() else { unreachable!() };
        call
    }

    fn select(&self, scope: &Scope, shard: Option<Shard>) -> Selection {
        Selection::new(&self.catalog, &Narrowing { coverage: &Coverage::new(&self.run, scope), shard })
    }

    fn conclude(&self, happens_again: impl Fn(&Sighting) -> bool) -> Hunt {
        let selection = self.select(&Scope::default(), None);
        let triage = Triage {
            run: &self.run,
            catalog: &self.catalog,
            selection: &selection,
            reports: &self.reports,
            ran_out_of_time: false,
        };
        let repeat = Repeat { trial: TrialId::default(), reference: None, law: String::new(), fails_test: false };
        triage.conclude(|sighting| Ok(happens_again(sighting).then(|| repeat.clone()))).unwrap().0
    }

    /// A line for each finding and each observation, if everything happens again.
    fn results(&self) -> String {
        let hunt = self.conclude(|_| true);
        let findings =
            hunt.findings.iter().map(|each| format!("{}: {} {:?}", each.function, each.calls.join(", "), each.also_in));
        let observations =
            hunt.observations.iter().map(|each| format!("{:?} {} {}", each.kind, each.call, each.result));
        findings.chain(observations).join("\n")
    }
}

fn returned(text: &str) -> Ending {
    Ending::Returned(Some(text.to_owned()))
}

fn panicked(line: u32) -> Ending {
    Ending::Panicked(Panic { message: "no".into(), file: "src/lib.rs".into(), line })
}

fn why_untried(hunt: &Hunt, name: &str) -> Option<String> {
    hunt.targets.iter().find(|target| target.name.contains(name)).unwrap().why_untried.clone()
}

#[test]
fn breaches_of_one_law_or_by_one_culprit_are_one_finding_with_the_shortest_calls() {
    let mut project = Project::new();
    project.add_breach("Iter", ["size_hint", "next_back"], &["next()", "next_back()", "size_hint()"]);
    project.add_breach("Iter", ["count", "next_back"], &["next_back()", "count()"]);
    project.add_breach("Iter", ["size_hint", "size_hint"], &["next()", "next()", "size_hint()"]);
    project.add_breach("Iter", ["nth", "nth"], &["nth(9)"]);
    project.add_breach("Countdown", ["count", "count"], &["count()"]);
    assert_snapshot!(project.results(), @r#"
    Iter::nth: nth(9) []
    Iter::count: next_back(), count() ["Iter::size_hint"]
    Countdown::count: count() []
    "#);
    let ids = project.conclude(|_| true).findings.into_iter().map(|finding| finding.id).collect_vec();
    assert!(ids.iter().all_unique());

    // Another fault of the type must not take over a mended one's id, and with it its place in a baseline.
    project.reports.remove(3);
    let remaining = project.conclude(|_| true).findings.into_iter().map(|finding| finding.id).collect_vec();
    assert_eq!(remaining, ids[1..]);
}

#[test]
fn a_fresh_object_is_preferred_to_one_that_the_test_has_used() {
    let mut project = Project::new();
    let used = project.add_breach("Iter", ["len", "len"], &["len()"]);
    used.reference.is_complete = true;
    used.trial = TrialId { type_name: used.type_name.clone(), offer: 2, ..TrialId::default() };
    project.add_breach("Iter", ["len", "next_back"], &["next_back()", "len()"]);
    assert_snapshot!(project.results(), @"Iter::len: next_back(), len() []");
}

#[test]
fn an_adapter_has_a_finding_only_for_a_fault_of_its_own() {
    let mut project = Project::new();
    let inner = project.impl_of("Iter");
    project.add_breach("Numbered", ["size_hint", "size_hint"], &["size_hint()"]).breach.entered_impls = vec![inner];
    project.add_breach("Numbered", ["nth", "nth"], &["nth(1)"]).breach.entered_impls = vec![inner];
    project.add_breach("Iter", ["size_hint", "size_hint"], &["size_hint()"]);
    assert_snapshot!(project.results(), @r#"
    Iter::size_hint: size_hint() ["Numbered::size_hint"]
    Numbered::nth: nth(1) []
    "#);
}

#[test]
fn a_fault_that_does_not_happen_again_is_no_finding_and_is_listed() {
    let mut project = Project::new();
    project.add_breach("Iter", ["nth", "nth"], &["nth(1)"]);
    project.add_breach("Iter", ["nth", "nth"], &["next()", "nth(1)"]);
    assert_eq!(project.conclude(|sighting| sighting.test == 1).findings[0].calls.len(), 2);

    let hunt = project.conclude(|_| false);
    assert!(hunt.findings.is_empty());
    assert!(why_untried(&hunt, "for Iter").unwrap().contains("did not happen again"));
}

#[test]
fn a_failure_in_a_gap_is_a_finding_only_if_the_same_call_returns_elsewhere_and_it_is_not_meant() {
    let outcome = |control: Option<(usize, Ending)>, intent: Intent| {
        let mut project = Project::new();
        project.catalog.intents.insert(project.function("Dial::turns_to"), intent);
        project.add_call("Dial::turns_to", "Off", 1, panicked(7));
        if let Some((choice, ending)) = control {
            project.add_call("Dial::turns_to", "Step", choice, ending);
        }
        project.results()
    };
    let returns = || Some((1, returned("1")));
    assert_snapshot!(outcome(returns(), Intent::default()), @"Dial::turns_to: turns_to(1) []");
    assert_snapshot!(outcome(Some((2, returned("1"))), Intent::default()), @"Failed turns_to(1) a panic at src/lib.rs:7: no");
    assert_snapshot!(outcome(Some((1, panicked(7))), Intent::default()), @"Refused turns_to(1) a panic at src/lib.rs:7: no");
    assert_snapshot!(outcome(returns(), Intent { is_documented: true, deliberate_lines: vec![] }), @"Refused turns_to(1) a panic at src/lib.rs:7: no");
    assert_snapshot!(outcome(returns(), Intent { is_documented: false, deliberate_lines: vec![7] }), @"Refused turns_to(1) a panic at src/lib.rs:7: no");
}

#[test]
fn observations_are_ranked_and_an_override_is_one_only_if_it_differs() {
    let mut project = Project::new();
    for (function, in_gap) in [("Dial::turns_to", "1"), ("Dial::inverse", "inf")] {
        project.add_call(function, "Off", 0, returned(in_gap));
        project.add_call(function, "Step", 0, returned("1"));
    }
    project.add_call("Sequence::is_empty", "str", 0, returned("true")).provided = Some(returned("true"));
    project.add_call("Sequence::is_empty", "str", 1, returned("true")).provided = Some(panicked(1));
    project.add_call("Sequence::is_empty", "str", 2, returned("true")).provided = Some(returned("false"));
    assert_snapshot!(project.results(), @"
    Differs is_empty(2) true
    Returned inverse(0) inf
    LikeAll turns_to(0) 1
    ");
}

#[test]
fn each_target_that_was_not_tried_has_its_reason() {
    let mut project = Project::new();
    let [iter, countdown, name, chunks] = ["Iter", "Countdown", "Name", "Chunks"].map(|owner| project.impl_of(owner));
    let untried = |impls, obstacle| Report::Untried(Untried { impls, obstacle });
    let reports = vec![untried(vec![iter, chunks], Obstacle::UsesSystem), Report::Tried(vec![iter])];
    project.reports.push(TestReports { test: 0, reports });
    project.catalog.tests.insert(Target::Impl(countdown), vec![0]);
    project.catalog.impls.get_mut(&name).unwrap().has_marker = false;
    project.catalog.uncallable.insert(project.function("Dial::scaled"), Uncallable::Generic);
    project.add_call("Dial::label", "Off", 0, Ending::Untried(Obstacle::NoArgument));
    let targets = project.conclude(|_| true).targets;
    assert_snapshot!(
        targets
            .iter()
            .map(|each| format!("{}: {}", each.name, each.why_untried.as_deref().unwrap_or("tried")))
            .join("\n")
    );
}

#[test]
fn shards_divide_the_targets_and_a_diff_narrows_them() {
    let project = Project::new();
    let whole = project.select(&Scope::default(), None);
    assert_eq!((whole.impls.len(), whole.gaps.len(), whole.overridden.len()), (5, 4, 1));
    let shards = (1..=3).map(|index| project.select(&Scope::default(), Some(Shard { index, count: 3 }))).collect_vec();
    assert_eq!(shards.iter().flat_map(|shard| &shard.impls).sorted().collect_vec(), whole.impls.iter().collect_vec());
    assert_eq!(shards.iter().flat_map(|shard| &shard.gaps).sorted().collect_vec(), whole.gaps.iter().collect_vec());

    let line = project.run[project.function("Chunks::read")].place.line;
    let changes = FileChanges { added: [line].into(), ..FileChanges::default() };
    let scope = Scope { changes: Some(Changes([("src/lib.rs".to_owned(), changes)].into())), ..Scope::default() };
    let narrowed = project.select(&scope, None);
    assert_eq!(Vec::from_iter(narrowed.impls), [project.impl_of("Chunks").0 as usize]);
    assert!(narrowed.gaps.is_empty() && narrowed.overridden.is_empty());
}

#[test]
fn of_many_tests_the_quick_passing_ones_that_run_new_code_come_first() {
    let mut project = Project::new();
    project.run.tests = (0..40).map(|number| passed_test("subject", &number.to_string())).collect();
    for (test, site) in [(31, 1), (33, 2), (35, 3)] {
        project.run.tests[test].hits = vec![Hits { contexts: Vec::new(), sites: vec![SiteId(site)] }];
    }
    project.run.tests[33].outcome = Outcome::Failed;
    project.run.tests[35].seconds = 9.0;
    project.catalog.tests.insert(Target::Impl(project.impl_of("Iter")), (0..40).collect());
    let chosen = project.select(&Scope::default(), None).orders.into_keys().collect_vec();
    assert_eq!(chosen, [0, 3, 6, 10, 13, 16, 20, 23, 26, 30, 31, 36]);
}

/// Whether a breach is confirmed, if its fresh processes end in these ways. `None` stands for a crash.
fn is_confirmed(breach: Breach, reference: &Reference, conclusions: &[Option<Report>]) -> bool {
    let breached = Breached {
        trial: TrialId::default(),
        breach,
        type_name: String::new(),
        reference: reference.clone(),
        was_wrong_at_once: false,
    };
    let mut conclusions = conclusions.iter();
    let repeat = |_: &Repeat| {
        let conclusion = conclusions.next().expect("no further process is needed");
        let reports = std::iter::once(Report::Started(TrialId::default())).chain(conclusion.clone()).collect();
        Ok(Repeated { reports, has_crashed: conclusion.is_none() })
    };
    let confirmed = confirm(&Sighting { test: 0, evidence: Evidence::Breach(&breached) }, repeat).unwrap();
    assert_eq!(conclusions.count(), 0);
    confirmed.is_some()
}

#[test]
fn a_breach_is_confirmed_by_a_fresh_reference_and_then_the_same_breach() {
    let of_length =
        |length| Reference { items: vec![Item::default(); length], is_complete: true, ..Reference::default() };
    let fresh = |length| Some(Report::Reference(of_length(length)));
    let again = Breached {
        was_wrong_at_once: false,
        trial: TrialId::default(),
        breach: Breach::default(),
        type_name: String::new(),
        reference: of_length(0),
    };
    let again = Some(Report::Breached(Box::new(again)));
    let crash = Breach { is_crash: true, ..Breach::default() };

    assert!(is_confirmed(Breach::default(), &Reference::default(), std::slice::from_ref(&again)));
    assert!(is_confirmed(Breach::default(), &of_length(2), &[fresh(2), again]));
    assert!(is_confirmed(crash, &of_length(2), &[fresh(2), None]));
    assert!(!is_confirmed(Breach::default(), &of_length(2), &[fresh(2), None]));
    assert!(!is_confirmed(Breach::default(), &of_length(2), &[fresh(2), Some(Report::Ended(Ending::Returned(None)))]));
    assert!(!is_confirmed(Breach::default(), &of_length(0), &[fresh(3)]));
}

#[test]
fn a_crash_before_the_trial_confirms_nothing() {
    assert_eq!(Repeated { reports: Vec::new(), has_crashed: true }.conclusion(), None);
}
