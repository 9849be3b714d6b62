//! The variables and configuration that make cargo use ctxcov's stand-ins and folders in place of the user's.

use super::project::Project;
use super::wrapper::{Purpose, Settings};
use crate::process::{Launch, Role};
use crate::workspace::Workspace;
use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::process::Command;

#[derive(Default)]
pub struct Redirection {
    /// The link to each stand-in, by the variable that names it to cargo.
    stand_ins: BTreeMap<String, Utf8PathBuf>,
    /// Values for `--config`, which win over the user's own.
    config: Vec<String>,
}

impl Redirection {
    /// Makes the links to the stand-ins: the runner's in `runner_folder`, the others in the builder's folder.
    pub fn install(project: &Project, settings: &Settings, runner_folder: &Utf8Path) -> Result<Self> {
        let Project { workspace, toolchain, .. } = project;
        let mut stand_ins = BTreeMap::new();
        let mut config = Vec::new();
        stand_ins.insert("RUSTC_WORKSPACE_WRAPPER".to_owned(), Role::Rustc.link_in(&settings.folder)?);
        if toolchain.wrapper.is_some() {
            stand_ins.insert("RUSTC_WRAPPER".to_owned(), Role::OuterWrapper.link_in(&settings.folder)?);
        }
        if settings.purpose != Purpose::Plain {
            stand_ins.insert("RUSTDOC".to_owned(), Role::Rustdoc.link_in(&settings.folder)?);
            let runner = Role::Runner.link_in(runner_folder)?;
            for platform in &toolchain.platforms {
                stand_ins.insert(platform.runner_variable(), runner.clone());
                config.extend(toolchain.config.runner_override(&platform.triple, runner.as_str()));
            }
        }
        // With `term.quiet`, cargo tells libtest to print dots in place of test names.
        config.push("term.quiet=false".to_owned());
        let own_folder = settings.target_folder();
        config.extend(build_folder_config(shared_build_folder(workspace).unwrap_or(&own_folder))?);
        Ok(Self { stand_ins, config })
    }

    pub fn apply_to(&self, cargo: &mut Command) {
        cargo.args(self.config.iter().map(|value| format!("--config={value}")));
        cargo.envs(&self.stand_ins);
    }

    /// Restores the user's values of the redirected variables in a test's environment, since the test may run cargo.
    pub fn undo_in(&self, launch: &mut Launch, user_value: impl Fn(&str) -> Option<OsString>) {
        for name in self.stand_ins.keys() {
            match user_value(name) {
                Some(value) => launch.environment.insert(name.into(), value),
                None => launch.environment.remove(OsStr::new(name)),
            };
        }
    }
}

/// The user's build folder, if ctxcov can build there too and so reuse the dependencies.
///
/// Every artifact needs a hash in its name, since only that keeps ctxcov's build of a crate apart from the user's.
pub fn shared_build_folder(workspace: &Workspace) -> Option<&Utf8Path> {
    let folder = workspace.build_folder.as_path();
    (!workspace.has_unhashed_artifacts() && !has_braces(folder)).then_some(folder)
}

/// The `--config` value that makes `folder` cargo's build folder. `None` if cargo would misread the path.
fn build_folder_config(folder: &Utf8Path) -> Result<Option<String>> {
    if has_braces(folder) {
        return Ok(None);
    }
    Ok(Some(format!("build.build-dir={}", serde_json::to_string(folder)?)))
}

/// In `build.build-dir`, cargo takes braces for a variable such as `{workspace-root}`.
fn has_braces(path: &Utf8Path) -> bool {
    path.as_str().contains(['{', '}'])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::fixtures::launch;

    fn redirection() -> Redirection {
        let stand_ins = ["RUSTC_WRAPPER", "RUSTDOC"].map(|name| (name.to_owned(), "/own/link".into()));
        Redirection { stand_ins: stand_ins.into(), config: vec!["term.quiet=false".to_owned()] }
    }

    #[test]
    fn cargo_gets_the_stand_ins_and_a_test_gets_the_users_values_back() {
        let mut cargo = Command::new("cargo");
        redirection().apply_to(&mut cargo);
        assert_eq!(Vec::from_iter(cargo.get_args()), ["--config=term.quiet=false"]);

        let mut test = launch("test");
        test.environment.extend(cargo.get_envs().map(|(name, value)| (name.into(), value.unwrap().into())));
        assert_eq!(test.variable("RUSTDOC"), Some("/own/link"));

        redirection().undo_in(&mut test, |name| (name == "RUSTC_WRAPPER").then(|| "sccache".into()));
        assert_eq!(test.variable("RUSTC_WRAPPER"), Some("sccache"));
        assert_eq!(test.variable("RUSTDOC"), None);
    }

    #[test]
    fn a_build_folder_is_quoted_and_one_with_braces_is_not_passed() {
        let config = |folder: &str| build_folder_config(folder.into()).unwrap();
        assert_eq!(config(r#"/a "b"/target"#).unwrap(), r#"build.build-dir="/a \"b\"/target""#);
        assert_eq!(config("/{a}/target"), None);
    }
}
