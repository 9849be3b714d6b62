//! The last lines of a report of coverage: the step that would give the crate more contexts, and the next command.

use super::layout::{self, Section, WIDTH, paint};
use crate::console::{DIM, count};
use crate::criteria::Coverage;
use crate::report::detail::Detail;
use crate::report::wording;

pub fn section(coverage: &Coverage, detail: Detail) -> Section {
    let hints = wording::contexts_hint(coverage, detail).into_iter().chain([next_command(coverage)]);
    hints.flat_map(|hint| layout::wrap(&hint, detail.limit(WIDTH))).map(|line| paint(&line, DIM)).collect()
}

fn next_command(coverage: &Coverage) -> String {
    match coverage.standard_impls().count() {
        0 => "Next: `cargo ctxcov mutate` checks whether the tests notice wrong code.".to_owned(),
        impls => format!("Next: `cargo ctxcov hunt` looks for faults in {} of standard traits.", count(impls, "impl")),
    }
}
