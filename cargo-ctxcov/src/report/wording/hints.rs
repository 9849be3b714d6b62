//! Words for the kinds of context that a run lacks.

use super::goals::{enumeration, some_names};
use crate::criteria::Coverage;
use crate::report::detail::Detail;
use crate::run::ContextKind;
use itertools::Itertools;

/// Names the kinds of context that have no goals, and gives the one step that is most likely to add some.
pub fn contexts_hint(coverage: &Coverage, detail: Detail) -> Option<String> {
    let absent = coverage.absent_kinds().into_iter().map(|(kind, _)| kind).collect_vec();
    let names = absent.iter().map(|kind| kind.name()).collect_vec();
    // The full report has a row for each kind.
    let start = (!names.is_empty() && detail == Detail::Short)
        .then(|| format!("Not applicable here: {} contexts.", enumeration(&names, "and")));
    let hint = start.into_iter().chain(step(coverage, &absent, detail)).join(" ");
    (!hint.is_empty()).then_some(hint)
}

fn step(coverage: &Coverage, absent: &[ContextKind], detail: Detail) -> Option<String> {
    let inferable = coverage.inferable_types().map(|each| each.name.as_str()).collect_vec();
    if !inferable.is_empty() {
        let types = match detail {
            Detail::Short => some_names(inferable.into_iter(), "and"),
            Detail::Full => format!("`{}`", inferable.join("`, `")),
        };
        return Some(format!("--infer-states would give states to {types}."));
    }
    let advice = "To give a type states, put `#[cfg_attr(ctxcov, ctxcov::state(FIELD))]` on it.";
    (absent.contains(&ContextKind::State) && detail == Detail::Short).then(|| advice.to_owned())
}
