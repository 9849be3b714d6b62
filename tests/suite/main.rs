//! End-to-end tests. Each runs the tool on a crate in a temporary folder: a copy of one in `tests/fixtures/` or
//! `examples/`, or one that the test writes. `common` has what they share.

mod analysis;
mod architecture;
mod cargo_setups;
mod common;
mod contexts;
mod dataflow;
mod examples;
mod expansions;
mod exploration;
mod faults;
mod forks;
mod gates;
mod hunt;
mod limits;
mod macro_made;
mod manual;
mod mcdc;
mod meaning;
mod mutation;
mod other_tools;
mod refusals;
mod reuse;
mod running;
mod saved_runs;
mod scratch_copy;
mod source_forms;
mod staleness;
mod states;
mod survivors;
mod true_verdicts;
