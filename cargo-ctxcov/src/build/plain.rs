//! Plain `cargo test` in the scratch copy, with no overlay, probe or switch. Verdicts are verified against it.

use super::builder::Builder;
use super::environment;
use super::outcome::Rejected;
use super::project::Project;
use super::scratch::Scratch;
use super::switching;
use super::wrapper::Purpose;
use crate::process::{self, Exceeded, Finished, Limit, guardian};
use crate::source::Sources;
use crate::workspace::CargoFlags;
use anyhow::Result;
use camino::Utf8PathBuf;

/// Builds and tests whatever the scratch copy holds at the time.
pub struct PlainCargo<'a> {
    builder: Builder<'a>,
    /// The user's flags, but with the manifest of the copy.
    flags: CargoFlags,
    /// Variables that make a test's own cargo build inside the copy. They do not affect the outer cargo, whose folders
    /// are set by flags, which win over variables.
    nested_cargo_variables: Vec<(&'static str, Utf8PathBuf)>,
}

impl<'a> PlainCargo<'a> {
    pub fn new(project: &'a Project, sources: &Sources, scratch: &Scratch) -> Result<Self> {
        let recipe = switching::recipe(Purpose::Plain, project, sources, scratch);
        // Point cargo at the copy's manifest. If it were started in the copy, it would read the configuration of both
        // the copy and the original.
        let mut flags = project.flags.clone();
        let copied_manifest = scratch.moved(flags.manifest()?.as_std_path());
        flags.manifest_path = Some(copied_manifest.try_into()?);
        let builder = Builder::new(project, sources, recipe)?;
        Ok(Self { builder, flags, nested_cargo_variables: scratch.cargo_variables() })
    }

    /// Compiles the tests. The outermost error means that ctxcov cannot go on, [`Exceeded`] that the build passed
    /// `limit`, and [`Rejected`] that the code does not compile.
    pub fn build(&mut self, limit: Limit) -> Result<Result<Result<(), Rejected>, Exceeded>> {
        self.builder.limit = Some(limit);
        let mut command = self.builder.cargo(self.flags.for_plain_build());
        let outcome = self.builder.run(&mut command);
        Exceeded::caught(outcome.map(|messages| messages.map(drop)))
    }

    /// Runs the tests. `arguments` follow the user's own flags for cargo.
    pub fn test(&self, arguments: &[String], limit: Limit) -> Result<Result<Finished, Exceeded>> {
        let mut command = self.builder.cargo_test(&self.flags);
        command.args(arguments);
        command.envs(environment::fixed_seeds(environment::user_value));
        command.env("RUST_BACKTRACE", "0");
        command.envs(self.nested_cargo_variables.iter().cloned());
        guardian::mark(&mut command);
        Exceeded::caught(process::run_within(&mut command, Some(limit), |_| {}))
    }
}
