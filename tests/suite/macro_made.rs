//! Code that macros write gets the right goals under the right names, or is listed as unmeasured.

use crate::common::{Project, check_line_marks, manifest};

#[test]
fn code_that_a_macro_writes_is_measured_or_listed() {
    let project = Project::fixture("hidden_by_macros");
    let outcome = check_line_marks(&project, "");
    assert_eq!(outcome.gaps("branch"), ["written arm", "repeated arm", "repeated_again arm"]);
    assert_eq!(outcome.figure("branch"), "3 of 6");
    let never_ran = ["{A, B}::unused", "Named::name", "tcp::Socket::listen", "udp::Socket::bind"];
    assert_eq!(outcome.gaps("function"), never_ran.map(|name| format!("{name} function")));
    assert_eq!(outcome.gaps("implementor.function"), ["Named::name [A]"]);
    assert_eq!(
        [outcome.unmeasured(), outcome.partly_measured()].concat(),
        [
            "src/lib.rs:34: `out_of_sight`: a macro writes it in a way that leaves no place for probes",
            "src/lib.rs:46: `B` has no goals as an implementor of `Named`: a macro writes its impl",
        ]
    );
    project.run("explain B::shared").assert_says("{A, B}::shared");
}

#[test]
fn a_pairing_that_the_compiler_forbids_has_no_goal() {
    let outcome = Project::fixture("impossible_pairings").run("--auto-states");
    let expected = ["copied [Vec<T>]", "boxed [Vec<T>]", "sorted [Vec<T>]", "converted [str]", "converted [Vec<T>]"];
    assert_eq!(outcome.gaps("implementor.function"), expected.map(|gap| format!("Source::{gap}")));
    assert_eq!(outcome.gaps("state.function"), ["Answer<T>::read [Maybe]"]);
}

#[test]
fn an_attribute_macro_that_reads_a_trait_sees_it_unwoven() {
    let outcome = check_line_marks(&Project::fixture("reading_attribute"), "");
    assert_eq!(outcome.gaps("implementor.function"), ["Store::twice [bool]"]);
    assert_eq!([outcome.unmeasured(), outcome.partly_measured()].concat(), [""; 0]);
}

#[test]
fn another_crates_macro_is_listed_only_for_a_body_that_it_was_given() {
    let project = Project::library(
        "helper::define!(named);
         helper::define!(given { 1 });
         #[test] fn empty() {}",
    );
    project.write("../helper/Cargo.toml", manifest("helper"));
    project.write(
        "../helper/src/lib.rs",
        "#[macro_export] macro_rules! define {
             ($name:ident) => { pub fn $name() {} };
             ($name:ident $body:block) => { pub fn $name() -> u8 $body };
         }",
    );
    project.append("Cargo.toml", "[dependencies]\nhelper.path = '../helper'\n");
    let listed = "src/lib.rs:2: `given`: a macro writes it in a way that leaves no place for probes";
    assert_eq!(project.run("--lib").unmeasured(), [listed]);
}
