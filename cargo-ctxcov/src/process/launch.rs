//! A record of how cargo would have started a program, so that ctxcov can start it later in the same way.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

type Environment = BTreeMap<OsString, OsString>;

/// This program's own environment. It never changes, so it is read once.
static OWN_ENVIRONMENT: LazyLock<Environment> = LazyLock::new(|| std::env::vars_os().collect());

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Launch {
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
    /// The working directory.
    pub folder: PathBuf,
    /// All of the program's variables. It inherits no others.
    #[serde(with = "as_pairs")]
    pub environment: Environment,
}

impl Launch {
    /// The command for this launch. It sets only the variables that differ from this program's own, since `--verbose`
    /// prints them all. A whole environment would be long, and may have secrets in it.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).current_dir(&self.folder);
        for name in OWN_ENVIRONMENT.keys().filter(|name| !self.environment.contains_key(*name)) {
            command.env_remove(name);
        }
        command.envs(self.environment.iter().filter(|(name, value)| OWN_ENVIRONMENT.get(*name) != Some(value)));
        command
    }

    /// `None` if the variable is not set, or is not UTF-8.
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.environment.get(OsStr::new(name))?.to_str()
    }

    /// Puts `runner`, a program and its arguments, in front of this command. An empty `runner` changes nothing.
    pub fn through(mut self, runner: &[OsString]) -> Self {
        if let Some((runner_program, runner_arguments)) = runner.split_first() {
            let program = std::mem::replace(&mut self.program, runner_program.into());
            self.arguments.splice(..0, runner_arguments.iter().cloned().chain([program.into()]));
        }
        self
    }
}

/// Stores an environment as a list of pairs, since a key in JSON must be a string, and a name may not be UTF-8.
mod as_pairs {
    use super::Environment;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(environment: &Environment, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(environment)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Environment, D::Error> {
        Vec::deserialize(deserializer).map(Environment::from_iter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::os::unix::ffi::OsStringExt;

    fn launch(program: &str, environment: Environment) -> Launch {
        Launch { program: program.into(), arguments: Vec::new(), folder: "/".into(), environment }
    }

    #[test]
    fn the_program_gets_just_the_launchs_variables_and_the_command_holds_only_changes() {
        let path = std::env::var("PATH").unwrap();
        let environment = Environment::from([("ADDED".into(), "1".into()), ("PATH".into(), (&path).into())]);
        let mut command = launch("env", environment).command();
        assert!(!command.get_envs().any(|(name, _)| name == "PATH"));
        assert_eq!(String::from_utf8(command.output().unwrap().stdout).unwrap(), format!("ADDED=1\nPATH={path}\n"));
    }

    #[test]
    fn a_runner_takes_the_program_after_its_own_arguments() {
        let test = Launch { arguments: vec!["--exact".into()], ..launch("test", Environment::new()) };
        let run = test.through(&[]).through(&["qemu".into(), "-L".into()]);
        assert_eq!(run.program.as_os_str(), "qemu");
        assert_eq!(run.arguments, ["-L", "test", "--exact"]);
    }

    #[test]
    fn a_variable_that_is_not_utf8_survives_json() {
        let environment = Environment::from([(OsString::from_vec(vec![0xff]), "value".into())]);
        let json = serde_json::to_string(&launch("test", environment.clone())).unwrap();
        assert_eq!(serde_json::from_str::<Launch>(&json).unwrap().environment, environment);
    }
}
