//! "What to test next", whole and in order.

use crate::criteria::Coverage;
use crate::report::detail::Detail;
use crate::report::{headings, suggestions};
use serde::Serialize;

#[derive(Serialize)]
pub struct Suggestion<'a> {
    heading: String,
    file: &'a str,
    line: u32,
    /// The ids of the gaps that the test would close, apart from those that these imply.
    gaps: Vec<String>,
}

pub fn of<'a>(coverage: &'a Coverage) -> Vec<Suggestion<'a>> {
    let all = suggestions::all(coverage, Detail::Short);
    let worthwhile = all.iter().filter(|suggestion| suggestion.is_worth_a_test());
    let listed = worthwhile.map(|suggestion| {
        let place = suggestion.place(coverage);
        Suggestion {
            heading: headings::of(coverage, suggestion),
            file: &coverage.run[place.file].path,
            line: place.line,
            gaps: suggestion.entry.all_gaps().map(|gap| coverage.id(gap)).collect(),
        }
    });
    listed.collect()
}
