//! Has a suspect happen again in a fresh process of its test, without `fork`.

use super::suspects::{Evidence, Sighting};
use anyhow::Result;
use ctxcov_protocol::hunt::{Breached, Ending, Fatal, Reference, Repeat, Report};
use std::mem::discriminant;

/// What came of a process that was to repeat one trial.
pub struct Repeated {
    pub reports: Vec<Report>,
    /// Whether a signal of its own making ended it, as a stack overflow or an `abort` does.
    pub has_crashed: bool,
}

/// Gives the trial that shows the fault, or `None` if the fault did not happen again. `repeat` runs the test once.
pub fn confirm(sighting: &Sighting, mut repeat: impl FnMut(&Repeat) -> Result<Repeated>) -> Result<Option<Repeat>> {
    match sighting.evidence {
        Evidence::Breach(breached) => confirm_breach(breached, repeat),
        Evidence::Failure { call, .. } => {
            let trial = Repeat { trial: call.trial.clone(), reference: None, law: String::new(), fails_test: false };
            let is_alike = match (repeat(&trial)?.conclusion(), &call.ending) {
                (Some(Report::Ended(Ending::Fatal(again))), Ending::Fatal(first)) => again == *first,
                (Some(Report::Ended(again)), first) => discriminant(&again) == discriminant(first),
                _ => false,
            };
            Ok(is_alike.then_some(trial))
        }
    }
}

fn confirm_breach(breached: &Breached, mut repeat: impl FnMut(&Repeat) -> Result<Repeated>) -> Result<Option<Repeat>> {
    let law = breached.breach.law.clone();
    let mut trial = Repeat { trial: breached.trial.clone(), reference: None, law, fails_test: false };
    // The reference was made under `fork` too, where the test's other threads were missing.
    trial.reference = if breached.reference == Reference::default() {
        Some(Reference::default())
    } else if let Some(Report::Reference(fresh)) = repeat(&trial)?.conclusion() {
        breached.reference.clone().agreed_with(&fresh)
    } else {
        None
    };
    if trial.reference.is_none() {
        return Ok(None);
    }
    let is_alike = match repeat(&trial)?.conclusion() {
        Some(Report::Breached(_)) => true,
        Some(Report::Ended(Ending::Fatal(Fatal::Crashed))) => breached.breach.is_crash,
        _ => false,
    };
    Ok(is_alike.then_some(trial))
}

impl Repeated {
    /// The report that follows the start of the trial. `None` if the test never came to the object.
    pub fn conclusion(self) -> Option<Report> {
        let mut from_start = self.reports.into_iter().skip_while(|report| !matches!(report, Report::Started(_)));
        from_start.next()?;
        from_start.next().or(self.has_crashed.then_some(Report::Ended(Ending::Fatal(Fatal::Crashed))))
    }
}
