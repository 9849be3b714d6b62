//! Pins the saved format.
//!
//! **A change to the snapshot of this file's first test needs a new `FORMAT_VERSION`** in `store/format.rs`, and a run
//! of the new version in `testdata/`. Users keep runs, and one release opens what another saved.

use crate::run::*;

/// Lists the variants of an enum. It fails to compile if one is missing, so a new variant cannot escape the snapshot.
macro_rules! every_variant {
    ($name:ident: $($variant:ident),*) => {{
        let _is_exhaustive = |value: $name| match value { $($name::$variant)|* => () };
        [$($name::$variant),*]
    }};
}

const PLACE: Place = Place { file: FileId(0), line: 1, column: 2, end_line: 3 };

/// Every field is written out, with no `..Default::default()`, so that a new field fails to compile until it is here.
/// No field has a value that serde would skip.
fn run_with_every_field_and_variant() -> Run {
    Run {
        source_digest: "source".into(),
        file_digests: [("src/lib.rs".into(), "file".into())].into(),
        members: ["member".into()].into(),
        packages: ["package".into()].into(),
        auto_states: true,
        infer_states: true,
        mcdc: true,
        has_format_5_goals: true,
        count_seen: true,
        skip_failing: true,
        interrupted: true,
        dataflow: true,
        build_flags: vec!["--release".into()],
        runs_ignored: true,
        files: vec![File {
            path: "src/lib.rs".into(),
            package: "package".into(),
            text: "text".into(),
            has_byte_order_mark: true,
        }],
        functions: vec![function()],
        sites: sites(),
        contexts: contexts(),
        decisions: vec![decision()],
        inferable_types: vec![InferableType {
            name: "name".into(),
            file: "src/lib.rs".into(),
            line: 4,
            package: "package".into(),
        }],
        noticed_by_hunt: [("function".into(), "context".into())].into(),
        standard_impls: vec![StandardImpl {
            implemented: "Hash".into(),
            owner: "owner".into(),
            subject: "subject".into(),
            place: PLACE,
            type_place: PLACE,
        }],
        hunt: Some(hunt()),
        tests: tests(),
        notes: vec![Note {
            file: "src/lib.rs".into(),
            line: 4,
            package: "package".into(),
            partly: true,
            reason: "reason".into(),
        }],
        warnings: ["warning".into()].into(),
        mutation: Some(Mutation {
            mutants: mutants(),
            shard: Some(Shard { index: 1, count: 2 }),
            is_sample: true,
            is_narrowed: true,
            reused: 5,
            seconds: Seconds { building: 0.5, removing_unviable: 1.5, running: 2.5 },
            analysis_seed: Some(6),
            is_by_context: true,
        }),
    }
}

fn hunt() -> Hunt {
    let findings = every_variant!(FindingKind: Law, Panic).map(|kind| Finding {
        id: "id".into(),
        kind,
        place: PLACE,
        other_places: vec![PLACE],
        origins: vec![PLACE],
        type_name: "type".into(),
        function: "function".into(),
        context: Some("context".into()),
        test: "test".into(),
        rule: "rule".into(),
        values: vec!["value".into()],
        calls: vec!["call".into()],
        expected: "expected".into(),
        got: "got".into(),
        also_in: vec!["other".into()],
        is_accepted: true,
    });
    let kinds = every_variant!(ObservationKind: Failed, Differs, LikeAnother, Returned, LikeAll, Refused);
    let observations = kinds.map(|kind| Observation {
        kind,
        place: PLACE,
        context_place: Some(PLACE),
        function: "function".into(),
        context: "context".into(),
        test: "test".into(),
        object: Some("object".into()),
        call: "call".into(),
        result: "result".into(),
        elsewhere: vec![("context".into(), "result".into())],
    });
    let targets = every_variant!(HuntTargetKind: Impl, Pairing).map(|kind| HuntTarget {
        kind,
        name: "name".into(),
        places: vec![PLACE],
        origins: vec![PLACE],
        why_untried: Some("reason".into()),
    });
    Hunt {
        findings: findings.into(),
        observations: observations.into(),
        targets: targets.into(),
        shard: Some(Shard { index: 1, count: 2 }),
        is_partial: true,
        ran_out_of_time: true,
    }
}

fn decision() -> Decision {
    let operand = |if_true| Operand {
        text: "text".into(),
        sites: Some([SiteId(0), SiteId(1)]),
        if_true,
        if_false: Next::Outcome(false),
    };
    Decision { operands: vec![operand(Next::Operand(1)), operand(Next::Outcome(true))] }
}

fn function() -> Function {
    let statuses = every_variant!(Status: Overridden, Impossible, Private, Required, Skipped);
    let pairing = |status| Pairing {
        context: ContextId(0),
        status,
        sites: Some([SiteId(0)].into()),
        impossible: [SiteId(1)].into(),
        state_use: Some(StateUse {
            has_effect: true,
            names_state: true,
            is_avoided: true,
            only_delegates: true,
            callees: ["callee".into()].into(),
        }),
    };
    Function {
        name: "name".into(),
        expansions: vec!["expansion".into()],
        path: "path".into(),
        owner: Some("owner".into()),
        place: PLACE,
        pairings: statuses.map(pairing).into(),
        closures_know_instance: true,
        is_public: true,
        may_change_self: true,
    }
}

fn sites() -> Vec<Site> {
    let kinds = every_variant!(SiteKind:
        Function, Statement, Arm, IfTrue, IfFalse, WhileTrue, WhileFalse, ForItem, ForEnd, GuardTrue, GuardFalse,
        LetMatched, LetElse, TryOk, TryReturn, True, False, Call, Expression, Constructor, Receiver, Closure,
        Application, Transition
    );
    let site = |kind| Site {
        function: FunctionId(0),
        kind,
        place: PLACE,
        deferred: true,
        dominator: (kind != SiteKind::Function).then_some(SiteId(0)),
        digest: 7,
        repetition: 8,
    };
    kinds.map(site).into()
}

fn contexts() -> Vec<Context> {
    let kinds = every_variant!(ContextKind: Implementor, State, Transition, Thread, User, Expansion, Instance, Constructor, Closure);
    let context = |kind| Context {
        kind,
        name: "name".into(),
        path: "path".into(),
        owner: Some("owner".into()),
        place: Some(PLACE),
        ends: (kind == ContextKind::Transition).then(|| TransitionEnds {
            machine: "machine".into(),
            set_name: Some("set".into()),
            from: "from".into(),
            to: "to".into(),
            are_strings: true,
            order: [0, 1],
        }),
    };
    kinds.map(context).into()
}

fn tests() -> Vec<Test> {
    let outcomes = every_variant!(Outcome: Passed, Failed, TimedOut, Exited, Ignored, Excluded, NotRun);
    let mut pass_conditions = every_variant!(PassCondition: Flaky, RunsAlone, SharesProcess).into_iter();
    let mut endings = every_variant!(ExplorationEnding: NoNewGoal, MostRuns, Exhausted, Depth, Failure).into_iter();
    let exploration = |ending| Exploration { ending, runs: 9, depth: 10, inputs: vec!["input".into()] };
    let tests = outcomes.map(|outcome| Test {
        reused: true,
        name: "name".into(),
        suite: "suite".into(),
        outcome,
        whole_binary: true,
        pass_condition: pass_conditions.next(),
        seconds: 3.5,
        output: "output".into(),
        hits: vec![Hits { contexts: vec![ContextId(1)], sites: vec![SiteId(2)] }],
        assertions: Some(vec![11]),
        transitions: [Transition { context: ContextId(2), method: FunctionId(0) }].into(),
        evaluations: [Evaluation { decision: DecisionId(0), values: 7 }].into(),
        explorations: endings.next().map(exploration).into_iter().collect(),
    });
    assert!(pass_conditions.next().is_none() && endings.next().is_none(), "each variant needs a test to be in");
    tests.into()
}

fn mutants() -> Vec<Mutant> {
    let statuses = every_variant!(MutantStatus:
        Killed, Timeout, OutOfMemory, Survived, Uncovered, Unviable, NotBuilt, Flaky, Skipped
    );
    let mut results = every_variant!(VerificationResult: Agrees, Allowed, Inconclusive, Corrected).into_iter();
    let mut whys = every_variant!(Why: NeverDiffers, Unchecked).into_iter();
    let mut proofs =
        every_variant!(Equivalence: SameConstant, NeutralOperand, SameForAllValues, HarmlessTie, RuledOut).into_iter();
    let mutants = statuses.map(|status| Mutant {
        id: "id".into(),
        place: PLACE,
        function: "function".into(),
        operator: "operator".into(),
        original: "original".into(),
        replacement: "replacement".into(),
        shard: Some(1),
        verdict: MutantVerdict { status, reason: Some("reason".into()), killed_by: vec![0], reached_by: vec![0, 1] },
        context_gaps: vec!["gap".into()],
        verification: results.next().map(|result| Verification { result, note: Some("note".into()) }),
        explanation: proofs.next().map(|proof| Box::new(explanation(whys.next(), proof))),
        never_differs_in: vec![1],
        by_context: vec![ContextVerdict {
            kind: ContextKind::State,
            owner: "owner".into(),
            context: "context".into(),
            verdict: MutantVerdict::untried(status, "reason"),
        }],
    });
    assert!(results.next().is_none() && proofs.next().is_none(), "each variant needs a mutant to be in");
    mutants.into()
}

fn explanation(why: Option<Why>, proof: Equivalence) -> Explanation {
    let values = Values { names: vec!["a".into(), "b".into()], rows: vec![vec![Some("1".into()), None]] };
    Explanation {
        why,
        expression: "expression".into(),
        difference: Some(Difference { test: 1, original: "1".into(), patched: "2".into(), operands: values.clone() }),
        masked_by: Some("whole".into()),
        seen: values.clone(),
        is_nearest: true,
        differs_if: Some("condition".into()),
        example: values,
        equivalence: Some(proof),
        subsumed_by: Some("lead".into()),
    }
}

#[test]
fn the_saved_format_is_unchanged() {
    let text = store::encode(&run_with_every_field_and_variant()).unwrap();
    // One item of a list to a line, so that a change is easy to see.
    let lines = text.replace("[{", "[\n{").replace("},{", "},\n{").replace("}],", "}],\n");
    let description = "A change to this snapshot needs a new FORMAT_VERSION in run/store/format.rs.";
    insta::with_settings!({ description => description }, { insta::assert_snapshot!(lines) });
}

#[test]
fn every_field_and_variant_is_read_back() {
    let run = run_with_every_field_and_variant();
    let read_back = store::decode(&store::encode(&run).unwrap()).unwrap();
    assert_eq!(format!("{read_back:?}"), format!("{run:?}"));
}
