//! Input past one of the tool's limits gets a message that names the limit.

use crate::common::{Exit, Project};

/// `{name}_sum` with a chain of `+`, and `{name}_choice` with a chain of `else if`.
fn chained_functions(name: &str, additions: usize, branches: usize) -> String {
    let sum = "n + ".repeat(additions);
    let choice = "if b { 1 } else ".repeat(branches);
    format!(
        "pub fn {name}_sum(n: u32) -> u32 {{ {sum} n }}
         pub fn {name}_choice(b: bool) -> u32 {{ {choice} {{ 0 }} }}\n"
    )
}

#[test]
fn a_long_chain_is_measured_up_to_the_limit_and_listed_past_it() {
    let within_limit = chained_functions("short", 1990, 990);
    let past_limit = chained_functions("long", 2010, 1010);
    let test = "#[test] fn all() { short_sum(0); short_choice(false); }\n";
    let project = Project::library(&format!("{within_limit}{past_limit}{test}"));
    let outcome = project.run("--lib --dataflow");
    assert_eq!(outcome.figure("function"), "2 of 2");
    assert_eq!(outcome.unmeasured().len(), 2);
    outcome.assert_says("`long_sum`: an expression in it chains more than 2000");
    assert_eq!(project.run("mutate --list --operators body").unmeasured().len(), 2);
}

#[test]
fn deep_brackets_are_listed() {
    let nested = format!("{}1{}", "(".repeat(201), ")".repeat(201));
    let project = Project::library(&format!("#[test] fn t() {{}}\npub fn deep() -> u8 {{ {nested} }}\n"));
    project.run("--lib").assert_says("src/lib.rs:2: its brackets nest more than 200 deep");
}

/// A function with this many statements, which a test calls in this many contexts.
fn project_with_contexts(statements: usize, contexts: usize) -> Project {
    let body = "drop(1);".repeat(statements);
    Project::library(&format!(
        r#"thread_local!(static MODE: std::cell::Cell<&'static str> = std::cell::Cell::new(""));
           fn mode() -> &'static str {{ MODE.get() }}
           #[cfg_attr(ctxcov, ctxcov::context(mode))] pub fn each(goes_on: bool) {{ if goes_on {{ {body} }} }}
           #[test] fn many() {{ for n in 0..{contexts} {{ MODE.set(n.to_string().leak()); each(false) }} }}"#
    ))
}

#[test]
fn too_many_contexts_or_goals_stop_the_run() {
    let too_many_contexts = project_with_contexts(1, 1_000_000).run_expecting("--lib", Exit::Error);
    too_many_contexts.assert_says("cannot measure `many`: it ran in more than 50000 different contexts");

    let too_many_goals = project_with_contexts(1000, 21_000).run_expecting("--lib --count-seen", Exit::Error);
    too_many_goals.assert_says("more than 20000000 goals");
}
