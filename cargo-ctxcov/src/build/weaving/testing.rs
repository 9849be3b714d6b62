//! Helpers for the unit tests of the coverage build.

use super::corrections::Corrections;
use super::plan::Plan;
use crate::build::Overlay;
use crate::source::Sources;
use ctxcov_protocol::environment::Features;

/// One round's plan and overlay, for sources under `/project`.
pub fn plan_and_overlay<'a>(
    sources: &'a Sources,
    corrections: &Corrections,
    features: Features,
) -> (Plan<'a>, Overlay<'a>) {
    let plan = Plan::new(sources, corrections, features);
    let overlay = Overlay::new(sources, "/project".into(), |file| plan.edits(file));
    (plan, overlay)
}
