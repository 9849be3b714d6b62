//! The cells of a grid of functions by contexts.

use super::layout::Cell;
use crate::console::{BAD, CAUTION, DIM, GOOD};
use crate::report::pairing_coverage::PairingCoverage;

/// The cell for one pairing. `None` means that the context does not apply to the function.
pub fn cell(coverage: Option<PairingCoverage>) -> Cell {
    match coverage {
        Some(PairingCoverage::Covered) => Cell::styled("ran", GOOD),
        Some(PairingCoverage::Partly) => Cell::styled("partly", CAUTION),
        Some(PairingCoverage::Missed) => Cell::styled("NEVER", BAD),
        Some(PairingCoverage::Overridden) => Cell::styled("own", DIM),
        Some(PairingCoverage::Impossible) => Cell::styled("impossible", DIM),
        Some(PairingCoverage::Skipped) => Cell::styled("skipped", DIM),
        None => Cell::styled("-", DIM),
    }
}
