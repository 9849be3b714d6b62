//! Reads what a cargo build prints: JSON messages on standard output, and progress on standard error.

use super::launches::Invocation;
use super::outcome::Unit;
use super::stale_artifacts::ArtifactPattern;
use super::wrapper::UnitReport;
use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};
use cargo_metadata::{Artifact, BuildScript, CompilerMessage, Message, PackageId};
use itertools::Itertools;
use std::collections::HashMap;

/// The name of each package of the workspace.
pub type MemberNames = HashMap<PackageId, String>;

/// What cargo, and the stand-ins that it ran, said about a build.
#[derive(Default)]
pub struct CargoMessages {
    /// Sorted, because cargo reports units as they finish and no figure may depend on that order.
    pub units: Vec<Unit>,
    /// The artifacts of the workspace's members, not of dependencies.
    pub artifacts: Vec<Artifact>,
    pub invocations: Vec<Invocation>,
    /// Pairs of a package's name and an error in that package. The name is empty for a dependency.
    pub errors: Vec<(String, Diagnostic)>,
    /// The output folders of the workspace's build scripts.
    pub build_script_outputs: Vec<ArtifactPattern>,
    /// What the workspace's build scripts told cargo.
    pub build_scripts: Vec<BuildScript>,
    /// The libraries of the packages outside the workspace.
    pub dependencies: Vec<Utf8PathBuf>,
}

impl CargoMessages {
    /// Skips lines that are not messages, such as a proc-macro's output. Fails if a message from ctxcov is damaged.
    pub fn read(stdout: &str, members: &MemberNames) -> Result<Self> {
        let mut messages = Self::default();
        for line in stdout.lines() {
            if let Some(invocation) = Invocation::parse(line) {
                messages.invocations.push(invocation?);
                continue;
            }
            match serde_json::from_str(line) {
                Ok(Message::CompilerArtifact(artifact)) if members.contains_key(&artifact.package_id) => {
                    messages.artifacts.push(artifact);
                }
                Ok(Message::CompilerArtifact(artifact)) => messages.dependencies.extend(artifact.filenames),
                Ok(Message::BuildScriptExecuted(script)) if members.contains_key(&script.package_id) => {
                    messages.build_script_outputs.extend(build_script_outputs(&script.out_dir));
                    messages.build_scripts.push(script);
                }
                Ok(Message::CompilerMessage(message)) => messages.add_compiler_message(message, members)?,
                _ => {}
            }
        }
        messages.units.sort_by_cached_key(|unit| {
            (unit.package.clone(), unit.target.src_path.clone(), unit.report.options.clone())
        });
        Ok(messages)
    }

    fn add_compiler_message(&mut self, message: CompilerMessage, members: &MemberNames) -> Result<()> {
        let package = members.get(&message.package_id).cloned().unwrap_or_default();
        let diagnostic = message.message;
        if let Some(report) = UnitReport::parse(&diagnostic.message) {
            self.units.push(Unit { package, target: message.target, report: report? });
        } else if matches!(diagnostic.level, DiagnosticLevel::Error | DiagnosticLevel::Ice) {
            self.errors.push((package, diagnostic));
        }
        Ok(())
    }
}

/// The pattern for the files of one run of a build script, which share the hash in its `OUT_DIR`. That path is
/// `build/NAME-HASH/out` or, in cargo's newer layout, `build/NAME/HASH/out`.
fn build_script_outputs(out_dir: &Utf8Path) -> Option<ArtifactPattern> {
    let folder = out_dir.parent()?;
    let hash = folder.file_name()?.rsplit('-').next()?;
    Some(ArtifactPattern::new(folder, hash))
}

/// A line such as `Compiling serde v1.0.0`.
#[derive(Debug, PartialEq)]
pub struct Progress<'a> {
    pub verb: &'a str,
    pub subject: &'a str,
}

/// Parses a line of cargo's standard error. `None` if it is not a line of progress.
pub fn progress(line: &str) -> Option<Progress<'_>> {
    const VERBS: &[&str] = &["Adding", "Blocking", "Compiling", "Downloaded", "Downloading", "Locking", "Updating"];
    let (verb, subject) = line.trim_start().split_once(' ')?;
    VERBS.contains(&verb).then_some(Progress { verb, subject })
}

pub fn without_progress(stderr: &str) -> String {
    stderr.lines().filter(|line| progress(line).is_none()).join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::fixtures::{PACKAGE, diagnostic, launch, program, report, target};
    use serde_json::json;

    fn read(lines: &[String]) -> Result<CargoMessages> {
        let members = [(PackageId { repr: PACKAGE.to_owned() }, PACKAGE.to_owned())].into();
        CargoMessages::read(&lines.join("\n"), &members)
    }

    fn compiler_message(package: &str, message: impl serde::Serialize) -> String {
        let target = target("lib", "lib");
        json!({ "reason": "compiler-message", "package_id": package, "target": target, "message": message }).to_string()
    }

    fn artifact(package: &str) -> String {
        let mut artifact = program(&target("bin", "tool"), "/tool");
        artifact.package_id.repr = package.to_owned();
        serde_json::to_string(&Message::CompilerArtifact(artifact)).unwrap()
    }

    fn build_script(package: &str, out_dir: &str) -> String {
        let message = json!({
            "reason": "build-script-executed", "package_id": package, "out_dir": out_dir,
            "linked_libs": [], "linked_paths": [], "cfgs": [], "env": [],
        });
        message.to_string()
    }

    #[test]
    fn each_kind_of_line_is_kept_or_skipped() {
        let cases = [
            (artifact(PACKAGE), "artifact"),
            (artifact("serde"), ""),
            (build_script(PACKAGE, "/build/subject-1f/out"), "build script"),
            (build_script("serde", "/build/serde-1f/out"), ""),
            (compiler_message(PACKAGE, report(&[]).to_diagnostic().unwrap()), "unit"),
            (compiler_message(PACKAGE, diagnostic("error", "wrong")), "error"),
            (compiler_message("serde", diagnostic("error: internal compiler error", "bug")), "error"),
            (compiler_message(PACKAGE, diagnostic("warning", "unused")), ""),
            (Invocation::Test(launch("/test")).to_line().unwrap(), "invocation"),
            (r#"{"reason":"build-finished","success":true}"#.to_owned(), ""),
            ("printed by a macro".to_owned(), ""),
        ];
        for (line, expected) in cases {
            let messages = read(std::slice::from_ref(&line)).unwrap();
            let kept = [
                "artifact".repeat(messages.artifacts.len()),
                "build script".repeat(messages.build_script_outputs.len()),
                "unit".repeat(messages.units.len()),
                "error".repeat(messages.errors.len()),
                "invocation".repeat(messages.invocations.len()),
            ];
            assert_eq!(kept.concat(), expected, "{line}");
        }
    }

    #[test]
    fn units_do_not_keep_the_order_in_which_they_finished() {
        let unit = |options| compiler_message(PACKAGE, report(options).to_diagnostic().unwrap());
        let units = read(&[unit(&["test"]), unit(&[])]).unwrap().units;
        assert_eq!(units.iter().map(|unit| unit.report.is_for_tests()).collect_vec(), [false, true]);
        assert_eq!(units[0].package, PACKAGE);
    }

    #[test]
    fn a_damaged_message_of_ours_is_an_error() {
        assert!(read(&["ctxcov-launch {".to_owned()]).is_err());
        assert!(read(&[compiler_message(PACKAGE, diagnostic("note", "ctxcov-unit {"))]).is_err());
    }

    #[test]
    fn a_build_scripts_hash_is_found_in_both_of_cargos_layouts() {
        for folder in ["/build/my-crate-1f", "/build/my-crate/1f"] {
            let outputs = build_script_outputs(&Utf8Path::new(folder).join("out"));
            assert_eq!(outputs, Some(ArtifactPattern::new(folder.into(), "1f")));
        }
    }

    #[test]
    fn progress_is_told_from_errors() {
        assert_eq!(progress("   Compiling a v1.0.0"), Some(Progress { verb: "Compiling", subject: "a v1.0.0" }));
        assert_eq!(progress("     Running tests/api.rs"), None);
        assert_eq!(without_progress("    Updating index\nerror: no\n  because\n"), "error: no\n  because");
    }
}
