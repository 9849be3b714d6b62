//! A crate in a temporary folder, and ways to run the tool and other programs in it.

use super::outcome::{Exit, Outcome};
use serde_json::Value;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

/// The path of the binary under test.
pub const TOOL: &str = env!("CARGO_BIN_EXE_cargo-ctxcov");
/// A shell command that commits what is staged, also where git has no user configured.
pub const GIT_COMMIT: &str = "git -c user.name=test -c user.email=test@example.org commit -qm start";

/// Variables in the developer's environment that would move a build or change its output.
const REMOVED_VARIABLES: &[&str] = &[
    "CARGO_TARGET_DIR",
    "CARGO_BUILD_BUILD_DIR",
    "CARGO_TERM_COLOR",
    "CLICOLOR_FORCE",
    "RUST_TEST_THREADS",
    "RUSTFLAGS",
];
const SUBCOMMANDS_WITHOUT_JSON: &[&str] = &["explain", "transitions", "clean", "minimize", "locate"];

/// The crate is one level down in the temporary folder, so a test may keep other files at `../name`.
pub struct Project {
    pub root: PathBuf,
    temp_dir: tempfile::TempDir,
}

/// The absolute path of a file or folder in ctxcov's own repository.
pub fn repository_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().join(path)
}

/// The name of each mutation operator, as `--list-operators` has it.
pub fn operator_names() -> Vec<String> {
    let listing = Command::new(TOOL).args(["mutate", "--list-operators"]).output().unwrap();
    let listing = String::from_utf8(listing.stdout).unwrap();
    let names: Vec<_> = listing.lines().filter_map(|line| line.split(' ').next()).map(str::to_owned).collect();
    assert!(names.len() > 20, "{listing}");
    names
}

/// The smallest `Cargo.toml` for a package.
pub fn manifest(name: &str) -> String {
    format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2021\"\n")
}

/// The content of each file, by its path from `root`, except what cargo and git write. Panics if there are no files.
fn files_in(root: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let is_generated =
        |entry: &walkdir::DirEntry| ["target", "Cargo.lock", ".git"].iter().any(|name| entry.file_name() == *name);
    let mut files = BTreeMap::new();
    for entry in walkdir::WalkDir::new(root).into_iter().filter_entry(|entry| !is_generated(entry)) {
        let entry = entry.unwrap();
        if entry.file_type().is_file() {
            let relative = entry.path().strip_prefix(root).unwrap();
            files.insert(relative.to_owned(), fs::read(entry.path()).unwrap());
        }
    }
    assert!(!files.is_empty(), "{} has no files", root.display());
    files
}

/// Reads a report and removes it, so that it cannot be mistaken for the next run's report.
fn take_file(path: &str) -> Option<String> {
    let text = fs::read_to_string(path).ok()?;
    fs::remove_file(path).unwrap();
    Some(text)
}

impl Project {
    /// A copy of a crate in `tests/fixtures/`.
    pub fn fixture(name: &str) -> Self {
        Self::copy_of(&repository_path("tests/fixtures").join(name))
    }

    /// A copy of a crate in `examples/`.
    pub fn example(name: &str) -> Self {
        Self::copy_of(&repository_path("examples").join(name))
    }

    /// A package named `subject`, with `source` as its `src/lib.rs`.
    pub fn library(source: &str) -> Self {
        let project = Self::empty();
        project.write("Cargo.toml", manifest("subject"));
        project.write("src/lib.rs", source);
        project
    }

    fn copy_of(folder: &Path) -> Self {
        let project = Self::empty();
        for (path, content) in files_in(folder) {
            project.write(path, content);
        }
        project
    }

    /// The root has a space and a letter beyond ASCII in its name, so that every test also tries quoting and encoding.
    fn empty() -> Self {
        let temp_dir = tempfile::tempdir().unwrap();
        let root = temp_dir.path().canonicalize().unwrap().join("my café");
        Self { root, temp_dir }
    }

    /// The absolute path of `../name`, which is outside the crate.
    pub fn outside(&self, name: &str) -> String {
        self.temp_dir.path().join(name).to_str().unwrap().to_owned()
    }

    pub(super) fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        files_in(&self.root)
    }

    pub fn exists(&self, path: &str) -> bool {
        self.root.join(path).exists()
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn read_json(&self, path: &str) -> Value {
        serde_json::from_str(&self.read(path)).unwrap()
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn append(&self, path: &str, text: &str) {
        self.write(path, self.read(path) + text);
    }

    /// Replaces each `old` in a file. Panics if there is none, so that a test cannot go on with the file unedited.
    #[track_caller]
    pub fn replace(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{old:?} is not in {path}");
        self.write(path, text.replace(old, new));
    }

    /// Gives a file a byte order mark and CRLF line ends, as some editors on Windows do.
    pub fn convert_to_windows_text(&self, path: &str) {
        self.write(path, format!("\u{feff}{}", self.read(path).replace('\n', "\r\n")));
    }

    /// Writes an executable shell script outside the crate, and returns its path.
    pub fn script(&self, name: &str, body: &str) -> String {
        let path = self.outside(name);
        // A shell writes the file. If this process had it open while another test forked, running it could fail with
        // "Text file busy".
        self.shell(&format!("cat > '{path}' <<'END'\n#!/bin/sh\n{body}\nEND\nchmod +x '{path}'"));
        path
    }

    /// Makes `folder`, which is `.` or `..`, a git repository with everything committed to `main`.
    pub fn commit_all(&self, folder: &str) {
        self.shell(&format!(
            "cd {folder} && echo target >> .gitignore && git init -qb main && git add . && {GIT_COMMIT}"
        ));
    }

    /// A command that runs in the crate's root. All tests share one cache, so that the macro is built once.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root);
        command.env("CTXCOV_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("ctxcov-cache"));
        command.env("RUST_BACKTRACE", "0");
        for name in REMOVED_VARIABLES {
            command.env_remove(name);
        }
        command
    }

    /// Runs a shell command that must succeed, and returns its standard error.
    #[track_caller]
    pub fn shell(&self, line: &str) -> String {
        let output = self.command("sh").args(["-c", line]).output().unwrap();
        assert!(output.status.success(), "{line}\n{output:?}");
        String::from_utf8(output.stderr).unwrap()
    }

    /// Asserts that a plain `cargo test` compiles the crate without a warning, and passes.
    #[track_caller]
    pub fn assert_cargo_test_is_clean(&self) {
        let stderr = self.shell("cargo test");
        assert!(stderr.contains("Compiling"), "{stderr}");
        assert!(!stderr.contains("warning"), "{stderr}");
    }

    /// Starts the tool with its output discarded, and does not wait for it.
    pub fn spawn(&self, arguments: &str) -> Child {
        let mut command = self.command(TOOL);
        command.args(arguments.split_whitespace()).stdout(Stdio::null()).stderr(Stdio::null());
        command.spawn().unwrap()
    }

    /// Runs the tool, which must succeed.
    #[track_caller]
    pub fn run(&self, arguments: &str) -> Outcome {
        self.run_expecting(arguments, Exit::Success)
    }

    #[track_caller]
    pub fn run_expecting(&self, arguments: &str, exit: Exit) -> Outcome {
        self.run_with_env(&[], arguments, exit)
    }

    /// Runs the tool, and asserts that it ends with `exit` and changes none of the crate's files.
    ///
    /// `arguments` are split at whitespace. `--json` and `--lcov` are added where the subcommand takes them.
    #[track_caller]
    pub fn run_with_env(&self, variables: &[(&str, &str)], arguments: &str, exit: Exit) -> Outcome {
        let json_path = self.outside("report.json");
        let lcov_path = self.outside("lcov.info");
        let (tool_arguments, harness_arguments) = arguments.split_once("-- ").unwrap_or((arguments, ""));

        let mut command = self.command(TOOL);
        command.envs(variables.iter().copied());
        command.args(tool_arguments.split_whitespace());
        if !SUBCOMMANDS_WITHOUT_JSON.iter().any(|name| tool_arguments.starts_with(name)) {
            command.args(["--json", &json_path]);
        }
        let is_coverage_run = tool_arguments.is_empty() || tool_arguments.starts_with("--");
        if is_coverage_run {
            command.args(["--lcov", &lcov_path]);
        }
        if !harness_arguments.is_empty() {
            command.arg("--").args(harness_arguments.split_whitespace());
        }

        let files_before = self.files();
        let output = command.output().unwrap();
        let stdout = String::from_utf8(output.stdout).unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(exit as i32), "{arguments}\n{stderr}\n{stdout}");
        assert!(files_before == self.files(), "the crate's files changed");

        let json = take_file(&json_path).map(|text| serde_json::from_str(&text).unwrap());
        Outcome { stdout, stderr, json, lcov: take_file(&lcov_path) }
    }
}
