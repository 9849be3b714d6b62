//! Tests that are forked from a started binary, and tests that sleep or block.

use crate::common::Project;

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "only Linux has fork servers")]
fn a_forked_test_starts_as_a_new_process_would() {
    let project = Project::library(
        r#"use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
        static STARTED_AS: AtomicU32 = AtomicU32::new(0);
        pub extern "C" fn construct() { STARTED_AS.store(std::process::id(), SeqCst) }
        #[used] #[link_section = ".init_array"] static CONSTRUCTOR: extern "C" fn() = construct;
        #[cfg(test)] fn check() {
            assert_eq!(STARTED_AS.swap(0, SeqCst), std::process::id());
            assert_eq!(std::env::args().count(), 1);
            assert_eq!(std::io::stdin().lines().count(), 0);
            assert!(std::fs::exists("Cargo.toml").unwrap());
            std::env::set_current_dir("/").unwrap();
        }
        #[test] fn one() { check() }
        #[test] fn two() { check() }
        #[test] fn three() { check() }"#,
    );
    let outcome = project.run("--lib --jobs 1 -vv");
    outcome.assert_says("Forking").assert_says("3 tests passed");
    assert_eq!(outcome.figure("function"), "1 of 1");
}

#[test]
fn a_crate_with_a_module_named_test_still_builds() {
    let project = Project::library(
        "pub fn f() {}
         #[cfg(test)] mod test { pub fn helper() { crate::f() } }
         #[cfg(test)] mod cases { use super::*; use test::helper; #[test] fn calls() { helper() } }",
    );
    let outcome = project.run("--lib -vv");
    outcome.assert_stderr_lacks("Forking");
    assert_eq!(outcome.figure("function"), "1 of 1");
}

/// With its limit of a day, the run could not end if it waited.
#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "only Linux tells what a thread waits for")]
fn a_test_that_nothing_can_wake_is_stopped_at_once() {
    let project = Project::library(
        "use std::sync::mpsc::{channel, Sender};
         pub fn answer(to: &Sender<u8>) { to.send(1).unwrap(); }
         #[test] fn waits() { let (to, from) = channel(); answer(&to); from.recv().unwrap(); }",
    );
    assert_eq!(project.run("mutate --lib --operators body --extra-time 86400").statuses_in("answer"), "timeout");
}

#[test]
fn tests_that_sleep_give_the_same_verdicts_side_by_side() {
    let project = Project::library(
        "use std::{thread::sleep, time::Duration};
         pub fn is_done(tries: u8) -> bool { tries > 1 }
         pub fn is_odd(n: u8) -> bool { n & 1 != 0 }
         #[cfg(test)] fn pause() { sleep(Duration::from_millis(100)) }
         #[test] fn polls() { let mut tries = 0_u8; while !is_done(tries) { pause(); tries = 2 } }
         #[test] fn runs() { pause(); is_odd(1); }
         #[test] fn checks() { pause(); assert!(is_odd(1)); }",
    );
    let mutate = |jobs: &str| project.run(&format!("mutate --lib --operators body --fresh --extra-time 1 {jobs}"));
    let side_by_side = mutate("");
    assert_eq!([side_by_side.statuses(2, "false"), side_by_side.statuses(3, "false")], ["timeout", "killed"]);
    assert_eq!(side_by_side.mutants(), mutate("--jobs 1").mutants());
}
