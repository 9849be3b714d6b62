//! `hunt`: what it finds, what it leaves alone, and how its runs are gated, repeated and merged.

use crate::common::{Exit, Outcome, Project, array_at, text_at};

/// Each entry of a list in the JSON, as its values for these keys.
fn listed(outcome: &Outcome, list: &str, keys: &[&str]) -> Vec<String> {
    let describe = |entry| keys.iter().map(|key| text_at(entry, &format!("/{key}"))).collect::<Vec<_>>().join(": ");
    array_at(outcome.json(), list).iter().map(describe).collect()
}

#[test]
fn each_fault_is_one_finding_which_gates_repeats_and_survives_sharding() {
    let project = Project::fixture("broken_laws");
    let coverage = project.run("--lib");
    coverage.assert_says("`cargo ctxcov hunt` looks for faults in 5 impls");

    let hunt = project.run("hunt --lib --write-baseline ../known");
    assert_eq!(
        listed(&hunt, "/findings", &["function", "test", "got"]),
        [
            "Iter::size_hint: pushes: (1, Some(1))",
            "Countdown::count: counts_down: a crash",
            "Name::borrow: names: false",
            "Chunks::read: reads: b\"c\"",
            "Dial::turns_to: dials: no answer: the call runs away",
        ]
    );
    assert_eq!(listed(&hunt, "/accepted_findings", &["function"]), ["Countdown::last"]);
    assert_eq!(
        listed(&hunt, "/observations", &["kind", "function"]),
        ["differs: Sequence::is_empty", "returned: Dial::label", "refused: Dial::inverse"]
    );
    assert_eq!(hunt.at("/gaps"), coverage.at("/gaps"), "no call of the hunt earns coverage");

    project.run_expecting("report --fail-on-findings", Exit::GateMissed);
    project.run("report --baseline ../known");
    let id = text_at(hunt.json(), "/findings/0/id");
    project.run(&format!("explain {id}")).assert_says("`Iter::size_hint` breaks a law");
    project.write("ctxcov.toml", "fail-on-findings = true");
    project.run_expecting("report", Exit::GateMissed);
    project.write("ctxcov.toml", "");
    project.run("hunt --lib --shard 1/2 --save-run ../1.run");
    project.run("hunt --lib --shard 2/2 --save-run ../2.run");
    let merged = project.run("merge ../1.run ../2.run");
    for list in ["/findings", "/observations", "/untried"] {
        assert_eq!(merged.at(list), hunt.at(list));
    }

    let repeat_in = |filter| {
        let mut command = project.command(crate::common::TOOL);
        command.args(["hunt", "--lib", "--repeat", id, "--", filter]).output().unwrap()
    };
    assert_eq!(repeat_in("no_such_test").status.code(), Some(Exit::NoTests as i32));
    let repeat = repeat_in("pushes");
    let output = String::from_utf8(repeat.stdout).unwrap();
    assert_eq!(repeat.status.code(), Some(Exit::TestsFailed as i32));
    assert!(
        output.contains("thread 'pushes'") && output.contains("stack backtrace:") && output.contains("src/lib.rs:160"),
        "{output}"
    );

    project.replace("src/lib.rs", "// ctxcov: accept", "");
    project.run_expecting("hunt --lib --baseline ../known", Exit::GateMissed).assert_says("1 new finding");
    let out_of_time =
        project.run_expecting("hunt --lib --fresh --time-budget 0.001 --fail-on-findings", Exit::GateMissed);
    out_of_time.assert_says("the time budget ended first");
    assert_eq!(out_of_time.at("/hunt/impls/tried"), 0);
}

#[test]
fn files_sockets_threads_and_the_lies_of_tests_give_no_finding_and_come_to_no_harm() {
    let project = Project::fixture("hunt_hazards");
    let journals = project.outside("journals");
    std::fs::create_dir(&journals).unwrap();
    let hunt = project.run_with_env(&[("JOURNALS", &journals)], "hunt --tests --fail-on-findings", Exit::Success);
    assert_eq!(
        listed(&hunt, "/untried", &["name", "reason"]),
        [
            "`impl Write for Journal`: the object uses a file, a socket or another thread",
            "`impl Read for Line`: the object uses a file, a socket or another thread",
            "`impl Iterator for Inbox`: the object uses a file, a socket or another thread",
            "`impl Iterator for Boxed`: its objects hold an impl from test code, which may lie on purpose",
        ]
    );
    assert_eq!(hunt.at("/hunt/impls/tried"), 4);

    let contents =
        std::fs::read_dir(journals).unwrap().map(|entry| std::fs::read_to_string(entry.unwrap().path()).unwrap());
    assert_eq!(contents.collect::<Vec<_>>(), ["entry", "entry"]);
}

#[test]
fn the_full_ring_of_the_example_shows_its_wrong_result() {
    let hunt = Project::example("state").run("hunt");
    assert_eq!(listed(&hunt, "/observations", &["function", "context", "result"]), ["Ring::to_vec: Full: []"]);
}

#[test]
fn an_object_that_another_thread_is_changing_breaks_no_law() {
    let project = Project::library(
        r#"use std::sync::{Barrier, atomic::{AtomicU8, Ordering::SeqCst}};
        #[derive(Default)]
        pub struct Log { claimed: AtomicU8, written: AtomicU8 }
        impl Log {
            pub fn push(&self, write: impl Fn()) {
                self.claimed.fetch_add(1, SeqCst);
                write();
                self.written.fetch_add(1, SeqCst);
            }
            pub fn len(&self) -> u8 { self.written.load(SeqCst) }
        }
        impl Clone for Log { fn clone(&self) -> Log { Log { claimed: self.len().into(), written: self.len().into() } } }
        impl PartialEq for Log { fn eq(&self, other: &Log) -> bool { self.claimed.load(SeqCst) == other.claimed.load(SeqCst) } }
        #[test] fn reads_during_a_push() {
            let (log, barrier) = (Log::default(), Barrier::new(2));
            std::thread::scope(|scope| {
                scope.spawn(|| log.push(|| { barrier.wait(); barrier.wait(); }));
                barrier.wait();
                assert_eq!(log.len(), 0);
                barrier.wait();
            });
        }"#,
    );
    project.run("hunt --lib").assert_says("No finding. Tried 2 of 2 impls");
}

#[test]
fn a_diff_has_the_faults_that_come_from_a_derive_or_a_maker_and_accepting_one_hides_no_other() {
    let source = |derives: &str, extra_length: u8| {
        format!(
            "#[derive({derives})]
            pub struct Name(pub &'static str);
            impl PartialEq for Name {{ fn eq(&self, other: &Name) -> bool {{ self.0.eq_ignore_ascii_case(other.0) }} }}
            pub fn countdown(length: u8) -> Countdown {{ Countdown(length, usize::from(length + {extra_length})) }}
            pub struct Countdown(u8, usize);
            impl Iterator for Countdown {{
                type Item = u8;
                fn next(&mut self) -> Option<u8> {{ self.0 = self.0.checked_sub(1)?; self.1 -= 1; Some(self.0) }}
                // ctxcov: accept
                fn size_hint(&self) -> (usize, Option<usize>) {{ (self.1, None) }}
                fn last(mut self) -> Option<u8> {{ self.next() }}
            }}
            #[test] fn uses_both() {{ assert!(Name(\"a\") == Name(\"A\") && countdown(3).next() == Some(2)); }}"
        )
    };
    let project = Project::library(&source("Eq", 0));
    project.commit_all(".");
    project.write("src/lib.rs", source("Eq, Hash", 1));
    let hunt = project.run("hunt --lib --since HEAD");
    assert_eq!(listed(&hunt, "/findings", &["function"]), ["Name::hash", "Countdown::last"]);
    assert_eq!(listed(&hunt, "/accepted_findings", &["function"]), ["Countdown::size_hint"]);
}

#[test]
fn a_flipped_comparison_with_other_types_is_one_finding_in_the_impl_that_flips_it() {
    let project = Project::library(
        r#"use std::cmp::Ordering;
        #[derive(Clone, Debug)]
        pub struct Name(pub String);
        macro_rules! compare_with { ($($text:ty),*) => {$(
            impl PartialEq<$text> for Name { fn eq(&self, text: &$text) -> bool { self.0[..] == text[..] } }
            impl PartialEq<Name> for $text { fn eq(&self, name: &Name) -> bool { name == self } }
            impl PartialOrd<$text> for Name {
                fn partial_cmp(&self, text: &$text) -> Option<Ordering> { self.0[..].partial_cmp(&text[..]) }
            }
            impl PartialOrd<Name> for $text {
                fn partial_cmp(&self, name: &Name) -> Option<Ordering> { name.partial_cmp(self) }
            }
        )*}}
        compare_with!(str, String);
        #[test] fn equals() { assert!(Name("a".into()) == *"a" && Name("b".into()) == *"b" && Name("".into()) == String::new()); }"#,
    );
    let hunt = project.run("hunt --lib");
    assert_eq!(listed(&hunt, "/findings", &["function", "calls/0"]), ["Name::partial_cmp: b.partial_cmp(&a)"]);
    assert_eq!(hunt.at("/findings/0/line"), 11);
    hunt.assert_says("Tried 8 of 8 impls");
}

#[test]
fn a_call_in_a_gap_gets_the_arguments_that_a_test_passed_elsewhere() {
    let project = Project::library(
        r#"pub trait Table {
            fn rows(&self) -> usize;
            fn share(&self, column: &str, total: u64) -> u64 {
                if column == "price" { total / self.rows() as u64 } else { 0 }
            }
        }
        impl Table for u8 { fn rows(&self) -> usize { 2 } }
        impl Table for () { fn rows(&self) -> usize { 0 } }
        #[test] fn shares() { assert_eq!(1.share("price", 90), 45); }
        #[test] fn counts() { assert_eq!(().rows(), 0); }"#,
    );
    let hunt = project.run("hunt --lib");
    assert_eq!(listed(&hunt, "/findings", &["context", "test", "calls/0"]), ["(): counts: share(\"price\", 90)"]);
}

#[test]
fn a_panic_in_a_closure_of_the_test_is_no_finding() {
    let project = Project::library(
        "pub trait Source {
            fn value(&self) -> u8;
            fn is_ready(&self) -> bool;
            fn half(&self) -> u8 { self.value() / 2 }
        }
        pub struct Fixed(pub u8);
        impl Source for Fixed {
            fn value(&self) -> u8 { self.0 }
            fn is_ready(&self) -> bool { true }
        }
        pub struct Lazy(pub fn() -> u8);
        impl Source for Lazy {
            fn value(&self) -> u8 { (self.0)() }
            fn is_ready(&self) -> bool { false }
        }
        pub struct Mapped(pub std::ops::Range<u8>, pub fn(u8) -> u8);
        impl Iterator for Mapped {
            type Item = u8;
            fn next(&mut self) -> Option<u8> { self.0.next().filter(|item| *item < 2).map(self.1) }
        }
        impl DoubleEndedIterator for Mapped {
            fn next_back(&mut self) -> Option<u8> { self.0.by_ref().map(self.1).rfind(|item| *item < 2) }
        }
        #[test]
        fn maps() { assert_eq!(Mapped(0..3, |item| [0, 1][usize::from(item)]).next(), Some(0)) }
        #[test]
        fn halves() { assert_eq!(Fixed(4).half(), 2) }
        #[test]
        fn waits() { assert!(!Lazy(|| panic!(\"too early\")).is_ready()) }",
    );
    let hunt = project.run("hunt --lib --fail-on-findings");
    assert_eq!(listed(&hunt, "/observations", &["kind", "function"]), ["refused: Source::half"]);
}

#[test]
fn a_doctest_of_an_old_crate_without_std_builds_the_object() {
    let project = Project::library(
        "#![no_std]
        /// ```
        /// assert_eq!(subject::Once(Some(1)).next(), Some(1));
        /// ```
        pub struct Once(pub Option<u8>);
        impl Iterator for Once {
            type Item = u8;
            fn next(&mut self) -> Option<u8> { self.0.take() }
        }
        impl ExactSizeIterator for Once {}",
    );
    project.replace("Cargo.toml", "2021", "2015");
    assert_eq!(listed(&project.run("hunt"), "/findings", &["function"]), ["Once::size_hint"]);
}
