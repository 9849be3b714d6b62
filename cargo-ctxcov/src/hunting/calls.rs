//! Judges the calls of pairings: which are suspects, and what the others gave.

use super::catalog::{Catalog, RunPairing};
use super::selection::Selection;
use super::suspects::{Evidence, Sighting, Suspect, TestReports};
use crate::run::{ContextId, FunctionId, Observation, ObservationKind, Run};
use ctxcov_protocol::hunt::{Call, Ending, Fatal, Obstacle, Report};
use itertools::Itertools;
use std::collections::BTreeMap;

pub struct Calls<'a> {
    run: &'a Run,
    catalog: &'a Catalog,
    selection: &'a Selection,
    /// Each with the index of its test.
    by_pairing: BTreeMap<RunPairing, Vec<(usize, &'a Call)>>,
}

impl<'a> Calls<'a> {
    pub fn new(all: &'a [TestReports], run: &'a Run, catalog: &'a Catalog, selection: &'a Selection) -> Self {
        let mut by_pairing: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for TestReports { test, reports } in all {
            for report in reports {
                if let Report::Called(call) = report
                    && let Some(pairing) = catalog.pairings.get(&call.pairing)
                {
                    by_pairing.entry(*pairing).or_default().push((*test, &**call));
                }
            }
        }
        Self { run, catalog, selection, by_pairing }
    }

    /// The calls of a pairing that were really made.
    fn made(&self, pairing: RunPairing) -> impl Iterator<Item = (usize, &'a Call)> {
        let calls = self.by_pairing.get(&pairing).into_iter().flatten().copied();
        calls.filter(|(_, call)| !matches!(call.ending, Ending::Untried(_)))
    }

    /// `Err(None)` if the pairing was never called.
    pub fn was_tried(&self, pairing: RunPairing) -> Result<(), Option<Obstacle>> {
        let endings = self.by_pairing.get(&pairing).into_iter().flatten();
        let obstacles = endings.map(|(_, call)| match (&call.ending, &call.provided) {
            (Ending::Untried(obstacle), _) | (_, Some(Ending::Untried(obstacle))) => Some(*obstacle),
            _ => None,
        });
        match obstacles.min() {
            Some(None) => Ok(()),
            obstacle => Err(obstacle.flatten()),
        }
    }

    /// The same call in each context that tests ran the function in. Of several, one that returned is preferred.
    fn controls(&self, function: FunctionId, call: &Call) -> Vec<(ContextId, &'a Call)> {
        let contexts = self.selection.controls.range((function, ContextId(0))..=(function, ContextId(u32::MAX)));
        let controls = contexts.filter_map(|pairing| {
            let same_arguments = self.made(*pairing).filter(|(_, other)| other.trial.script == call.trial.script);
            Some((pairing.1, same_arguments.map(|(_, other)| other).min_by_key(|other| !has_returned(other))?))
        });
        controls.collect()
    }

    pub fn suspects(&self) -> Vec<Suspect<'a>> {
        let suspects = self.selection.gaps.iter().map(|&(function, context)| {
            let failures = self
                .made((function, context))
                .filter(|(_, call)| !has_returned(call) && !self.is_intended(function, call));
            let sightings = failures.filter_map(|(test, call)| {
                let (_, control) =
                    self.controls(function, call).into_iter().find(|(_, control)| has_returned(control))?;
                Some(Sighting { test, evidence: Evidence::Failure { call, control } })
            });
            Suspect { sightings: sightings.collect() }
        });
        suspects.filter(|suspect| !suspect.sightings.is_empty()).collect()
    }

    fn is_intended(&self, function: FunctionId, call: &Call) -> bool {
        let (Ending::Panicked(panic), Some(intent)) = (&call.ending, self.catalog.intents.get(&function)) else {
            return false;
        };
        let is_in_own_file = panic.file.ends_with(&self.run[self.run[function].place.file].path);
        let is_deliberate = is_in_own_file && intent.deliberate_lines.contains(&panic.line);
        // A test may hand its object a closure that panics, to show that some call does not run it.
        intent.is_documented || is_deliberate || self.catalog.is_in_test_code(panic)
    }

    /// The call of a gap that says the most. `None` if none was made.
    pub fn observe_gap(&self, (function, context): RunPairing) -> Option<Observation> {
        let observations = self.made((function, context)).map(|(test, call)| {
            let controls = self.controls(function, call);
            let same_count = controls.iter().filter(|(_, control)| control.ending == call.ending).count();
            let kind = match &call.ending {
                Ending::Returned(Some(_)) if same_count > 0 && same_count < controls.len() => {
                    ObservationKind::LikeAnother
                }
                Ending::Returned(_) if same_count > 0 => ObservationKind::LikeAll,
                Ending::Returned(_) => ObservationKind::Returned,
                _ if self.is_intended(function, call) => ObservationKind::Refused,
                _ if controls.iter().any(|(_, control)| !has_returned(control)) => ObservationKind::Refused,
                _ => ObservationKind::Failed,
            };
            let elsewhere =
                controls.iter().map(|(context, control)| (self.run[*context].name.clone(), describe(&control.ending)));
            self.observation(kind, (function, context), (test, call), elsewhere.collect())
        });
        observations.min_by_key(|observation| observation.kind)
    }

    /// `None` unless the override and the provided body gave different results.
    pub fn observe_override(&self, pairing: RunPairing) -> Option<Observation> {
        self.made(pairing).find_map(|(test, call)| {
            let provided = call.provided.as_ref().filter(|provided| !matches!(provided, Ending::Untried(_)))?;
            let differs = match (&call.ending, provided) {
                (Ending::Returned(own), Ending::Returned(provided)) => {
                    own.is_some() && provided.is_some() && own != provided
                }
                // A provided body that only panics is there to be overridden.
                (own, provided) => !matches!(own, Ending::Returned(_)) && matches!(provided, Ending::Returned(_)),
            };
            let elsewhere = vec![("the provided body".to_owned(), describe(provided))];
            differs.then(|| self.observation(ObservationKind::Differs, pairing, (test, call), elsewhere))
        })
    }

    fn observation(
        &self,
        kind: ObservationKind,
        (function, context): RunPairing,
        (test, call): (usize, &Call),
        elsewhere: Vec<(String, String)>,
    ) -> Observation {
        let run = self.run;
        Observation {
            kind,
            place: run[function].place,
            context_place: run[context].place,
            function: run.function_name(function, Some(context)),
            context: run[context].name.clone(),
            test: run.tests[test].name.clone(),
            object: call.object.clone(),
            call: call_text(run[function].own_name(), call),
            result: describe(&call.ending),
            elsewhere,
        }
    }
}

fn has_returned(call: &Call) -> bool {
    matches!(call.ending, Ending::Returned(_))
}

pub fn call_text(method: &str, call: &Call) -> String {
    format!("{method}({})", call.arguments.iter().join(", "))
}

pub fn describe(ending: &Ending) -> String {
    match ending {
        Ending::Returned(Some(text)) => text.clone(),
        Ending::Returned(None) => "a value without `Debug`".to_owned(),
        Ending::Panicked(panic) => panic.describe(),
        Ending::Fatal(Fatal::Crashed) => "a crash".to_owned(),
        Ending::Fatal(Fatal::RanAway) => "no answer: the call runs away".to_owned(),
        Ending::Untried(_) => "nothing".to_owned(),
    }
}
