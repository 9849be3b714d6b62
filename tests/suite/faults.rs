//! Signals, full disks, damaged files and misbehaving tests.
//!
//! Whatever happens, the user's files are unchanged, no process is left, no wrong figure is shown, and the next run
//! works.

use crate::common::{COMPILING, Exit, Outcome, Project, TOOL, send_signal, wait_until};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// A command that goes through every stage on the fixture `kill_matrix`. It leaves out the constant `STEP`, since each
/// of that constant's mutants costs a build.
const ANALYZE: &str = "analyze --exclude-function STEP";

/// The JSON report without `mutation`, whose times and count of reused verdicts differ between runs.
fn repeatable_json(outcome: &Outcome) -> Value {
    let mut json = outcome.json().clone();
    json.as_object_mut().unwrap().remove("mutation").unwrap();
    json
}

/// Whether any process has the project's temporary folder in its command line.
fn has_processes(project: &Project) -> bool {
    let output = project.command("ps").args(["-A", "-ww", "-o", "args="]).output().unwrap();
    assert!(output.status.success() && !output.stdout.is_empty(), "{output:?}");
    String::from_utf8_lossy(&output.stdout).contains(&project.outside(""))
}

#[track_caller]
fn wait_until_no_process_is_left(project: &Project) {
    wait_until("no process is left", || !has_processes(project));
}

/// Sends three signals, or as many as `CTXCOV_KILLS` says.
#[test]
fn after_a_signal_at_any_moment_the_next_run_gives_the_same() {
    let signal_count = std::env::var("CTXCOV_KILLS").map_or(3, |count| count.parse().unwrap());
    assert!(signal_count > 0);
    let project = Project::fixture("kill_matrix");
    let expected = repeatable_json(&project.run(ANALYZE));
    let source = project.read("src/lib.rs");

    // The second run is the one to time, since the first may also have built the macro.
    project.run("clean");
    let start = Instant::now();
    project.run(ANALYZE);
    let run_time = start.elapsed();

    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for signal in ["KILL", "TERM", "INT"].into_iter().cycle().take(signal_count) {
        project.run("clean");
        let delay = run_time.mul_f64(rng.random());
        let mut tool = project.spawn(ANALYZE);
        std::thread::sleep(delay);
        send_signal(&tool, signal);
        tool.wait().unwrap();
        wait_until_no_process_is_left(&project);
        assert_eq!(repeatable_json(&project.run(ANALYZE)), expected, "{signal} after {delay:?}");
        assert_eq!(project.read("src/lib.rs"), source, "{signal} after {delay:?}");
    }
}

#[test]
fn two_runs_at_once_take_turns() {
    let project = Project::fixture("two_members");
    let mut background = project.spawn("--json ../background.json");
    let foreground = project.run("");
    assert!(background.wait().unwrap().success());
    assert_eq!(&project.read_json("../background.json"), foreground.json());
}

#[test]
fn a_read_only_checkout_is_measured_with_its_target_folder_elsewhere() {
    let project = Project::fixture("kill_matrix");
    project.shell("cargo generate-lockfile && chmod -R a-w .");
    let outcome = project.run("analyze --tests --exclude-function STEP --target-dir ../elsewhere");
    // Make the files writable again, so that the temporary folder can be removed.
    project.shell("chmod -R u+w . ../elsewhere");
    assert!(!project.exists("target"));
    assert_eq!(outcome.figure("function"), "3 of 3");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs /dev/full")]
fn a_report_that_cannot_be_written_is_an_error() {
    let project = Project::fixture("kill_matrix");
    project.run("--tests");
    project.run_expecting("report --junit /dev/full", Exit::Error).assert_says("cannot write /dev/full");
}

#[test]
#[ignore = "mounts a small tmpfs with `unshare -rm`, which needs Linux with user namespaces allowed"]
fn a_full_disk_is_an_error_and_not_a_figure() {
    let project = Project::fixture("kill_matrix");
    let expected = project.run("--tests");

    // `target` grows in steps, so that space runs out at different stages. A run that fails must exit with 1 and write
    // no report. The last run has room, and must cope with whatever the failed runs left behind.
    let script = format!(
        "set -e
         measure() {{ '{TOOL}' --tests --json ../result.json; }}
         mount -t tmpfs -o size=16k none target
         for size in 16k 64k 2m 6m; do
             mount -o remount,size=$size target
             measure && break || status=$?
             [ $status = 1 ]
             [ ! -e ../result.json ]
         done
         mount -o remount,size=1g target
         measure"
    );
    project.write("../fill-disk.sh", script);
    let stderr = project.shell("unshare -rm sh ../fill-disk.sh");
    assert!(stderr.contains("No space left"), "{stderr}");
    assert_eq!(&project.read_json("../result.json"), expected.json());
}

/// The files below `target/ctxcov`, except those in the folders that cargo and rustc manage.
fn files_kept_by_the_tool(project: &Project) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(project.root.join("target/ctxcov")).into_iter();
    let entries = entries.filter_entry(|entry| entry.file_name() != "cargo" && entry.file_name() != "incremental");
    let files = entries.map(Result::unwrap).filter(|entry| entry.file_type().is_file());
    files.map(walkdir::DirEntry::into_path).collect()
}

/// Turns each `t` into `7`, which keeps the file's size.
fn damage(path: &Path) {
    let content = std::fs::read(path).unwrap();
    let damaged: Vec<_> = content.into_iter().map(|byte| if byte == b't' { b'7' } else { byte }).collect();
    std::fs::write(path, damaged).unwrap();
}

/// Does not damage the macro and the runtime, whose cache is shared with other tests. The next test covers them.
#[test]
fn damage_to_anything_that_the_tool_keeps_costs_only_time() {
    let project = Project::fixture("kill_matrix");
    let expected = repeatable_json(&project.run(ANALYZE));
    let files = files_kept_by_the_tool(&project);
    assert!(!files.is_empty());
    for file in &files {
        damage(file);
    }
    project.run_expecting("report", Exit::Error).assert_says("run `cargo ctxcov` again");
    assert_eq!(repeatable_json(&project.run(ANALYZE)), expected);
}

#[test]
fn another_toolchain_or_a_damaged_cache_gets_a_new_macro() {
    let project = Project::fixture("own_allocator");
    let expected = project.run("--tests");

    // A script that runs the usual rustc, but adds a line to its version so that it looks like another toolchain.
    let rustc =
        project.script("rustc", r#"case "$*" in -vV) rustc -vV && echo 'another: yes';; *) exec rustc "$@";; esac"#);
    project.write(".cargo/config.toml", format!("build.rustc = {rustc:?}\n"));
    let cache = project.outside("cache");
    let measure = || {
        let outcome = project.run_with_env(&[("CTXCOV_CACHE_DIR", &cache)], "--tests", Exit::Success);
        assert_eq!(outcome.json(), expected.json());
        outcome
    };
    measure().assert_says("Prepared").assert_says(COMPILING);
    measure().assert_stderr_lacks(COMPILING);

    project.shell(
        "for library in $(find ../cache/*/*/libctxcov* -name '*.rlib' -o -name '*.so' -o -name '*.dylib'); do
             echo damaged > $library
         done",
    );
    project.append("src/lib.rs", "\n");
    measure().assert_says("Prepared");
}

#[test]
fn an_edit_during_a_run_belongs_to_the_next() {
    let project = Project::library("pub fn one() -> bool { true }\n");
    let started = project.outside("started");
    let resume = project.outside("resume");
    let test = format!(
        r#"#[test] fn waits() {{
               std::fs::write({started:?}, "").unwrap();
               while !std::path::Path::new({resume:?}).exists() {{}}
               assert!(one());
           }}"#
    );
    project.append("src/lib.rs", &test);

    let mut tool = project.spawn("analyze --tests --json ../during.json");
    wait_until("the test runs", || project.exists(&started));
    let edited = format!("pub fn two() {{}}\npub fn one() -> bool {{ 1 < 2 }}\n{test}");
    project.write("src/lib.rs", &edited);
    project.write(&resume, "");
    assert!(tool.wait().unwrap().success());

    let during = project.read_json("../during.json");
    assert_eq!(during["criteria"]["function"]["total"], 1);
    assert_eq!(during["mutants"][0]["line"], 1);
    assert_eq!(project.read("src/lib.rs"), edited);
    assert_eq!(project.run("analyze --tests").figure("function"), "1 of 2");
}

#[test]
fn tests_may_flood_their_output_or_close_their_descriptors() {
    let outcome = Project::fixture("rude_tests").run_expecting("--lib -- --skip daemon", Exit::TestsFailed);
    assert_eq!(outcome.tests(), ["closes passed", "floods passed", "floods_and_fails failed"]);
    outcome.assert_says("the last words");
    assert_eq!(outcome.figure("function"), "2 of 2");
}

#[test]
fn a_daemon_ends_with_the_run() {
    let project = Project::fixture("rude_tests");
    project.run("--lib -- daemon");
    wait_until_no_process_is_left(&project);

    // The test `daemon` writes this file once it has started its daemons. `daemon_then_waits` keeps the run going.
    project.shell("rm ../daemon");
    let mut tool = project.spawn("--lib -- daemon --include-ignored --test-threads=1");
    wait_until("the daemons have started", || project.exists("../daemon"));
    std::thread::sleep(Duration::from_millis(100));
    wait_until("`ps` shows a process of the run", || has_processes(&project));
    tool.kill().unwrap();
    tool.wait().unwrap();
    wait_until_no_process_is_left(&project);
}
