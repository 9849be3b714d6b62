//! Compiles one crate of the overlay, and makes the report on it.

use super::compiler::Compiler;
use super::dep_info::DepInfo;
use super::report::{UnitReport, artifact_digest};
use super::rewrite;
use super::rustc_messages::{self, IMPOSSIBLE_GOAL_LINT};
use super::settings::{Purpose, Settings};
use crate::build::arguments::Arguments;
use crate::build::expansion::ExpandedCrate;
use crate::build::mirror::mirrored;
use crate::build::stale_artifacts::ArtifactPattern;
use crate::process::os;
use crate::source::Tokens;
use crate::{console, files};
use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use ctxcov_protocol::environment::{COMPILATION_VARIABLE, Compilation, MANIFEST_VARIABLE};
use ctxcov_protocol::wire::Wire;
use std::collections::BTreeSet;
use std::process::{Command, ExitCode};
use std::time::SystemTime;
use std::{fs, io};

/// rustc's stack size. rustc parses by recursion, and probes and switches nest code more deeply.
const RUSTC_STACK_BYTES: u32 = 256 << 20;

/// `root` is the user's own file, and `arguments` name its copy in the overlay. `None` if the crate does not compile.
pub fn overlay(compiler: &Compiler, arguments: &Arguments, root: &Utf8Path) -> Result<Option<UnitReport>> {
    let settings = compiler.settings;
    let started_at = SystemTime::now();
    link_toolkit(settings, arguments)?;
    let options = cfg_options(compiler, arguments)?;
    let manifest = os::SharedFile::new()?;
    let mut rustc = command_with_macro(compiler, arguments, &settings.compilation(&options))?;
    rustc.env(MANIFEST_VARIABLE, &manifest.path);

    let mut impossible = BTreeSet::new();
    let on_message = |line: &str| {
        // The user did not ask for this lint, so cargo is not shown it.
        if rustc_messages::is_from_lint(line, IMPOSSIBLE_GOAL_LINT) {
            impossible.extend(rustc_messages::impossible_subject(line));
            return Ok(());
        }
        console::raw_line(line)
    };
    let needs_expansion = settings.purpose == Purpose::Coverage && settings.roots.products.contains(root);
    let mut expansion = Ok(None);
    let exit = std::thread::scope(|scope| {
        if needs_expansion {
            scope.spawn(|| expansion = expand(compiler, arguments, &options, root));
        }
        compiler.run(rustc, on_message)
    })?;
    if exit != ExitCode::SUCCESS {
        return Ok(None);
    }

    let dep_info = DepInfo::read(arguments)?;
    Ok(Some(UnitReport {
        has_libtest: arguments.has("--test"),
        has_overlay: !mirrored(&settings.overlay_root, root).is_symlink(),
        manifest: fs::read_to_string(&manifest.path)?,
        inputs: dep_info.inputs(settings),
        outputs: dep_info.outputs().filter_map(|path| artifact_digest(path).ok()).collect(),
        expansions: dep_info.expansions,
        expanded: expansion?,
        impossible,
        started_at,
        time: started_at.elapsed().unwrap_or_default(),
        peak_memory: os::peak_memory_of_children(),
        options,
        target: arguments.value("--target").map(str::to_owned),
    }))
}

/// Links the macro and the runtime into the folder that the crate is written to.
///
/// A dependent crate that is compiled without the wrapper gets no `--extern` for these two libraries, so rustc looks
/// for them in that folder.
fn link_toolkit(settings: &Settings, arguments: &Arguments) -> Result<()> {
    let out_dir = Utf8Path::new(arguments.value("--out-dir").context("cargo gave rustc no --out-dir")?);
    for library in settings.toolkit.libraries(arguments.value("--target"))? {
        let name = library.file_name().unwrap_or_default();
        ArtifactPattern::new(out_dir, name).record(&settings.folder)?;
        let link = out_dir.join(name);
        link_atomically(library, &link).with_context(|| format!("cannot make {link}"))?;
    }
    Ok(())
}

/// Makes `link` point to `original`, replacing any file that is there, such as a damaged copy.
///
/// Other runs of the wrapper make the same link at the same time, so it is made under another name and then renamed.
fn link_atomically(original: &Utf8Path, link: &Utf8Path) -> io::Result<()> {
    if link.read_link().is_ok_and(|old| old == original) {
        return Ok(());
    }
    let temporary = link.with_file_name(format!(".ctxcov-link-{}", std::process::id()));
    os::replace_link(original.as_std_path(), temporary.as_std_path())?;
    fs::rename(&temporary, link).inspect_err(|_| drop(fs::remove_file(&temporary)))
}

/// rustc, with the environment in which ctxcov's macro does its work.
fn command_with_macro(compiler: &Compiler, arguments: &Arguments, compilation: &Compilation) -> Result<Command> {
    let settings = compiler.settings;
    let mut rustc = compiler.command(arguments)?;
    rustc.env(COMPILATION_VARIABLE, compilation.encode());
    let stack_bytes = std::env::var_os("RUST_MIN_STACK").unwrap_or_else(|| RUSTC_STACK_BYTES.to_string().into());
    rustc.env("RUST_MIN_STACK", stack_bytes);
    for name in ["CARGO_MANIFEST_DIR", "CARGO_MANIFEST_PATH"] {
        let path = Utf8PathBuf::from(std::env::var(name).unwrap_or_default());
        if let Some(in_copy) = settings.in_scratch_copy(&path) {
            rustc.env(name, in_copy);
        }
    }
    Ok(rustc)
}

/// Has rustc expand the crate without `cfg(test)`. `None` if rustc fails to.
///
/// A library and its unit tests have the same expansion, so the second to arrive waits and reuses the first's result.
fn expand(
    compiler: &Compiler,
    arguments: &Arguments,
    options: &BTreeSet<String>,
    root: &Utf8Path,
) -> Result<Option<ExpandedCrate>> {
    let mut options = options.clone();
    options.remove("test");
    let key = files::fingerprint((root, &options));
    let folder = compiler.settings.temporary_folder.join(format!("expanded/{key:016x}"));
    fs::create_dir_all(&folder)?;
    let lock = fs::File::create(folder.join("lock"))?;
    lock.lock()?;
    let cache = folder.join("crate");
    if let Some(cached) = files::read_cache(&cache) {
        return Ok(Some(cached));
    }

    let compilation = Compilation { only_marks: true, ..compiler.settings.compilation(&options) };
    let mut rustc = command_with_macro(compiler, &rewrite::for_expansion(arguments.clone()), &compilation)?;
    rustc.env("RUSTC_BOOTSTRAP", "1");
    let output = rustc.output().context("cannot start rustc")?;
    if !output.status.success() {
        return Ok(None);
    }
    let Ok(tokens) = Tokens::lex(&String::from_utf8_lossy(&output.stdout)) else { return Ok(None) };
    let expanded = ExpandedCrate::read(&tokens);
    files::write_cache(&cache, &expanded)?;
    Ok(Some(expanded))
}

/// The crate's `cfg` options.
///
/// They are cached, since most crates of a build share them and asking rustc takes as long as compiling a small crate.
fn cfg_options(compiler: &Compiler, arguments: &Arguments) -> Result<BTreeSet<String>> {
    let cache = compiler.settings.folder.join(format!("cfg/{:016x}", cfg_cache_key(arguments)));
    // A wrapper of the user's may add options that the arguments do not show.
    if !compiler.has_user_wrapper()
        && let Some(cached) = files::read_cache(&cache)
    {
        return Ok(cached);
    }
    let output = compiler.command(arguments)?.arg("--print=cfg").output().context("cannot start rustc")?;
    let options = String::from_utf8_lossy(&output.stdout).lines().map(str::to_owned).collect();
    if output.status.success() {
        files::write_cache(&cache, &options)?;
    }
    Ok(options)
}

/// A hash of the arguments that can change a `cfg` option.
fn cfg_cache_key(arguments: &Arguments) -> u64 {
    const PER_CRATE_OPTIONS: [&str; 3] = ["metadata=", "extra-filename=", "incremental="];
    let is_per_crate = |value: &str| PER_CRATE_OPTIONS.iter().any(|name| value.starts_with(name));
    let values = ["--cfg", "--target", "--crate-type", "-C", "-Z"]
        .map(|flag| Vec::from_iter(arguments.values(flag).filter(|value| !is_per_crate(value))));
    let flags = ["--test", "-O"].map(|flag| arguments.has(flag));
    files::fingerprint((values, flags))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::fixtures::{Sandbox, arguments, settings, tree};
    use ctxcov_protocol::environment::Features;

    const FEATURES: Features = Features {
        instances: true,
        dataflow: true,
        auto_states: false,
        infer_states: false,
        mcdc: false,
        assertions: false,
        hunt: false,
    };

    /// Run in the sandbox, as `sh SCRIPT ARGUMENTS`.
    const FAKE_RUSTC: &str = r#"
        cd "$(dirname "$0")"
        case "$*" in
            *--print=cfg) echo unix ;;
            *-Zunpretty=expanded) echo "$CTXCOV_WEAVE" >> expansions; echo 'fn unmarked() {}' ;;
            *--fail*) exit 1 ;;
            *)
                echo '"code":"unreachable_code" this expression has type `(Subject<77, 2>, Never)`' >&2
                echo "$CTXCOV_WEAVE" > compilation; echo records > "$CTXCOV_MANIFEST"
                echo library > out/liba.rlib
                printf '%s\n' "$PWD/out/liba.rlib: src/lib.rs" src/lib.rs: > out/a.d ;;
        esac
    "#;

    fn compile(sandbox: &Sandbox, purpose: Purpose, more_arguments: &str) -> Option<UnitReport> {
        let script = sandbox.write("rustc.sh", FAKE_RUSTC);
        let out_dir = sandbox.root.join("out");
        fs::create_dir_all(&out_dir).unwrap();
        let settings = Settings {
            folder: sandbox.path.clone(),
            temporary_folder: sandbox.path.clone(),
            features: FEATURES,
            ..settings(purpose)
        };
        let mut all = Arguments(vec![script.into(), "--crate-name=a".to_owned(), format!("--out-dir={out_dir}")]);
        all.extend(arguments(more_arguments).0);
        overlay(&Compiler::new(&settings, Some("sh".into())), &all, "/project/src/lib.rs".into()).unwrap()
    }

    #[test]
    fn the_report_has_what_rustc_and_the_macro_said() {
        let sandbox = Sandbox::new();
        let report = compile(&sandbox, Purpose::Coverage, "--target wasm").unwrap();
        assert_eq!(report.options, ["unix".to_owned()].into());
        assert_eq!(report.target.as_deref(), Some("wasm"));
        assert_eq!(report.manifest, "records\n");
        assert_eq!(report.inputs, [Utf8Path::new("/project/src/lib.rs")]);
        assert_eq!(report.outputs, [artifact_digest(&sandbox.root.join("out/liba.rlib")).unwrap()]);
        assert_eq!(report.impossible, [(77, 2)].into());
        assert_eq!(report.expanded.unwrap().unmarked.len(), 1);
        assert_eq!(tree(&sandbox.root.join("out")), "a.d liba.rlib macros.so@ wasm.rlib@");
    }

    #[test]
    fn the_macro_is_told_the_features_and_options_and_only_marks_in_the_expanding_pass() {
        let sandbox = Sandbox::new();
        compile(&sandbox, Purpose::Coverage, "").unwrap();
        let told = |file| Compilation::decode(fs::read_to_string(sandbox.root.join(file)).unwrap().trim()).unwrap();
        let cfg_options = vec!["unix".to_owned()];
        let expected = Compilation { features: FEATURES, cfg_options, has_const_probes: true, only_marks: false };
        assert_eq!(told("compilation"), expected);
        assert_eq!(told("expansions"), Compilation { only_marks: true, ..expected });
    }

    #[test]
    fn a_library_and_its_tests_are_expanded_once_and_only_for_coverage() {
        let sandbox = Sandbox::new();
        assert!(compile(&sandbox, Purpose::Switched, "").unwrap().expanded.is_none());
        assert!(compile(&sandbox, Purpose::Coverage, "").unwrap().expanded.is_some());
        assert!(compile(&sandbox, Purpose::Coverage, "--test").unwrap().expanded.is_some());
        assert_eq!(fs::read_to_string(sandbox.root.join("expansions")).unwrap().lines().count(), 1);
    }

    #[test]
    fn a_damaged_copy_of_the_runtime_is_replaced_by_the_link() {
        let sandbox = Sandbox::new();
        let runtime = sandbox.write("out/host.rlib", "damaged");
        compile(&sandbox, Purpose::Switched, "").unwrap();
        assert_eq!(runtime.read_link_utf8().unwrap(), "/kit/host.rlib");
        assert_eq!(tree(&sandbox.root.join("out")), "a.d host.rlib@ liba.rlib macros.so@");
    }

    #[test]
    fn a_link_that_cannot_be_made_is_an_error() {
        let sandbox = Sandbox::new();
        sandbox.write("out/host.rlib/file", "");
        let settings = Settings { folder: sandbox.path.clone(), ..settings(Purpose::Switched) };
        let out_dir = sandbox.root.join("out");
        let error = link_toolkit(&settings, &Arguments(vec![format!("--out-dir={out_dir}")])).unwrap_err();
        assert_eq!(error.to_string(), format!("cannot make {out_dir}/host.rlib"));
        assert!(!tree(&out_dir).contains("ctxcov-link"));
    }

    #[test]
    fn a_crate_that_does_not_compile_has_no_report() {
        assert!(compile(&Sandbox::new(), Purpose::Coverage, "--fail").is_none());
    }

    #[test]
    fn crates_share_cfg_options_unless_an_argument_can_change_them() {
        let key = |more: &str| cfg_cache_key(&arguments(&format!("--crate-type lib {more}")));
        assert_eq!(key("--crate-name a -C metadata=1f -C extra-filename=-1f -Cincremental=/own"), key(""));
        for more in ["--cfg loom", "--target wasm", "-C panic=abort", "-Zsanitizer=address", "--test", "-O"] {
            assert_ne!(key(more), key(""), "{more}");
        }
    }
}
