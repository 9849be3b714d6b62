//! Which of the source's mutants a run lists, and which of those it tries.

use crate::build::weaving;
use crate::cli::Mutating;
use crate::criteria::Scope;
use crate::exit::BadUsage;
use crate::files;
use crate::mutants::{self, Found, Mutant, Selection};
use crate::settings::cargo_mutants::CargoMutants;
use crate::settings::{Settings, or_setting};
use crate::source::Sources;
use crate::testing::name_pattern;
use crate::trials::{MutantStatus, MutantVerdict};
use crate::workspace::Workspace;
use anyhow::Result;
use globset::GlobSet;
use itertools::Itertools;
use std::collections::BTreeSet;

pub struct Choice {
    pub found: Found,
    /// For each mutant: its verdict, if that needs no build.
    pub verdicts: Vec<Option<MutantVerdict>>,
    pub shards: Vec<Option<usize>>,
    /// The indices of the mutants, in a random order that the seed decides.
    pub order: Vec<usize>,
    pub is_sample: bool,
    pub warnings: Vec<String>,
}

impl Choice {
    pub fn new(
        workspace: &Workspace,
        sources: &Sources,
        packages: &BTreeSet<String>,
        flags: &Mutating,
        settings: &Settings,
        cargo_mutants: CargoMutants,
        scope: &Scope,
    ) -> Result<Self> {
        let selection = Selection::new(
            or_setting(&flags.operators, &settings.operators),
            or_setting(&flags.error, &settings.errors).to_vec(),
        );
        let (files, excluded_files) = (GlobSet::new(&flags.file)?, GlobSet::new(&flags.exclude_file)?);
        let paths = sources.files.iter().map(|file| workspace.relative(&file.path)).collect_vec();
        let is_chosen_file = |file: crate::source::SourceId| {
            let path = &paths[file.0];
            let is_changed = scope.changes.as_ref().is_none_or(|changes| changes.0.contains_key(path.as_str()));
            packages.contains(sources[file].package())
                && (files.is_empty() || files.is_match(path))
                && !excluded_files.is_match(path)
                && !scope.excluded_paths.is_match(path)
                && is_changed
        };
        if let Some(idle) =
            flags.file.iter().find(|glob| !paths.iter().any(|path| glob.compile_matcher().is_match(path)))
        {
            return Err(BadUsage(format!(
                "--file {} matches no source file; paths start at the workspace's root",
                crate::gates::as_written(idle)
            ))
            .into());
        }
        let patterns =
            |patterns: &[String]| patterns.iter().map(|pattern| name_pattern(pattern)).collect::<Result<Vec<_>, _>>();
        let (functions, excluded_functions) =
            (patterns(&flags.function)?, patterns(or_setting(&flags.exclude_function, &settings.exclude_functions))?);
        let is_chosen = |mutant: &Mutant| {
            let (matches, text) =
                (|pattern: &regex::Regex| pattern.is_match(&mutant.item), &sources[mutant.file].tokens.text);
            let (first, last) = (text.line_of(mutant.bytes.start), text.last_line_of(&mutant.bytes));
            (functions.is_empty() || functions.iter().any(matches))
                && !excluded_functions.iter().any(matches)
                && scope
                    .changes
                    .as_ref()
                    .is_none_or(|changes| changes.touches(paths[mutant.file.0].as_str(), first, last))
                && !sources[mutant.file].is_test_code(mutant.anchor, None)
        };
        let mut found = mutants::find(sources, &selection, is_chosen_file);
        let mut warnings = cargo_mutants.passed_over.clone();
        for (text, pattern) in flags.function.iter().zip(&functions) {
            if scope.changes.is_none() && !found.mutants.iter().any(|mutant| pattern.is_match(&mutant.item)) {
                warnings.push(format!("--function {text} matches no function that has mutants; --list names those"));
            }
        }
        found.mutants.retain(is_chosen);
        found.notes.retain(|(spot, _)| !sources[spot.file].skips_mutants(spot.offset));

        let readers = weaving::reader_functions(sources);
        let examined = GlobSet::new(&cargo_mutants.examined_files)?;
        let unexamined = GlobSet::new(&cargo_mutants.excluded_files)?;
        let is_left_out_by_cargo_mutants = |mutant: &Mutant| {
            let path = &paths[mutant.file.0];
            let name = std::cell::LazyCell::new(|| mutant.cargo_mutants_name(sources, path.as_str()));
            let is_named_by = |patterns: &[regex::Regex]| patterns.iter().any(|pattern| pattern.is_match(&name));
            // As there, a flag that chooses files or functions replaces the setting that does.
            let is_examined = (examined.is_empty() || !files.is_empty() || examined.is_match(path))
                && (cargo_mutants.examined_names.is_empty()
                    || !functions.is_empty()
                    || is_named_by(&cargo_mutants.examined_names));
            !is_examined
                || unexamined.is_match(path)
                || is_named_by(&cargo_mutants.excluded_names)
                || !cargo_mutants.skipped_calls.is_empty()
                    && mutant.is_in_call_to(sources, &cargo_mutants.skipped_calls)
        };
        let verdicts = found.mutants.iter().map(|mutant| match mutant.function {
            _ if is_left_out_by_cargo_mutants(mutant) => {
                Some(MutantVerdict::untried(MutantStatus::Skipped, ".cargo/mutants.toml leaves it out"))
            }
            _ if sources[mutant.file].skips_mutants(mutant.bytes.start) => {
                Some(MutantVerdict::untried(MutantStatus::Skipped, "an attribute or comment skips it"))
            }
            Some(function) if readers.contains(&function) => {
                Some(MutantVerdict::untried(MutantStatus::Skipped, "it is in a state or context function"))
            }
            _ => None,
        });
        let order = (0..found.mutants.len())
            .sorted_by_cached_key(|index| files::digest(&format!("{} {}", flags.seed, found.mutants[*index].id)))
            .collect();
        let mut choice = Self {
            verdicts: verdicts.collect(),
            shards: vec![None; found.mutants.len()],
            order,
            is_sample: false,
            warnings,
            found,
        };
        choice.thin_out(flags);
        Ok(choice)
    }

    fn thin_out(&mut self, flags: &Mutating) {
        let open = self.order.iter().copied().filter(|index| self.verdicts[*index].is_none()).collect_vec();
        let (sample, rest) = open.split_at(flags.sample.map_or(open.len(), |size| size.get().min(open.len())));
        rest.iter().for_each(|index| {
            self.verdicts[*index] = Some(MutantVerdict::untried(MutantStatus::Skipped, "it is not in the sample"))
        });
        self.is_sample = !rest.is_empty();

        // Neighbours cost about the same, so dealing them out in turn balances the shards. Those that need a build each go first.
        let Some(shard) = flags.shard else { return };
        let by_cost =
            sample.iter().copied().sorted_by_key(|index| (!self.found.mutants[*index].acts_at_compile_time, *index));
        for (index, own) in by_cost.zip((1..=shard.count).cycle()) {
            self.shards[index] = Some(own);
            self.verdicts[index] =
                (own != shard.index).then(|| MutantVerdict::untried(MutantStatus::Skipped, "it is in another shard"));
        }
    }
}
