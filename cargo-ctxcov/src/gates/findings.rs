//! The gate of `--fail-on-findings`.

use super::verdict::Verdict;
use crate::console::count;
use crate::criteria::Coverage;
use itertools::Itertools;

pub fn judge_findings<'a>(coverage: &'a Coverage) -> Verdict<'a> {
    let findings = coverage.findings().filter(|finding| !finding.is_accepted).collect_vec();
    let is_out_of_time = coverage.run.hunt.as_ref().is_some_and(|hunt| hunt.ran_out_of_time);
    let had_no_time = is_out_of_time && coverage.hunt_targets().all(|target| target.why_untried.is_some());
    let summary = match findings.len() {
        _ if coverage.run.interrupted => "the run was interrupted".to_owned(),
        0 if had_no_time => "the time budget ended before anything was tried".to_owned(),
        0 => "none".to_owned(),
        number => format!("{} that no comment accepts", count(number, "finding")),
    };
    let passed = findings.is_empty() && !coverage.run.interrupted && !had_no_time;
    Verdict { passed, message: format!("findings: {summary}"), findings, ..Verdict::default() }
}
