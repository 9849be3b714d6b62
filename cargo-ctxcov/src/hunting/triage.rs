//! Decides which suspects are findings, and puts the results of a hunt together.

use super::breaches::{self, type_path};
use super::calls::Calls;
use super::catalog::Catalog;
use super::findings::FindingWriter;
use super::selection::Selection;
use super::suspects::{MAX_SIGHTINGS, Sighting, Suspect, TestReports};
use super::targets::Targets;
use crate::run::{Finding, Hunt, Run};
use anyhow::Result;
use ctxcov_protocol::hunt::Repeat;
use itertools::Itertools;
use std::collections::HashMap;

pub struct Triage<'a> {
    pub run: &'a Run,
    pub catalog: &'a Catalog,
    pub selection: &'a Selection,
    /// One for each test that followed its orders.
    pub reports: &'a [TestReports],
    /// Whether the time budget kept some tests from following theirs.
    pub ran_out_of_time: bool,
}

/// By the id of a finding, the index of its test and the trial that shows it.
pub type Repeats = HashMap<String, (usize, Repeat)>;

/// A suspect that happened again.
struct Confirmed<'a> {
    sighting: Sighting<'a>,
    repeat: Repeat,
    /// Every sighting of this suspect, and of those that only pass its fault on.
    all_sightings: Vec<Sighting<'a>>,
}

impl Triage<'_> {
    /// `confirm` gives the trial by which a sighting happened again, if it did.
    pub fn conclude(&self, mut confirm: impl FnMut(&Sighting) -> Result<Option<Repeat>>) -> Result<(Hunt, Repeats)> {
        let Self { run, catalog, selection, reports, ran_out_of_time } = *self;
        let calls = Calls::new(reports, run, catalog, selection);
        let suspects = breaches::suspects(reports, catalog, run).into_iter().chain(calls.suspects()).collect_vec();
        let mut confirmed = Vec::new();
        let mut unconfirmed = Vec::new();
        for suspect in &suspects {
            match confirm_any(suspect, &mut confirm)? {
                Some(found) => confirmed.push(found),
                None => unconfirmed.push(suspect.sightings[0]),
            }
        }
        merge_adapters(&mut confirmed);
        let (findings, repeats) = self.findings(confirmed);

        let suspected_gaps = suspects.iter().filter_map(|suspect| suspect.sightings[0].pairing(catalog)).collect_vec();
        let other_gaps = selection.gaps.iter().filter(|gap| !suspected_gaps.contains(gap));
        let of_gaps = other_gaps.filter_map(|gap| calls.observe_gap(*gap));
        let of_overrides = selection.overridden.iter().filter_map(|pairing| calls.observe_override(*pairing));
        let observations = of_gaps.chain(of_overrides).collect();
        let targets =
            Targets { run, catalog, selection, reports, calls: &calls, unconfirmed: &unconfirmed, ran_out_of_time }
                .all();

        let mut hunt = Hunt { findings, observations, targets, ran_out_of_time, ..Hunt::default() };
        hunt.sort(run);
        Ok((hunt, repeats))
    }

    fn findings(&self, confirmed: Vec<Confirmed>) -> (Vec<Finding>, Repeats) {
        let writer = FindingWriter { run: self.run, catalog: self.catalog };
        let mut findings = Vec::new();
        let mut repeats = Repeats::new();
        for Confirmed { sighting, repeat, all_sightings } in confirmed {
            let finding = writer.finding(&sighting, &all_sightings);
            repeats.insert(finding.id.clone(), (sighting.test, repeat));
            findings.push(finding);
        }
        (findings, repeats)
    }
}

fn confirm_any<'a>(
    suspect: &Suspect<'a>,
    confirm: &mut impl FnMut(&Sighting) -> Result<Option<Repeat>>,
) -> Result<Option<Confirmed<'a>>> {
    for sighting in suspect.sightings.iter().unique_by(|sighting| sighting.test).take(MAX_SIGHTINGS) {
        if let Some(repeat) = confirm(sighting)? {
            return Ok(Some(Confirmed { sighting: *sighting, repeat, all_sightings: suspect.sightings.clone() }));
        }
    }
    Ok(None)
}

/// An adapter that passes on the fault of the iterator inside it has no fault of its own.
fn merge_adapters(confirmed: &mut Vec<Confirmed>) {
    loop {
        let mut pairs = (0..confirmed.len()).cartesian_product(0..confirmed.len());
        let found = pairs.find(|&(outer, inner)| outer != inner && confirmed[outer].passes_on(&confirmed[inner]));
        let Some((outer, inner)) = found else { return };
        let passed_on = std::mem::take(&mut confirmed[outer].all_sightings);
        confirmed[inner].all_sightings.extend(passed_on);
        confirmed.remove(outer);
    }
}

impl Confirmed<'_> {
    /// Whether the other's faulty impl ran inside this one's calls, and is wrong in the same way.
    fn passes_on(&self, other: &Self) -> bool {
        let Some(outer) = self.sighting.breach() else { return false };
        other.all_sightings.iter().filter_map(Sighting::breach).any(|inner| {
            let is_inside = inner.breach.impls.iter().any(|id| outer.breach.entered_impls.contains(id));
            let is_alike = inner.breach.law == outer.breach.law || inner.breach.culprit == outer.breach.culprit;
            is_inside && is_alike && type_path(&inner.type_name) != type_path(&outer.type_name)
        })
    }
}
