//! Runs the rounds of the coverage build, and carries out what `blame` decides.

use super::blame::{self, Decision, FailedRound, Failure, Misuse, Original};
use super::corrections::Corrections;
use super::plan::Plan;
use super::woven::Woven;
use crate::build::overlay::Edit;
use crate::build::round_cache::RoundCache;
use crate::build::{Builder, Built, Overlay, Project, Recipe, Rejected, diagnostics};
use crate::console::{self, Verbosity};
use crate::files::CacheUse;
use crate::source::{SourceId, Sources};
use anyhow::{Result, anyhow};
use ctxcov_protocol::environment::Features;
use itertools::Itertools;
use std::collections::HashMap;

pub struct Weaver<'a> {
    pub builder: Builder<'a>,
    sources: &'a Sources,
    features: Features,
    switches: HashMap<SourceId, Vec<Edit>>,
    pub corrections: Corrections,
    cache: RoundCache,
    original: Original,
}

impl<'a> Weaver<'a> {
    pub fn new(project: &'a Project, sources: &'a Sources, mut recipe: Recipe, cache_use: CacheUse) -> Result<Self> {
        let features = recipe.features;
        let switches = std::mem::take(&mut recipe.switches);
        let builder = Builder::new(project, sources, recipe)?;
        let mut cache = RoundCache::new(builder.folder.join("corrections.json"), (sources.texts(), &project.flags));
        let cached = if cache_use == CacheUse::Ignore { None } else { cache.load() };
        Ok(Self {
            builder,
            sources,
            features,
            switches,
            corrections: cached.unwrap_or_default(),
            cache,
            original: Original::NotChecked,
        })
    }

    pub fn build(&mut self) -> Result<Woven<'a>> {
        let workspace = &self.builder.project.workspace;
        loop {
            let plan = Plan::new(self.sources, &self.corrections, self.features);
            let switches = |file| self.switches.get(&file).cloned().unwrap_or_default();
            let overlay =
                Overlay::new(self.sources, &workspace.root, |file| [switches(file), plan.edits(file)].concat());
            overlay.write(&self.builder.settings.overlay_root, workspace)?;
            let attempt = self.builder.attempt()?;
            if self.cache.is_refuted_by(attempt.as_ref().ok()) && self.corrections != Corrections::default() {
                say_why_rebuilding("from the start: the corrections of the last run may be out of date");
                self.corrections = Corrections::default();
                continue;
            }
            let woven = match attempt {
                Ok(built) => Woven::new(plan, overlay, built)?,
                Err(rejected) => {
                    self.correct(&FailedRound { plan: &plan, overlay: &overlay, rejected: &rejected })?;
                    continue;
                }
            };
            let known = self.corrections.discovered.clone();
            woven.discover(&mut self.corrections.discovered);
            if self.corrections.discovered.sets_without_method != known.sets_without_method {
                // Methods have lost their state probes for want of a reader, which a field may now give them.
                self.corrections.forget_fallbacks();
            }
            if self.corrections.discovered != known {
                say_why_rebuilding("with the traits, types and methods that only the build showed");
                continue;
            }
            let misuses = woven.missing_state_functions();
            return if misuses.is_empty() { Ok(woven) } else { Err(self.misuse_error(&misuses)) };
        }
    }

    pub fn cache_corrections(&self, built: &Built) -> Result<()> {
        self.cache.store(&self.corrections, built)
    }

    /// Takes the attributes out of all exported macros, and tells whether there were any.
    ///
    /// Used when a doctest that calls such a macro fails. rustdoc's errors do not show which declaration is to blame.
    pub fn unmark_exported_macros(&mut self, plan: &Plan) -> bool {
        let exported = plan.directives.keys().filter(|id| self.sources.is_in_exported_macro(**id)).collect_vec();
        if exported.is_empty() {
            return false;
        }
        say_why_rebuilding("without probes in exported macros: a doctest that calls one failed");
        for id in exported {
            self.corrections.fallback_mut(self.sources, *id, "a doctest that calls the macro failed").is_unmarked =
                true;
        }
        true
    }

    /// Changes the corrections so that the next round differs, or fails.
    fn correct(&mut self, round: &FailedRound) -> Result<()> {
        loop {
            match blame::decide(round, self.original, &mut self.corrections) {
                Decision::CheckOriginal => {
                    self.builder.check_original()?;
                    self.original = Original::Compiles;
                }
                Decision::RetryWithOtherGuesses => {
                    say_why_rebuilding(format_args!("with other guesses at names, after:{}", error_list(round)));
                    return Ok(());
                }
                Decision::RetryWithFewerProbes => {
                    console::status("Retrying", "without the probes that did not compile");
                    say_why_rebuilding(format_args!("with fewer probes, after:{}", error_list(round)));
                    return Ok(());
                }
                Decision::Stop(failure) => return Err(self.error(failure, round.rejected)),
            }
        }
    }

    fn error(&self, failure: Failure, rejected: &Rejected) -> anyhow::Error {
        match failure {
            Failure::CannotWriteManifest { reason } => {
                anyhow!("the macro cannot write down what it compiled: {reason}")
            }
            Failure::Cargo => anyhow!("{}", rejected.stderr.trim().trim_start_matches("error: ")),
            Failure::Misuses(misuses) => self.misuse_error(&misuses),
            Failure::NoFallback => anyhow!(
                "the source compiles as it is, but not with `--cfg ctxcov` and ctxcov's runtime:\n{}{}",
                rejected.rendered(),
                rejected.stderr
            ),
        }
    }

    fn misuse_error(&self, misuses: &[Misuse]) -> anyhow::Error {
        let root = &self.builder.project.workspace.root;
        let render = |misuse: &Misuse| diagnostics::render(self.sources, root, misuse.location, &misuse.message);
        anyhow!("{}", misuses.iter().map(render).join("\n\nerror: "))
    }
}

/// An indented line for each error, with its place. Line numbers are the same in the overlay and the user's source.
fn error_list(round: &FailedRound) -> String {
    let lines = round.errors().map(|error| {
        let place = error.spans.iter().find(|span| span.is_primary);
        let place = place.map(|span| format!("{}:{}: ", span.file_name, span.line_start)).unwrap_or_default();
        format!("\n{:13}{place}{}", "", error.message)
    });
    lines.unique().collect()
}

fn say_why_rebuilding(reason: impl std::fmt::Display) {
    if console::verbosity() >= Verbosity::Verbose {
        console::status("Rebuilding", reason);
    }
}
