//! Turns what the stand-ins reported into test binaries and doctest targets that ctxcov can start itself.

use super::invocation::Invocation;
use crate::build::arguments::Arguments;
use crate::build::environment;
use crate::build::outcome::{Built, DoctestTarget, TestBinary, Unit};
use crate::build::redirection::Redirection;
use crate::build::wrapper::Settings;
use crate::process::Launch;
use crate::{files, source};
use anyhow::{Context, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::{Artifact, PackageId, Target};
use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::Path;

/// Given a crate's `--target` and `cfg` options, returns the user's runner and its arguments.
type RunnerLookup<'a> = dyn Fn(Option<&str>, &BTreeSet<String>) -> Vec<OsString> + 'a;

/// What must be known about a build to make sense of its invocations.
pub struct Resolver<'a> {
    pub settings: &'a Settings,
    pub redirection: &'a Redirection,
    /// The name of each package of the workspace.
    pub members: &'a HashMap<PackageId, String>,
    /// The user's build folder.
    pub build_folder: &'a Utf8Path,
    /// The real rustdoc.
    pub rustdoc: &'a Path,
    pub runner: &'a RunnerLookup<'a>,
}

impl Resolver<'_> {
    /// Adds a test binary or a doctest target to `built`, which must already have its units and executables.
    pub fn add(&self, invocation: Invocation, built: &mut Built) -> Result<()> {
        match invocation {
            Invocation::Test(launch) => {
                let binary = self.test_binary(self.with_test_environment(launch), built)?;
                built.binaries.push(binary);
            }
            Invocation::Rustdoc(launch) => {
                let target = self.doctest_target(self.with_test_environment(launch), built)?;
                built.doctests.push(target);
            }
        }
        Ok(())
    }

    fn with_test_environment(&self, mut launch: Launch) -> Launch {
        self.redirection.undo_in(&mut launch, environment::user_value);
        for (name, value) in environment::for_tests(environment::user_value) {
            launch.environment.insert(name.into(), value.into());
        }
        launch
    }

    fn test_binary(&self, mut launch: Launch, built: &Built) -> Result<TestBinary> {
        let is_launched =
            |artifact: &&Artifact| artifact.executable.as_ref().is_some_and(|path| *path == launch.program);
        let Some(artifact) = built.executables.iter().find(is_launched) else {
            bail!("cargo ran {}, which it did not report building", launch.program.display());
        };
        let target = &artifact.target;
        let package = self.members.get(&artifact.package_id).cloned().unwrap_or_default();
        let unit = unit_of(&launch.program, &package, target, &built.units).with_context(|| {
            format!("{} was built without ctxcov's wrapper; run `cargo ctxcov clean`", target.src_path)
        })?;

        self.move_beside_programs(&mut launch)?;
        if target.is_test() || target.is_bench() {
            add_nextest_variables(&mut launch, &artifact.package_id, &built.executables);
        }
        Ok(TestBinary {
            package,
            kind: kind_of(target),
            name: target.name.clone(),
            has_libtest: unit.report.has_libtest,
            links_runtime: unit.report.has_overlay,
            runner: (self.runner)(unit.report.target.as_deref(), &unit.report.options),
            launch,
        })
    }

    /// Links a test binary from the shared build folder into this build's target folder, and starts it from there.
    ///
    /// A test may look for the crate's programs at `../NAME` from its own folder, and must find the instrumented ones.
    fn move_beside_programs(&self, launch: &mut Launch) -> Result<()> {
        let target_folder = self.settings.target_folder();
        let executable = Utf8PathBuf::try_from(launch.program.clone())?;
        if let Ok(inside) = executable.strip_prefix(self.build_folder)
            && !executable.starts_with(&target_folder)
        {
            let moved = target_folder.join(inside);
            files::link_or_copy(&launch.program, &moved)?;
            launch.program = moved.into();
        }
        Ok(())
    }

    fn doctest_target(&self, mut rustdoc: Launch, built: &Built) -> Result<DoctestTarget> {
        let mut arguments: Arguments =
            rustdoc.arguments.iter().map(|argument| argument.to_string_lossy().into_owned()).collect();
        let package = rustdoc.variable("CARGO_PKG_NAME").unwrap_or_default().to_owned();
        let name = arguments.value("--crate-name").unwrap_or_default().to_owned();
        let platform = arguments.value("--target").map(str::to_owned);

        // cargo added these for ctxcov's runner and for `--message-format=json`.
        for flag in ["--test-runtool", "--test-runtool-arg", "--error-format", "--json", "--color"] {
            arguments.remove(flag);
        }
        arguments.extend(self.settings.extern_arguments(platform.as_deref())?);
        arguments.extend(self.settings.cfg_arguments());
        let externs = arguments.values("--extern").filter_map(|library| library.split_once('='));
        let libraries = externs.map(|(_name, path)| path.into()).collect();
        rustdoc.program = self.rustdoc.to_owned();
        rustdoc.arguments = arguments.for_command(&self.settings.folder)?.into_iter().map(Into::into).collect();

        let is_library = |unit: &&Unit| unit.package == package && unit.target.doctest && !unit.report.is_for_tests();
        let options = built.units.iter().find(is_library).map(|unit| unit.report.options.clone()).unwrap_or_default();
        let compilation = self.settings.compilation(&options);
        let runner = (self.runner)(platform.as_deref(), &options);
        Ok(DoctestTarget { package, name, rustdoc, libraries, runner, compilation })
    }
}

/// The run of rustc that made a test binary.
///
/// With several `--target`s, each platform has its own unit. A folder in the binary's path then names the platform.
fn unit_of<'a>(binary: &Path, package: &str, target: &Target, units: &'a [Unit]) -> Option<&'a Unit> {
    let mut candidates =
        units.iter().filter(|unit| unit.package == package && unit.target == *target && unit.report.is_for_tests());
    let is_for_its_platform = |unit: &&Unit| {
        let platform = unit.report.target.as_deref();
        platform.is_none_or(|platform| binary.iter().any(|folder| folder == platform))
    };
    candidates.clone().find(is_for_its_platform).or_else(|| candidates.next())
}

/// Tells an integration test where the package's programs are, as nextest does.
fn add_nextest_variables(launch: &mut Launch, package: &PackageId, executables: &[Artifact]) {
    let is_program =
        |artifact: &&Artifact| artifact.package_id == *package && artifact.target.is_bin() && !artifact.profile.test;
    for program in executables.iter().filter(is_program) {
        let path = program.executable.clone().unwrap_or_default();
        for name in [program.target.name.clone(), program.target.name.replace('-', "_")] {
            launch.environment.insert(format!("NEXTEST_BIN_EXE_{name}").into(), path.clone().into());
        }
    }
}

/// cargo's name for the kind of target, but `lib` also for `rlib`, `cdylib` and the like.
fn kind_of(target: &Target) -> String {
    let is_library = source::is_product(target) && !target.is_bin() && !target.is_proc_macro();
    if is_library { "lib".to_owned() } else { target.kind[0].to_string() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::fixtures::{PACKAGE, Sandbox, launch, program, settings, target, test_program, unit};
    use crate::build::wrapper::Purpose;
    use itertools::Itertools;

    /// Resolves `invocation`, with a fake user's runner that is named after the platform.
    fn add(sandbox: &Sandbox, invocation: Invocation, built: &mut Built) -> Result<()> {
        let resolver = Resolver {
            settings: &Settings { folder: sandbox.folders().own, ..settings(Purpose::Coverage) },
            redirection: &Redirection::default(),
            members: &[(PackageId { repr: PACKAGE.to_owned() }, PACKAGE.to_owned())].into(),
            build_folder: &sandbox.target,
            rustdoc: Path::new("/bin/rustdoc"),
            runner: &|platform, _| platform.map(OsString::from).into_iter().collect(),
        };
        resolver.add(invocation, built)
    }

    #[test]
    fn an_integration_test_starts_beside_the_instrumented_programs_and_is_told_their_paths() {
        let sandbox = Sandbox::new();
        let path = sandbox.write("target/debug/deps/api-1f", "binary");
        let api = target("test", "api");
        let tool = target("bin", "my-tool");
        let executables =
            vec![test_program(&api, path.as_str()), program(&tool, "/tool"), test_program(&tool, "/tool-tests")];
        let mut built = Built { units: vec![unit(&api, &["test"])], executables, ..Built::default() };
        add(&sandbox, Invocation::Test(Launch { program: path.into(), ..launch("api") }), &mut built).unwrap();

        let binary = &built.binaries[0];
        assert_eq!([&binary.package, &binary.kind, &binary.name], [PACKAGE, "test", "api"]);
        assert_eq!(binary.launch.program, sandbox.target.join("ctxcov/cargo/debug/deps/api-1f"));
        assert_eq!(std::fs::read(&binary.launch.program).unwrap(), b"binary");
        assert_eq!(binary.launch.variable("NEXTEST_BIN_EXE_my-tool"), Some("/tool"));
        assert_eq!(binary.launch.variable("NEXTEST_BIN_EXE_my_tool"), Some("/tool"));
        assert!(binary.launch.variable("RUST_MIN_STACK").is_some());
    }

    #[test]
    fn a_binary_without_an_artifact_or_a_report_is_an_error() {
        let sandbox = Sandbox::new();
        let error = |mut built| add(&sandbox, Invocation::Test(launch("/api")), &mut built).unwrap_err().to_string();
        assert_eq!(error(Built::default()), "cargo ran /api, which it did not report building");
        let executables = vec![test_program(&target("test", "api"), "/api")];
        assert!(error(Built { executables, ..Built::default() }).contains("built without ctxcov's wrapper"));
    }

    #[test]
    fn a_binary_belongs_to_the_unit_for_the_platform_in_its_path() {
        let library = target("lib", "a");
        let units = ["arm", "wasm"].map(|platform| {
            let mut unit = unit(&library, &["test"]);
            unit.report.target = Some(platform.to_owned());
            unit
        });
        let platform = |path: &str| unit_of(Path::new(path), PACKAGE, &library, &units)?.report.target.as_deref();
        assert_eq!(platform("/target/wasm/debug/a"), Some("wasm"));
        assert_eq!(platform("/target/custom/debug/a"), Some("arm"));
    }

    #[test]
    fn every_kind_of_library_but_a_macro_is_called_lib() {
        let kinds = ["rlib", "cdylib", "proc-macro", "bin", "example"].map(|kind| kind_of(&target(kind, "a")));
        assert_eq!(kinds, ["lib", "lib", "proc-macro", "bin", "example"]);
    }

    #[test]
    fn rustdoc_loses_our_runner_and_gains_the_macro_and_the_runtime() {
        let stand_in = launch(
            "stand-in --crate-name a --test --target wasm --test-runtool runner --extern a=/liba.rlib \
             --error-format json",
        );
        let library = target("lib", "a");
        let mut built = Built { units: vec![unit(&library, &["test"]), unit(&library, &["unix"])], ..Built::default() };
        add(&Sandbox::new(), Invocation::Rustdoc(stand_in), &mut built).unwrap();

        let doctests = &built.doctests[0];
        assert_eq!(doctests.rustdoc.program, Path::new("/bin/rustdoc"));
        assert_eq!(
            doctests.rustdoc.arguments.iter().map(|argument| argument.display()).join(" "),
            "--crate-name a --test --target wasm --extern a=/liba.rlib \
             --extern=__ctxcov=/kit/macros.so --extern=__ctxcov_runtime=/kit/wasm.rlib"
        );
        assert_eq!(doctests.libraries, ["/liba.rlib", "/kit/macros.so", "/kit/wasm.rlib"].map(Utf8PathBuf::from));
        assert_eq!(doctests.runner, ["wasm"]);
        assert_eq!(doctests.compilation.cfg_options, ["unix"]);
    }
}
