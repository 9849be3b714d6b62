//! Turns the reports of a hunt into its findings and observations.

use super::breaches::{self, type_path};
use super::calls::{self, Calls};
use super::catalog::Catalog;
use super::selection::Selection;
use super::suspects::{Evidence, MAX_SIGHTINGS, Sighting, Suspect, TestReports};
use super::targets::Targets;
use crate::files;
use crate::run::{ContextKind, Finding, FindingKind, FunctionId, Hunt, Place, Run, StandardImpl};
use anyhow::Result;
use ctxcov_protocol::hunt::{Breached, Call, Reference, Repeat};
use itertools::Itertools;
use std::collections::HashMap;

/// How many of an iterator's items, or of a stream's bytes, a finding shows.
const MAX_SHOWN_ITEMS: usize = 8;
const MAX_SHOWN_BYTES: usize = 24;

pub struct Triage<'a> {
    pub run: &'a Run,
    pub catalog: &'a Catalog,
    pub selection: &'a Selection,
    /// One for each test that followed its orders.
    pub reports: &'a [TestReports],
}

/// By the id of a finding, the index of its test and the trial that shows it.
pub type Repeats = HashMap<String, (usize, Repeat)>;

/// A suspect that happened again.
struct Confirmed<'a> {
    sighting: Sighting<'a>,
    repeat: Repeat,
    /// The other sightings, of this suspect and of those that only pass its fault on.
    others: Vec<Sighting<'a>>,
}

impl<'a> Triage<'a> {
    /// `confirm` gives the trial by which a sighting happened again, if it did.
    pub fn conclude(&self, mut confirm: impl FnMut(&Sighting) -> Result<Option<Repeat>>) -> Result<(Hunt, Repeats)> {
        let calls = Calls::new(self.reports, self.run, self.catalog, self.selection);
        let mut confirmed = Vec::new();
        let mut unconfirmed = Vec::new();
        for suspect in breaches::suspects(self.reports, self.catalog, self.run).into_iter().chain(calls.suspects()) {
            match confirm_any(&suspect, &mut confirm)? {
                Some(found) => confirmed.push(found),
                None => unconfirmed.push(suspect.sightings[0]),
            }
        }
        merge_adapters(&mut confirmed);

        let mut hunt = Hunt::default();
        let mut repeats = Repeats::new();
        let mut counts_by_digest = HashMap::new();
        for found in &confirmed {
            let mut finding = self.finding(found);
            // A baseline counts the findings of each digest, so their order within one does not matter.
            let earlier = *counts_by_digest.entry(finding.id.clone()).and_modify(|count| *count += 1).or_insert(0);
            if earlier > 0 {
                finding.id += &format!(".{earlier}");
            }
            repeats.insert(finding.id.clone(), (found.sighting.test, found.repeat.clone()));
            hunt.findings.push(finding);
        }

        let suspects = confirmed.iter().map(|found| &found.sighting).chain(&unconfirmed);
        let suspected_gaps = suspects.filter_map(|sighting| self.pairing_of(sighting)).collect_vec();
        let quiet_gaps = self.selection.gaps.iter().filter(|gap| !suspected_gaps.contains(gap));
        hunt.observations.extend(quiet_gaps.filter_map(|gap| calls.observe_gap(*gap)));
        hunt.observations
            .extend(self.selection.overridden.iter().filter_map(|pairing| calls.observe_override(*pairing)));
        hunt.targets = Targets { triage: self, calls: &calls, unconfirmed: &unconfirmed }.all();
        hunt.sort(self.run);
        Ok((hunt, repeats))
    }

    pub(super) fn pairing_of(&self, sighting: &Sighting) -> Option<super::selection::RunPairing> {
        match sighting.evidence {
            Evidence::Failure { call, .. } => Some(self.catalog.pairings[&call.pairing]),
            Evidence::Breach(_) => None,
        }
    }

    fn finding(&self, found: &Confirmed) -> Finding {
        let test = self.run.tests[found.sighting.test].name.clone();
        let mut finding = match found.sighting.evidence {
            Evidence::Breach(breached) => self.of_breach(breached, test),
            Evidence::Failure { call, control } => self.of_failure(call, control, test),
        };
        let other_methods = found.others.iter().filter_map(breach_of).map(|other| self.method_name(other));
        finding.also_in = other_methods.filter(|name| *name != finding.function).sorted().dedup().collect();
        let is_accepted = finding.places().any(|place| self.catalog.is_accepted(place));
        Finding { is_accepted, ..finding }
    }

    fn of_breach(&self, breached: &Breached, test: String) -> Finding {
        let breach = &breached.breach;
        let impls = self.impls_of(breached);
        // The method with the wrong answer may be a provided one. The impl that causes it is then the place to look.
        let method = [&breach.method, &breach.culprit].into_iter().find_map(|name| self.method_in(&impls, name));
        let place = method.map_or(impls[0].place, |method| self.run[method].place);
        let culprit =
            self.method_in(&self.impls_of_type(breached), &breach.culprit).map(|culprit| self.run[culprit].place);
        let impl_places = impls.iter().flat_map(|each| [each.place, each.type_place]);
        Finding {
            id: id_of(&["law", type_path(&breached.type_name)]),
            kind: FindingKind::Law,
            place,
            other_places: culprit.into_iter().chain(impl_places).filter(|other| *other != place).unique().collect(),
            type_name: self.type_name(breached),
            function: self.method_name(breached),
            context: None,
            test,
            rule: breach.rule.clone(),
            values: breach.values.iter().cloned().chain(describe_reference(&breached.reference)).collect(),
            calls: breach.calls.clone(),
            expected: breach.expected.clone(),
            got: breach.got.clone(),
            also_in: Vec::new(),
            is_accepted: false,
        }
    }

    fn of_failure(&self, call: &Call, control: &Call, test: String) -> Finding {
        let run = self.run;
        let (function, context) = self.catalog.pairings[&call.pairing];
        let (_, control_context) = self.catalog.pairings[&control.pairing];
        let type_name = match run[context].kind {
            ContextKind::Implementor => Some(&run[context].name),
            _ => run[context].owner.as_ref(),
        };
        let mut got = calls::describe(&call.ending);
        if let ctxcov_protocol::hunt::Ending::Panicked(panic) = &call.ending {
            got += &format!(", at {}:{}", panic.file, panic.line);
        }
        Finding {
            id: id_of(&["panic", &run[function].path, &run[context].path]),
            kind: FindingKind::Panic,
            place: run[function].place,
            other_places: run[context].place.into_iter().collect(),
            type_name: type_name.cloned().unwrap_or_default(),
            function: run.function_name(function, Some(context)),
            context: Some(run[context].name.clone()),
            test,
            rule:
                "A method must return in each context, unless a `# Panics` section or its own `assert!` says otherwise."
                    .to_owned(),
            values: call.object.iter().cloned().collect(),
            // A call that crashed could not report its arguments.
            calls: vec![calls::call_text(run[function].own_name(), control)],
            expected: format!(
                "a result, such as the {} of `{}`",
                calls::describe(&control.ending),
                run[control_context].name
            ),
            got,
            also_in: Vec::new(),
            is_accepted: false,
        }
    }

    /// The impls that a breach's law is about. There is at least one.
    fn impls_of(&self, breached: &Breached) -> Vec<&'a StandardImpl> {
        self.known_impls(&breached.breach.impls)
    }

    /// Those, and the others of the same type that took part.
    fn impls_of_type(&self, breached: &Breached) -> Vec<&'a StandardImpl> {
        let mut impls = self.impls_of(breached);
        let type_name = impls[0].type_name();
        impls.extend(
            self.known_impls(&breached.breach.entered_impls).into_iter().filter(|each| each.type_name() == type_name),
        );
        impls
    }

    fn known_impls(&self, ids: &[ctxcov_protocol::ids::ImplId]) -> Vec<&'a StandardImpl> {
        ids.iter().filter_map(|id| Some(&self.run.standard_impls[self.catalog.impls.get(id)?.index])).collect()
    }

    fn method_in(&self, impls: &[&StandardImpl], name: &str) -> Option<FunctionId> {
        let is_inside = |place: Place, outer: Place| {
            place.file == outer.file && (outer.line..=outer.end_line).contains(&place.line)
        };
        let named = self.run.function_ids().filter(|id| self.run[*id].own_name() == name).collect_vec();
        impls.iter().find_map(|each| named.iter().copied().find(|id| is_inside(self.run[*id].place, each.place)))
    }

    /// The type's own name, with its modules if another type of that name has an impl of the same trait.
    fn type_name(&self, breached: &Breached) -> String {
        let path = type_path(&breached.type_name);
        let blamed = self.impls_of(breached)[0];
        let is_alike =
            |other: &&StandardImpl| other.type_name() == blamed.type_name() && other.implemented == blamed.implemented;
        let name = match self.run.standard_impls.iter().filter(is_alike).count() {
            1 => path.rsplit("::").next(),
            _ => path.split_once("::").map(|(_, without_crate)| without_crate),
        };
        name.unwrap_or(path).to_owned()
    }

    fn method_name(&self, breached: &Breached) -> String {
        format!("{}::{}", self.type_name(breached), breached.breach.method)
    }
}

fn confirm_any<'a>(
    suspect: &Suspect<'a>,
    confirm: &mut impl FnMut(&Sighting) -> Result<Option<Repeat>>,
) -> Result<Option<Confirmed<'a>>> {
    for sighting in suspect.sightings.iter().unique_by(|sighting| sighting.test).take(MAX_SIGHTINGS) {
        if let Some(repeat) = confirm(sighting)? {
            return Ok(Some(Confirmed { sighting: *sighting, repeat, others: suspect.sightings.clone() }));
        }
    }
    Ok(None)
}

fn breach_of<'a>(sighting: &Sighting<'a>) -> Option<&'a Breached> {
    match sighting.evidence {
        Evidence::Breach(breached) => Some(breached),
        Evidence::Failure { .. } => None,
    }
}

/// An adapter that passes on the fault of the iterator inside it has no fault of its own.
fn merge_adapters(confirmed: &mut Vec<Confirmed>) {
    let passes_on = |outer: &Confirmed, inner: &Confirmed| {
        let Some(outer) = breach_of(&outer.sighting) else { return false };
        inner.others.iter().filter_map(breach_of).any(|inner| {
            let is_inside = inner.breach.impls.iter().any(|id| outer.breach.entered_impls.contains(id));
            let is_alike = inner.breach.law == outer.breach.law || inner.breach.culprit == outer.breach.culprit;
            is_inside && is_alike && type_path(&inner.type_name) != type_path(&outer.type_name)
        })
    };
    while let Some((outer, inner)) = (0..confirmed.len())
        .cartesian_product(0..confirmed.len())
        .find(|(outer, inner)| outer != inner && passes_on(&confirmed[*outer], &confirmed[*inner]))
    {
        let passed_on = std::mem::take(&mut confirmed[outer].others);
        confirmed[inner].others.extend(passed_on);
        confirmed.remove(outer);
    }
}

/// Baseline files store these, so the recipe must not change.
fn id_of(parts: &[&str]) -> String {
    format!("{:016x}", files::digest(&parts.join("\n")))
}

/// `None` for a law that needs no reference.
fn describe_reference(reference: &Reference) -> Option<String> {
    let Reference { items, bytes, is_complete, .. } = reference;
    let more = |shown_all: bool| if shown_all && *is_complete { "" } else { "…" };
    if !bytes.is_empty() {
        let shown = bytes[..bytes.len().min(MAX_SHOWN_BYTES)].escape_ascii();
        return Some(format!("`read` alone gives b\"{shown}{}\"", more(bytes.len() <= MAX_SHOWN_BYTES)));
    }
    items.first()?;
    let shown: Option<Vec<_>> = items.iter().take(MAX_SHOWN_ITEMS).map(|item| item.shown.as_deref()).collect();
    let total =
        format!("{}{}", if *is_complete { "" } else { "at least " }, crate::console::count(items.len(), "item"));
    Some(match shown {
        Some(shown) if shown.len() == items.len() && *is_complete => {
            format!("`next` alone gives [{}]", shown.join(", "))
        }
        Some(shown) => format!("`next` alone gives [{}, …], {total}", shown.join(", ")),
        None => format!("`next` alone gives {total}"),
    })
}
