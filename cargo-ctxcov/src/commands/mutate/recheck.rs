//! Tries each undetected mutant again with its real patch, for the tests that build the source themselves.

use super::plan::Results;
use super::verify::{Reference, Verifier};
use crate::console::{self, count};
use crate::mutants::Mutant;
use crate::trials::MutantVerdict;
use anyhow::Result;
use itertools::Itertools;

impl Verifier<'_> {
    pub fn recheck_undetected(&self, results: &mut Results) -> Result<()> {
        let campaign = self.campaign;
        let mutants = &campaign.choice.found.mutants;
        let is_undetected = |index: &usize| results.verdicts[*index].as_ref().is_some_and(|v| v.status.is_undetected());
        let undetected = campaign.choice.order.iter().copied().filter(is_undetected);
        let (open, behind_links): (Vec<_>, Vec<_>) = undetected.partition(|index| self.can_patch(&mutants[*index]));
        let doubt = "tests that run cargo may kill mutants that are shown as undetected";
        if !behind_links.is_empty() {
            results.warnings.insert(format!("{doubt}, in the files that lie outside the workspace"));
        }
        if open.is_empty() {
            return Ok(());
        }
        let wanted = count(open.len(), "undetected mutant");
        console::status("Patching", format_args!("the source for {wanted}, since a test builds it with cargo"));
        let mut reference = match self.reference()? {
            Ok(reference) => reference,
            Err(reason) => {
                results.warnings.insert(format!("{doubt}: with no patch, {reason}"));
                return Ok(());
            }
        };
        // A run that stops early must not show a verdict that these tests have had no part in.
        let unsettled = open.iter().filter_map(|index| Some((*index, results.verdicts[*index].take()?))).collect_vec();
        let progress = console::progress_bar("Patching", unsettled.len(), ", about {eta} left")?;
        for (index, verdict) in progress.wrap_iter(unsettled.into_iter()) {
            if campaign.runner.is_out_of_time() {
                break;
            }
            let verdict = self.recheck(&mut reference, &mutants[index], verdict)?;
            campaign.journal.add(&mutants[index].id, &verdict)?;
            results.verdicts[index] = Some(verdict);
        }
        progress.finish_and_clear();
        campaign.scratch.restore()
    }

    fn recheck(&self, reference: &mut Reference, mutant: &Mutant, verdict: MutantVerdict) -> Result<MutantVerdict> {
        if !self.try_patch(reference, Some(mutant), 2)?.status().is_detected() {
            return Ok(verdict);
        }
        // A test may be flaky or slow, so it must fail again, with more time.
        let again = self.try_patch(reference, Some(mutant), 6)?;
        Ok(if again.status().is_detected() { self.corrected(&verdict, again) } else { verdict })
    }
}
