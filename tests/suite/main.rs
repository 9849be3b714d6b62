//! Runs the tool on copies of the crates in `fixtures/` and `examples/`.

mod analysis;
mod cargo_setups;
mod contexts;
mod dataflow;
mod examples;
mod faults;
mod gates;
mod limits;
mod macro_made;
mod manual;
mod meaning;
mod mutation;
mod other_tools;
mod project;
mod refusals;
mod running;
mod saved_runs;
mod scratch_copy;
mod source_forms;
mod staleness;
mod true_verdicts;
