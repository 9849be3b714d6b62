//! Learns how cargo would start each test binary and rustdoc, by standing in for them.

use super::arguments::Arguments;
use super::{Builder, Built};
use crate::process::{Launch, Role};
use crate::{console, files};
use anyhow::{Context, Result};
use camino::Utf8PathBuf;
use cargo_metadata::Artifact;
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
    pub launch: Launch,
    /// The user's runner and its arguments, or nothing.
    pub runner: Vec<OsString>,
}

pub struct DoctestTarget {
    pub package: String,
    pub name: String,
    /// The real rustdoc, with no runner.
    pub rustdoc: Launch,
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
    let launch = Launch {
        program: arguments.next().unwrap_or_default().into(),
        arguments: arguments.collect(),
        folder: std::env::current_dir()?,
        environment: std::env::vars_os().collect(),
    };
    // A build script may ask rustdoc for its version.
    if is_rustdoc && !launch.arguments.iter().any(|argument| argument == "--test") {
        return Err(
            crate::process::os::become_program(std::process::Command::new("rustdoc").args(launch.arguments)).into()
        );
    }
    console::results(&format!("{PREFIX}{}\n", serde_json::to_string(&Sighting { is_rustdoc, launch })?))?;
    Ok(ExitCode::SUCCESS)
}

impl Sighting {
    pub fn parse(line: &str) -> Option<Self> {
        serde_json::from_str(line.strip_prefix(PREFIX)?).ok()
    }

    pub fn add_to(mut self, built: &mut Built, artifacts: &[Artifact], builder: &Builder) -> Result<()> {
        // A test that calls cargo must get the user's own settings back.
        for (name, _) in &builder.variables {
            match std::env::var_os(name) {
                Some(value) => self.launch.environment.insert(name.into(), value),
                None => self.launch.environment.remove(std::ffi::OsStr::new(name)),
            };
        }
        if self.is_rustdoc {
            built.doctests.push(doctest_target(self.launch, built, builder)?);
        } else {
            built.binaries.push(test_binary(self.launch, built, artifacts, builder)?);
        }
        Ok(())
    }
}

fn runner(builder: &Builder, target: Option<&str>) -> Vec<OsString> {
    let platforms = &builder.project.toolchain.platforms;
    platforms
        .iter()
        .find(|platform| platform.target.as_deref() == target)
        .map(|platform| platform.runner.clone())
        .unwrap_or_default()
}

fn test_binary(mut launch: Launch, built: &Built, artifacts: &[Artifact], builder: &Builder) -> Result<TestBinary> {
    let workspace = &builder.project.workspace;
    let artifact =
        artifacts.iter().find(|artifact| artifact.executable.as_ref().is_some_and(|path| *path == launch.program));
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
    let is_library =
        crate::source::is_product(&artifact.target) && !artifact.target.is_bin() && !artifact.target.is_proc_macro();
    Ok(TestBinary {
        package,
        kind: if is_library { "lib".to_owned() } else { artifact.target.kind[0].to_string() },
        name: artifact.target.name.clone(),
        has_libtest: unit.report.has_libtest,
        runner: runner(builder, unit.report.target.as_deref()),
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
    rustdoc.program = builder.project.toolchain.rustdoc.clone();
    rustdoc.arguments = arguments.0.into_iter().map(Into::into).collect();

    let library =
        built.units.iter().find(|unit| unit.package == package && unit.target.doctest && !unit.report.is_for_tests());
    let macro_variables =
        builder.settings.variables(&library.map(|unit| unit.report.options.clone()).unwrap_or_default()).into();
    Ok(DoctestTarget { package, name, rustdoc, runner: runner(builder, target.as_deref()), macro_variables })
}
