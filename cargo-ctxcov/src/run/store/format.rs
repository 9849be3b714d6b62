//! The text of a saved run: its JSON, in an envelope that has the format's version and a digest.

use crate::files;
use crate::run::decisions::{Decision, Next};
use crate::run::hunt::Hunt;
use crate::run::ids::{ContextId, Place, SiteId};
use crate::run::model::{Function, Hits, Pairing, Run, Site, Test};
use crate::run::mutation::Mutant;
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

const FORMAT: &str = "ctxcov run";
/// The version that is written. Each version only adds to the one before, so the same code reads them all.
const FORMAT_VERSION: u32 = 6;
const DAMAGED: &str = "it is damaged, or is no saved run; run `cargo ctxcov` again";

#[derive(Serialize, Deserialize)]
struct Envelope<'a> {
    format: &'a str,
    format_version: u32,
    /// The digest of the text of `run`.
    digest: &'a str,
    #[serde(borrow)]
    run: &'a RawValue,
}

/// The fields that every version has. They are read first, so that a newer run is not reported as damaged.
#[derive(Deserialize)]
struct Header {
    format: Option<String>,
    format_version: u32,
}

fn digest(run: &RawValue) -> String {
    format!("{:016x}", files::digest(run.get()))
}

pub fn encode(run: &Run) -> Result<String> {
    let run = serde_json::value::to_raw_value(run)?;
    let envelope = Envelope { format: FORMAT, format_version: FORMAT_VERSION, digest: &digest(&run), run: &run };
    Ok(serde_json::to_string(&envelope)? + "\n")
}

pub fn decode(text: &str) -> Result<Run> {
    let text = text.trim_start_matches('\u{feff}');
    let Header { format, format_version } = serde_json::from_str(text).context(DAMAGED)?;
    ensure!(
        format.as_deref() == Some(FORMAT),
        "it is no saved run; `--save-run PATH` writes one, and `--json` does not"
    );
    ensure!(
        (1..=FORMAT_VERSION).contains(&format_version),
        "it has format {format_version}, and this release reads up to format {FORMAT_VERSION}; update cargo-ctxcov"
    );
    let envelope: Envelope = serde_json::from_str(text).context(DAMAGED)?;
    ensure!(digest(envelope.run) == envelope.digest, "it was changed after it was saved; run `cargo ctxcov` again");
    let run = serde_json::from_str(envelope.run.get()).context(DAMAGED)?;
    ensure!(Validator(&run).is_valid_run(), DAMAGED);
    Ok(run)
}

/// Checks that every id and place of a run is in range. Later stages index with them, and would panic otherwise.
struct Validator<'a>(&'a Run);

impl Validator<'_> {
    fn is_valid_run(&self) -> bool {
        let run = self.0;
        run.functions.iter().all(|function| self.is_valid_function(function))
            && run.mutants().iter().all(|mutant| self.is_valid_mutant(mutant))
            && run.contexts.iter().filter_map(|context| context.place).all(|place| self.is_valid_place(place))
            && run
                .standard_impls
                .iter()
                .all(|each| self.is_valid_place(each.place) && self.is_valid_place(each.type_place))
            && run.hunt.iter().all(|hunt| self.is_valid_hunt(hunt))
            && run.site_ids().zip(&run.sites).all(|(id, site)| self.is_valid_site(id, site))
            && run.decisions.iter().all(|decision| self.is_valid_decision(decision))
            && run.tests.iter().all(|test| self.is_valid_test(test))
    }

    fn is_valid_test(&self, test: &Test) -> bool {
        let run = self.0;
        test.hits.iter().all(|hits| self.are_valid_hits(hits))
            && test
                .transitions
                .iter()
                .all(|each| self.has_context(each.context) && each.method.index() < run.functions.len())
            && test.evaluations.iter().all(|each| each.decision.index() < run.decisions.len())
    }

    /// An evaluation must end, and its values must fit in 64 bits.
    fn is_valid_decision(&self, decision: &Decision) -> bool {
        let count = decision.operands.len();
        let leads_on = |from: usize, next: Next| match next {
            Next::Operand(to) => (from + 1..count).contains(&to),
            Next::Outcome(_) => true,
        };
        (1..64).contains(&count)
            && decision.operands.iter().enumerate().all(|(index, operand)| {
                let has_sites = operand.sites.iter().flatten().all(|site| self.has_site(*site));
                has_sites && leads_on(index, operand.if_true) && leads_on(index, operand.if_false)
            })
    }

    fn is_valid_function(&self, function: &Function) -> bool {
        let is_valid_pairing = |pairing: &Pairing| {
            self.has_context(pairing.context)
                && pairing.sites.iter().flatten().chain(&pairing.impossible).all(|site| self.has_site(*site))
        };
        self.is_valid_place(function.place) && function.pairings.iter().all(is_valid_pairing)
    }

    fn is_valid_mutant(&self, mutant: &Mutant) -> bool {
        self.is_valid_place(mutant.place)
            && mutant.clone().tests_mut().all(|test| (*test as usize) < self.0.tests.len())
    }

    fn is_valid_hunt(&self, hunt: &Hunt) -> bool {
        let of_findings = hunt.findings.iter().flat_map(|finding| finding.places().chain(finding.origins.clone()));
        let of_observations = hunt.observations.iter().flat_map(|observation| observation.places());
        let of_targets = hunt.targets.iter().flat_map(|target| target.places.iter().chain(&target.origins).copied());
        of_findings.chain(of_observations).chain(of_targets).all(|place| self.is_valid_place(place))
            && hunt.targets.iter().all(|target| !target.places.is_empty())
    }

    fn is_valid_site(&self, id: SiteId, site: &Site) -> bool {
        self.is_valid_place(site.place)
            && site.function.index() < self.0.functions.len()
            && site.dominator.is_none_or(|dominator| dominator < id)
    }

    fn are_valid_hits(&self, hits: &Hits) -> bool {
        hits.contexts.iter().all(|context| self.has_context(*context))
            && hits.sites.iter().all(|site| self.has_site(*site))
    }

    /// A line of `u32::MAX` is refused too, because later stages add 1 to line numbers.
    fn is_valid_place(&self, place: Place) -> bool {
        place.file.index() < self.0.files.len() && (1..u32::MAX).contains(&place.line) && place.column > 0
    }

    fn has_site(&self, site: SiteId) -> bool {
        site.index() < self.0.sites.len()
    }

    fn has_context(&self, context: ContextId) -> bool {
        context.index() < self.0.contexts.len()
    }
}
