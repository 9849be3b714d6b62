//! The keys that a run of `hunt` adds to `--json`.

use crate::criteria::Coverage;
use crate::report::wording;
use crate::run::{Finding, HuntTarget, HuntTargetKind, Observation, Run};
use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, json};

#[derive(Serialize)]
pub struct Hunt {
    findings: Vec<Value>,
    /// The findings that a comment accepts. They are kept apart, so that a script can gate on `findings` alone.
    accepted_findings: Vec<Value>,
    observations: Vec<Value>,
    untried: Vec<Value>,
    hunt: Value,
}

impl Hunt {
    pub fn of(coverage: &Coverage) -> Self {
        let run = coverage.run;
        let (accepted, open): (Vec<_>, Vec<_>) = coverage.findings().partition(|finding| finding.is_accepted);
        let counts = |kind| {
            let targets = coverage.hunt_targets().filter(|target| target.kind == kind).collect_vec();
            let tried = targets.iter().filter(|target| target.why_untried.is_none()).count();
            json!({"tried": tried, "total": targets.len()})
        };
        Self {
            findings: open.into_iter().map(|each| finding(run, each)).collect(),
            accepted_findings: accepted.into_iter().map(|each| finding(run, each)).collect(),
            observations: coverage.observations().map(|each| observation(run, each)).collect(),
            untried: coverage.hunt_targets().filter_map(|target| untried(run, target)).collect(),
            hunt: json!({"impls": counts(HuntTargetKind::Impl), "pairings": counts(HuntTargetKind::Pairing)}),
        }
    }
}

fn finding(run: &Run, finding: &Finding) -> Value {
    json!({
        "id": finding.id,
        "kind": finding.kind,
        "file": run[finding.place.file].path,
        "line": finding.place.line,
        "type": finding.type_name,
        "function": finding.function,
        "context": finding.context,
        "test": finding.test,
        "message": wording::finding(finding),
        "rule": finding.rule,
        "given": finding.values,
        "calls": finding.calls,
        "expected": finding.expected,
        "got": finding.got,
        "also_in": finding.also_in,
        "repeat": wording::repeat_command(run, finding),
    })
}

fn observation(run: &Run, observation: &Observation) -> Value {
    let elsewhere = observation.elsewhere.iter().map(|(context, result)| json!({"context": context, "result": result}));
    json!({
        "kind": observation.kind,
        "file": run[observation.place.file].path,
        "line": observation.place.line,
        "function": observation.function,
        "context": observation.context,
        "test": observation.test,
        "object": observation.object,
        "call": observation.call,
        "result": observation.result,
        "elsewhere": elsewhere.collect_vec(),
    })
}

fn untried(run: &Run, target: &HuntTarget) -> Option<Value> {
    let place = target.places[0];
    let reason = target.why_untried.as_ref()?;
    let file = &run[place.file].path;
    Some(json!({"kind": target.kind, "name": target.name, "file": file, "line": place.line, "reason": reason}))
}
