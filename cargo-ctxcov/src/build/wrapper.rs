//! Stands in for rustc on the workspace's crates, and compiles the overlay in their place.

use super::arguments::Arguments;
use super::overlay::twin;
use super::{Toolkit, expansion, leftovers};
use crate::files;
use crate::process::{Role, os};
use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

const SETTINGS_FILE: &str = "wrapper.json";
/// An option for builds in which a patch may make a constant loop for ever.
pub const STOP_ENDLESS_CONSTANTS: &str = "stop-endless-constants";
const REPORT_PREFIX: &str = "ctxcov-unit ";

/// What the subcommand tells the wrapper, in a file beside its link.
#[derive(Serialize, Deserialize)]
pub struct Settings {
    pub workspace_root: Utf8PathBuf,
    /// The builder's own.
    pub folder: Utf8PathBuf,
    pub overlay_root: Utf8PathBuf,
    /// Is compiled in as the workspace's root, where tests run in a copy.
    pub stand_in_root: Option<Utf8PathBuf>,
    pub toolkit: Toolkit,
    /// The macro's options.
    pub weaving: String,
    /// The user's own workspace wrapper.
    pub inner_wrapper: Option<PathBuf>,
}

/// What the wrapper tells the subcommand about one crate.
///
/// It travels as a compiler message, which cargo keeps and repeats for as long as the crate is fresh.
#[derive(Default, Serialize, Deserialize)]
pub struct UnitReport {
    /// As `rustc --print cfg` writes them.
    pub options: BTreeSet<String>,
    pub target: Option<String>,
    pub has_libtest: bool,
    /// What the macro wrote.
    pub manifest: String,
    /// The files that rustc read, by the user's paths.
    pub inputs: Vec<Utf8PathBuf>,
    /// By impl id, the methods of the impls that only expansion shows in full.
    pub expanded_impls: BTreeMap<u64, Vec<String>>,
}

impl Settings {
    pub fn write(&self) -> Result<()> {
        files::write_if_changed(&self.folder.join(SETTINGS_FILE), &serde_json::to_vec(self)?)
    }

    /// The arguments that let a crate expand woven code.
    pub fn externs(&self, target: Option<&str>) -> Result<[String; 2]> {
        Ok([
            format!("--extern=__ctxcov={}", self.toolkit.macros),
            format!("--extern=__ctxcov_runtime={}", self.toolkit.runtime(target)?),
        ])
    }

    /// The variables that turn the macro on.
    pub fn variables(&self, options: &BTreeSet<String>) -> [(&'static str, String); 2] {
        [("CTXCOV_WEAVE", self.weaving.clone()), ("CTXCOV_CFG", itertools::join(options, "\n"))]
    }
}

impl UnitReport {
    pub fn parse(message: &str) -> Option<Result<Self>> {
        Some(
            serde_json::from_str(message.strip_prefix(REPORT_PREFIX)?)
                .context("what cargo kept of an earlier build is damaged; run `cargo ctxcov clean`"),
        )
    }

    pub fn is_for_tests(&self) -> bool {
        self.options.contains("test")
    }

    fn send(&self) -> Result<()> {
        let message = format!("{REPORT_PREFIX}{}", serde_json::to_string(self)?);
        let diagnostic = serde_json::json!({
            "$message_type": "diagnostic", "message": message, "code": null, "level": "note", "spans": [], "children": [], "rendered": "",
        });
        Ok(std::io::Write::write_all(&mut std::io::stderr(), format!("{diagnostic}\n").as_bytes())?)
    }
}

pub fn main() -> Result<ExitCode> {
    let link = Role::link_of_this_process();
    let settings: Settings = serde_json::from_slice(&fs::read(link.with_file_name(SETTINGS_FILE))?)?;
    let mut given = std::env::args_os().skip(1);
    let compiler: Vec<_> = settings.inner_wrapper.iter().map(Into::into).chain(given.next()).collect();
    let rustc = || {
        let mut command = Command::new(compiler.first().cloned().unwrap_or_default());
        command.args(compiler.iter().skip(1));
        command
    };
    let mut arguments = Arguments(Vec::new());
    for argument in given {
        let argument = argument.into_string().ok().context("an argument for rustc is not UTF-8")?;
        match argument.strip_prefix('@') {
            Some(file) => arguments.0.extend(fs::read_to_string(file)?.lines().map(str::to_owned)),
            None => arguments.0.push(argument),
        }
    }

    if let Some((folder, suffix)) = arguments.values("--out-dir").next().zip(arguments.file_suffix()) {
        leftovers::note(&settings.folder, folder.into(), suffix)?;
    }
    if arguments.values("-C").any(|option| option.starts_with("incremental=")) {
        arguments.remove("-C", "incremental=");
        arguments.0.push(format!("-Cincremental={}", settings.folder.join("incremental")));
    }

    // The rest are build scripts, and questions that cargo or a build script asks of the compiler.
    let is_target = arguments.values("--json").next().is_some()
        && !arguments.values("--crate-name").any(|name| name.starts_with("build_script_"));
    let root = arguments.root().filter(|_| is_target);
    let root = root.map(|index| {
        (index, twin(&settings.overlay_root, &files::normalised(&settings.workspace_root.join(&arguments.0[index]))))
    });
    let Some((index, twin_of_root)) = root.filter(|(_, twin)| twin.exists()) else {
        return Err(os::become_program(rustc().args(arguments.0)).into());
    };
    arguments.0[index] = twin_of_root.into();
    compile(&settings, arguments, &rustc)
}

fn compile(settings: &Settings, mut arguments: Arguments, rustc: &dyn Fn() -> Command) -> Result<ExitCode> {
    let target = arguments.values("--target").next().map(str::to_owned);
    adapt(settings, &mut arguments, target.as_deref())?;
    let options = options(settings, &arguments, rustc())?;
    let weaving_rustc = || {
        let mut command = rustc();
        command.envs(settings.variables(&options));
        // Probes and switches nest code more deeply, and rustc parses by recursion.
        command.env(
            "RUST_MIN_STACK",
            std::env::var_os("RUST_MIN_STACK").unwrap_or_else(|| (256_u32 << 20).to_string().into()),
        );
        for name in ["CARGO_MANIFEST_DIR", "CARGO_MANIFEST_PATH"] {
            let moved = |root: &Utf8PathBuf| {
                Some(
                    root.join(Utf8Path::new(&std::env::var(name).ok()?).strip_prefix(&settings.workspace_root).ok()?)
                        .components()
                        .collect::<Utf8PathBuf>(),
                )
            };
            command.envs(settings.stand_in_root.as_ref().and_then(moved).map(|path| (name, path)));
        }
        command
    };

    let manifest = os::SharedFile::new()?;
    let mut command = weaving_rustc();
    command.args(&arguments.0).env("CTXCOV_MANIFEST", &manifest.path);
    let status = if settings.weaving.contains(STOP_ENDLESS_CONSTANTS) {
        until_a_constant_loops(command)
    } else {
        command.status().map(Some)
    };
    let Some(status) = status.context("cannot start rustc")? else { return Ok(ExitCode::FAILURE) };
    if !status.success() {
        ensure!(status.code().is_some(), "rustc ended with {status}");
        return Ok(ExitCode::FAILURE);
    }
    let manifest = fs::read_to_string(&manifest.path)?;
    let report = UnitReport {
        expanded_impls: if manifest.contains(r#""calls_macros":true"#) {
            expansion::impl_methods(weaving_rustc(), arguments.clone())
        } else {
            BTreeMap::new()
        },
        inputs: inputs(settings, &arguments)?,
        has_libtest: arguments.0.iter().any(|argument| argument == "--test"),
        manifest,
        options,
        target,
    };
    report.send()?;
    Ok(ExitCode::SUCCESS)
}

/// The crate's `cfg` options. Most crates of a build share them, and asking takes as long as a small one does to compile.
fn options(settings: &Settings, arguments: &Arguments, mut rustc: Command) -> Result<BTreeSet<String>> {
    let is_per_crate =
        |option: &&str| ["metadata=", "extra-filename=", "incremental="].iter().any(|name| option.starts_with(name));
    let deciding = ["--cfg", "--target", "--crate-type", "-C", "-Z"]
        .map(|flag| arguments.values(flag).filter(|value| !is_per_crate(value)).collect::<Vec<_>>());
    let switches = ["--test", "-O"].map(|switch| arguments.0.iter().any(|argument| argument == switch));
    let path = settings.folder.join(format!("cfg/{:016x}", files::fingerprint((deciding, switches))));
    if let Some(known) = files::recall(&path) {
        return Ok(known);
    }
    let output = rustc.args(&arguments.0).arg("--print=cfg").output().context("cannot start rustc")?;
    let options = String::from_utf8_lossy(&output.stdout).lines().map(str::to_owned).collect();
    if output.status.success() {
        files::note(&path, &options)?;
    }
    Ok(options)
}

/// With lints capped, the one that stops such a loop can only warn. Gives nothing if it did.
fn until_a_constant_loops(mut rustc: Command) -> std::io::Result<Option<std::process::ExitStatus>> {
    const LINT: &str = "long_running_const_eval";
    let mut child = rustc.args(["--force-warn", LINT]).stderr(std::process::Stdio::piped()).spawn()?;
    for line in child.stderr.take().into_iter().flat_map(crate::process::lines) {
        if line.contains(&format!(r#""code":"{LINT}""#)) {
            eprintln!("{}", line.replacen(r#""level":"warning""#, r#""level":"error""#, 1));
            return child.kill().and_then(|()| child.wait()).map(|_| None);
        }
        eprintln!("{line}");
    }
    child.wait().map(Some)
}

fn adapt(settings: &Settings, arguments: &mut Arguments, target: Option<&str>) -> Result<()> {
    // Crates that no wrapper reaches find these among their dependencies' dependencies.
    for folder in arguments.values("-L").filter_map(|path| path.strip_prefix("dependency=")).map(Utf8Path::new) {
        for library in [settings.toolkit.macros.as_path(), settings.toolkit.runtime(target)?] {
            let name = library.file_name().unwrap_or_default();
            leftovers::note(&settings.folder, folder, name)?;
            files::copy_if_changed(library, &folder.join(name))?;
        }
    }
    // Debug information takes long to make and to link, and nothing here reads it.
    arguments.remove("-C", "debuginfo=");
    if !arguments.values("-C").any(|option| option.starts_with("strip=")) {
        arguments.0.push("-Cstrip=debuginfo".to_owned());
    }
    arguments.remove("--cap-lints", "");
    let uses_our_name = arguments.values("--extern").any(|library| library.starts_with("ctxcov="));
    let is_the_macro = std::env::var("CARGO_PKG_NAME").is_ok_and(|package| package == "ctxcov-macros");
    if !(is_the_macro && uses_our_name) {
        arguments.remove("--extern", "ctxcov=");
        arguments.0.push(format!("--extern=ctxcov={}", settings.toolkit.macros));
    }
    arguments.0.extend(settings.externs(target)?);
    arguments.0.extend([
        "--cfg=ctxcov".to_owned(),
        "--cap-lints=allow".to_owned(),
        // These keep `file!()` and panic locations as they were. The last one that matches wins.
        format!("--remap-path-prefix={}=/", settings.overlay_root),
        format!("--remap-path-prefix={}=", twin(&settings.overlay_root, &settings.workspace_root)),
    ]);
    Ok(())
}

fn inputs(settings: &Settings, arguments: &Arguments) -> Result<Vec<Utf8PathBuf>> {
    let first = |flag| arguments.values(flag).next().unwrap_or_default();
    let suffix = arguments.file_suffix().unwrap_or_default();
    let path = Utf8Path::new(first("--out-dir")).join(format!("{}{suffix}.d", first("--crate-name")));
    let rules = fs::read_to_string(&path).with_context(|| format!("cannot read {path}"))?;
    let paths =
        rules.lines().filter_map(|line| line.strip_suffix(':')).map(|path| Utf8PathBuf::from(path.replace("\\ ", " ")));
    let original = |path: Utf8PathBuf| match path.strip_prefix(&settings.overlay_root) {
        Ok(inside) => Utf8Path::new("/").join(inside),
        Err(_) => settings.workspace_root.join(path),
    };
    Ok(paths.map(|path| files::normalised(&original(path))).collect())
}
