//! What looks like a fault, and has yet to happen again without `fork`.

use super::catalog::{Catalog, RunPairing};
use ctxcov_protocol::hunt::{Breached, Call, Report};

/// A fault gets this many tries to happen again, since a test may build other objects each time that it runs.
pub const MAX_SIGHTINGS: usize = 3;

/// What the process of one test reported.
pub struct TestReports {
    /// An index into the run's tests.
    pub test: usize,
    pub reports: Vec<Report>,
}

/// One time that a fault showed.
#[derive(Clone, Copy)]
pub struct Sighting<'a> {
    pub test: usize,
    pub evidence: Evidence<'a>,
}

#[derive(Clone, Copy)]
pub enum Evidence<'a> {
    Breach(&'a Breached),
    /// `control` is the same call in a context that tests ran, where it returned.
    Failure {
        call: &'a Call,
        control: &'a Call,
    },
}

impl<'a> Sighting<'a> {
    pub fn breach(&self) -> Option<&'a Breached> {
        match self.evidence {
            Evidence::Breach(breached) => Some(breached),
            Evidence::Failure { .. } => None,
        }
    }

    /// The gap whose call failed. `None` for a breach.
    pub fn pairing(&self, catalog: &Catalog) -> Option<RunPairing> {
        match self.evidence {
            Evidence::Failure { call, .. } => Some(catalog.pairings[&call.pairing]),
            Evidence::Breach(_) => None,
        }
    }
}

/// One fault.
pub struct Suspect<'a> {
    /// All of them, the one that is easiest to follow first.
    pub sightings: Vec<Sighting<'a>>,
}
