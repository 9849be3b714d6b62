//! Runs the tool on copies of the crates in `fixtures/` and `examples/`.

mod analysis;
mod contexts;
mod dataflow;
mod examples;
mod faults;
mod gates;
mod limits;
mod manual;
mod meaning;
mod mutation;
mod project;
mod refusals;
mod running;
mod saved_runs;
mod source_forms;
