//! Which of the source's mutants a run lists, and which of those it tries.

use super::filters::{Filters, Request};
use super::sampling;
use crate::cli::MutationFlags;
use crate::exit::BadUsage;
use crate::mutants::{self, Found, Mutant, Selection, revert};
use crate::settings::or_setting;
use crate::trials::{MutantStatus, MutantVerdict};
use anyhow::Result;
use camino::Utf8PathBuf;
use itertools::Itertools;

/// The mutants of a run. Everywhere in `mutate`, a mutant's index is its position in `found.mutants`.
pub struct Choice {
    pub found: Found,
    /// For each source file, its path from the workspace's root.
    pub paths: Vec<Utf8PathBuf>,
    /// For each mutant: the verdict "skipped", or `None` if it is to be tried.
    pub verdicts: Vec<Option<MutantVerdict>>,
    /// For each mutant: its shard, if `--shard` is given and the mutant is tried by some shard.
    pub shards: Vec<Option<usize>>,
    /// The indices of the mutants, in a random order that the seed decides.
    pub order: Vec<usize>,
    /// Whether `--sample` left any mutant out.
    pub is_sample: bool,
    pub warnings: Vec<String>,
}

fn skipped(reason: &str) -> MutantVerdict {
    MutantVerdict::untried(MutantStatus::Skipped, reason)
}

/// A mutant for each hunk of the diff. Without a diff only the flag is refused, since the settings serve all runs.
fn reverts(Request { sources, paths, flags, scope, .. }: Request, filters: &Filters) -> Result<Vec<Mutant>, BadUsage> {
    let Some(changes) = &scope.changes else {
        let message = "the operator `revert` undoes the hunks of a diff; give one with --since REF or --in-diff FILE";
        return if flags.operators.is_empty() { Ok(Vec::new()) } else { Err(BadUsage(message.to_owned())) };
    };
    let mut mutants = Vec::new();
    for file in sources.ids().filter(|file| filters.wanted_of(*file) == mutants::Wanted::Mutants) {
        for hunk in changes.0.get(paths[file.0].as_str()).into_iter().flat_map(|changed| &changed.hunks) {
            let lines = hunk.iter().map(|each| revert::ChangedLines { new: each.new.clone(), old: &each.old });
            mutants.extend(revert::mutant(sources, file, &lines.collect_vec()));
        }
    }
    Ok(mutants)
}

impl Choice {
    pub fn new(request: Request) -> Result<Self> {
        let Request { sources, paths, flags, settings, cargo_mutants, .. } = request;
        let filters = Filters::new(request)?;
        let operators = or_setting(&flags.operators, &settings.operators);
        let errors = or_setting(&flags.error, &settings.errors).to_vec();
        let selection = Selection::new(operators, errors);
        let reverts = if selection.has_reverts() { reverts(request, &filters)? } else { Vec::new() };
        let mut found = mutants::find(sources, &selection, reverts, |file| filters.wanted_of(file));

        let mut warnings = cargo_mutants.warnings.clone();
        warnings.extend(filters.unmatched_functions(&found.mutants));
        found.mutants.retain(|mutant| filters.includes(mutant));
        found.notes.retain(|note| !sources[note.location.file].skips_mutants(note.location.offset));

        let mut choice = Self {
            paths: paths.to_vec(),
            verdicts: found.mutants.iter().map(|mutant| filters.skip_reason(mutant).map(skipped)).collect(),
            shards: vec![None; found.mutants.len()],
            order: sampling::random_order(&found.mutants, flags.seed),
            is_sample: false,
            warnings,
            found,
        };
        choice.apply_sample_and_shard(flags);
        Ok(choice)
    }

    /// Skips the mutants outside `--sample` or `--shard`. The sample is drawn first, so that all the shards together
    /// try exactly the sample.
    fn apply_sample_and_shard(&mut self, flags: &MutationFlags) {
        let candidates = self.order.iter().copied().filter(|index| self.verdicts[*index].is_none()).collect_vec();
        let sample_size = flags.sample.map_or(candidates.len(), |size| size.get().min(candidates.len()));
        let (sample, rest) = candidates.split_at(sample_size);
        for index in rest {
            self.verdicts[*index] = Some(skipped("it is not in the sample"));
        }
        self.is_sample = !rest.is_empty();

        let Some(shard) = flags.shard else { return };
        self.shards = sampling::assign_shards(&self.found.mutants, sample, shard.count);
        for index in sample {
            if self.shards[*index] != Some(shard.index) {
                self.verdicts[*index] = Some(skipped("it is in another shard"));
            }
        }
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;
    use crate::cli::tests::mutation_flags;
    use crate::commands::test_data::relative_paths;
    use crate::criteria::Scope;
    use crate::gates::path_glob;
    use crate::settings::Settings;
    use crate::settings::cargo_mutants::CargoMutants;
    use crate::source::Sources;
    use regex::Regex;

    /// A library whose functions `a` to `d` each have one mutant of the operator `body`.
    pub fn library() -> Sources {
        crate::source::tests::sources(&[
            ("lib.rs", "mod other;\nfn a() { x() }\nfn b() { x() }\n#[test] fn test() { x() }"),
            ("other.rs", "fn c() { x() }\n#[mutants::skip]\nfn d() { x() }"),
        ])
    }

    fn try_choose(sources: &Sources, flags: &str, cargo_mutants: &CargoMutants, scope: &Scope) -> Result<Choice> {
        Choice::new(Request {
            sources,
            paths: &relative_paths(sources),
            packages: &["subject".to_owned()].into(),
            flags: &mutation_flags(&format!("--operators body {flags}")),
            settings: &Settings::default(),
            cargo_mutants,
            scope,
        })
    }

    /// The choice of `mutate --operators body FLAGS`.
    pub fn choose(sources: &Sources, flags: &str) -> Choice {
        try_choose(sources, flags, &CargoMutants::default(), &Scope::default()).unwrap()
    }

    /// The function of each listed mutant, in parentheses if the mutant is skipped.
    fn listed(choice: &Choice) -> String {
        let mutants = choice.found.mutants.iter().zip(&choice.verdicts);
        let mut names = mutants.map(|(mutant, verdict)| match verdict {
            Some(_) => format!("({})", mutant.item),
            None => mutant.item.clone(),
        });
        names.join(" ")
    }

    fn tried(flags: &str) -> Vec<usize> {
        choose(&library(), flags).verdicts.iter().positions(Option::is_none).collect()
    }

    #[test]
    fn flags_leave_mutants_out_and_attributes_skip_them() {
        for (flags, expected) in [
            ("", "a b c (d)"),
            ("--file other.rs", "c (d)"),
            ("--exclude-file other.rs", "a b"),
            ("--function a --function c", "a c"),
            ("--exclude-function b", "a c (d)"),
        ] {
            assert_eq!(listed(&choose(&library(), flags)), expected, "{flags}");
        }
    }

    #[test]
    fn a_diff_keeps_the_mutants_on_its_lines() {
        let mut scope = Scope { changes: Some(Default::default()), ..Scope::default() };
        scope.changes.as_mut().unwrap().0.entry("lib.rs".to_owned()).or_default().added.insert(3);
        let choice = try_choose(&library(), "--function b --function c", &CargoMutants::default(), &scope).unwrap();
        assert_eq!(listed(&choice), "b");
        assert_eq!(choice.warnings, [""; 0]);
    }

    #[test]
    fn a_pattern_that_matches_nothing_is_reported() {
        let error = try_choose(&library(), "--file nowhere", &CargoMutants::default(), &Scope::default()).err();
        assert!(error.unwrap().to_string().starts_with("--file nowhere matches no source file"));
        let warnings = choose(&library(), "--function a --function z").warnings;
        assert_eq!(warnings, ["--function z matches no function that has mutants; --list names those"]);
    }

    #[test]
    fn the_settings_of_cargo_mutants_skip_mutants_unless_a_flag_replaces_them() {
        let other = || vec![path_glob("other.rs").unwrap()];
        let of_a = || vec![Regex::new("replace a ").unwrap()];
        for (cargo_mutants, flags, expected) in [
            (CargoMutants { examined_files: other(), ..Default::default() }, "", "(a) (b) c (d)"),
            (CargoMutants { examined_files: other(), ..Default::default() }, "--file lib.rs", "a b"),
            (CargoMutants { excluded_files: other(), ..Default::default() }, "--file other.rs", "(c) (d)"),
            (CargoMutants { examined_names: of_a(), ..Default::default() }, "", "a (b) (c) (d)"),
            (CargoMutants { examined_names: of_a(), ..Default::default() }, "--function b", "b"),
            (CargoMutants { excluded_names: of_a(), ..Default::default() }, "", "(a) b c (d)"),
        ] {
            let choice = try_choose(&library(), flags, &cargo_mutants, &Scope::default()).unwrap();
            assert_eq!(listed(&choice), expected, "{cargo_mutants:?} {flags}");
        }
    }

    #[test]
    fn a_sample_is_drawn_from_the_mutants_that_are_not_skipped() {
        assert_eq!(tried("--sample 2").len(), 2);
        assert!(choose(&library(), "--sample 2").is_sample);
        assert_eq!(tried("--sample 3"), [0, 1, 2]);
        assert!(!choose(&library(), "--sample 3").is_sample);
    }

    #[test]
    fn shards_divide_the_sample() {
        assert_eq!(tried("--shard 1/2"), [0, 2]);
        assert_eq!(tried("--shard 2/2"), [1]);
        let of_both_shards = [tried("--sample 2 --shard 1/2"), tried("--sample 2 --shard 2/2")].concat();
        assert_eq!(of_both_shards, tried("--sample 2"));
    }
}
