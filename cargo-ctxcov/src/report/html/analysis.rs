//! The page's data for an analysis. `Analysis` in `page/types.d.ts` describes it.

use crate::analysis::Analysis;
use crate::report::wording;
use crate::statistics::comparison::Evidence;
use itertools::Itertools;
use serde_json::{Value, json};

pub fn data(analysis: &Analysis) -> Value {
    // Three places are enough for a plot, and keep the file small.
    let round = |share: f64| (share * 1000.0).round() / 1000.0;
    let criteria = analysis.criteria.iter().map(|(criterion, evaluation)| {
        let suites =
            evaluation.suites.iter().map(|(size, coverage, score)| json!([size, round(*coverage), round(*score)]));
        json!({
            "name": criterion.to_string(),
            "verdict": wording::evidence(evaluation.best().verdict),
            "helps": evaluation.best().verdict == Evidence::Helps,
            "gain": wording::gain(analysis, *criterion),
            "adequate": evaluation.adequate,
            "suites": suites.collect_vec(),
            "correlation": evaluation.correlation,
            "survivors": evaluation.survivors,
        })
    });
    json!({
        "basis": format!("From {}.", wording::basis(analysis)),
        "gate": analysis.suggested_settings(),
        "conclusions": wording::conclusions(analysis),
        "what_to_improve": wording::what_to_improve(analysis),
        "criteria": criteria.collect_vec(),
    })
}
