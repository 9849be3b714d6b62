//! A scratch copy of a crate, and what the tool made of it.

use serde_json::Value;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Project {
    pub root: PathBuf,
    scratch: tempfile::TempDir,
}

pub struct Outcome {
    pub exit: i32,
    pub stdout: String,
    pub stderr: String,
    pub json: Value,
    lcov: String,
}

/// All files but those that cargo and git write, by their paths from `root`.
fn files_in(root: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = walkdir::WalkDir::new(root)
        .into_iter()
        .filter_entry(|entry| !["target", "Cargo.lock", ".git"].iter().any(|name| entry.file_name() == *name));
    let files = entries.map(Result::unwrap).filter(|entry| entry.file_type().is_file());
    files.map(|file| (file.path().strip_prefix(root).unwrap().to_owned(), fs::read(file.path()).unwrap())).collect()
}

pub fn manifest(name: &str) -> String {
    format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2021\"\n")
}

impl Project {
    pub fn fixture(name: &str) -> Self {
        Self::copy_of(&format!("fixtures/{name}"))
    }

    /// Its path has a space and a letter beyond ASCII.
    fn empty() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        Self { root: scratch.path().canonicalize().unwrap().join("my café"), scratch }
    }

    /// A package named `subject`, with this as its `src/lib.rs`.
    pub fn library(source: &str) -> Self {
        let project = Self::empty();
        project.write("Cargo.toml", manifest("subject"));
        project.write("src/lib.rs", source);
        project
    }

    /// `path` is from this package's folder.
    pub fn copy_of(path: &str) -> Self {
        let project = Self::empty();
        for (path, content) in files_in(&Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("tests").join(path)) {
            project.write(path, content);
        }
        project
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn append(&self, path: &str, text: &str) {
        self.write(path, self.read(path) + text);
    }

    /// Writes a shell script, and gives its path.
    pub fn script(&self, name: &str, body: &str) -> String {
        let path = self.beside(name);
        self.shell(&format!("cat > '{path}' <<'END'\n#!/bin/sh\n{body}\nEND\nchmod +x '{path}'"));
        path
    }

    /// Makes a repository of `folder`, which is the project's root or lies above it, with all in it committed to `main`.
    pub fn commit_all(&self, folder: &str) {
        let commit = "git -c user.name=test -c user.email=test@example.org commit -qm start";
        self.shell(&format!("cd {folder} && echo target >> .gitignore && git init -qb main && git add . && {commit}"));
    }

    /// A path outside the project.
    pub fn beside(&self, name: &str) -> String {
        self.scratch.path().join(name).to_str().unwrap().to_owned()
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.root)
            .env("CTXCOV_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("ctxcov-cache"));
        for name in [
            "CARGO_TARGET_DIR",
            "CARGO_BUILD_BUILD_DIR",
            "CARGO_TERM_COLOR",
            "CLICOLOR_FORCE",
            "RUST_TEST_THREADS",
            "RUSTFLAGS",
        ] {
            command.env_remove(name);
        }
        command.env("RUST_BACKTRACE", "0");
        command
    }

    pub fn tool(&self) -> Command {
        self.command(env!("CARGO_BIN_EXE_cargo-ctxcov"))
    }

    /// Runs a program that must succeed, and gives its standard error.
    pub fn shell(&self, line: &str) -> String {
        let output = self.command("sh").args(["-c", line]).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    }

    /// Runs the tool with arguments that are apart by spaces. It must end with `exit`, and leave the crate's files alone.
    pub fn run(&self, arguments: &str, exit: i32) -> Outcome {
        self.run_with(&[], arguments, exit)
    }

    /// The same, with some variables set.
    pub fn run_with(&self, variables: &[(&str, &str)], arguments: &str, exit: i32) -> Outcome {
        let (json, lcov) = (self.beside("report.json"), self.beside("lcov.info"));
        let (own, harness) = arguments.split_once("-- ").unwrap_or((arguments, ""));
        let mut command = self.tool();
        command.args(own.split_whitespace()).envs(variables.iter().copied());
        if !["explain", "clean", "minimize", "locate"].iter().any(|name| own.starts_with(name)) {
            command.args(["--json", &json]);
        }
        if own.is_empty() || own.starts_with("--") {
            command.args(["--lcov", &lcov]);
        }
        command.args((!harness.is_empty()).then_some("--")).args(harness.split_whitespace());

        let before = files_in(&self.root);
        let output = command.output().unwrap();
        let take =
            |path: &str| fs::read_to_string(path).inspect(|_| fs::remove_file(path).unwrap()).unwrap_or_default();
        let outcome = Outcome {
            exit: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
            json: serde_json::from_str(&take(&json)).unwrap_or_default(),
            lcov: take(&lcov),
        };
        assert_eq!(outcome.exit, exit, "{}\n{}", outcome.stderr, outcome.stdout);
        assert!(before == files_in(&self.root), "the crate's files changed");
        outcome
    }

    /// Runs the tool, and holds LCOV to the comments `// ran`, `// missed` and `// no goal` at the ends of lines.
    pub fn check_lines(&self, arguments: &str) -> Outcome {
        let outcome = self.run(arguments, 0);
        let mut marks = 0;
        for (path, content) in files_in(&self.root) {
            let record = outcome
                .lcov
                .split("end_of_record\n")
                .find(|record| record.starts_with(&format!("SF:{}\n", path.display())));
            for (number, line) in (1..).zip(String::from_utf8_lossy(&content).lines()) {
                let Some(expected) =
                    ["// ran", "// missed", "// no goal"].into_iter().find(|mark| line.ends_with(mark))
                else {
                    continue;
                };
                let found = match record
                    .and_then(|record| record.lines().find_map(|line| line.strip_prefix(&format!("DA:{number},"))))
                {
                    None => "// no goal",
                    Some("0") => "// missed",
                    Some(_) => "// ran",
                };
                assert_eq!(found, expected, "{}:{number}\n{}", path.display(), outcome.stdout);
                marks += 1;
            }
        }
        assert!(marks > 0);
        outcome
    }
}

impl Outcome {
    pub fn figure(&self, criterion: &str) -> Option<(u64, u64)> {
        let figure = &self.json["criteria"][criterion];
        figure["covered"].as_u64().zip(figure["total"].as_u64())
    }

    fn listed(&self, key: &str, describe: impl Fn(&Value) -> Option<String>) -> Vec<String> {
        self.json[key].as_array().unwrap().iter().filter_map(describe).collect()
    }

    /// Each as `function [context]`, or for a plain criterion as `function kind`.
    pub fn gaps(&self, criterion: &str) -> Vec<String> {
        self.listed("gaps", |gap| {
            let detail =
                gap["context"].as_str().map_or(gap["kind"].as_str()?.to_owned(), |context| format!("[{context}]"));
            (gap["criterion"] == criterion).then_some(format!("{} {detail}", gap["function"].as_str()?))
        })
    }

    /// Each as `name outcome`, and its remark if it has one.
    pub fn tests(&self) -> Vec<String> {
        self.listed("tests", |test| {
            Some(
                ["name", "outcome", "remark"].iter().filter_map(|key| test[key].as_str()).collect::<Vec<_>>().join(" "),
            )
        })
    }

    /// Each as `function: original to replacement: status`.
    pub fn mutants(&self) -> Vec<String> {
        self.listed("mutants", |mutant| {
            let [function, original, replacement, status] =
                ["function", "original", "replacement", "status"].map(|key| mutant[key].as_str().unwrap());
            Some(format!("{function}: {original} to {replacement}: {status}"))
        })
    }

    /// The statuses of the mutants on a line that have this replacement. There must be some.
    #[track_caller]
    pub fn statuses(&self, line: u64, replacement: &str) -> String {
        let statuses = self.listed("mutants", |mutant| {
            (mutant["line"] == line && mutant["replacement"] == replacement)
                .then(|| mutant["status"].as_str().unwrap().to_owned())
        });
        assert!(!statuses.is_empty(), "{:#?}", self.mutants());
        statuses.into_iter().collect::<std::collections::BTreeSet<_>>().into_iter().collect::<Vec<_>>().join(" ")
    }

    /// `key` is `unmeasured` or `partly_measured`.
    pub fn notes(&self, key: &str) -> Vec<String> {
        self.listed(key, |note| {
            Some(format!("{}:{}: {}", note["file"].as_str()?, note["line"], note["reason"].as_str()?))
        })
    }

    #[track_caller]
    pub fn says(&self, words: &str) -> &Self {
        assert!(
            self.stdout.contains(words) || self.stderr.contains(words),
            "{words:?} is not in:\n{}\n{}",
            self.stderr,
            self.stdout
        );
        self
    }
}

/// Waits for something that another process does. The limit is only against waiting for ever.
pub fn eventually(holds: impl Fn() -> bool) -> bool {
    (0..6000).any(|_| holds() || (std::thread::sleep(std::time::Duration::from_millis(50)), false).1)
}
