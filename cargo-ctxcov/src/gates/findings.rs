//! The gate of `--fail-on-findings`.

use super::verdict::Verdict;
use crate::console::count;
use crate::criteria::Coverage;
use itertools::Itertools;

pub fn judge_findings<'a>(coverage: &'a Coverage) -> Verdict<'a> {
    let findings = coverage.findings().filter(|finding| !finding.is_accepted).collect_vec();
    let summary = match findings.len() {
        _ if coverage.run.interrupted => "the run was interrupted".to_owned(),
        0 => "none".to_owned(),
        number => format!("{} that no comment accepts", count(number, "finding")),
    };
    let passed = findings.is_empty() && !coverage.run.interrupted;
    Verdict { passed, message: format!("findings: {summary}"), findings, ..Verdict::default() }
}
