//! Generated programs behave the same with and without probes, and a switched mutant behaves like its real patch.
//!
//! Programs are compared by their traces: all that they evaluate and drop, in order. The expected traces come from
//! plain rustc. Only a few seeds are tried by default; `CTXCOV_PROGRAMS=FIRST..END` chooses others.

mod batch;
mod programs;

use crate::common::{operator_names, text_at};
use batch::batches;

/// The first two only swap one literal for another, so they would add many mutants and no new kind of switch. The last
/// has no switch.
const UNTRIED_OPERATORS: [&str; 3] = ["integer", "string", "revert"];

#[test]
fn probes_change_nothing() {
    for batch in batches(0..60) {
        let plain = batch.run_with_rustc(&batch.programs);
        if let Some(index) = plain.rejected.first() {
            panic!("a generated program does not compile: {:?}", batch.programs[*index]);
        }
        for flags in ["--lib", "--lib --dataflow --count-seen --mcdc"] {
            let outcome = batch.project.run(flags);
            assert!(outcome.has_goals("statement"), "{flags}");
            assert_eq!(outcome.unmeasured(), [""; 0]);
            assert_eq!(batch.differences(&batch.take_traces(), &plain.traces), [""; 0], "{flags}");
        }
    }
}

#[test]
fn a_switched_mutant_is_its_patch() {
    let mut operators = operator_names();
    operators.retain(|name| !UNTRIED_OPERATORS.contains(&name.as_str()));
    let operators = operators.join(",");

    let mut faults = Vec::new();
    for batch in batches(0..12) {
        // `mutate` also runs each program without any mutant, so only traces that a mutant changed are compared.
        let original_traces = batch.run_with_rustc(&batch.programs).traces;
        let only_changed = |mut traces: Vec<String>| {
            traces.retain(|trace| !original_traces.contains(trace));
            traces
        };

        let outcome = batch.project.run(&format!("mutate --lib --operators {operators}"));
        let switched_traces = only_changed(batch.take_traces());
        let was_tried = |mutant: &&_| !["skipped", "not_built"].contains(&text_at(mutant, "/status"));
        let mutants: Vec<_> = outcome.mutant_records().iter().filter(was_tried).collect();
        assert!(!mutants.is_empty(), "no mutant was tried");

        let patched_programs: Vec<_> = mutants.iter().map(|mutant| batch.patched(mutant)).collect();
        let patched = batch.run_with_rustc(&patched_programs);
        let patched_traces = only_changed(patched.traces);
        assert!(!patched_traces.is_empty(), "no mutant changed a trace");

        for (index, mutant) in mutants.iter().enumerate() {
            let is_unviable = mutant["status"] == "unviable";
            if is_unviable != patched.rejected.contains(&index) {
                faults.push(format!("rustc disagrees with {mutant} on {}", patched_programs[index].items));
            }
        }
        let never_differing = mutants.iter().filter(|mutant| mutant["why"] == "never_differs");
        let unchanged: Vec<_> = never_differing.map(|mutant| batch.patched(mutant)).collect();
        if !unchanged.is_empty() {
            let changed = only_changed(batch.run_with_rustc(&unchanged).traces);
            faults.extend(changed.iter().map(|trace| format!("a mutant that never differs gave {trace}")));
        }
        faults.extend(batch.differences(&switched_traces, &patched_traces));
        println!("{} programs, {} mutants, {} never differ", batch.programs.len(), mutants.len(), unchanged.len());
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
