//! Inputs for the unit tests of `build`, made without running cargo.

use super::arguments::Arguments;
use super::folders::Folders;
use super::wrapper::{Purpose, Roots, Settings, UnitReport};
use super::{Toolkit, Unit};
use crate::process::Launch;
use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::diagnostic::Diagnostic;
use cargo_metadata::{Artifact, Target};
use ctxcov_protocol::environment::Features;
use itertools::Itertools;
use serde_json::json;
use std::fs;
use std::time::{Duration, SystemTime};

/// The name, and also the id, of the workspace's one package.
pub const PACKAGE: &str = "subject";

/// A temporary folder with a workspace in it, at `project/`.
pub struct Sandbox {
    pub path: Utf8PathBuf,
    pub root: Utf8PathBuf,
    pub target: Utf8PathBuf,
    _removal: tempfile::TempDir,
}

impl Sandbox {
    pub fn new() -> Self {
        let removal = tempfile::tempdir().unwrap();
        let path = Utf8Path::from_path(removal.path()).unwrap().canonicalize_utf8().unwrap();
        Self { root: path.join("project"), target: path.join("project/target"), path, _removal: removal }
    }

    pub fn folders(&self) -> Folders<'_> {
        Folders { root: &self.root, target: &self.target, build: &self.target, own: self.target.join("ctxcov") }
    }

    /// Writes the file at `path` from the workspace's root, and returns its whole path.
    pub fn write(&self, path: impl AsRef<Utf8Path>, text: &str) -> Utf8PathBuf {
        let path = crate::files::normalised(&self.root.join(path));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    }
}

/// What lies below `folder`, marked as by `ls -F`: `folder/`, `link@`, `file`.
pub fn tree(folder: &Utf8Path) -> String {
    let describe = |entry: walkdir::DirEntry| {
        let path = entry.path().strip_prefix(folder).unwrap().display();
        match entry.file_type() {
            kind if kind.is_symlink() => format!("{path}@"),
            kind if kind.is_dir() => format!("{path}/"),
            _ => path.to_string(),
        }
    };
    let entries = walkdir::WalkDir::new(folder).min_depth(1).sort_by_file_name();
    entries.into_iter().map(Result::unwrap).map(describe).join(" ")
}

/// The words of `line`.
pub fn arguments(line: &str) -> Arguments {
    line.split_whitespace().map(str::to_owned).collect()
}

/// For a workspace at `/project` with a library, a build script and an integration test.
pub fn settings(purpose: Purpose) -> Settings {
    let paths = |names: &[&str]| names.iter().map(|name| Utf8Path::new("/project").join(name)).collect();
    Settings {
        purpose,
        workspace_root: "/project".into(),
        folder: "/own".into(),
        overlay_root: "/own/overlay".into(),
        scratch_root: None,
        temporary_folder: "/temporary".into(),
        roots: Roots {
            products: paths(&["src/lib.rs"]),
            build_scripts: paths(&["build.rs"]),
            all: paths(&["src/lib.rs", "build.rs", "tests/api.rs"]),
        },
        toolkit: Toolkit {
            macros: "/kit/macros.so".into(),
            runtimes: [(String::new(), "/kit/host.rlib".into()), ("wasm".to_owned(), "/kit/wasm.rlib".into())].into(),
            harnesses: [(String::new(), "/kit/harness.rlib".into())].into(),
            has_const_probes: true,
            hunt_libraries: Default::default(),
        },
        features: Features::default(),
        extra_cfgs: Vec::new(),
        crates_naming_test: Default::default(),
        stops_endless_constants: false,
        line_tables: super::LineTables::Stripped,
        outer_wrapper: None,
        inner_wrapper: None,
    }
}

/// The report on a crate that was compiled with these `cfg` options.
pub fn report(options: &[&str]) -> UnitReport {
    UnitReport {
        options: options.iter().map(|option| option.to_string()).collect(),
        target: None,
        has_libtest: options.contains(&"test"),
        has_overlay: true,
        manifest: String::new(),
        expansions: Vec::new(),
        inputs: Vec::new(),
        outputs: Vec::new(),
        expanded: None,
        impossible: Default::default(),
        started_at: SystemTime::UNIX_EPOCH,
        time: Duration::ZERO,
        peak_memory: 0,
    }
}

/// `kind` is `lib`, `bin`, `test` or the like.
pub fn target(kind: &str, name: &str) -> Target {
    let source = format!("/project/{name}.rs");
    serde_json::from_value(json!({ "name": name, "kind": [kind], "src_path": source })).unwrap()
}

pub fn unit(target: &Target, options: &[&str]) -> Unit {
    Unit { package: PACKAGE.to_owned(), target: target.clone(), report: report(options) }
}

/// The artifact for an ordinary program.
pub fn program(target: &Target, path: &str) -> Artifact {
    let artifact = json!({
        "package_id": PACKAGE,
        "target": target,
        "profile": { "opt_level": "0", "debug_assertions": true, "overflow_checks": true, "test": false },
        "features": [],
        "filenames": [path],
        "executable": path,
        "fresh": false,
    });
    serde_json::from_value(artifact).unwrap()
}

/// The artifact for a test binary.
pub fn test_program(target: &Target, path: &str) -> Artifact {
    let mut artifact = program(target, path);
    artifact.profile.test = true;
    artifact
}

/// A message of rustc's with no code and no span.
pub fn diagnostic(level: &str, message: &str) -> Diagnostic {
    let rendered = format!("{level}: {message}\n");
    let fields = json!({ "message": message, "level": level, "spans": [], "children": [], "rendered": rendered });
    serde_json::from_value(fields).unwrap()
}

/// `line` is a program and its arguments.
pub fn launch(line: &str) -> Launch {
    let mut words = line.split_whitespace();
    Launch {
        program: words.next().unwrap().into(),
        arguments: words.map(Into::into).collect(),
        folder: "/project".into(),
        environment: [("CARGO_PKG_NAME".into(), PACKAGE.into())].into(),
    }
}
