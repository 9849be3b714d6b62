use super::*;
use crate::build::switching::tags::{Tag, evaluated_message};
use crate::build::switching::testing::{Subject, error, error_in};
use insta::assert_snapshot;
use std::time::Duration;

/// The mutants have the ids `m0` to `m4`, one on each line.
fn subject() -> Subject {
    let source = "fn f() { !a }\nfn g() { !b }\nconst fn h() { !i() }\nconst fn i() { !d }\nconst C: u8 = !1;";
    let mut subject = Subject::new("unary", source);
    for (index, mutant) in subject.found.mutants.iter_mut().enumerate() {
        mutant.id = format!("m{index}");
    }
    subject
}

fn correct(subject: &mut Subject, errors: &[CompileError]) -> Corrections {
    Corrections::for_errors(errors, &mut subject.fates, &subject.found, &subject.sources)
}

fn explained(corrections: &Corrections, subject: &Subject) -> String {
    let line = corrections.explain(&subject.found, &subject.sources, "/project".into());
    assert!(!line.contains('\n'));
    line.replace("; ", ";\n")
}

#[test]
fn each_changed_mutant_is_named_with_its_error() {
    let mut subject = subject();
    let errors = [error_in("E0600", Tag::Copy(0)), error_in("E0716", Tag::Copy(1)), error_in("E0600", Tag::Copy(3))];
    let corrections = correct(&mut subject, &errors);
    let unviable = Fate::Unviable("oops".to_owned());
    assert_eq!(subject.fates.of, [unviable.clone(), Fate::Patched, Fate::Switched, unviable, Fate::Switched]);
    assert_eq!(corrections.len(), 3);
    assert_snapshot!(explained(&corrections, &subject), @"
    removed m0 (lib.rs:1), m3 (lib.rs:4) for error[E0600]: oops;
    took the switch from m1 (lib.rs:2) for error[E0716]: oops
    ");
}

#[test]
fn the_first_error_that_makes_a_mutant_unviable_decides() {
    let mut subject = subject();
    let corrections =
        correct(&mut subject, &["E0716", "E0600", "E0308", "E0716"].map(|code| error_in(code, Tag::Copy(0))));
    assert_eq!(corrections.len(), 1);
    assert_snapshot!(explained(&corrections, &subject), @"removed m0 (lib.rs:1) for error[E0600]: oops");
}

#[test]
fn an_error_outside_the_copies_counts_only_once_none_is_inside() {
    let mut subject = subject();
    let errors = [subject.error_at("E0282", "!b"), error_in("E0600", Tag::Copy(0))];
    let first = correct(&mut subject, &errors);
    assert_snapshot!(explained(&first, &subject), @r"
    removed m0 (lib.rs:1) for error[E0600]: oops;
    took the probes from a formula (lib.rs:2) for error[E0282]: oops
    ");
    let second = correct(&mut subject, &errors[..1]);
    assert_snapshot!(explained(&second, &subject), @"took the switch from m1 (lib.rs:2) for error[E0282]: oops");
    assert!(correct(&mut subject, &errors[..1]).is_empty());
}

#[test]
fn an_evaluated_function_brings_those_that_it_calls() {
    let mut subject = subject();
    let entry = subject.fates.entries[&subject.found.mutants[2].function.unwrap()];
    let errors = [CompileError { message: evaluated_message(entry), ..error("E0080") }];
    let corrections = correct(&mut subject, &errors);
    assert_snapshot!(
        explained(&corrections, &subject),
        @"took the switches from `h` (lib.rs:3), `i` (lib.rs:4) for being called by a constant"
    );
    assert!(subject.fates.acts_at_compile_time(&subject.found.mutants[3]));
    assert!(correct(&mut subject, &errors).is_empty());
}

#[test]
fn a_stopped_build_costs_the_constants_their_switches() {
    let mut subject = subject();
    let exceeded = Exceeded::Time(Duration::from_secs(60));
    let corrections = Corrections::for_limit(exceeded, &mut subject.fates, &subject.found);
    assert_eq!(
        explained(&corrections, &subject),
        format!("took the switch from m4 (lib.rs:5) for a stopped build: {exceeded}")
    );
    assert!(Corrections::for_limit(exceeded, &mut subject.fates, &subject.found).is_empty());
}
