//! Generated programs do the same with probes as without, and a switched mutant does what its patch does.
//!
//! `CTXCOV_PROGRAMS=FIRST..END` names other seeds than the few that are tried by default.

mod programs;

use crate::project::Project;
use serde_json::Value;
use std::collections::BTreeSet;
use std::ops::Range;

const PROGRAMS_IN_A_CRATE: u64 = 100;
const OPERATORS: &str = "default,operand,arm-order,return,jump";

struct Batch {
    project: Project,
    edition: u32,
    /// Each with its seed. Line n of the crate is program n.
    programs: Vec<(u64, String)>,
}

fn batches(default: Range<u64>) -> impl Iterator<Item = Batch> {
    let seeds = std::env::var("CTXCOV_PROGRAMS").map_or(default, |range| {
        let (first, end) = range.split_once("..").unwrap();
        first.parse().unwrap()..end.parse().unwrap()
    });
    let firsts = seeds.clone().step_by(PROGRAMS_IN_A_CRATE as usize);
    // A program's seed decides its edition, whose rules for temporaries differ.
    firsts.flat_map(move |first| {
        let own = first..seeds.end.min(first + PROGRAMS_IN_A_CRATE);
        [(0, 2021), (1, 2024)].map(|(rest, edition)| Batch::new(own.clone().filter(|seed| seed % 2 == rest), edition))
    })
}

impl Batch {
    fn new(seeds: impl Iterator<Item = u64>, edition: u32) -> Self {
        let programs = seeds.map(|seed| (seed, format!("pub mod p {{ {} }}", programs::program(seed)))).collect();
        let batch = Self { project: Project::fixture("own_allocator"), edition, programs };
        batch.project.write("Cargo.toml", format!("[package]\nname = \"generated\"\nedition = \"{edition}\"\n"));
        batch.project.write("src/lib.rs", batch.source(&batch.programs, "#[test] pub"));
        batch
    }

    fn source(&self, programs: &[(u64, String)], test_prefix: &str) -> String {
        let lines = programs.iter().enumerate().map(|(index, (seed, program))| {
            format!("{program} {test_prefix} fn t{index}() {{ support::trace({seed}, p{index}::run) }}\n").replacen(
                "pub mod p ",
                &format!("pub mod p{index:<5} "),
                1,
            )
        });
        let (traces, support) = (self.project.beside("traces"), programs::SUPPORT);
        format!(
            "{}const TRACES: &str = {traces:?};\n#[cfg_attr(ctxcov, ctxcov::skip)]\nmod support {{ {support} }}\n",
            String::from_iter(lines)
        )
    }

    fn take_traces(&self) -> Vec<String> {
        let mut traces: Vec<_> = self.project.read("../traces").lines().map(str::to_owned).collect();
        self.project.write("../traces", "");
        traces.sort();
        traces
    }

    /// Runs programs with rustc alone. Gives their traces, and the indices of those that do not compile.
    fn run_plainly(&self, programs: &[(u64, String)]) -> (Vec<String>, BTreeSet<usize>) {
        let mut broken = BTreeSet::new();
        loop {
            let kept: Vec<_> = (0..programs.len()).filter(|index| !broken.contains(index)).collect();
            let calls: String = (0..kept.len()).map(|index| format!("t{index}();")).collect();
            let source = self.source(&Vec::from_iter(kept.iter().map(|index| programs[*index].clone())), "");
            self.project.write("../plain.rs", format!("{source}fn main() {{ {calls} }}"));
            let flags =
                format!("--edition={} --cap-lints=allow --error-format=short ../plain.rs -o ../plain", self.edition);
            let output = self.project.command("rustc").args(flags.split(' ')).output().unwrap();
            if output.status.success() {
                self.project.shell("../plain");
                return (self.take_traces(), broken);
            }
            let errors = String::from_utf8(output.stderr).unwrap();
            let lines = errors
                .lines()
                .filter_map(|error| error.strip_prefix("../plain.rs:")?.split(':').next()?.parse::<usize>().ok());
            let before = broken.len();
            broken.extend(lines.map(|line| kept[line - 1]));
            assert!(broken.len() > before, "{errors}");
        }
    }

    /// The program that a mutant is in, with its patch applied.
    fn patched(&self, mutant: &Value, source: &[&str]) -> (u64, String) {
        let [line, column] = ["line", "column"].map(|key| mutant[key].as_u64().unwrap() as usize - 1);
        let (seed, program) = &self.programs[line];
        let start = source[line].char_indices().nth(column).unwrap().0 - "12345".len();
        let end = start + mutant["original"].as_str().unwrap().len();
        (*seed, [&program[..start], mutant["replacement"].as_str().unwrap(), &program[end..]].concat())
    }

    /// Both lists are sorted.
    fn differences(&self, found: &[String], expected: &[String]) -> Vec<String> {
        let count = |traces: &[String], trace: &String| traces.iter().filter(|other| *other == trace).count();
        let odd = found
            .iter()
            .chain(expected)
            .filter(|trace| found != expected && count(found, trace) != count(expected, trace));
        let describe = |trace: &String| {
            format!("edition {}: {} times, not {}: {trace}", self.edition, count(found, trace), count(expected, trace))
        };
        odd.map(describe).collect()
    }
}

#[test]
fn probes_change_nothing() {
    for batch in batches(0..60) {
        let (expected, broken) = batch.run_plainly(&batch.programs);
        assert_eq!(broken.first().map(|index| &batch.programs[*index]), None);
        for flags in ["--lib", "--lib --dataflow --count-seen"] {
            let outcome = batch.project.run(flags, 0);
            assert_eq!(outcome.notes("unmeasured"), [""; 0]);
            assert_eq!(batch.differences(&batch.take_traces(), &expected), [""; 0], "{flags}");
        }
    }
}

#[test]
fn a_switched_mutant_is_its_patch() {
    let mut faults = Vec::new();
    for batch in batches(0..12) {
        let (originals, source) = (batch.run_plainly(&batch.programs).0, batch.project.read("src/lib.rs"));
        let changed =
            |traces: Vec<String>| Vec::from_iter(traces.into_iter().filter(|trace| !originals.contains(trace)));
        let outcome = batch.project.run(&format!("mutate --lib --operators {OPERATORS}"), 0);
        let found = changed(batch.take_traces());

        let (lines, mutants) = (source.lines().collect::<Vec<_>>(), outcome.json["mutants"].as_array().unwrap());
        let mutants: Vec<_> =
            mutants.iter().filter(|mutant| mutant["status"] != "skipped" && mutant["status"] != "not_built").collect();
        let patched: Vec<_> = mutants.iter().map(|mutant| batch.patched(mutant, &lines)).collect();
        let (expected, broken) = batch.run_plainly(&patched);
        let misjudged =
            (0..mutants.len()).filter(|index| (mutants[*index]["status"] == "unviable") != broken.contains(index));
        faults.extend(misjudged.map(|index| format!("{} is {}", mutants[index], patched[index].1)));
        faults.extend(batch.differences(&found, &changed(expected)));
        println!("{} programs, {} mutants", batch.programs.len(), mutants.len());
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
