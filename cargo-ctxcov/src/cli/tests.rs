//! Tests of the command line, and helpers with which other tests make flags.

use super::*;
use crate::console::Verbosity;
use crate::run::Kind;
use clap::ValueEnum;
use itertools::Itertools;
use std::time::Duration;

fn try_parse(line: &str) -> Result<Cli, clap::Error> {
    Cli::try_parse_from(["ctxcov"].into_iter().chain(line.split_whitespace()))
}

/// The subcommand of `cargo ctxcov LINE`.
pub fn command(line: &str) -> Command {
    try_parse(line).unwrap().command.unwrap()
}

/// The arguments of `cargo ctxcov FLAGS`.
pub fn coverage_arguments(flags: &str) -> CoverageArguments {
    try_parse(flags).unwrap().coverage
}

/// The flags about mutants in `cargo ctxcov mutate FLAGS`.
pub fn mutation_flags(flags: &str) -> MutationFlags {
    let Command::Mutate(arguments) = command(&format!("mutate {flags}")) else { unreachable!() };
    arguments.mutating
}

fn error_of(line: &str) -> String {
    try_parse(line).err().expect("the line is refused").to_string()
}

#[test]
fn every_example_in_the_help_parses() {
    let cli = Cli::command();
    let commands = cli.get_subcommands().chain([&cli]);
    let helps = commands.filter_map(clap::Command::get_after_help).map(ToString::to_string).collect_vec();
    let examples = helps.iter().flat_map(|help| help.lines().skip(1)).collect_vec();
    assert!(examples.len() > 15);
    for example in examples {
        let (shell_command, _description) = example.trim().split_once("  ").unwrap();
        let before_redirection = shell_command.split(['|', '>']).next().unwrap();
        assert!(try_parse(before_redirection.strip_prefix("cargo ctxcov").unwrap()).is_ok(), "{example}");
    }
}

#[test]
fn each_shell_gets_the_flags_of_subcommands() {
    let shells = clap_complete::Shell::value_variants();
    assert!(!shells.is_empty());
    for shell in shells {
        assert!(completions(*shell).contains("time-budget"), "{shell}");
    }
}

#[test]
fn only_the_name_that_cargo_adds_is_dropped() {
    for (given, kept) in [("x ctxcov ctxcov", "x ctxcov"), ("x --lib ctxcov", "x --lib ctxcov"), ("x", "x")] {
        let arguments = without_subcommand_name(given.split(' ').map(OsString::from).collect());
        assert_eq!(arguments, kept.split(' ').collect_vec());
    }
}

#[test]
fn a_filter_within_one_typo_of_a_command_is_warned_of() {
    assert!(warning_if_like_a_command("mutate").is_some());
    assert!(warning_if_like_a_command("mutaet").unwrap().contains("write `cargo ctxcov mutate`"));
    assert_eq!(warning_if_like_a_command("mutant"), None);
}

#[test]
fn global_flags_choose_the_verbosity_and_the_settings() {
    let verbosities = ["-q", "", "-v", "locate -vv"].map(|line| try_parse(line).unwrap().verbosity());
    assert_eq!(verbosities, [Verbosity::Quiet, Verbosity::Normal, Verbosity::Verbose, Verbosity::VeryVerbose]);
    assert_eq!(try_parse("").unwrap().settings_files(), SettingsFiles::Read);
    assert_eq!(try_parse("report --no-settings").unwrap().settings_files(), SettingsFiles::Ignore);
}

#[test]
fn seconds_may_have_a_fraction_and_must_be_above_zero() {
    assert_eq!(coverage_arguments("--test-timeout 1.5").measuring.test_timeout, Some(Duration::from_millis(1500)));
    assert!(error_of("mutate --time-budget 0").contains("write a number of seconds above 0"));
}

#[test]
fn the_gates_of_all_three_flags_are_collected() {
    let line = "--fail-under-path src/a:function=9 --fail-under-package core:mutation=8 --fail-under branch=7";
    let flags = coverage_arguments(line).reporting;
    let gates = flags.gates().map(|gate| gate.subject.to_string() + &gate.area.label()).collect_vec();
    assert_eq!(gates, ["branch", "mutation in package `core`", "function in `src/a`"]);
    assert!(error_of("--fail-under-path branch=7").contains("write GLOB:NAME=PERCENT"));
}

#[test]
fn each_format_needs_a_kind_of_run_that_has_its_data() {
    // Whether the flag is supported by `cargo ctxcov`, by `mutate` and by `analyze`.
    for (flag, expected) in [
        ("--json -", [true, true, true]),
        ("--lcov -", [true, false, true]),
        ("--cobertura -", [true, false, true]),
        ("--stryker -", [false, true, true]),
        ("--matrix -", [false, false, true]),
        ("--tables", [false, false, true]),
    ] {
        let flags = coverage_arguments(flag).reporting;
        let kinds = [Kind::Coverage, Kind::Mutation, Kind::Analysis];
        assert_eq!(kinds.map(|kind| flags.unsupported_by(kind).is_none()), expected, "{flag}");
    }
}

#[test]
fn the_location_of_a_project_becomes_flags_for_cargo() {
    let Command::Clean(arguments) = command("clean --manifest-path a/Cargo.toml --target-dir b") else {
        unreachable!()
    };
    let flags = arguments.project.into_flags();
    assert_eq!(flags.manifest_path.unwrap(), "a/Cargo.toml");
    assert_eq!(flags.target_dir.unwrap(), "b");
}
