//! The page's data for a hunt. `Hunt` in `page/types.d.ts` describes it.

use crate::criteria::Coverage;
use crate::report::wording;
use crate::run::Place;
use itertools::Itertools;
use serde_json::{Value, json};

pub fn data(coverage: &Coverage) -> Value {
    let findings = coverage.findings().sorted_by_key(|finding| finding.is_accepted).map(|finding| {
        json!({
            "id": finding.id,
            "file": finding.place.file,
            "line": finding.place.line,
            "title": wording::finding_title(finding),
            "is_accepted": finding.is_accepted,
            "parts": wording::finding_parts(coverage.run, finding),
        })
    });
    let observations = coverage.observations().map(|each| {
        row(
            each.place,
            &wording::observation(each),
            wording::elsewhere(each).map(|results| format!("Beside {results}")),
        )
    });
    let untried = coverage.hunt_targets().filter(|target| target.why_untried.is_some());
    json!({
        "summary": wording::hunt_summary(coverage),
        "findings": findings.collect_vec(),
        "observations": observations.collect_vec(),
        "untried": untried.map(|target| row(target.places[0], &target.name, target.why_untried.clone())).collect_vec(),
    })
}

fn row(place: Place, sentence: &str, hint: Option<String>) -> Value {
    json!({"file": place.file, "line": place.line, "sentence": sentence, "hint": hint})
}
