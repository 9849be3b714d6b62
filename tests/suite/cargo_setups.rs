//! However cargo is set up, the figures are true or the run stops.

use crate::common::{Exit, Project, TOOL, manifest};

/// A library with four functions. A doctest runs one of them, and a unit test runs another.
const HALF_TESTED: &str = "
/// ```
/// assert_eq!(subject::one(), 1);
/// ```
pub fn one() -> u8 { 1 }
pub fn two() -> u8 { 2 }
pub fn three() -> u8 { 3 }
pub fn four() -> u8 { 4 }
#[test]
fn second() { assert_eq!(two(), 2); }
";

fn host_tuple() -> String {
    let output = std::process::Command::new("rustc").arg("--print=host-tuple").output().unwrap();
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

#[test]
fn a_cdylib_is_measured_and_never_replaces_the_users_own() {
    let project = Project::library(HALF_TESTED);
    project.append("Cargo.toml", "[lib]\ncrate-type = ['cdylib', 'rlib']\n");
    project.shell("cargo test && cargo build && cp target/debug/libsubject.* ..");
    assert_eq!(project.run("").figure("function"), "2 of 4");
    assert_eq!(project.run("mutate --function one").statuses(5, "0"), "killed");
    project
        .shell("cargo build && cd target/debug && for file in libsubject.*; do cmp $file ../../../$file || exit; done");
}

#[test]
fn a_wrapper_that_would_bypass_ours_still_serves_the_dependencies() {
    let project = Project::library(HALF_TESTED);
    project.write("../helper/Cargo.toml", manifest("helper"));
    project.write("../helper/src/lib.rs", "");
    project.append("Cargo.toml", "[dependencies]\nhelper.path = '../helper'\n");
    let log = project.outside("wrapped.log");
    // Each script drops ctxcov's wrapper from its arguments. Only the first has the name of a compiler cache.
    for name in ["sccache", "own-wrapper"] {
        let body = format!(
            "echo $CARGO_PKG_NAME $(env | grep ctxcov-runner) >> '{log}'
             case $1 in *ctxcov-rustc) shift;; esac
             exec \"$@\""
        );
        let wrapper = project.script(name, &body);
        let outcome = project.run_with_env(&[("RUSTC_WRAPPER", &wrapper)], "", Exit::Success);
        assert_eq!(outcome.figure("function"), "2 of 4");
        let wrapped = project.read(&log);
        assert!(wrapped.contains("helper\n"), "a variable of ours would spoil the cache's key: {wrapped}");
        assert_eq!(wrapped.contains("subject"), name != "sccache");
    }
}

#[test]
fn a_build_that_our_wrapper_did_not_make_stops_the_run() {
    let project = Project::library(HALF_TESTED);
    let cargo = project.script("cargo", &format!("unset RUSTC_WORKSPACE_WRAPPER\nexec '{}' \"$@\"", env!("CARGO")));
    project.run_with_env(&[("CARGO", &cargo)], "", Exit::Error).assert_says("without ctxcov's wrapper");

    project.run("--lib");
    // A byte added to each test binary makes it differ from what ctxcov built, while cargo still finds it fresh.
    project.shell("for test in $(find target/debug/deps -type f -perm -u+x); do echo >> $test; done");
    project.run_expecting("--lib", Exit::Error).assert_says("is not the file that ctxcov built");
}

#[test]
fn a_test_that_cannot_reach_its_hit_map_stops_the_run() {
    let project = Project::library(HALF_TESTED);
    // Like a runner on another machine, this script drops the environment and the hit map's descriptor, 237.
    let runner = project.script("remote", "exec bash -c 'exec env -i \"$@\" 237<&-' - \"$@\"");
    project.write(".cargo/config.toml", format!("target.'cfg(unix)'.runner = '{runner}'"));
    project.run_expecting("--lib", Exit::Error).assert_says("could not record what it ran");
}

#[test]
fn runners_and_targets_are_read_as_cargo_reads_them() {
    let project = Project::library(&format!("{HALF_TESTED}#[test] fn ran() {{ std::env::var(\"RAN_BY\").unwrap(); }}"));
    let runner = project.script("runner", "RAN_BY=me exec \"$@\"");
    let host = host_tuple();
    for flags in [
        format!("--config target.{host}.runner='{runner}'"),
        format!("--config target.{host}.runner=['{runner}'] --config build.target='{host}'"),
    ] {
        assert_eq!(project.run(&flags).figure("function"), "2 of 4", "{flags}");
    }
    project.write(".cargo/config.toml", format!("target.{host}.runner = '{runner}'\n[term]\nquiet = true"));
    project.write("tests/build_script_like.rs", "#[test] fn third() { subject::three(); }");
    assert_eq!(project.run("--target host-tuple").figure("function"), "3 of 4");
}

#[test]
fn rustcs_arguments_may_be_in_a_file_and_longer_than_a_command_line() {
    let project = Project::library("#[cfg(last)] pub fn on() {}\n/// ```\n/// subject::on()\n/// ```\npub fn off() {}");
    let flags = format!("--cfg=long=\"{}\"\r\n--cfg=last\r\n", "x".repeat(70_000));
    let path = project.outside("flags");
    project.write(&path, flags);
    let argument = format!("@{path}");
    let outcome = project.run_with_env(&[("RUSTFLAGS", &argument), ("RUSTDOCFLAGS", &argument)], "", Exit::Success);
    assert_eq!(outcome.figure("function"), "1 of 2");
}

#[test]
fn the_macro_is_linked_to_and_not_copied() {
    let project = Project::library(HALF_TESTED);
    let new_layout = [("RUSTC_BOOTSTRAP", "1"), ("CARGO_UNSTABLE_BUILD_DIR_NEW_LAYOUT", "true")];
    assert_eq!(project.run_with_env(&new_layout, "", Exit::Success).figure("function"), "2 of 4");
    project.shell(r#"[ -n "$(find target -type l -name 'libctxcov-*')" ]"#);
    project.shell(r#"[ -z "$(find target -type f -name 'libctxcov*')" ]"#);
}

#[test]
fn without_the_macros_crates_one_line_says_what_to_fetch() {
    let project = Project::library(HALF_TESTED);
    let cache = project.outside("cache");
    let home = project.outside("home");
    let outcome =
        project.run_with_env(&[("CTXCOV_CACHE_DIR", &cache), ("CARGO_HOME", &home)], "--offline", Exit::Error);
    let last = outcome.stderr.lines().last().unwrap();
    assert!(last.starts_with("error: ") && last.contains("cargo fetch --manifest-path"), "{last}");
}

#[test]
fn cargo_tests_own_flags_and_filter_are_taken() {
    let project = Project::library(HALF_TESTED);
    let quiet = project.run("--lib -q second");
    assert_eq!(quiet.tests(), ["second passed"]);
    assert_eq!(quiet.stderr, "");
    project.run("--lib -v").assert_says("cargo test --lib");
    project.run_expecting("--lib mutat", Exit::NoTests).assert_says("write `cargo ctxcov mutate`");
    project.run_expecting("mutate --jobs 1000000", Exit::Usage).assert_says("from 1 to 4096");
}

#[test]
fn few_open_files_are_enough() {
    let project = Project::fixture("child_processes");
    let unlimited = project.run("--test children");
    project.shell(&format!("ulimit -n 200 && '{TOOL}' --test children --jobs 100 --json ../limited.json"));
    assert_eq!(&project.read_json("../limited.json")["criteria"], unlimited.at("/criteria"));
}

#[test]
fn a_binary_that_is_not_built_or_not_ours_is_named() {
    let project = Project::library("");
    project.append("Cargo.toml", "[workspace]\nmembers = ['tool']\n");
    project.write("tool/Cargo.toml", manifest("tool"));
    project.write("tool/src/main.rs", "fn main() {}");
    let beside_tests = "std::env::current_exe().unwrap().parent().unwrap().with_file_name(\"tool\")";
    project.write(
        "tests/runs.rs",
        format!("#[test] fn runs() {{ std::process::Command::new({beside_tests}).status().unwrap(); }}"),
    );
    project.run_expecting("--workspace", Exit::TestsFailed).assert_says("such as an empty tool/tests/build.rs");
    project.write("tool/tests/build.rs", "");
    assert_eq!(project.run("--workspace").figure("function"), "1 of 1");

    project.write(
        "tests/runs.rs",
        "#[test] fn runs() { std::process::Command::new(\"target/debug/tool\").status().ok(); }",
    );
    project.run("--workspace").assert_says("tests/runs.rs:1: what a test runs from target/debug");
}

#[test]
fn a_test_near_the_end_of_its_stack_or_of_a_sockets_path_passes() {
    let project = Project::library(
        "pub fn depth(n: u32) -> u32 { if n == 0 { 0 } else { 1 + depth(n - 1) } }
         #[test] fn deep() { assert_eq!(depth(40_000), 40_000); }
         #[test] fn socket() {
             let folder = concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\");
             let path = folder.to_owned() + &\"s\".repeat(100 - ORIGINAL.len());
             std::os::unix::net::UnixListener::bind(&path).unwrap();
             std::fs::remove_file(path).unwrap();
         }",
    );
    project.append("src/lib.rs", &format!("#[cfg(test)] const ORIGINAL: &str = {:?};", project.root));
    project.shell("cargo test");
    project.run("");
    assert_eq!(project.run("mutate").statuses(1, "!="), "killed");
}
