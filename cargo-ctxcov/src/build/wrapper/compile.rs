//! Compiles one crate of the overlay, and reports on it.

use super::{Compiler, Purpose, Settings, UnitReport, artifact_digest};
use crate::build::arguments::Arguments;
use crate::build::expansion::ExpandedCrate;
use crate::build::leftovers;
use crate::build::overlay::twin;
use crate::files;
use crate::process::os;
use crate::source::Tokens;
use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use std::collections::BTreeSet;
use std::fs;
use std::process::{Command, ExitCode};
use std::time::SystemTime;

/// Probes and switches nest code more deeply, and rustc parses by recursion.
const RUSTC_STACK: u32 = 256 << 20;

/// `root` is the user's own file. The arguments name its twin in the overlay.
pub fn overlay(compiler: &Compiler, mut arguments: Arguments, root: &Utf8Path) -> Result<ExitCode> {
    let settings = compiler.settings;
    let started_at = SystemTime::now();
    let target = arguments.values("--target").next().map(str::to_owned);
    adapt(settings, &mut arguments, target.as_deref())?;
    let options = cfg_options(compiler, &arguments)?;
    let manifest = os::SharedFile::new()?;
    let mut rustc = with_macro(compiler, &arguments, &options)?;
    rustc.env("CTXCOV_MANIFEST", &manifest.path);

    let is_expanded = settings.purpose == Purpose::Coverage && settings.roots.products.contains(root);
    let mut impossible = BTreeSet::new();
    let (exit, expanded) = std::thread::scope(|scope| {
        let expanding = is_expanded.then(|| scope.spawn(|| expand(compiler, &arguments, &options, root)));
        let exit = compiler.run(rustc, |line| {
            let is_ours = line.contains(r#""code":"unreachable_code""#);
            impossible.extend(impossible_subject(line).filter(|_| is_ours));
            is_ours
        });
        (exit, expanding.map(|thread| thread.join().expect("expanding does not panic")))
    });
    if exit? != ExitCode::SUCCESS {
        return Ok(ExitCode::FAILURE);
    }
    let dependencies = dependency_rules(&arguments)?;
    let report = UnitReport {
        has_libtest: arguments.has("--test"),
        has_overlay: !twin(&settings.overlay_root, root).is_symlink(),
        manifest: fs::read_to_string(&manifest.path)?,
        inputs: inputs(settings, &dependencies),
        outputs: outputs(&dependencies),
        expanded: expanded.transpose()?.flatten(),
        impossible,
        started_at,
        time: started_at.elapsed().unwrap_or_default(),
        peak_memory: os::peak_memory_of_children(),
        options,
        target,
    };
    report.send()?;
    Ok(ExitCode::SUCCESS)
}

/// The macro writes a call whose type is `(Subject<ID, INDEX>, T)`, where `T` has no value if a pairing cannot occur.
/// rustc then warns of the code after it, and spells the type out.
fn impossible_subject(warning: &str) -> Option<(u64, usize)> {
    let (_, type_name) = warning.split_once("this expression has type `(")?;
    let (arguments, _) = type_name.split_once("Subject<")?.1.split_once('>')?;
    let (id, index) = arguments.split_once(", ")?;
    id.parse().ok().zip(index.parse().ok())
}

fn with_macro(compiler: &Compiler, arguments: &Arguments, options: &BTreeSet<String>) -> Result<Command> {
    let settings = compiler.settings;
    let mut rustc = compiler.command(arguments)?;
    rustc.envs(settings.variables(options));
    rustc.env("RUST_MIN_STACK", std::env::var_os("RUST_MIN_STACK").unwrap_or_else(|| RUSTC_STACK.to_string().into()));
    for name in ["CARGO_MANIFEST_DIR", "CARGO_MANIFEST_PATH"] {
        let path = Utf8PathBuf::from(std::env::var(name).unwrap_or_default());
        if let (Some(root), Ok(inside)) = (&settings.stand_in_root, path.strip_prefix(&settings.workspace_root)) {
            rustc.env(name, files::normalised(&root.join(inside)));
        }
    }
    Ok(rustc)
}

/// Has rustc expand the crate without `cfg(test)`. Gives nothing if it will not.
///
/// A library and its unit tests give the same answer, so whichever comes second takes the first one's.
fn expand(
    compiler: &Compiler,
    arguments: &Arguments,
    options: &BTreeSet<String>,
    root: &Utf8Path,
) -> Result<Option<ExpandedCrate>> {
    let mut options = options.clone();
    options.remove("test");
    let name = format!("expanded/{:016x}", files::fingerprint((root, &options)));
    let path = compiler.settings.temporary_folder.join(name);
    fs::create_dir_all(&path)?;
    let lock = fs::File::create(path.join("lock"))?;
    lock.lock()?;
    if let Some(known) = files::recall(&path.join("crate")) {
        return Ok(Some(known));
    }

    let mut arguments = arguments.clone();
    arguments.remove("--emit", "");
    arguments.remove("-C", "incremental=");
    arguments.0.retain(|argument| argument != "--test");
    if let Some(index) = arguments.0.windows(2).position(|pair| pair == ["--cfg", "test"]) {
        arguments.0.drain(index..index + 2);
    }
    if arguments.values("--crate-type").next().is_none() {
        let is_macro = arguments.values("--extern").any(|library| library == "proc_macro");
        arguments.0.push(format!("--crate-type={}", if is_macro { "proc-macro" } else { "lib" }));
    }
    arguments.0.push("-Zunpretty=expanded".to_owned());
    let mut rustc = with_macro(compiler, &arguments, &options)?;
    rustc.env("RUSTC_BOOTSTRAP", "1").env("CTXCOV_ONLY_MARK", "1");
    let output = rustc.output().context("cannot start rustc")?;
    let tokens = Tokens::lex(&String::from_utf8_lossy(&output.stdout)).ok().filter(|_| output.status.success());
    let Some(expanded) = tokens.map(|tokens| ExpandedCrate::read(&tokens)) else { return Ok(None) };
    files::note(&path.join("crate"), &expanded)?;
    Ok(Some(expanded))
}

/// The crate's `cfg` options. Most crates of a build share them, and asking takes as long as a small one does to compile.
fn cfg_options(compiler: &Compiler, arguments: &Arguments) -> Result<BTreeSet<String>> {
    let is_per_crate =
        |option: &&str| ["metadata=", "extra-filename=", "incremental="].iter().any(|name| option.starts_with(name));
    let deciding = ["--cfg", "--target", "--crate-type", "-C", "-Z"]
        .map(|flag| arguments.values(flag).filter(|value| !is_per_crate(value)).collect::<Vec<_>>());
    let switches = ["--test", "-O"].map(|switch| arguments.has(switch));
    let path = compiler.settings.folder.join(format!("cfg/{:016x}", files::fingerprint((deciding, switches))));
    // A wrapper of the user's may add options that the arguments do not show.
    if let Some(known) = files::recall(&path).filter(|_| compiler.words.len() == 1) {
        return Ok(known);
    }
    let output = compiler.command(arguments)?.arg("--print=cfg").output().context("cannot start rustc")?;
    let options = String::from_utf8_lossy(&output.stdout).lines().map(str::to_owned).collect();
    if output.status.success() {
        files::note(&path, &options)?;
    }
    Ok(options)
}

fn adapt(settings: &Settings, arguments: &mut Arguments, target: Option<&str>) -> Result<()> {
    // A crate that no wrapper reaches looks for these beside the crate that depends on them.
    let folder = Utf8PathBuf::from(arguments.values("--out-dir").next().context("cargo gave rustc no --out-dir")?);
    for library in [settings.toolkit.macros.as_path(), settings.toolkit.runtime(target)?] {
        let name = library.file_name().unwrap_or_default();
        leftovers::note(&settings.folder, &folder, name)?;
        // Another run of the wrapper may be making the same link.
        os::replace_link(library.as_std_path(), folder.join(name).as_std_path()).ok();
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
    arguments.0.extend(settings.cfg_arguments());
    arguments.0.extend([
        "--cfg=ctxcov".to_owned(),
        "--cap-lints=allow".to_owned(),
        // These keep `file!()` and panic locations as they were. The last one that matches wins.
        format!("--remap-path-prefix={}=/", settings.overlay_root),
        format!("--remap-path-prefix={}=", twin(&settings.overlay_root, &settings.workspace_root)),
    ]);
    if settings.purpose == Purpose::Coverage {
        arguments.0.push("--force-warn=unreachable_code".to_owned());
    }
    Ok(())
}

/// The Makefile rules in which rustc lists what it read and wrote.
fn dependency_rules(arguments: &Arguments) -> Result<String> {
    let first = |flag| arguments.values(flag).next().unwrap_or_default();
    let suffix = arguments.file_suffix().unwrap_or_default();
    let path = Utf8Path::new(first("--out-dir")).join(format!("{}{suffix}.d", first("--crate-name")));
    fs::read_to_string(&path).with_context(|| format!("cannot read {path}"))
}

fn inputs(settings: &Settings, rules: &str) -> Vec<Utf8PathBuf> {
    let paths =
        rules.lines().filter_map(|line| line.strip_suffix(':')).map(|path| Utf8PathBuf::from(path.replace("\\ ", " ")));
    let original = |path: Utf8PathBuf| match path.strip_prefix(&settings.overlay_root) {
        Ok(inside) => Utf8Path::new("/").join(inside),
        Err(_) => settings.workspace_root.join(path),
    };
    paths.map(|path| files::normalised(&original(path))).collect()
}

fn outputs(rules: &str) -> Vec<u64> {
    let paths = rules.lines().filter_map(|line| Some(line.split_once(": ")?.0));
    paths.filter_map(|path| artifact_digest(path.into()).ok()).collect()
}
