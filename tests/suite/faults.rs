//! Whatever happens, the user's files are unchanged, no process is left, no wrong figure is shown, and the next run works.

use crate::project::{Project, eventually};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde_json::Value;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

/// All of a result that an undisturbed run would give again.
fn figures(mut json: Value) -> Value {
    json.as_object_mut().unwrap().remove("mutation");
    json
}

fn start(project: &Project, arguments: &str) -> Child {
    project.tool().args(arguments.split_whitespace()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

fn is_idle(project: &Project) -> bool {
    let listing = project.command("ps").args(["-A", "-ww", "-o", "args="]).output().unwrap().stdout;
    !String::from_utf8_lossy(&listing).contains(&project.beside(""))
}

/// `CTXCOV_KILLS` asks for more than three.
#[test]
fn after_a_signal_at_any_moment_the_next_run_gives_the_same() {
    let (project, mut chance) = (Project::fixture("kill_matrix"), Xoshiro256PlusPlus::seed_from_u64(1));
    let command = "analyze --exclude-function STEP";
    let expected = figures(project.run(command, 0).json);
    let timer = (project.run("clean", 0), Instant::now()).1;
    let (_, whole) = (project.run(command, 0), timer.elapsed());
    let (source, kills) =
        (project.read("src/lib.rs"), std::env::var("CTXCOV_KILLS").map_or(3, |kills| kills.parse().unwrap()));
    for signal in ["KILL", "TERM", "INT"].into_iter().cycle().take(kills) {
        project.run("clean", 0);
        let (mut tool, moment) = (start(&project, command), whole.mul_f64(chance.random()));
        std::thread::sleep(moment);
        project.shell(&format!("kill -{signal} {}", tool.id()));
        tool.wait().unwrap();
        assert!(eventually(|| is_idle(&project)));
        assert_eq!(
            (figures(project.run(command, 0).json), project.read("src/lib.rs")),
            (expected.clone(), source.clone()),
            "{signal} after {moment:?}"
        );
    }
}

#[test]
fn two_runs_at_once_take_turns() {
    let project = Project::fixture("two_members");
    let (mut other, own) = (start(&project, "--json ../other.json"), project.run("", 0));
    assert!(other.wait().unwrap().success());
    assert_eq!(serde_json::from_str::<Value>(&project.read("../other.json")).unwrap(), own.json);
}

#[test]
fn a_read_only_checkout_is_measured_with_its_target_folder_elsewhere() {
    let project = Project::fixture("kill_matrix");
    project.shell("cargo generate-lockfile && chmod -R a-w .");
    let outcome = project.run("analyze --tests --exclude-function STEP --target-dir ../elsewhere", 0);
    let has_no_target = !project.root.join("target").exists();
    project.shell("chmod -R u+w . ../elsewhere");
    assert!(has_no_target && outcome.figure("function") == Some((3, 3)));
}

/// A small file system needs a mount namespace. Where there is none to be had, only the full output is tried.
#[test]
fn a_full_disk_is_an_error_and_not_a_figure() {
    let project = Project::fixture("kill_matrix");
    let expected = project.run("--tests", 0).json;
    project.run("report --junit /dev/full", 1).says("cannot write /dev/full");
    if !project
        .command("unshare")
        .args(["-rm", "mount", "-t", "tmpfs", "none", "target"])
        .status()
        .is_ok_and(|status| status.success())
    {
        return eprintln!("no mount namespace");
    }
    let tool = format!("'{}' --tests --json ../result.json", env!("CARGO_BIN_EXE_cargo-ctxcov"));
    let script = format!(
        "mount -t tmpfs -o size=16k none target; for size in 64k 2m 6m 12m; do
            if {tool}; then break; else [ $? = 1 ] && [ ! -e ../result.json ] || exit 1; fi; mount -o remount,size=$size target
        done; mount -o remount,size=1g target; {tool}"
    );
    project.write("../script", script);
    assert!(project.shell("unshare -rm sh ../script").contains("No space left"));
    assert_eq!(serde_json::from_str::<Value>(&project.read("../result.json")).unwrap(), expected);
}

#[test]
fn damage_to_anything_that_the_tool_keeps_costs_only_time() {
    let project = Project::fixture("kill_matrix");
    let command = "analyze --exclude-function STEP";
    let expected = figures(project.run(command, 0).json);
    // cargo and rustc keep their own folders.
    let own = walkdir::WalkDir::new(project.root.join("target/ctxcov")).into_iter();
    let own = own
        .filter_entry(|entry| entry.file_name() != "cargo" && entry.file_name() != "incremental")
        .map(Result::unwrap);
    let copies = std::fs::read_dir(project.root.join("target/debug/deps")).unwrap().map(|entry| entry.unwrap().path());
    let copies = copies.filter(|path| path.file_name().unwrap().to_str().unwrap().starts_with("libctxcov"));
    for path in own.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()).chain(copies) {
        let content = std::fs::read(&path).unwrap();
        std::fs::write(path, content.iter().map(|byte| if *byte == b't' { b'7' } else { *byte }).collect::<Vec<_>>())
            .unwrap();
    }
    project.run("report", 1).says("run `cargo ctxcov` again");
    assert_eq!(figures(project.run(command, 0).json), expected);
}

#[test]
fn another_toolchain_or_a_damaged_cache_gets_a_new_macro() {
    let project = Project::fixture("own_allocator");
    let expected = project.run("--tests", 0).json;
    project.write(
        "../rustc",
        "#!/bin/sh\ncase \"$*\" in -vV) rustc -vV && echo 'another: yes';; *) exec rustc \"$@\";; esac\n",
    );
    project.shell("chmod +x ../rustc");
    project.write(".cargo/config.toml", format!("build.rustc = {:?}\n", project.beside("rustc")));
    let cache = project.beside("cache");
    let prepares = || {
        let output = project.tool().env("CTXCOV_CACHE_DIR", &cache).args(["--tests", "--json", "-"]).output().unwrap();
        assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap(), expected);
        String::from_utf8(output.stderr).unwrap().contains("Compiling")
    };
    assert_eq!([prepares(), prepares()], [true, false]);
    project.shell(
        "for runtime in ../cache/*/*/*.rlib; do echo damaged > $runtime; done; touch src/lib.rs; echo >> src/lib.rs",
    );
    assert!(prepares());
}

#[test]
fn an_edit_during_a_run_belongs_to_the_next() {
    let project = Project::fixture("own_allocator");
    let (started, go) = (project.beside("started"), project.beside("go"));
    let test = format!(
        "#[test] fn waits() {{ std::fs::write({started:?}, \"\").unwrap(); while !std::path::Path::new({go:?}).exists() {{}} assert!(one()); }}\n"
    );
    project.write("src/lib.rs", format!("pub fn one() -> bool {{ true }}\n{test}"));
    let mut tool = start(&project, "analyze --tests --json ../during.json");
    assert!(eventually(|| std::path::Path::new(&started).exists()));
    let edited = format!("pub fn two() {{}}\npub fn one() -> bool {{ 1 < 2 }}\n{test}");
    project.write("src/lib.rs", &edited);
    project.write("../go", "");
    assert!(tool.wait().unwrap().success());
    let during: Value = serde_json::from_str(&project.read("../during.json")).unwrap();
    assert_eq!((&during["criteria"]["function"]["total"], &during["mutants"][0]["line"]), (&1.into(), &1.into()));
    assert_eq!(
        (project.read("src/lib.rs"), project.run("analyze --tests", 0).figure("function")),
        (edited, Some((1, 2)))
    );
}

#[test]
fn tests_may_flood_their_output_or_close_their_descriptors() {
    let outcome = Project::fixture("rude_tests").run("--lib -- --skip daemon", 4);
    assert_eq!(outcome.tests(), ["closes passed", "floods passed", "floods_and_fails failed"]);
    assert_eq!(outcome.says("the last words").figure("function"), Some((2, 2)));
}

#[test]
fn a_daemon_ends_with_the_run() {
    let project = Project::fixture("rude_tests");
    project.run("--lib -- daemon", 0);
    assert!(eventually(|| is_idle(&project)));

    project.shell("rm ../daemon");
    let mut tool = start(&project, "--lib -- daemon --include-ignored --test-threads=1");
    assert!(eventually(|| std::path::Path::new(&project.beside("daemon")).exists()));
    std::thread::sleep(Duration::from_millis(100));
    tool.kill().and_then(|()| tool.wait()).unwrap();
    assert!(eventually(|| is_idle(&project)));
}
