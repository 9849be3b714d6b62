//! Builds with every switch, again and again, until no error is left.

use super::compile_error::CompileError;
use super::corrections::Corrections;
use super::fates::{Fates, Numbers};
use super::finalize::{Compiled, finalize};
use super::recipe::recipe;
use super::splice::Splicer;
use super::tags::Tag;
use crate::build::round_cache::RoundCache;
use crate::build::scratch::Scratch;
use crate::build::{Builder, Built, Overlay, Project, Purpose, Rejected};
use crate::console::{self, Verbosity};
use crate::files::CacheUse;
use crate::mutants::Found;
use crate::process::{Exceeded, Limit};
use crate::source::Sources;
use anyhow::{Result, bail};
use itertools::Itertools;
use std::time::{Duration, Instant};

/// The build that holds every switch that compiles.
pub struct Switched<'a> {
    pub builder: Builder<'a>,
    pub built: Built,
    pub fates: Fates,
    /// By the index of the mutant.
    pub numbers: Vec<Numbers>,
    /// How long the rounds that failed took.
    pub removing_unviable: Duration,
    sources: &'a Sources,
    found: &'a Found,
    cache: RoundCache,
    /// The fates after the rounds' corrections, but before [`finalize`]. The overlay is written from these fates.
    provisional: Fates,
}

/// Builds with a switch for each wanted mutant. Also makes the scratch copy, whose path is compiled in.
pub fn build<'a>(
    project: &'a Project,
    sources: &'a Sources,
    found: &'a Found,
    is_wanted: &[bool],
    scratch: &mut Scratch,
    cache_use: CacheUse,
) -> Result<Switched<'a>> {
    let mut builder = Builder::new(project, sources, recipe(Purpose::Switched, project, sources, scratch))?;
    builder.limit = Some(Limit::generous());
    // Macros may read files in the copy while they expand.
    scratch.create()?;
    let mut fates = Fates::new(found, is_wanted);
    if !builder.settings.stops_endless_constants {
        fates.patch_constants(found);
    }
    let ids = found.mutants.iter().map(|mutant| &mutant.id).collect_vec();
    let cache = RoundCache::new(builder.folder.join("fates.json"), (sources.texts(), ids, is_wanted, &project.flags));
    let mut switched = Switched {
        builder,
        built: Built::default(),
        fates: fates.clone(),
        numbers: Vec::new(),
        removing_unviable: Duration::ZERO,
        sources,
        found,
        cache,
        provisional: fates,
    };
    let is_built = cache_use == CacheUse::Reuse && switched.build_with_cached_fates()?;
    if !is_built {
        switched.build_in_rounds()?;
    }
    // The first build may have written Cargo.lock, which the copy needs too.
    scratch.create()?;
    Ok(switched)
}

impl<'a> Switched<'a> {
    /// Builds again if rustdoc's `compile_errors` say that a doctest's constant called a function that has switches.
    /// Returns whether it built again.
    pub fn rebuild_for_doctests<'m>(&mut self, compile_errors: impl Iterator<Item = &'m str>) -> Result<bool> {
        let corrections = Corrections::for_evaluation(compile_errors, &mut self.provisional, self.sources);
        if corrections.is_empty() {
            return Ok(false);
        }
        self.explain_next_round(&corrections);
        self.build_in_rounds()?;
        Ok(true)
    }

    /// Builds with the fates that an earlier run ended with. Returns false if there are none, or they no longer hold.
    fn build_with_cached_fates(&mut self) -> Result<bool> {
        let Some((of, evaluated, unprobed)) = self.cache.load() else { return Ok(false) };
        let fates = Fates { of, evaluated, unprobed, ..self.provisional.clone() };
        self.write_overlay(&fates)?;
        let built = self.builder.attempt()?.ok();
        let is_refuted = self.cache.is_refuted_by(built.as_ref());
        let Some(built) = built.filter(|_| !is_refuted) else {
            say_why_rebuilding(|| "with every switch, since the last run's build is out of date".to_owned());
            return Ok(false);
        };
        self.provisional = fates;
        self.accept(built)?;
        Ok(true)
    }

    fn build_in_rounds(&mut self) -> Result<()> {
        loop {
            let start = Instant::now();
            let overlay = self.write_overlay(&self.provisional)?;
            let corrections = match Exceeded::caught(self.builder.attempt())? {
                Ok(Ok(built)) => return self.accept(built),
                Ok(Err(rejected)) => self.correct_for_errors(&overlay, &rejected)?,
                Err(exceeded) => self.correct_for_limit(exceeded)?,
            };
            self.removing_unviable += start.elapsed();
            let count = console::count(corrections.len(), "mutant");
            console::status("Rebuilding", format_args!("without the switches of {count}, which do not compile"));
            self.explain_next_round(&corrections);
        }
    }

    fn write_overlay(&self, fates: &Fates) -> Result<Overlay<'a, Tag>> {
        let workspace = &self.builder.project.workspace;
        let splicer = Splicer { sources: self.sources, found: self.found };
        let overlay = Overlay::new(self.sources, &workspace.root, |file| splicer.switched(file, fates));
        overlay.write(&self.builder.settings.overlay_root, workspace)?;
        Ok(overlay)
    }

    /// Changes the fates so that the next round differs. Fails if no switch is to blame.
    fn correct_for_errors(&mut self, overlay: &Overlay<Tag>, rejected: &Rejected) -> Result<Corrections> {
        if rejected.errors.is_empty() {
            bail!("{}", rejected.stderr.trim().trim_start_matches("error: "));
        }
        let errors = CompileError::all_of(rejected, overlay);
        let corrections = Corrections::for_errors(&errors, &mut self.provisional, self.found, self.sources);
        if corrections.is_empty() {
            self.builder.check_original()?;
            let advice = "--exclude-file leaves a file out";
            bail!("the source compiles as it is, but not with ctxcov's switches; {advice}:\n{}", rejected.rendered());
        }
        Ok(corrections)
    }

    /// Takes the switches from the mutants of constants, after a round passed a limit. Fails if none had a switch.
    fn correct_for_limit(&mut self, exceeded: Exceeded) -> Result<Corrections> {
        let corrections = Corrections::for_limit(exceeded, &mut self.provisional, self.found);
        if corrections.is_empty() {
            bail!("cannot build with the mutants: {exceeded}; --file or --sample takes fewer at once");
        }
        Ok(corrections)
    }

    fn explain_next_round(&self, corrections: &Corrections) {
        let root = &self.builder.project.workspace.root;
        say_why_rebuilding(|| format!("after ctxcov {}", corrections.explain(self.found, self.sources, root)));
    }

    /// Takes a build that succeeded as the result, and caches its fates for the next run.
    fn accept(&mut self, built: Built) -> Result<()> {
        let Fates { of, evaluated, unprobed, .. } = &self.provisional;
        self.cache.store(&(of, evaluated, unprobed), &built)?;
        self.fates = self.provisional.clone();
        let compiled = Compiled::new(&built, &self.builder.project.workspace.packages, self.sources)?;
        finalize(&mut self.fates, &compiled, self.found, self.sources);
        self.numbers = self.fates.numbers(self.found);
        self.built = built;
        Ok(())
    }
}

fn say_why_rebuilding(reason: impl FnOnce() -> String) {
    if console::verbosity() >= Verbosity::Verbose {
        console::status("Rebuilding", reason());
    }
}
