//! A verdict is what the real patch would give, even where a switch would behave differently.

use crate::common::{Exit, Outcome, Project, manifest, text_at};

/// Each verified mutant as `status result`.
fn verifications(outcome: &Outcome) -> Vec<String> {
    let verified = outcome.mutant_records().iter().filter(|mutant| !mutant["verification"].is_null());
    verified
        .map(|mutant| format!("{} {}", text_at(mutant, "/status"), text_at(mutant, "/verification/result")))
        .collect()
}

#[test]
fn the_compiler_says_which_const_fns_it_runs() {
    let project = Project::library(
        "pub const fn bit(n: u32) -> u32 { 1 << n }
         pub const fn mask(n: u32) -> u32 { 3 << n }
         macro_rules! flags { ($($name:ident = $value:expr;)*) => { $(pub const $name: u32 = $value;)* } }
         flags! { READ = bit(2); }
         /// ```
         /// let bytes = [0_u8; subject::mask(1) as usize];
         /// assert_eq!(bytes.len(), 6);
         /// ```
         pub struct Documented;
         #[test] fn read() { assert_eq!(READ, 4); }",
    );
    let outcome = project.run("mutate --operators bitwise");
    assert_eq!([1, 2].map(|line| outcome.statuses(line, ">>")), ["killed"; 2]);
}

#[test]
fn a_constant_or_a_macro_that_never_ends_is_stopped() {
    let project = Project::library(
        "pub const TEN: u32 = { let mut at = 0; while at < 10 { at += 1; } at };
         #[test] fn ten() { assert_eq!(TEN, reader::counted!()); }",
    );
    project.append("Cargo.toml", "[workspace]\n[dependencies]\nreader.path = 'reader'\n");
    project.write("reader/Cargo.toml", manifest("reader") + "[lib]\nproc-macro = true");
    project.write(
        "reader/src/lib.rs",
        "use proc_macro::TokenStream;
         #[proc_macro] pub fn counted(_: TokenStream) -> TokenStream {
             let mut all = vec![]; let mut at = 0; while at < 10 { all.push(vec![1_u8; 1 << 20]); at += 1; }
             at.to_string().parse().unwrap()
         }",
    );
    let outcome = project.run("mutate --workspace --lib --operators arithmetic");
    assert_eq!([1, 3].map(|line| outcome.statuses(line, "*=")), ["unviable"; 2]);
    assert!(outcome.json().to_string().contains("its build was stopped"));
}

#[test]
fn a_patch_that_changes_a_capture_runs_in_a_copy_of_its_function() {
    let project = Project::library(
        "pub fn collect() -> Vec<u8> {
             let (sender, receiver) = std::sync::mpsc::channel();
             std::thread::spawn(move || { sender.send(1).unwrap(); });
             receiver.iter().collect()
         }
         #[test] fn ends() { assert!(collect().len() <= 1); }",
    );
    let outcome = project.run("mutate --lib --operators statement --extra-time 0.5");
    assert!(outcome.mutants().contains(&"collect: sender.send(1).unwrap(); to : timeout".to_owned()));
    outcome.assert_stderr_lacks("no switch can carry");
}

#[test]
fn a_body_that_returns_an_iterator_has_the_verdicts_of_its_patch() {
    let project = Project::library(
        "use std::rc::Rc;
         pub fn digits(text: &str) -> impl Iterator<Item = u8> + '_ { text.bytes() }
         pub fn checked(n: u8) -> Result<impl Iterator<Item = u8>, ()> { n.checked_add(1).ok_or(())?; Ok(0..n) }
         pub fn shared() -> impl Iterator<Item = Rc<u8>> { (0..1).map(Rc::new) }
         pub fn send() -> impl Send { shared() }
         #[test] fn one() { assert_eq!(digits(\"1\").count(), 1); assert_eq!(checked(0).unwrap().count(), 0); }",
    );
    let outcome = project.run("mutate --lib --operators body");
    assert_eq!(outcome.statuses(2, "::std::iter::empty()"), "killed");
    assert_eq!(outcome.statuses(2, "::std::iter::once(0)"), "survived");
    assert_eq!(outcome.statuses(3, "Ok(::std::iter::empty())"), "survived");
    assert_eq!(outcome.statuses(3, "Ok(::std::iter::once(1))"), "killed");
    // Only `shared` needs builds of its own, since its item is not `Send` though its iterator is.
    assert_eq!(outcome.statuses(4, "::std::iter::empty()"), "uncovered");
    assert_eq!(outcome.statuses(4, "::std::iter::once(Rc::new(0))"), "unviable");
    outcome.assert_says("for 3 mutants that no switch can carry");
}

#[test]
fn the_switch_of_an_iterator_makes_no_mutant_unviable() {
    let project = Project::library(
        "use std::{future::Future, rc::Rc, sync::mpsc::Sender};
         fn shared() -> impl Iterator<Item = Rc<u8>> { (0..1).map(Rc::new) }
         fn other() -> impl Iterator<Item = Rc<u8>> { (0..1).map(Rc::new) }
         pub fn run(to: Sender<u8>) { let it = shared(); std::thread::spawn(move || { it.count(); drop(to); }); }
         pub fn job() -> impl Future + Send { async { let it = other(); std::future::ready(()).await; it.count() } }
         pub const fn all() -> impl Iterator<Item = u8> { 0..10 }
         #[test] fn none() {}",
    );
    let outcome = project.run("mutate --lib --operators body,statement");
    assert_eq!(outcome.statuses(4, ""), "uncovered");
    assert_eq!(outcome.statuses(6, "::std::iter::empty()"), "uncovered");
}

#[test]
fn only_what_the_compiler_left_out_is_not_built() {
    let project = Project::library(
        "pub fn limit() -> u8 { #[cfg(any())] let limit = 4; #[cfg(all())] let limit = 9; limit }
         macro_rules! either { ({ $($kept:item)* } { $($dropped:item)* }) => { $($kept)* } }
         either! { { pub const KEPT: u8 = 1 + 2; }
                   { pub const DROPPED: u8 = 1 + 2; pub static TOO: u8 = 1 + 2; } }
         #[test] fn weak() { limit(); assert_eq!(KEPT, 3); }",
    );
    let outcome = project.run("mutate --lib --operators body,arithmetic");
    assert_eq!(outcome.statuses(1, "0"), "survived");
    assert_eq!(outcome.statuses(3, "*"), "killed");
    assert_eq!(outcome.statuses(4, "*"), "not_built");
}

#[test]
fn tests_that_share_a_file_kill_no_mutant_for_each_other() {
    let project = Project::library(
        "pub fn left(x: u32) -> u32 { x + 1 + 2 + 3 + 4 + 5 }
         pub fn right(x: u32) -> u32 { x + 1 + 2 + 3 + 4 + 5 }
         #[cfg(test)] fn pause() { std::thread::sleep(std::time::Duration::from_millis(30)) }
         #[cfg(test)] fn round_trip(text: &str) {
             let path = std::env::var(\"SHARED\").unwrap();
             std::fs::write(&path, text).unwrap();
             pause();
             assert_eq!(std::fs::read_to_string(path).unwrap(), text);
         }
         #[test] fn a() { left(100); round_trip(\"a\") }
         macro_rules! pauses { ($($name:ident)*) => { $(#[test] fn $name() { pause() })* } }
         pauses!(m0 m1 m2 m3 m4 m5 m6 m7);
         #[test] fn z() { right(100); round_trip(\"z\") }",
    );
    let outcome = project.run_with_env(
        &[("SHARED", &project.outside("shared"))],
        "mutate --lib --jobs 4 --operators arithmetic",
        Exit::Success,
    );
    assert_eq!([1, 2].map(|line| outcome.statuses(line, "-")), ["survived"; 2]);
    assert_eq!(outcome.at("/mutation/detected"), 0);
}

#[test]
fn verify_agrees_on_each_kind_of_verdict() {
    let project = Project::library(
        "pub struct Size(pub u8);
         pub fn size() -> Size { Size(1 + 2) }
         pub fn unchecked() -> bool { 1 < 2 }
         pub fn unused() -> bool { 1 < 2 }
         #[test] fn three() { unchecked(); assert_eq!(size().0, 3); }
         #[test] fn broken() { panic!() }",
    );
    let outcome = project.run("mutate --lib --skip-failing --verify 4");
    assert_eq!(
        verifications(&outcome),
        ["unviable", "killed", "survived", "uncovered"].map(|status| format!("{status} agrees"))
    );
    outcome.assert_says("Verified with `cargo test`: 4 the same");
}

#[test]
fn verify_corrects_a_verdict_and_names_the_fault() {
    // A test that reads the source file notices a real patch, but not a switch.
    let project = Project::library("pub fn flag() -> bool { true }\n");
    project.write(
        "tests/reads.rs",
        "#[test] fn reads() { assert!(std::fs::read_to_string(\"src/lib.rs\").unwrap().contains(\"true\")); }",
    );
    let outcome = project.run("mutate --tests --operators bool --verify 1");
    outcome.assert_says("a fault of ctxcov");
    assert_eq!(verifications(&outcome), ["killed corrected"]);
    assert_eq!(outcome.at("/mutants/0/killed_by/0"), "reads");
}

#[test]
fn property_tests_get_a_seed_and_other_random_tests_are_named() {
    let project = Project::library(
        "pub fn first() -> bool { true }
         pub fn second() -> bool { true }
         #[test] fn seeded() { assert_eq!(std::env::var(\"PROPTEST_RNG_SEED\").unwrap(), \"1\"); }
         #[test] fn varies() {
             if std::fs::File::create_new(std::env::var(\"MARK\").unwrap()).is_ok() { first() } else { second() };
         }",
    );
    let outcome =
        project.run_with_env(&[("MARK", &project.outside("mark"))], "mutate --lib --operators bool", Exit::Success);
    outcome.assert_says("verdicts may differ between runs, since what these tests run varies: `varies`");
    assert_eq!([1, 2].map(|line| outcome.statuses(line, "false")), ["survived"; 2]);
}

#[test]
fn a_doctest_in_a_generated_file_is_the_same_test_in_each_build() {
    let project = Project::library("pub const ON: bool = true;\ninclude!(concat!(env!(\"OUT_DIR\"), \"/made.rs\"));");
    project.write("made.txt", "/// ```\n/// assert!(subject::ON);\n/// ```\npub struct Made;");
    project.write(
        "build.rs",
        "fn main() { std::fs::copy(\"made.txt\", std::env::var(\"OUT_DIR\").unwrap() + \"/made.rs\").unwrap(); }",
    );
    let outcome = project.run("mutate");
    assert_eq!(outcome.statuses(1, "false"), "killed");
    assert_eq!(outcome.at("/tests/0/name"), "$OUT_DIR/made.rs - Made (line 1)");
}

#[test]
fn a_function_pattern_that_matches_nothing_is_named() {
    let project = Project::library("pub fn flag() -> bool { true }");
    project.run("mutate --list --function flog").assert_says("--function flog matches no function");
}

#[test]
fn a_test_that_reads_its_arguments_gets_those_of_cargo_test() {
    let project = Project::library(
        "pub fn flag() -> bool { true }
         pub fn unchecked() -> bool { true }
         #[test] fn alone() { assert_eq!(std::env::args().count(), 1); assert!(flag()); unchecked(); }",
    );
    assert_eq!(project.run("--lib").figure("function"), "2 of 2");
    let outcome = project.run("mutate --lib");
    assert_eq!(outcome.statuses(1, "false"), "killed");
    assert_eq!(outcome.statuses(2, "false"), "survived");
}
