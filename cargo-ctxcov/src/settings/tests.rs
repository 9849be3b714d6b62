//! Tests of whole `ctxcov.toml` files, and a helper for tests of filters.

use super::Settings;
use crate::testing::{Method, Outcome, Suite, Test, TestFilter};
use itertools::Itertools;

fn parse(text: &str) -> Result<Settings, String> {
    Settings::parse(text, "/project".into()).map_err(|error| error.0)
}

/// The names of the sample tests that a filter matches.
pub fn matched_tests(filter: &TestFilter) -> String {
    let tests = [
        ("core", "lib", "db::reads"),
        ("core", "test", "db::writes"),
        ("app", "bin", "starts"),
        ("app", "doc", "lib.rs - f"),
    ];
    let tests = tests.map(|(package, kind, name)| Test {
        name: name.into(),
        suite: Suite {
            package: package.into(),
            kind: kind.into(),
            name: "target".into(),
            runner: Vec::new(),
            links_runtime: true,
            can_fork: false,
        }
        .into(),
        method: Method::Settled { outcome: Outcome::Passed, output: String::new() },
    });
    tests.iter().filter(|test| filter.matches(test)).map(|test| &test.name).join(" ")
}

#[test]
fn settings_of_the_first_release_open_whole() {
    let settings = parse(include_str!("../../testdata/settings-format-1.toml")).unwrap();
    let gates = settings.gates.iter().map(|gate| format!("{} {}{}", gate.subject, gate.threshold, gate.area.label()));
    assert_eq!(
        gates.collect_vec(),
        [
            "branch 80%",
            "state.function 99.5%",
            "implementor.function 90%",
            "function 70% in package `*`",
            "statement 95% in `src/parser`"
        ]
    );
    assert_eq!(settings.exclude_paths.len(), 1);
    insta::assert_debug_snapshot!(Settings { gates: Vec::new(), exclude_paths: Vec::new(), ..settings });
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let mistakes = [
        "\u{feff}\r\nauto_states = true",
        "branch = 80",
        "jobs = 0",
        "serial = 'db'",
        "exclude-paths = [\n'a',\n'[',\n]",
        "[fail-under]\nbrnch = 80",
        "[fail-under]\nstate = 80",
        "[fail-under]\n\nbranch = 101",
        "[fail-under.package]\ncore = 80",
        "retries = \n",
    ];
    insta::assert_snapshot!(mistakes.map(|text| parse(text).unwrap_err()).join("\n"));
}

#[test]
fn a_plural_table_of_gates_is_corrected() {
    let error = parse("[fail-under.paths.src]").unwrap_err();
    assert_eq!(error, "ctxcov.toml:1: there is no table `paths`; did you mean `path`?");
}
