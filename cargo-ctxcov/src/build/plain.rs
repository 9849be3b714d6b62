//! Plain `cargo test` in the scratch copy, with no overlay, probe or switch: what a verdict is held against.

use super::scratch::Scratch;
use super::{Builder, Project, Purpose, Recipe, Rejected, environment};
use crate::process::{self, Exceeded, Finished, Limit, guardian};
use crate::workspace::CargoFlags;
use anyhow::Result;
use camino::Utf8PathBuf;

pub struct PlainCargo<'a> {
    builder: Builder<'a>,
    /// The user's, with the manifest of the copy.
    flags: CargoFlags,
    /// For the tests. cargo's own folders are given by flags, which win over these.
    variables: Vec<(&'static str, Utf8PathBuf)>,
}

impl<'a> PlainCargo<'a> {
    pub fn new(project: &'a Project, scratch: &Scratch, stops_endless_constants: bool) -> Result<Self> {
        let recipe = Recipe {
            purpose: Purpose::Plain,
            macro_options: Vec::new(),
            stand_in_root: Some(&scratch.root),
            stops_endless_constants,
        };
        // cargo stays in the user's folder, where it reads each file of its configuration once.
        let mut flags = project.flags.clone();
        flags.manifest_path = Some(scratch.moved(flags.manifest()?.as_std_path()).try_into()?);
        Ok(Self { builder: Builder::new(project, recipe)?, flags, variables: scratch.cargo_variables().collect() })
    }

    pub fn build(&mut self, limit: Limit) -> Result<Result<Result<(), Rejected>, Exceeded>> {
        self.builder.limit = Some(limit);
        let built = self.builder.run(&mut self.builder.cargo(self.flags.for_plain_build()));
        Exceeded::caught(built.map(|built| built.map(drop)))
    }

    /// `arguments` follow the user's own flags for cargo.
    pub fn test(&self, arguments: &[String], limit: Limit) -> Result<Result<Finished, Exceeded>> {
        let mut command = self.builder.cargo(std::iter::once("test".to_owned()).chain(self.flags.for_testing()));
        command.args(arguments).envs(environment::fixed_seeds()).env("RUST_BACKTRACE", "0");
        command.envs(self.variables.iter().cloned());
        guardian::mark(&mut command);
        Exceeded::caught(process::run_within(&mut command, Some(limit), |_| {}))
    }
}
