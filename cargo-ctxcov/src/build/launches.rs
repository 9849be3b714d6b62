//! Learns how cargo would start each test binary and rustdoc, by standing in for them.

use super::arguments::Arguments;
use super::{Builder, Built};
use crate::process::{Launch, Role};
use crate::{console, files};
use anyhow::{Context, Result};
use camino::Utf8PathBuf;

use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::process::ExitCode;

const PREFIX: &str = "ctxcov-launch ";

#[derive(Clone)]
pub struct TestBinary {
    pub package: String,
    /// `lib`, `bin`, `test` or the like.
    pub kind: String,
    pub name: String,
    pub has_libtest: bool,
    /// Whether it opens the hit map as it starts.
    pub links_runtime: bool,
    pub launch: Launch,
    /// The user's runner and its arguments, or nothing.
    pub runner: Vec<OsString>,
}

pub struct DoctestTarget {
    pub package: String,
    pub name: String,
    /// The real rustdoc, with no runner.
    pub rustdoc: Launch,
    /// Those that the doctests can name.
    pub libraries: Vec<Utf8PathBuf>,
    pub runner: Vec<OsString>,
    /// The variables that the macro needs, for woven macros that the crate exports.
    pub macro_variables: Vec<(&'static str, String)>,
}

#[derive(Serialize, Deserialize)]
pub struct Sighting {
    is_rustdoc: bool,
    launch: Launch,
}

/// The stand-in's whole work: it writes how it was called among cargo's messages.
pub fn report(role: Role) -> Result<ExitCode> {
    let is_rustdoc = role == Role::Rustdoc;
    let mut arguments = std::env::args_os().skip(usize::from(!is_rustdoc));
    let program = arguments.next().unwrap_or_default().into();
    let mut launch = Launch {
        program,
        arguments: arguments.collect(),
        folder: std::env::current_dir()?,
        environment: std::env::vars_os().collect(),
    };
    if is_rustdoc {
        // A file of arguments is gone once cargo has ended.
        let all = Arguments::read(launch.arguments.clone())?;
        // A build script may ask rustdoc for its version.
        if !all.has("--test") {
            let mut rustdoc = std::process::Command::new("rustdoc");
            return Err(crate::process::os::become_program(rustdoc.args(launch.arguments)).into());
        }
        launch.arguments = all.0.into_iter().map(Into::into).collect();
    }
    console::results(&format!("{PREFIX}{}\n", serde_json::to_string(&Sighting { is_rustdoc, launch })?))?;
    Ok(ExitCode::SUCCESS)
}

impl Sighting {
    pub fn parse(line: &str) -> Option<Self> {
        serde_json::from_str(line.strip_prefix(PREFIX)?).ok()
    }

    pub fn program(&self) -> &std::path::Path {
        &self.launch.program
    }

    pub fn add_to(mut self, built: &mut Built, builder: &Builder) -> Result<()> {
        // A test that calls cargo must get the user's own settings back.
        for (name, _) in &builder.variables {
            match std::env::var_os(name) {
                Some(value) => self.launch.environment.insert(name.into(), value),
                None => self.launch.environment.remove(std::ffi::OsStr::new(name)),
            };
        }
        for (name, value) in crate::build::environment::for_tests() {
            self.launch.environment.insert(name.into(), value.into());
        }
        if self.is_rustdoc {
            built.doctests.push(doctest_target(self.launch, built, builder)?);
        } else {
            built.binaries.push(test_binary(self.launch, built, builder)?);
        }
        Ok(())
    }
}

fn test_binary(mut launch: Launch, built: &Built, builder: &Builder) -> Result<TestBinary> {
    let workspace = &builder.project.workspace;
    let artifact = built
        .executables
        .iter()
        .find(|artifact| artifact.executable.as_ref().is_some_and(|path| *path == launch.program));
    let artifact = artifact
        .with_context(|| format!("cargo ran {}, which it did not report building", launch.program.display()))?;
    let package = workspace.package(&artifact.package_id).map(|package| package.name.to_string()).unwrap_or_default();
    let mut units = built
        .units
        .iter()
        .filter(|unit| unit.package == package && unit.target == artifact.target && unit.report.is_for_tests());
    let is_its_platform = |target: &Option<String>| {
        target.as_ref().is_none_or(|target| launch.program.iter().any(|part| part == target.as_str()))
    };
    let unit = units.clone().find(|unit| is_its_platform(&unit.report.target)).or_else(|| units.next());
    let unit = unit.with_context(|| {
        format!("{} was built without ctxcov's wrapper; run `cargo ctxcov clean`", artifact.target.src_path)
    })?;

    // Tests look for the crate's binaries two folders above their own, and must find the measured ones.
    let executable = Utf8PathBuf::try_from(launch.program.clone())?;
    if let Ok(inside) = executable.strip_prefix(&workspace.build_folder)
        && !executable.starts_with(builder.target_folder())
    {
        let beside_binaries = builder.target_folder().join(inside);
        files::link_or_copy(&launch.program, &beside_binaries)?;
        launch.program = beside_binaries.into();
    }
    if artifact.target.is_test() || artifact.target.is_bench() {
        let siblings = built.executables.iter().filter(|other| other.package_id == artifact.package_id);
        for binary in siblings.filter(|other| other.target.is_bin() && !other.profile.test) {
            for name in [binary.target.name.clone(), binary.target.name.replace('-', "_")] {
                let path = binary.executable.clone().unwrap_or_default();
                launch.environment.insert(format!("NEXTEST_BIN_EXE_{name}").into(), path.into());
            }
        }
    }
    let is_library =
        crate::source::is_product(&artifact.target) && !artifact.target.is_bin() && !artifact.target.is_proc_macro();
    Ok(TestBinary {
        package,
        kind: if is_library { "lib".to_owned() } else { artifact.target.kind[0].to_string() },
        name: artifact.target.name.clone(),
        has_libtest: unit.report.has_libtest,
        links_runtime: unit.report.has_overlay,
        runner: builder.project.toolchain.runner(unit.report.target.as_deref(), &unit.report.options),
        launch,
    })
}

fn doctest_target(mut rustdoc: Launch, built: &Built, builder: &Builder) -> Result<DoctestTarget> {
    let mut arguments =
        Arguments(rustdoc.arguments.iter().map(|argument| argument.to_string_lossy().into_owned()).collect());
    let package = rustdoc.variable("CARGO_PKG_NAME").unwrap_or_default().to_owned();
    let name = arguments.values("--crate-name").next().unwrap_or_default().to_owned();
    let target = arguments.values("--target").next().map(str::to_owned);
    for flag in ["--test-runtool", "--test-runtool-arg", "--error-format", "--json", "--color"] {
        arguments.remove(flag, "");
    }
    arguments.0.extend(builder.settings.externs(target.as_deref())?);
    arguments.0.extend(builder.settings.cfg_arguments());
    rustdoc.program = builder.project.toolchain.rustdoc.clone();
    let libraries =
        arguments.values("--extern").filter_map(|library| Some(library.split_once('=')?.1.into())).collect();
    rustdoc.arguments = arguments.for_command(&builder.folder)?.into_iter().map(Into::into).collect();

    let library =
        built.units.iter().find(|unit| unit.package == package && unit.target.doctest && !unit.report.is_for_tests());
    let options = library.map(|unit| unit.report.options.clone()).unwrap_or_default();
    let macro_variables = builder.settings.variables(&options).into();
    let runner = builder.project.toolchain.runner(target.as_deref(), &options);
    Ok(DoctestTarget { package, name, rustdoc, libraries, runner, macro_variables })
}
