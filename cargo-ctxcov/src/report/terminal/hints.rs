//! The last lines of a report of coverage: the step that would give the crate more contexts, and the next command.

use super::layout::{self, Section, WIDTH, paint};
use crate::console::{DIM, count};
use crate::criteria::Coverage;
use crate::gates::Verdict;
use crate::report::detail::Detail;
use crate::report::wording;

pub fn section(coverage: &Coverage, verdicts: &[Verdict], detail: Detail) -> Section {
    // After a missed gate, the next step is to pass it.
    let next = verdicts.iter().all(|verdict| verdict.passed).then(|| next_command(coverage));
    let hints = wording::contexts_hint(coverage, detail).into_iter().chain(next);
    hints.flat_map(|hint| layout::wrap(&hint, detail.limit(WIDTH))).map(|line| paint(&line, DIM)).collect()
}

fn next_command(coverage: &Coverage) -> String {
    let run = coverage.run;
    let impls = coverage.standard_impls().count();
    let has_hunted = !run.noticed_by_hunt.is_empty();
    if impls == 0 || has_hunted {
        return "Next: `cargo ctxcov mutate` checks whether the tests notice wrong code.".to_owned();
    }
    // Without these flags, the hunt would not know the states that this report is about.
    let inferring = if run.infer_states { " --infer-states" } else { "" };
    let automatic = if run.auto_states { " --auto-states" } else { "" };
    let impls = count(impls, "impl");
    format!("Next: `cargo ctxcov hunt{inferring}{automatic}` looks for faults in {impls} of standard traits.")
}
