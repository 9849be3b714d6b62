//! Puts many generated programs in one crate, so that they share a build.

use super::programs::{Program, SUPPORT};
use crate::common::{Project, number_at, text_at};
use serde_json::Value;
use std::collections::BTreeSet;
use std::ops::Range;

/// How many seeds a pair of batches takes. The even seeds go to a batch in edition 2021, and the odd ones to 2024.
const SEEDS_PER_PAIR: u64 = 100;
/// Both editions are tested, since they drop temporaries at different points.
const EDITIONS: [u32; 2] = [2021, 2024];

/// A crate with one program and its test on each line.
pub struct Batch {
    pub project: Project,
    pub programs: Vec<Program>,
    edition: u32,
}

/// The result of compiling and running programs with plain rustc.
pub struct PlainRun {
    /// One for each program that compiles, sorted.
    pub traces: Vec<String>,
    /// The indices of the programs that do not compile.
    pub rejected: BTreeSet<usize>,
}

/// The batches for the seeds in `CTXCOV_PROGRAMS`, or else for `default_seeds`. There is at least one.
pub fn batches(default_seeds: Range<u64>) -> impl Iterator<Item = Batch> {
    let seeds = std::env::var("CTXCOV_PROGRAMS").map_or(default_seeds, |range| {
        let (first, end) = range.split_once("..").unwrap();
        first.parse().unwrap()..end.parse().unwrap()
    });
    assert!(!seeds.is_empty(), "there is no seed in {seeds:?}");

    let mut groups = Vec::new();
    for first in seeds.clone().step_by(SEEDS_PER_PAIR as usize) {
        let end = seeds.end.min(first + SEEDS_PER_PAIR);
        for edition in EDITIONS {
            let group: Vec<_> = (first..end).filter(|seed| EDITIONS[*seed as usize % 2] == edition).collect();
            if !group.is_empty() {
                groups.push((group, edition));
            }
        }
    }
    groups.into_iter().map(|(seeds, edition)| Batch::new(&seeds, edition))
}

/// What comes before a program's items on its line.
fn module_opening(index: usize) -> String {
    format!("pub mod p{index} {{ ")
}

/// The line of `../plain.rs` that one of rustc's short messages is about.
fn error_line(message: &str) -> Option<usize> {
    let (line, _) = message.strip_prefix("../plain.rs:")?.split_once(':')?;
    line.parse().ok()
}

impl Batch {
    fn new(seeds: &[u64], edition: u32) -> Self {
        let programs = seeds.iter().map(|seed| Program::generate(*seed)).collect();
        let batch = Self { project: Project::library(""), programs, edition };
        batch.project.write("Cargo.toml", format!("[package]\nname = \"generated\"\nedition = \"{edition}\"\n"));
        batch.project.write("src/lib.rs", batch.source(&batch.programs, "#[test] pub"));
        batch
    }

    /// The crate's source. Line n + 1 has program n in the module `pn`, and the function `tn`, which traces it.
    fn source<'a>(&self, programs: impl IntoIterator<Item = &'a Program>, function_prefix: &str) -> String {
        let mut source = String::new();
        for (index, Program { seed, items }) in programs.into_iter().enumerate() {
            source += &format!("{}{items} }} ", module_opening(index));
            source += &format!("{function_prefix} fn t{index}() {{ support::trace({seed}, p{index}::run) }}\n");
        }
        source += &format!("const TRACES: &str = {:?};\n", self.project.outside("traces"));
        source + &format!("#[cfg_attr(ctxcov, ctxcov::skip)]\nmod support {{ {SUPPORT} }}\n")
    }

    /// The traces that were written since the last call, sorted.
    pub fn take_traces(&self) -> Vec<String> {
        let mut traces: Vec<_> = self.project.read("../traces").lines().map(str::to_owned).collect();
        self.project.write("../traces", "");
        traces.sort();
        traces
    }

    /// Compiles programs with rustc alone, dropping those with errors until the rest compile, and runs them.
    pub fn run_with_rustc(&self, programs: &[Program]) -> PlainRun {
        let arguments =
            format!("--edition={} --cap-lints=allow --error-format=short ../plain.rs -o ../plain", self.edition);
        let mut rejected = BTreeSet::new();
        loop {
            let kept: Vec<_> = (0..programs.len()).filter(|index| !rejected.contains(index)).collect();
            assert!(!kept.is_empty(), "no program compiles");
            let source = self.source(kept.iter().map(|index| &programs[*index]), "");
            let calls: String = (0..kept.len()).map(|index| format!("t{index}();")).collect();
            self.project.write("../plain.rs", format!("{source}fn main() {{ {calls} }}"));

            let output = self.project.command("rustc").args(arguments.split(' ')).output().unwrap();
            if output.status.success() {
                self.project.shell("../plain");
                let traces = self.take_traces();
                assert_eq!(traces.len(), kept.len());
                return PlainRun { traces, rejected };
            }

            let errors = String::from_utf8(output.stderr).unwrap();
            let newly_rejected: Vec<_> = errors.lines().filter_map(error_line).map(|line| kept[line - 1]).collect();
            assert!(!newly_rejected.is_empty(), "{errors}");
            rejected.extend(newly_rejected);
        }
    }

    /// The program that a mutant is in, with its patch applied.
    pub fn patched(&self, mutant: &Value) -> Program {
        let index = number_at(mutant, "/line") - 1;
        let mut program = self.programs[index].clone();
        // A column counts characters, from 1 at the start of the line.
        let characters_before = number_at(mutant, "/column") - 1 - module_opening(index).len();
        let (start, _) = program.items.char_indices().nth(characters_before).unwrap();
        let end = start + text_at(mutant, "/original").len();
        program.items.replace_range(start..end, text_at(mutant, "/replacement"));
        program
    }

    /// Describes each trace that occurs a different number of times in `found` and `expected`. Both must be sorted.
    pub fn differences(&self, found: &[String], expected: &[String]) -> Vec<String> {
        let mut differences = Vec::new();
        if found == expected {
            return differences;
        }
        for trace in BTreeSet::from_iter(found.iter().chain(expected)) {
            let times_found = found.iter().filter(|other| *other == trace).count();
            let times_expected = expected.iter().filter(|other| *other == trace).count();
            if times_found != times_expected {
                let edition = self.edition;
                differences.push(format!("edition {edition}: {times_found} times, not {times_expected}: {trace}"));
            }
        }
        differences
    }
}
