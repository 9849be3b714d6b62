//! Past a limit the answer names it.

use crate::project::Project;

fn with_source(source: &str) -> Project {
    let project = Project::fixture("own_allocator");
    project.write("src/lib.rs", source);
    project
}

#[test]
fn a_long_chain_is_measured_up_to_the_limit_and_listed_past_it() {
    let function = |name: &str, sums: usize, choices: usize| {
        let (sum, choice) = ("n + ".repeat(sums), "if b { 1 } else ".repeat(choices));
        format!(
            "pub fn {name}_sum(n: u32) -> u32 {{ {sum} n }}\npub fn {name}_choice(b: bool) -> u32 {{ {choice} {{ 0 }} }}\n"
        )
    };
    let test = "#[test] fn all() { short_sum(0); short_choice(false); }\n";
    let project = with_source(&(function("short", 1990, 990) + &function("long", 2010, 1010) + test));
    let outcome = project.run("--lib --dataflow", 0);
    assert_eq!((outcome.figure("function"), outcome.notes("unmeasured").len()), (Some((2, 2)), 2));
    outcome.says("`long_sum`: an expression in it chains more than 2000");
    assert_eq!(project.run("mutate --list --operators body", 0).notes("unmeasured").len(), 2);
}

#[test]
fn deep_brackets_are_listed() {
    let project = with_source(&format!(
        "#[test] fn t() {{}}\npub fn deep() -> u8 {{ {}1{} }}\n",
        "(".repeat(201),
        ")".repeat(201)
    ));
    project.run("--lib", 0).says("src/lib.rs:2: its brackets nest more than 200 deep");
}

#[test]
fn too_many_contexts_or_goals_stop_the_run() {
    let source = |statements: usize, calls: usize| {
        format!(
            "thread_local!(static MODE: std::cell::Cell<&'static str> = std::cell::Cell::new(\"\"));
            fn mode() -> &'static str {{ MODE.get() }}
            #[cfg_attr(ctxcov, ctxcov::context(mode))] pub fn each(goes_on: bool) {{ if goes_on {{ {} }} }}
            #[test] fn many() {{ for n in 0..{calls} {{ MODE.set(n.to_string().leak()); each(false) }} }}",
            "drop(1);".repeat(statements)
        )
    };
    with_source(&source(1, 1_000_000))
        .run("--lib", 1)
        .says("cannot measure `many`: it ran in more than 50000 different contexts");
    with_source(&source(1000, 21_000)).run("--lib --count-seen", 1).says("more than 20000000 goals");
}
