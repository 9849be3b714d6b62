//! The findings and observations of a hunt, and what it could not try.

use super::layout::{self, Section, WIDTH, escape, name_list, paint, truncate};
use crate::console::{BAD, BOLD, CAUTION, DIM};
use crate::criteria::Coverage;
use crate::report::detail::Detail;
use crate::report::wording;
use crate::run::{Finding, Observation, ObservationKind, Run};
use itertools::Itertools;
use std::cmp::Reverse;

/// The short report has this many findings in full, and two lines for each of the next.
const MAX_WHOLE_FINDINGS: usize = 2;
const MAX_FINDINGS: usize = 8;
const MAX_OBSERVATIONS: usize = 8;
const LABEL_WIDTH: usize = "expected".len();

pub fn findings(coverage: &Coverage, detail: Detail) -> Vec<Section> {
    let run = coverage.run;
    let all = coverage.findings().filter(|finding| !finding.is_accepted || detail == Detail::Full).collect_vec();
    let shown = &all[..all.len().min(detail.limit(MAX_FINDINGS))];
    let (whole, brief) = shown.split_at(shown.len().min(detail.limit(MAX_WHOLE_FINDINGS)));
    let mut rest = Vec::new();
    for finding in brief {
        rest.push(title_line(run, finding));
        rest.push(paint(&format!("  cargo ctxcov explain {}", finding.id), DIM));
    }
    rest.extend(layout::left_out_line(all.len(), shown.len()));
    whole.iter().map(|finding| finding_lines(run, finding)).chain([rest]).collect()
}

pub fn summary(coverage: &Coverage) -> Section {
    vec![paint(&wording::hunt_summary(coverage), BOLD)]
}

pub fn finding(run: &Run, finding: &Finding) -> String {
    layout::join_sections([finding_lines(run, finding)])
}

fn title_line(run: &Run, finding: &Finding) -> String {
    let label = if finding.is_accepted { paint("Accepted:", CAUTION) } else { paint("Finding:", BAD) };
    let title = paint(&wording::finding_title(finding), BOLD);
    format!("{label} {title}  {}", escape(&run.location(finding.place)))
}

fn finding_lines(run: &Run, finding: &Finding) -> Section {
    let mut lines = vec![title_line(run, finding)];
    for (label, text) in wording::finding_parts(run, finding) {
        lines.push(format!("  {}  {}", paint(&format!("{label:>LABEL_WIDTH$}"), DIM), escape(&text)));
    }
    lines
}

/// The short report keeps to `max_lines`, but has at least one observation.
pub fn observations(coverage: &Coverage, detail: Detail, max_lines: usize) -> Section {
    let all = coverage.observations().collect_vec();
    let candidates = all.iter().take(detail.limit(MAX_OBSERVATIONS));
    let entries = candidates.map(|observation| observation_lines(coverage.run, observation, detail));
    let shown = layout::fitting(entries, detail.limit(max_lines.saturating_sub(2)));
    let left_out = layout::left_out_line(all.len(), shown.len());
    layout::section("Calls that no test makes, for you to judge", shown.concat().into_iter().chain(left_out))
}

fn observation_lines(run: &Run, observation: &Observation, detail: Detail) -> Vec<String> {
    let location = run.location(observation.place);
    let sentence = truncate(&wording::observation(observation), detail.limit(WIDTH).saturating_sub(location.len() + 4));
    let sentence =
        if observation.kind == ObservationKind::Failed { paint(&sentence, CAUTION) } else { escape(&sentence) };
    let object = format!("on {} from `{}`", observation.object.as_deref().unwrap_or("an object"), observation.test);
    let details =
        std::iter::once(object).chain(wording::elsewhere(observation).map(|results| format!("beside {results}")));
    let details = details.map(|line| paint(&format!("    {}", truncate(&line, detail.limit(WIDTH - 6))), DIM));
    std::iter::once(format!("{sentence}  {}", paint(&location, DIM))).chain(details).collect()
}

/// The short report has a line for each reason, and the full one a line for each target.
pub fn untried(coverage: &Coverage, detail: Detail) -> Section {
    let untried = coverage.hunt_targets().filter_map(|target| Some((target.why_untried.as_ref()?, target)));
    let by_reason =
        untried.into_group_map().into_iter().sorted_by_key(|(reason, targets)| (Reverse(targets.len()), *reason));
    let mut lines = Vec::new();
    for (reason, targets) in by_reason {
        let start = format!("{:>3}  {reason}", targets.len());
        if detail == Detail::Short {
            let names = targets.iter().map(|target| &target.name).collect_vec();
            let names = name_list(&names, WIDTH.saturating_sub(start.len() + 4));
            lines.push(format!("{}  {}", escape(&start), paint(&names, DIM)));
            continue;
        }
        lines.push(escape(&start));
        for target in targets {
            lines.push(paint(&format!("     {}  {}", target.name, coverage.run.location(target.places[0])), DIM));
        }
    }
    layout::section("Not tried", lines)
}
