//! Chooses the trials for one object, has each run in isolation, and gives their reports.

mod calls;
mod laws;

pub use calls::Callable;

use crate::arguments::Arguments;
use crate::isolation::Isolation;
use crate::trial;
use ctxcov_protocol::hunt::{Ending, Report, TrialId};

/// One experiment on one offered object.
pub struct Search<'a> {
    pub isolation: &'a dyn Isolation,
    /// Its `script` and `blamed_methods` are filled in for each trial.
    pub trial: TrialId,
}

impl Search<'_> {
    /// `Debug` is the user's code too, so it gets a trial of its own.
    fn show(&self, show: &dyn Fn() -> Option<String>) -> Option<String> {
        let reports = self.isolation.run(&|| vec![Report::Ended(trial::call(&|_| show(), &Arguments::default()))]);
        match reports.ok()?.pop()? {
            Report::Ended(Ending::Returned(text)) => text,
            _ => None,
        }
    }
}
