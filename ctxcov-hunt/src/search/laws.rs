//! Puts an object through the scripts of its laws, unless one like it has been through them.

use super::Search;
use crate::detect::hash_of;
use crate::isolation::Died;
use crate::laws::Script;
use crate::trial::Subject;
use ctxcov_protocol::hunt::{Breached, Ending, Fatal, Obstacle, Reference, Report, TrialId, Untried};
use std::hash::Hash;
use std::sync::atomic::Ordering::Relaxed;

/// In one process, an experiment gets its scripts for this many short objects that differ, and this many long ones.
const MAX_SHORT_OBJECTS: u8 = 8;
const MAX_LONG_OBJECTS: u8 = 2;
const SHORT_ITEMS: usize = 20;
/// An experiment that has met an obstacle so often is not tried again in the process.
const MAX_OBSTACLES: u8 = 3;

impl Search<'_> {
    pub fn check_laws(&self, subject: &Subject) -> Vec<Report> {
        let mut reports = Vec::new();
        if self.tally("obstacles") >= MAX_OBSTACLES {
            return reports;
        }
        if let Err(obstacle) = self.run_scripts(subject, &mut reports) {
            // Another object may well drain, and finding out is quick.
            if obstacle != Obstacle::FailsPlainly {
                self.count("obstacles");
            }
            reports.push(Report::Untried(Untried { impls: subject.impls(), obstacle }));
        }
        reports
    }

    fn run_scripts(&self, subject: &Subject, reports: &mut Vec<Report>) -> Result<(), Obstacle> {
        let Some(reference) = self.reference_if_new(subject)? else { return Ok(()) };
        let mut trial = self.trial.clone();
        let mut tried = Vec::new();
        let mut was_wrong_at_once = false;
        for (index, script) in subject.experiment.scripts(&reference).iter().enumerate() {
            if script.methods.iter().any(|method| trial.blamed_methods.iter().any(|blamed| blamed == method)) {
                continue;
            }
            trial.script = index;
            for report in self.run_script(subject, script, &trial)? {
                match report {
                    Report::Breached(breached) => {
                        let own_calls = breached.breach.calls.len() - usize::from(subject.source.is_some());
                        was_wrong_at_once |= index == 0 && own_calls == 1;
                        trial.blamed_methods.push(breached.breach.culprit.clone());
                        reports.push(self.completed(Breached { was_wrong_at_once, ..*breached }, subject, &reference));
                    }
                    Report::Tried(impls) => tried.extend(impls),
                    _ => {}
                }
            }
            // An earlier call of the test may have broken the object, and later scripts would only show that again.
            if was_wrong_at_once && subject.source.is_none() && trial.offer > 1 {
                break;
            }
        }
        tried.sort();
        tried.dedup();
        let without_law = subject.impls().into_iter().filter(|id| !tried.contains(id)).collect::<Vec<_>>();
        if !without_law.is_empty() && !subject.experiment.has_reference() {
            reports.push(Report::Untried(Untried { impls: without_law, obstacle: Obstacle::NoLaw }));
        }
        reports.push(Report::Tried(tried));
        Ok(())
    }

    /// Adds what a trial leaves out of its breach, since it is the same for each: the object and its reference.
    fn completed(&self, mut breached: Breached, subject: &Subject, reference: &Reference) -> Report {
        if breached.breach.values.is_empty() {
            breached.breach.values.extend(self.show(subject.show_offered));
        }
        Report::Breached(Box::new(Breached { reference: reference.clone(), ..breached }))
    }

    /// `None` if an object like this one has been tried already.
    fn reference_if_new(&self, subject: &Subject) -> Result<Option<Reference>, Obstacle> {
        if !subject.experiment.has_reference() {
            return Ok(Some(Reference::default()));
        }
        let Some(first) = self.drain(subject, &|reference, turns| self.is_new(reference, turns))? else {
            return Ok(None);
        };
        let second = self.drain(subject, &|_, _| true)?.unwrap_or_default();
        first.agreed_with(&second).map(Some).ok_or(Obstacle::Unsteady)
    }

    fn drain(
        &self,
        subject: &Subject,
        is_wanted: &dyn Fn(&Reference, u64) -> bool,
    ) -> Result<Option<Reference>, Obstacle> {
        let reports = self.isolation.run(&|| match subject.drain() {
            Ok((reference, turns)) if is_wanted(&reference, turns) => vec![Report::Reference(reference)],
            Ok(_) => Vec::new(),
            Err(obstacle) => vec![Report::Ended(Ending::Untried(obstacle))],
        });
        match reports.unwrap_or_else(|died| vec![Report::Ended(died.ending)]).pop() {
            None => Ok(None),
            Some(Report::Reference(reference)) => Ok(Some(reference)),
            Some(Report::Ended(Ending::Untried(obstacle))) => Err(obstacle),
            Some(_) => Err(Obstacle::FailsPlainly),
        }
    }

    /// Two objects count as alike if they are as long and their drains hit as many probes.
    fn is_new(&self, reference: &Reference, turns: u64) -> bool {
        let length = reference.items.len() + reference.bytes.len() / 8;
        let (class, max_objects) =
            if length <= SHORT_ITEMS { ("short", MAX_SHORT_OBJECTS) } else { ("long", MAX_LONG_OBJECTS) };
        self.count((reference.items.len(), reference.bytes.len(), turns)) == 1 && self.count(class) <= max_objects
    }

    fn run_script(&self, subject: &Subject, script: &Script, trial: &TrialId) -> Result<Vec<Report>, Obstacle> {
        let run = |before_call: Option<&dyn Fn(Report)>| {
            let untried = |obstacle| vec![Report::Ended(Ending::Untried(obstacle))];
            self.isolation.run(&|| subject.run(script, trial, before_call).unwrap_or_else(untried))
        };
        let reports = match run(None) {
            // Posting before each call is slow, so it is done only to find out which call crashes.
            Err(Died { ending: Ending::Fatal(Fatal::Crashed), .. }) => {
                run(Some(&|report| self.isolation.post(vec![report]))).unwrap_or_else(|died| died.posted)
            }
            Err(died) => vec![Report::Ended(died.ending)],
            Ok(reports) => reports,
        };
        match reports.first() {
            Some(Report::Ended(Ending::Untried(obstacle))) => Err(*obstacle),
            _ => Ok(reports),
        }
    }

    fn key(&self, what: impl Hash) -> u64 {
        hash_of(&(&self.trial.type_name, self.trial.experiment, what))
    }

    /// How often `what` has been counted for this experiment on this type.
    fn tally(&self, what: impl Hash) -> u8 {
        self.isolation.tally(self.key(what)).load(Relaxed)
    }

    /// Counts `what` once more, and gives the new count.
    fn count(&self, what: impl Hash) -> u8 {
        let tally = self.isolation.tally(self.key(what));
        let count = tally.load(Relaxed).saturating_add(1);
        tally.store(count, Relaxed);
        count
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::activity::enter_test_impl;
    use crate::laws::iteration::visit_as;
    use crate::test_support::{InProcess, everything_written, search};
    use std::cell::Cell;

    /// A word for each report of one search.
    fn searched<I: Iterator>(isolation: &InProcess, make: impl Fn() -> I) -> Vec<String> {
        let mut reports = Vec::new();
        visit_as(&make, &everything_written(), &mut |name, written, experiment| {
            reports = search(isolation, name, written, experiment);
        });
        let word = |report| match report {
            Report::Tried(_) => "tried".to_owned(),
            Report::Untried(untried) => untried.obstacle.name().to_owned(),
            other => format!("{other:?}"),
        };
        reports.into_iter().map(word).collect()
    }

    #[test]
    fn only_a_few_objects_that_differ_get_their_scripts() {
        let isolation = InProcess::new();
        let lengths = [3, 3, 100, 101, 102].into_iter().chain(0..20);
        let tried: Vec<_> = lengths.filter(|length| searched(&isolation, || 0..*length) == ["tried"]).collect();
        assert_eq!(tried, [3, 100, 101, 0, 1, 2, 4, 5, 6, 7]);
    }

    #[test]
    fn an_object_whose_drains_disagree_is_given_up_after_a_few_times() {
        let isolation = InProcess::new();
        let length = Cell::new(0);
        let searches = [(); 4].map(|()| searched(&isolation, || 0..length.replace(length.get() + 1)).concat());
        assert_eq!(searches, ["unsteady", "unsteady", "unsteady", ""]);
    }

    #[test]
    fn a_breach_in_which_a_tests_own_impl_took_part_is_none() {
        struct Liar;
        impl Iterator for Liar {
            type Item = ();
            fn next(&mut self) -> Option<()> {
                None
            }
            fn size_hint(&self) -> (usize, Option<usize>) {
                enter_test_impl();
                (1, None)
            }
        }
        assert_eq!(searched(&InProcess::new(), || Liar), ["test_impl"]);
        assert_eq!(
            searched(&InProcess::new(), || std::iter::from_fn(|| -> Option<()> { panic!() })),
            ["fails_plainly"]
        );
    }
}
