//! Builds with real patches, for the mutants that have no switch.

use super::blame;
use super::compile_error::CompileError;
use super::recipe::recipe;
use super::splice::Splicer;
use crate::build::scratch::Scratch;
use crate::build::{Builder, Built, Overlay, Project, Purpose};
use crate::mutants::Found;
use crate::process::{Exceeded, Limit};
use crate::source::{Location, Sources};
use anyhow::{Result, bail};
use itertools::Itertools;

/// Makes builds that hold the real patches of some mutants.
pub struct Patcher<'a> {
    pub builder: Builder<'a>,
    splicer: Splicer<'a>,
}

/// A mutant whose patch does not compile.
struct Unviable {
    mutant: usize,
    message: String,
}

impl<'a> Patcher<'a> {
    /// Each build with a patch is stopped at `limit`.
    pub fn new(
        project: &'a Project,
        sources: &'a Sources,
        found: &'a Found,
        scratch: &Scratch,
        limit: Limit,
    ) -> Result<Self> {
        let builder = Builder::new(project, sources, recipe(Purpose::Patched, project, sources, scratch))?;
        let mut patcher = Self { builder, splicer: Splicer { sources, found } };
        if !patcher.builder.shares_build_folder() {
            // The limit allows no time for the dependencies, so they are built first.
            drop(patcher.attempt(&[])?);
        }
        patcher.builder.limit = Some(limit);
        Ok(patcher)
    }

    /// The build with one mutant's patch, or rustc's message about it.
    pub fn build(&self, mutant: usize) -> Result<Result<Built, String>> {
        let attempt = self.attempt(&[mutant])?;
        Ok(attempt.map_err(|unviable| unviable.into_iter().map(|unviable| unviable.message).collect()))
    }

    /// Finds out which patches compile, with many in each build. None of `mutants` may act at compile time.
    ///
    /// Returns the mutants that it could decide, each with rustc's message if it does not compile.
    pub fn screen(&self, mutants: &[usize], is_out_of_time: impl Fn() -> bool) -> Result<Vec<(usize, Option<String>)>> {
        screen_in_batches(mutants, &self.splicer, is_out_of_time, |batch| Ok(self.attempt(batch)?.map(drop)))
    }

    /// Builds with these mutants' patches. If the build fails, returns the mutants that are known not to compile.
    fn attempt(&self, mutants: &[usize]) -> Result<Result<Built, Vec<Unviable>>> {
        let Splicer { sources, found } = self.splicer;
        let workspace = &self.builder.project.workspace;
        let overlay = Overlay::new(sources, &workspace.root, |file| self.splicer.patched(file, mutants));
        overlay.write(&self.builder.settings.overlay_root, workspace)?;
        let unviable = match (Exceeded::caught(self.builder.attempt())?, mutants) {
            (Ok(Ok(built)), _) => return Ok(Ok(built)),
            (Ok(Err(rejected)), _) if !rejected.is_about_the_code() => {
                bail!("cannot build with a mutant's patch:\n{}{}", rejected.rendered(), rejected.stderr)
            }
            (Ok(Err(rejected)), &[mutant]) => vec![Unviable { mutant, message: rejected.first_message().to_owned() }],
            (Ok(Err(rejected)), _) => {
                let blamed = CompileError::all_of(&rejected, &overlay).into_iter().filter_map(|error| {
                    let mutant = blame::in_patched_function(&error, mutants, &found.mutants, sources)?;
                    Some(Unviable { mutant, message: error.message })
                });
                blamed.unique_by(|unviable| unviable.mutant).collect()
            }
            (Err(exceeded), &[mutant]) => {
                vec![Unviable { mutant, message: format!("its build was stopped: {exceeded}") }]
            }
            (Err(_), _) => Vec::new(),
        };
        Ok(Err(unviable))
    }
}

/// Calls `attempt` on batches that have at most one mutant per function, since rustc checks each function separately.
/// Stops when time is out, when a batch would have fewer than two mutants, or when a batch decides no mutant.
fn screen_in_batches(
    mutants: &[usize],
    Splicer { sources, found }: &Splicer,
    is_out_of_time: impl Fn() -> bool,
    mut attempt: impl FnMut(&[usize]) -> Result<Result<(), Vec<Unviable>>>,
) -> Result<Vec<(usize, Option<String>)>> {
    let function_of = |index: &usize| {
        let mutant = &found.mutants[*index];
        // A patch of the outer body could overlap a patch inside a nested function.
        (mutant.file, sources.outermost_function_at(Location { file: mutant.file, offset: mutant.bytes.start }))
    };
    let mut pending = mutants.to_vec();
    let mut decided = Vec::new();
    while !is_out_of_time() {
        let batch = pending.iter().copied().unique_by(function_of).collect_vec();
        if batch.len() < 2 {
            break;
        }
        let newly_decided = match attempt(&batch)? {
            Ok(()) => batch.into_iter().map(|mutant| (mutant, None)).collect_vec(),
            Err(unviable) => unviable.into_iter().map(|Unviable { mutant, message }| (mutant, Some(message))).collect(),
        };
        if newly_decided.is_empty() {
            break;
        }
        pending.retain(|index| !newly_decided.iter().any(|(mutant, _)| mutant == index));
        decided.extend(newly_decided);
    }
    Ok(decided)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::switching::testing::Subject;

    /// Screens six mutants: 0 to 2 are in `f`, 3 and 4 in `g`, and 5 in `h`. Logs the batches, then the results.
    /// A batch fails if it holds one of `failing`, and its errors are blamed on those of `blamed` that it holds.
    fn screened(failing: &[usize], blamed: &[usize], is_out_of_time: fn() -> bool) -> String {
        let subject = Subject::new("unary", "fn f() { !a; !b; fn nested() { !c } } fn g() { !d; !e; } fn h() { !i }");
        let mut batches = Vec::new();
        let decided = screen_in_batches(&[0, 1, 2, 3, 4, 5], &subject.splicer(), is_out_of_time, |batch| {
            batches.push(batch.to_vec());
            if !batch.iter().any(|mutant| failing.contains(mutant)) {
                return Ok(Ok(()));
            }
            let blamed = batch.iter().copied().filter(|mutant| blamed.contains(mutant));
            Ok(Err(blamed.map(|mutant| Unviable { mutant, message: " fails".to_owned() }).collect()))
        });
        let decided = decided.unwrap().into_iter();
        let mut results = decided.map(|(mutant, message)| format!("{mutant}{}", message.unwrap_or_default()));
        format!("{batches:?} -> {}", results.join(", "))
    }

    #[test]
    fn each_batch_has_one_patch_in_each_outermost_function() {
        assert_eq!(screened(&[], &[], || false), "[[0, 3, 5], [1, 4]] -> 0, 3, 5, 1, 4");
    }

    #[test]
    fn the_rest_of_a_failed_batch_is_tried_again() {
        assert_eq!(screened(&[3], &[3], || false), "[[0, 3, 5], [0, 4, 5]] -> 3 fails, 0, 4, 5");
    }

    #[test]
    fn screening_stops_at_an_error_that_no_patch_is_blamed_for_and_when_time_is_up() {
        assert_eq!(screened(&[4], &[], || false), "[[0, 3, 5], [1, 4]] -> 0, 3, 5");
        assert_eq!(screened(&[], &[], || true), "[] -> ");
    }
}
