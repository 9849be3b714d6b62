//! The few keys of cargo's configuration that ctxcov must know, read by cargo's rules.
//!
//! `--config` wins over the environment, and that over the files. A nearer file wins over a farther one, and any file
//! over those that it includes.

use anyhow::{Context, Result, ensure};
use cargo_metadata::cargo_platform::{Cfg, CfgExpr};
use itertools::Itertools;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use toml::{Table, Value};

/// cargo refuses a cycle of includes. This only keeps us from following one first.
const DEEPEST_INCLUDE: usize = 100;

pub struct CargoConfig {
    /// In both lists, the first that has a key wins.
    command_line: Vec<Layer>,
    files: Vec<Layer>,
    environment: BTreeMap<String, String>,
    current_folder: PathBuf,
}

/// One file, or one `--config KEY=VALUE`.
struct Layer {
    table: Table,
    /// What the paths in it are relative to.
    base: PathBuf,
}

/// A value, and what a path in it is relative to.
struct Entry<'a> {
    value: Value,
    base: &'a Path,
}

impl CargoConfig {
    /// `overrides` are the values of `--config`.
    pub fn load(overrides: &[String]) -> Result<Self> {
        let variables = std::env::vars_os();
        let variables = variables.filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        Self::load_in(std::env::current_dir()?, variables.collect(), overrides)
    }

    fn load_in(current_folder: PathBuf, environment: BTreeMap<String, String>, overrides: &[String]) -> Result<Self> {
        let mut command_line = Vec::new();
        for text in overrides.iter().rev() {
            let path = current_folder.join(text);
            if path.is_file() {
                add_file(&mut command_line, &path, 0)?;
            } else {
                let table = text.parse().with_context(|| format!("cannot read --config {text}"))?;
                command_line.push(Layer { table, base: current_folder.clone() });
            }
        }
        let default_home = || Some(std::env::home_dir()?.join(".cargo"));
        let home = environment.get("CARGO_HOME").map(|home| current_folder.join(home)).or_else(default_home);
        let mut files = Vec::new();
        for folder in current_folder.ancestors().map(|folder| folder.join(".cargo")).chain(home).unique() {
            let paths = ["config", "config.toml"].map(|name| folder.join(name));
            if let Some(path) = paths.iter().find(|path| path.is_file()) {
                add_file(&mut files, path, 0)?;
            }
        }
        Ok(Self { command_line, files, environment, current_folder })
    }

    /// The values of a key, the winner first.
    fn entries<'a>(&'a self, key: &'a [&'a str]) -> impl Iterator<Item = Entry<'a>> {
        let from_environment = self.environment.get(&variable_for(key));
        let from_environment =
            from_environment.map(|text| Entry { value: text.as_str().into(), base: &self.current_folder });
        let in_layer = |layer: &'a Layer| layer.get(key);
        self.command_line
            .iter()
            .filter_map(in_layer)
            .chain(from_environment)
            .chain(self.files.iter().filter_map(in_layer))
    }

    /// `name` is `rustc`, `rustc-wrapper` or the like. Its own variable, such as `RUSTC_WRAPPER`, wins over all else.
    pub fn tool(&self, name: &str) -> Option<PathBuf> {
        let path = match self.environment.get(&name.to_uppercase().replace('-', "_")) {
            Some(text) => program(text, &self.current_folder),
            None => {
                self.entries(&["build", name]).find_map(|entry| Some(program(entry.value.as_str()?, entry.base)))?
            }
        };
        Some(path).filter(|path| !path.as_os_str().is_empty())
    }

    /// `build.target`. Lists are joined, and a single name replaces what is below it.
    pub fn targets(&self) -> Vec<String> {
        let entries = self.entries(&["build", "target"]).take_while_inclusive(|entry| entry.value.is_array());
        let targets = entries.flat_map(|Entry { value, base }| {
            let names = value.as_array().cloned().unwrap_or_else(|| vec![value.clone()]);
            names.into_iter().filter_map(move |name| match name.as_str()? {
                file if file.ends_with(".json") => Some(base.join(file).to_string_lossy().into_owned()),
                triple => Some(triple.to_owned()),
            })
        });
        targets.collect()
    }

    /// The program and arguments that start a test for this triple, whose `cfg` options are given.
    pub fn runner(&self, triple: &str, options: &BTreeSet<String>) -> Vec<OsString> {
        let options: Vec<Cfg> = options.iter().filter_map(|option| option.parse().ok()).collect();
        let tables =
            self.command_line.iter().chain(&self.files).filter_map(|layer| layer.table.get("target")?.as_table());
        let matching = tables.flat_map(Table::keys).filter(|key| CfgExpr::matches_key(key, &options));
        let mut keys = std::iter::once(triple).chain(matching.map(String::as_str));
        keys.find_map(|key| self.entries(&["target", key, "runner"]).next().map(|entry| entry.command()))
            .unwrap_or_default()
    }

    /// A `--config` that sets the triple's runner, if the user's own would win over a variable.
    pub fn runner_override(&self, triple: &str, runner: &str) -> Option<String> {
        let given = self.command_line.iter().find_map(|layer| layer.get(&["target", triple, "runner"]))?;
        // cargo refuses to merge a string with a list.
        let value = if given.value.is_array() { Value::from(vec![runner]) } else { Value::from(runner) };
        Some(format!("target.{}.runner={value}", Value::from(triple)))
    }
}

/// The variable that sets a key.
pub fn variable_for(key: &[&str]) -> String {
    format!("CARGO_{}", key.join("_")).to_uppercase().replace(['-', '.'], "_")
}

impl Layer {
    fn get(&self, key: &[&str]) -> Option<Entry<'_>> {
        let (first, rest) = key.split_first()?;
        let value = rest.iter().try_fold(self.table.get(*first)?, |table, name| table.get(name))?;
        Some(Entry { value: value.clone(), base: &self.base })
    }
}

impl Entry<'_> {
    fn command(&self) -> Vec<OsString> {
        let words: Vec<&str> = match &self.value {
            Value::Array(words) => words.iter().filter_map(Value::as_str).collect(),
            line => line.as_str().unwrap_or_default().split_whitespace().collect(),
        };
        let first = words.first().map(|name| program(name, self.base).into_os_string());
        first.into_iter().chain(words.iter().skip(1).map(OsString::from)).collect()
    }
}

/// A bare name is looked for in `PATH`.
fn program(text: &str, base: &Path) -> PathBuf {
    if text.contains('/') { base.join(text) } else { text.into() }
}

/// Adds a file, and after it those that it includes.
fn add_file(layers: &mut Vec<Layer>, path: &Path, depth: usize) -> Result<()> {
    ensure!(depth < DEEPEST_INCLUDE, "{} includes itself", path.display());
    let read = || -> Result<Table> { Ok(std::fs::read_to_string(path)?.parse()?) };
    let table = read().with_context(|| format!("cannot read {}", path.display()))?;
    let included = table.get("include").and_then(Value::as_array).cloned().unwrap_or_default();
    layers.push(Layer { table, base: path.ancestors().nth(2).unwrap_or(path).to_owned() });
    for entry in included.iter().rev() {
        let Some(name) = entry.get("path").unwrap_or(entry).as_str() else { continue };
        let is_optional = entry.get("optional").and_then(Value::as_bool) == Some(true);
        let included = path.with_file_name("").join(name);
        if !is_optional || included.exists() {
            add_file(layers, &included, depth + 1)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The configuration in `/app`, and the path that `/` stands for.
    fn load(files: &[(&str, &str)], variables: &[(&str, &str)], overrides: &[&str]) -> (CargoConfig, PathBuf) {
        let top = tempfile::tempdir().unwrap();
        for (path, text) in files {
            crate::files::write_atomically(top.path().join(path).as_path().try_into().unwrap(), text.as_bytes())
                .unwrap();
        }
        let variables = variables.iter().chain(&[("CARGO_HOME", "none")]);
        let variables = variables.map(|(name, value)| (name.to_string(), value.to_string())).collect();
        let overrides = overrides.iter().map(ToString::to_string).collect_vec();
        (CargoConfig::load_in(top.path().join("app"), variables, &overrides).unwrap(), top.path().to_owned())
    }

    #[test]
    fn the_command_line_wins_over_variables_and_those_over_files() {
        let files = [("app/.cargo/config.toml", "build.target = 'near'"), (".cargo/config", "build.target = 'far'")];
        let variable = [("CARGO_BUILD_TARGET", "variable")];
        assert_eq!(load(&files, &[], &[]).0.targets(), ["near"]);
        assert_eq!(load(&files, &variable, &[]).0.targets(), ["variable"]);
        assert_eq!(load(&files, &variable, &["build.target='first'", "build.target='last'"]).0.targets(), ["last"]);
    }

    #[test]
    fn a_later_include_wins_and_paths_start_above_its_folder() {
        let files = [
            (
                "app/.cargo/config.toml",
                "include = ['one.toml', 'deep/two.toml', { path = 'no.toml', optional = true }]",
            ),
            ("app/.cargo/one.toml", "target.x.runner = 'one'\nbuild.rustc-wrapper = 'sccache'"),
            ("app/.cargo/deep/two.toml", "\u{feff}target.x.runner = ['bin/two', 'a b']\r\n"),
        ];
        let (config, top) = load(&files, &[], &[]);
        assert_eq!(
            config.runner("x", &BTreeSet::new()),
            [top.join("app/.cargo/bin/two").into_os_string(), "a b".into()]
        );
        assert_eq!(config.tool("rustc-wrapper"), Some("sccache".into()));
        assert_eq!(load(&files, &[("RUSTC_WRAPPER", "")], &[]).0.tool("rustc-wrapper"), None);
    }

    #[test]
    fn a_runner_for_the_triple_wins_over_one_for_a_cfg() {
        let (config, _) = load(&[], &[], &["target.'cfg(unix)'.runner='any -v'", "target.x.runner=['own']"]);
        let unix = BTreeSet::from(["unix".to_owned()]);
        assert_eq!(config.runner("x", &unix), ["own"]);
        assert_eq!(config.runner("y", &unix), ["any", "-v"]);
        assert!(config.runner("y", &BTreeSet::new()).is_empty());
        assert_eq!(config.runner_override("x", "ours").unwrap(), r#"target."x".runner=["ours"]"#);
        assert_eq!(config.runner_override("y", "ours"), None);
    }
}
