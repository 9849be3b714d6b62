use super::{Settings, filterset, nextest};
use crate::testing::{Method, Outcome, Suite, Test, TestFilter};
use itertools::Itertools;

fn parse(text: &str) -> Result<Settings, String> {
    Settings::parse(text, "/project".into()).map_err(|error| error.0)
}

/// Which of four tests a filter matches.
fn matched(filter: &TestFilter) -> String {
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
        }
        .into(),
        method: Method::Settled { outcome: Outcome::Passed, output: String::new() },
    });
    tests.iter().filter(|test| filter.matches(test)).map(|test| &test.name).join(" ")
}

#[test]
fn settings_of_the_first_release_open_whole() {
    let settings = parse(include_str!("../../testdata/settings-format-1.toml")).unwrap();
    let gates = settings
        .gates
        .iter()
        .map(|gate| format!("{} {}{}", gate.name(), gate.threshold, gate.area.label()))
        .collect_vec();
    assert_eq!(
        gates,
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
    let complaints = [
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
    insta::assert_snapshot!(complaints.map(|text| parse(text).unwrap_err()).join("\n"));
}

#[test]
fn filters_follow_nextests_grammar() {
    let matched = |text| matched(&filterset::parse(text).unwrap());
    assert_eq!(matched("test(db) - kind(test) | package(a*) and not kind(doc)"), "db::reads starts");
    assert_eq!(matched(r"!(test(/^db::(r|\/)/) + binary_id(=app::bin/target)) & all()"), "db::writes lib.rs - f");
    assert_eq!(filterset::parse("rdeps(core)").unwrap_err(), "ctxcov does not know `rdeps()`");
    assert!(filterset::parse(&"(".repeat(100_000)).unwrap_err().contains("nests more than"));
}

#[test]
fn nextests_configuration_is_honoured_or_named() {
    let text = "
[test-groups]
database = { max-threads = 1 }
[profile.default]
retries = 1
default-filter = 'package(core)'
[[profile.default.overrides]]
filter = 'test(db)'
test-group = 'database'
[profile.ci]
retries = { backoff = 'fixed', count = 3, delay = '1s' }
[[profile.ci.overrides]]
filter = 'deps(core)'
retries = 9
";
    let read = nextest::parse(text, "ci").unwrap();
    assert_eq!(read.retries.iter().map(|(_, count)| *count).collect_vec(), [3]);
    assert_eq!(
        (matched(&read.serial_groups[0]), matched(&read.excluded.unwrap())),
        ("db::reads db::writes".into(), "starts".into())
    );
    assert_eq!(
        read.passed_over,
        [
            ".config/nextest.toml:13: this filter is not used: ctxcov does not know `deps()`",
            ".config/nextest.toml:11: retries follow at once, with no `delay`"
        ]
    );
}

#[test]
fn nextests_threads_are_honoured_and_a_missing_profile_is_named() {
    let text = "[profile.default]\ntest-threads = 3\n[profile.few]\ntest-threads = -10000\n[profile.odd]\ntest-threads = 'many'";
    assert_eq!(
        ["default", "few", "odd"].map(|profile| nextest::parse(text, profile).unwrap().jobs),
        [Some(3), Some(1), None]
    );
    assert!(nextest::parse(text, "odd").unwrap().passed_over[0].starts_with(".config/nextest.toml:6: `test-threads`"));
    assert!(nextest::parse(text, "ci").unwrap().passed_over[0].contains("has no profile `ci`"));
}

#[test]
fn the_exclusions_of_cargo_mutants_are_read_and_its_other_keys_named() {
    let text = "\u{feff}exclude_globs = ['gen*', 'src/bin/*.rs']\r\nerror_values = []\r\nprofile = 'fast'\r\n";
    let read = super::cargo_mutants::parse(text).unwrap();
    let excluded = globset::GlobSet::new(&read.excluded_files).unwrap();
    let paths = ["a/src/generated/mod.rs", "src/gen.rs", "src/bin/a.rs", "src/bin/deep/a.rs", "src/agent.rs"];
    assert_eq!(paths.map(|path| excluded.is_match(path)), [true, true, true, false, false]);
    let named = [
        ".cargo/mutants.toml:2: `error_values` is not used; ctxcov.toml has `errors`",
        ".cargo/mutants.toml:3: `profile` is not used",
    ];
    assert_eq!(read.passed_over, named);
}
