//! Builds with real patches, for the mutants that no switch can carry.

use super::blame::Judge;
use super::splice::Splicer;
use crate::build::scratch::Scratch;
use crate::build::{Builder, Built, Overlay, Project, Purpose};
use crate::mutants::Found;
use crate::process::{Exceeded, Limit};
use crate::source::Sources;
use anyhow::{Result, bail};

use itertools::Itertools;

pub struct Patcher<'a> {
    pub builder: Builder<'a>,
    splicer: Splicer<'a>,
}

impl<'a> Patcher<'a> {
    /// Each build has the `limit`.
    pub fn new(
        project: &'a Project,
        sources: &'a Sources,
        found: &'a Found,
        scratch: &Scratch,
        limit: Limit,
    ) -> Result<Self> {
        let builder = Builder::new(project, super::recipe(Purpose::Patched, project, sources, scratch))?;
        let mut patcher = Self { builder, splicer: Splicer { sources, found } };
        if !patcher.builder.shares_build_folder() {
            // The limit allows no time for the dependencies.
            drop(patcher.attempt(&[])?);
        }
        patcher.builder.limit = Some(limit);
        Ok(patcher)
    }

    /// The build with these mutants' patches, or those of them that do not compile, each with rustc's complaint.
    fn attempt(&self, mutants: &[usize]) -> Result<Result<Built, Vec<(usize, String)>>> {
        let (Splicer { sources, found }, workspace) = (&self.splicer, &self.builder.project.workspace);
        let overlay = Overlay::new(sources, &workspace.root, |file| self.splicer.patched(file, mutants));
        overlay.write(&self.builder.settings.overlay_root, workspace)?;
        let attempt = match (Exceeded::caught(self.builder.attempt())?, mutants) {
            (Ok(attempt), _) => attempt,
            (Err(exceeded), [only]) => return Ok(Err(vec![(*only, format!("its build was stopped: {exceeded}"))])),
            (Err(_), _) => return Ok(Err(Vec::new())),
        };
        Ok(match (attempt, mutants) {
            (Ok(built), _) => Ok(built),
            (Err(rejected), _) if !rejected.is_about_the_code() => {
                bail!("cannot build with a mutant's patch:\n{}{}", rejected.rendered(), rejected.complaint)
            }
            (Err(rejected), [only]) => Err(vec![(*only, rejected.first_message().to_owned())]),
            (Err(rejected), _) => {
                Err(Judge { mutants: &found.mutants, overlay: &overlay, rejected: &rejected }.broken(mutants))
            }
        })
    }

    /// The build with one mutant's patch, or rustc's complaint about it.
    pub fn build(&self, mutant: usize) -> Result<Result<Built, String>> {
        Ok(self.attempt(&[mutant])?.map_err(|broken| broken.into_iter().map(|(_, complaint)| complaint).join("")))
    }

    /// Tries many patches at once, one in each function, since rustc checks functions apart. None may act at compile time.
    ///
    /// Gives what it could settle: for each such mutant, rustc's complaint if it has one.
    pub fn screen(&self, mutants: &[usize], is_out_of_time: impl Fn() -> bool) -> Result<Vec<(usize, Option<String>)>> {
        let all = &self.splicer.found.mutants;
        let mut pending = mutants.to_vec();
        let mut settled = Vec::new();
        while !is_out_of_time() {
            let outermost = |index: &usize| {
                self.splicer.sources[all[*index].file]
                    .outline
                    .declarations_at(all[*index].bytes.start)
                    .filter(|at| {
                        matches!(
                            self.splicer.sources[all[*index].file].outline.declarations[*at].item,
                            crate::source::Item::Function(_)
                        )
                    })
                    .last()
            };
            let batch = pending.iter().copied().unique_by(|index| (all[*index].file, outermost(index))).collect_vec();
            if batch.len() < 2 {
                break;
            }
            let known = settled.len();
            match self.attempt(&batch)? {
                Ok(_) => settled.extend(batch.iter().map(|index| (*index, None))),
                Err(broken) => settled.extend(broken.into_iter().map(|(index, complaint)| (index, Some(complaint)))),
            }
            if settled.len() == known {
                break;
            }
            pending.retain(|index| !settled[known..].iter().any(|(done, _)| done == index));
        }
        Ok(settled)
    }
}
