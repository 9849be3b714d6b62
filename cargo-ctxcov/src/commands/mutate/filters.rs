//! The user's filters on mutants. Some leave a mutant out of the run, and others list it as skipped.

use crate::build::weaving;
use crate::cli::MutationFlags;
use crate::criteria::Scope;
use crate::exit::BadUsage;
use crate::mutants::{Mutant, Wanted};
use crate::settings::cargo_mutants::CargoMutants;
use crate::settings::{Settings, or_setting};
use crate::source::{DeclarationId, SourceId, Sources};
use crate::testing::name_pattern;
use anyhow::{Result, bail};
use camino::Utf8PathBuf;
use globset::GlobSet;
use regex::Regex;
use std::collections::BTreeSet;

/// The source, and all that the user said about which of its mutants to try.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub sources: &'a Sources,
    /// For each source file, its path from the workspace's root.
    pub paths: &'a [Utf8PathBuf],
    /// The names of the selected packages.
    pub packages: &'a BTreeSet<String>,
    pub flags: &'a MutationFlags,
    pub settings: &'a Settings,
    pub cargo_mutants: &'a CargoMutants,
    pub scope: &'a Scope,
}

/// A [`Request`] with its patterns compiled.
pub struct Filters<'a> {
    request: Request<'a>,
    files: GlobSet,
    excluded_files: GlobSet,
    functions: Vec<Regex>,
    excluded_functions: Vec<Regex>,
    /// `examine_globs` in `.cargo/mutants.toml`.
    cargo_mutants_files: GlobSet,
    /// `exclude_globs` in `.cargo/mutants.toml`.
    cargo_mutants_excluded_files: GlobSet,
    /// The functions that tell ctxcov a value's state or the current context.
    state_and_context_functions: BTreeSet<DeclarationId>,
}

fn name_patterns(patterns: &[String]) -> Result<Vec<Regex>, BadUsage> {
    patterns.iter().map(|pattern| name_pattern(pattern)).collect()
}

fn any_matches(patterns: &[Regex], name: &str) -> bool {
    patterns.iter().any(|pattern| pattern.is_match(name))
}

impl<'a> Filters<'a> {
    pub fn new(request: Request<'a>) -> Result<Self> {
        let Request { sources, paths, flags, settings, cargo_mutants, .. } = request;
        for glob in &flags.file {
            let matcher = glob.compile_matcher();
            if !paths.iter().any(|path| matcher.is_match(path)) {
                bail!(BadUsage(format!(
                    "--file {} matches no source file; paths start at the workspace's root",
                    crate::gates::as_written(glob)
                )));
            }
        }
        Ok(Self {
            request,
            files: GlobSet::new(&flags.file)?,
            excluded_files: GlobSet::new(&flags.exclude_file)?,
            functions: name_patterns(&flags.function)?,
            excluded_functions: name_patterns(or_setting(&flags.exclude_function, &settings.exclude_functions))?,
            cargo_mutants_files: GlobSet::new(&cargo_mutants.examined_files)?,
            cargo_mutants_excluded_files: GlobSet::new(&cargo_mutants.excluded_files)?,
            state_and_context_functions: weaving::state_and_context_functions(sources),
        })
    }

    pub fn wanted_of(&self, file: SourceId) -> Wanted {
        let Request { sources, paths, packages, scope, .. } = self.request;
        let path = &paths[file.0];
        let is_selected = packages.contains(sources[file].package())
            && (self.files.is_empty() || self.files.is_match(path))
            && !self.excluded_files.is_match(path)
            && !scope.excluded_paths.is_match(path);
        if !is_selected {
            Wanted::Nothing
        } else if scope.changes.as_ref().is_none_or(|changes| changes.0.contains_key(path.as_str())) {
            Wanted::Mutants
        } else {
            Wanted::Counters
        }
    }

    /// Whether the run lists this mutant of an included file.
    pub fn includes(&self, mutant: &Mutant) -> bool {
        let Request { sources, paths, scope, .. } = self.request;
        let file = &sources[mutant.file];
        let first_line = file.tokens.text.line_of(mutant.bytes.start);
        let last_line = file.tokens.text.last_line_of(&mutant.bytes);
        let path = paths[mutant.file.0].as_str();
        let is_changed = scope.changes.as_ref().is_none_or(|changes| changes.touches(path, first_line, last_line));
        (self.functions.is_empty() || any_matches(&self.functions, &mutant.item))
            && !any_matches(&self.excluded_functions, &mutant.item)
            && (mutant.is_revert() || is_changed && !file.is_test_code(mutant.anchor, None))
    }

    /// A warning for each `--function` that matches none of `mutants`.
    pub fn unmatched_functions(&self, mutants: &[Mutant]) -> Vec<String> {
        // With a diff, unchanged files are not searched, so a correct pattern may match nothing.
        if self.request.scope.changes.is_some() {
            return Vec::new();
        }
        let patterns = self.request.flags.function.iter().zip(&self.functions);
        patterns
            .filter(|(_, pattern)| !mutants.iter().any(|mutant| pattern.is_match(&mutant.item)))
            .map(|(text, _)| format!("--function {text} matches no function that has mutants; --list names those"))
            .collect()
    }

    /// Why a listed mutant is skipped, or `None` if it is to be tried.
    pub fn skip_reason(&self, mutant: &Mutant) -> Option<&'static str> {
        if self.is_excluded_by_cargo_mutants(mutant) {
            Some(".cargo/mutants.toml leaves it out")
        } else if self.request.sources[mutant.file].skips_mutants(mutant.bytes.start) {
            Some("an attribute or comment skips it")
        } else if mutant.function.is_some_and(|function| self.state_and_context_functions.contains(&function)) {
            Some("it is in a state or context function")
        } else {
            None
        }
    }

    fn is_excluded_by_cargo_mutants(&self, mutant: &Mutant) -> bool {
        let Request { sources, paths, cargo_mutants, .. } = self.request;
        let CargoMutants { examined_names, excluded_names, skipped_calls, .. } = cargo_mutants;
        let path = &paths[mutant.file.0];
        let name = std::cell::LazyCell::new(|| mutant.cargo_mutants_name(sources, path.as_str()));
        let is_named_by = |patterns: &[Regex]| !patterns.is_empty() && any_matches(patterns, &name);

        // As in cargo-mutants, `--file` replaces `examine_globs`, and `--function` replaces `examine_re`.
        let is_file_examined =
            self.cargo_mutants_files.is_empty() || !self.files.is_empty() || self.cargo_mutants_files.is_match(path);
        let is_name_examined = examined_names.is_empty() || !self.functions.is_empty() || is_named_by(examined_names);
        !is_file_examined
            || !is_name_examined
            || self.cargo_mutants_excluded_files.is_match(path)
            || is_named_by(excluded_names)
            || !skipped_calls.is_empty() && mutant.is_in_call_to(sources, skipped_calls)
    }
}
