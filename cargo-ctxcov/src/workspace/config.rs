//! The few keys of cargo's configuration that ctxcov must know, read by cargo's rules.
//!
//! `--config` wins over the environment, which wins over the files. A nearer file wins over a farther one, and a file
//! wins over the files that it includes.

use anyhow::{Context, Result, ensure};
use cargo_metadata::cargo_platform::{Cfg, CfgExpr};
use itertools::Itertools;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use toml::{Table, Value};

/// Stops a cycle of includes. cargo reports such a cycle too, but ctxcov may read the files before cargo does.
const MAX_INCLUDE_DEPTH: usize = 100;

pub struct CargoConfig {
    /// The values of `--config`, highest priority first.
    command_line: Vec<Layer>,
    /// The files that cargo finds by itself, highest priority first.
    files: Vec<Layer>,
    environment: BTreeMap<String, String>,
    current_folder: PathBuf,
}

/// One file, or one `--config KEY=VALUE`.
struct Layer {
    table: Table,
    /// The folder that relative paths in the table start from.
    base: PathBuf,
}

/// The value of one key in one layer or variable.
struct Entry<'a> {
    value: Value,
    /// The folder that a relative path in the value starts from.
    base: &'a Path,
}

impl CargoConfig {
    /// `overrides` are the values of `--config`.
    pub fn load(overrides: &[String]) -> Result<Self> {
        let environment = std::env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
            .collect();
        Self::load_in(std::env::current_dir()?, environment, overrides)
    }

    pub(super) fn load_in(
        current_folder: PathBuf,
        environment: BTreeMap<String, String>,
        overrides: &[String],
    ) -> Result<Self> {
        let command_line = command_line_layers(&current_folder, overrides)?;
        let cargo_home = match environment.get("CARGO_HOME") {
            Some(home) => Some(current_folder.join(home)),
            None => std::env::home_dir().map(|home| home.join(".cargo")),
        };
        let files = file_layers(&current_folder, cargo_home)?;
        Ok(Self { command_line, files, environment, current_folder })
    }

    /// All values of a key, highest priority first. `["build", "target"]` is the key `build.target`.
    fn entries<'a>(&'a self, key: &'a [&'a str]) -> impl Iterator<Item = Entry<'a>> {
        let from_command_line = self.command_line.iter().filter_map(|layer| layer.get(key));
        let variable = self.environment.get(&variable_for(key));
        let from_environment = variable.map(|text| Entry { value: text.as_str().into(), base: &self.current_folder });
        let from_files = self.files.iter().filter_map(|layer| layer.get(key));
        from_command_line.chain(from_environment).chain(from_files)
    }

    /// The program that is configured for `name`, which is `rustc`, `rustc-wrapper` or the like.
    ///
    /// The tool's own variable, such as `RUSTC_WRAPPER`, wins over all else. An empty value turns the tool off.
    pub fn tool(&self, name: &str) -> Option<PathBuf> {
        let variable = name.to_uppercase().replace('-', "_");
        let path = match self.environment.get(&variable) {
            Some(text) => program_path(text, &self.current_folder),
            None => self.entries(&["build", name]).find_map(|entry| entry.program())?,
        };
        (!path.as_os_str().is_empty()).then_some(path)
    }

    /// `build.target`. The lists of several layers are joined, but a single name hides all layers of lower priority.
    pub fn targets(&self) -> Vec<String> {
        let entries = self.entries(&["build", "target"]).take_while_inclusive(|entry| entry.value.is_array());
        entries.flat_map(|entry| entry.targets()).collect()
    }

    /// The program and arguments that start a test for a triple with these `cfg` options. Empty if there is no runner.
    pub fn runner(&self, triple: &str, options: &BTreeSet<String>) -> Vec<OsString> {
        let options: Vec<Cfg> = options.iter().filter_map(|option| option.parse().ok()).collect();
        let layers = self.command_line.iter().chain(&self.files);
        let target_tables = layers.filter_map(|layer| layer.table.get("target")?.as_table());
        let matching_cfgs = target_tables.flat_map(Table::keys).filter(|key| CfgExpr::matches_key(key, &options));
        for platform in std::iter::once(triple).chain(matching_cfgs.map(String::as_str)) {
            if let Some(entry) = self.entries(&["target", platform, "runner"]).next() {
                return entry.command();
            }
        }
        Vec::new()
    }

    /// A value for `--config` that makes `runner` the triple's runner, if one is needed.
    ///
    /// ctxcov normally sets its runner through a variable, but a runner in the user's `--config` would win over that.
    pub fn runner_override(&self, triple: &str, runner: &str) -> Option<String> {
        let users_runner = self.command_line.iter().find_map(|layer| layer.get(&["target", triple, "runner"]))?;
        // cargo refuses to merge a string with a list.
        let value = if users_runner.value.is_array() { Value::from(vec![runner]) } else { Value::from(runner) };
        Some(format!("target.{}.runner={value}", Value::from(triple)))
    }
}

/// The environment variable that sets a key: `CARGO_BUILD_TARGET` for `["build", "target"]`.
pub fn variable_for(key: &[&str]) -> String {
    format!("CARGO_{}", key.join("_")).to_uppercase().replace(['-', '.'], "_")
}

impl Layer {
    fn get(&self, key: &[&str]) -> Option<Entry<'_>> {
        let (first, rest) = key.split_first()?;
        let mut value = self.table.get(*first)?;
        for name in rest {
            value = value.get(name)?;
        }
        Some(Entry { value: value.clone(), base: &self.base })
    }
}

impl Entry<'_> {
    fn program(&self) -> Option<PathBuf> {
        Some(program_path(self.value.as_str()?, self.base))
    }

    /// A program and its arguments, given as a list or as one string with spaces.
    fn command(&self) -> Vec<OsString> {
        let words: Vec<&str> = match &self.value {
            Value::Array(words) => words.iter().filter_map(Value::as_str).collect(),
            line => line.as_str().unwrap_or_default().split_whitespace().collect(),
        };
        let Some((program, arguments)) = words.split_first() else { return Vec::new() };
        let mut command = vec![program_path(program, self.base).into_os_string()];
        command.extend(arguments.iter().map(OsString::from));
        command
    }

    /// One target or a list of them. Each is a triple, or the path of a target specification.
    fn targets(&self) -> Vec<String> {
        let values = self.value.as_array().map_or(std::slice::from_ref(&self.value), Vec::as_slice);
        let resolve = |name: &str| {
            if name.ends_with(".json") { self.base.join(name).to_string_lossy().into_owned() } else { name.to_owned() }
        };
        values.iter().filter_map(Value::as_str).map(resolve).collect()
    }
}

/// A path with a `/` starts from `base`. A bare name stays as it is, to be looked up in `PATH`.
fn program_path(text: &str, base: &Path) -> PathBuf {
    if text.contains('/') { base.join(text) } else { text.into() }
}

/// Each value of `--config` is the path of a file, or `KEY=VALUE`. The last has the highest priority.
fn command_line_layers(current_folder: &Path, overrides: &[String]) -> Result<Vec<Layer>> {
    let mut layers = Vec::new();
    for text in overrides.iter().rev() {
        let path = current_folder.join(text);
        if path.is_file() {
            add_file(&mut layers, &path, 0)?;
        } else {
            let table = text.parse().with_context(|| format!("cannot read --config {text}"))?;
            layers.push(Layer { table, base: current_folder.to_owned() });
        }
    }
    Ok(layers)
}

/// The files in `.cargo/` of the current folder and of each folder above it, and last the one in cargo's home.
fn file_layers(current_folder: &Path, cargo_home: Option<PathBuf>) -> Result<Vec<Layer>> {
    let mut layers = Vec::new();
    let folders = current_folder.ancestors().map(|folder| folder.join(".cargo")).chain(cargo_home);
    for folder in folders.unique() {
        let paths = ["config", "config.toml"].map(|name| folder.join(name));
        if let Some(path) = paths.iter().find(|path| path.is_file()) {
            add_file(&mut layers, path, 0)?;
        }
    }
    Ok(layers)
}

/// Adds a file's layer, and after it those of the files that it includes.
fn add_file(layers: &mut Vec<Layer>, path: &Path, include_depth: usize) -> Result<()> {
    ensure!(include_depth < MAX_INCLUDE_DEPTH, "{} includes itself", path.display());
    let read = || -> Result<Table> { Ok(std::fs::read_to_string(path)?.parse()?) };
    let table = read().with_context(|| format!("cannot read {}", path.display()))?;
    let includes = table.get("include").and_then(Value::as_array).cloned().unwrap_or_default();
    // The paths in `app/.cargo/config.toml` start from `app`.
    let base = path.ancestors().nth(2).unwrap_or(path).to_owned();
    layers.push(Layer { table, base });
    for include in includes.iter().rev() {
        // An include is `"name"` or `{ path = "name", optional = true }`.
        let Some(name) = include.get("path").unwrap_or(include).as_str() else { continue };
        let is_optional = include.get("optional").and_then(Value::as_bool) == Some(true);
        let included_path = path.with_file_name("").join(name);
        if !is_optional || included_path.exists() {
            add_file(layers, &included_path, include_depth + 1)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::tests::Folder;
    use crate::workspace::tests::config_in;

    #[test]
    fn the_command_line_wins_over_variables_and_those_over_files() {
        let folder = Folder::with(&[
            ("app/.cargo/config.toml", "build.target = 'near'"),
            (".cargo/config", "build.target = 'far'"),
        ]);
        let variables = [("CARGO_BUILD_TARGET", "variable")];
        let overrides = ["build.target='first'", "build.target='last'"].map(str::to_owned);
        assert_eq!(config_in(&folder, &[], &[]).targets(), ["near"]);
        assert_eq!(config_in(&folder, &variables, &[]).targets(), ["variable"]);
        assert_eq!(config_in(&folder, &variables, &overrides).targets(), ["last"]);
    }

    #[test]
    fn lists_of_targets_are_joined() {
        let folder = Folder::with(&[
            ("app/.cargo/config.toml", "build.target = ['near']"),
            (".cargo/config.toml", "build.target = ['far.json']"),
        ]);
        assert_eq!(config_in(&folder, &[], &[]).targets(), ["near", folder.join("far.json").as_str()]);
    }

    #[test]
    fn a_later_include_wins_and_paths_start_above_its_folder() {
        let includes = "include = ['one.toml', 'deep/two.toml', { path = 'no.toml', optional = true }]";
        let folder = Folder::with(&[
            ("app/.cargo/config.toml", includes),
            ("app/.cargo/one.toml", "target.x.runner = 'one'\nbuild.rustc-wrapper = 'sccache'"),
            ("app/.cargo/deep/two.toml", "\u{feff}target.x.runner = ['bin/two', 'a b']\r\n"),
        ]);
        let config = config_in(&folder, &[], &[]);
        assert_eq!(config.runner("x", &BTreeSet::new()), [folder.join("app/.cargo/bin/two").as_str(), "a b"]);
        assert_eq!(config.tool("rustc-wrapper"), Some("sccache".into()));
        assert_eq!(config_in(&folder, &[("RUSTC_WRAPPER", "")], &[]).tool("rustc-wrapper"), None);
    }

    #[test]
    fn a_cycle_of_includes_is_an_error() {
        let folder = Folder::with(&[("loop.toml", "include = ['loop.toml']")]);
        let error = add_file(&mut Vec::new(), folder.join("loop.toml").as_std_path(), 0).unwrap_err();
        assert!(error.to_string().ends_with("loop.toml includes itself"));
    }

    #[test]
    fn a_runner_for_the_triple_wins_over_one_for_a_cfg() {
        let overrides = ["target.'cfg(unix)'.runner='any -v'", "target.x.runner=['own']"].map(str::to_owned);
        let config = config_in(&Folder::with(&[]), &[], &overrides);
        let unix = BTreeSet::from(["unix".to_owned()]);
        assert_eq!(config.runner("x", &unix), ["own"]);
        assert_eq!(config.runner("y", &unix), ["any", "-v"]);
        assert!(config.runner("y", &BTreeSet::new()).is_empty());
        assert_eq!(config.runner_override("x", "ours").unwrap(), r#"target."x".runner=["ours"]"#);
        assert_eq!(config.runner_override("y", "ours"), None);
    }
}
