//! The findings and observations of a hunt, and what it could not try.

use super::layout::{self, Section, WIDTH, escape, name_list, paint, truncate};
use crate::console::{BAD, BOLD, CAUTION, DIM, count};
use crate::criteria::Coverage;
use crate::report::detail::Detail;
use crate::report::wording;
use crate::run::{Finding, Observation, ObservationKind, Run};
use itertools::Itertools;
use std::cmp::Reverse;

const MAX_FINDINGS: usize = 20;
const MAX_OBSERVATIONS: usize = 8;
const LABEL_WIDTH: usize = "expected".len();

pub fn sections(coverage: &Coverage, detail: Detail) -> Vec<Section> {
    let run = coverage.run;
    let shown = coverage.findings().filter(|finding| !finding.is_accepted || detail == Detail::Full).collect_vec();
    let max_shown = detail.limit(MAX_FINDINGS);
    let mut sections = shown.iter().take(max_shown).map(|finding| finding_lines(run, finding)).collect_vec();
    sections.push(layout::left_out_line(shown.len(), max_shown).into_iter().collect());
    sections.push(observations(coverage, detail));
    sections.push(untried(coverage, detail));
    sections.push(vec![paint(&wording::hunt_summary(coverage), BOLD)]);
    sections
}

/// The line by which a report of coverage points to `hunt`.
pub fn invitation(coverage: &Coverage) -> Option<String> {
    let impl_count = coverage.standard_impls().count();
    let line = format!("`cargo ctxcov hunt` could try {} of the standard library's traits.", count(impl_count, "impl"));
    (impl_count > 0).then(|| paint(&line, DIM))
}

pub fn finding(run: &Run, finding: &Finding) -> String {
    layout::join_sections([finding_lines(run, finding)])
}

fn finding_lines(run: &Run, finding: &Finding) -> Section {
    let label = if finding.is_accepted { paint("Accepted:", CAUTION) } else { paint("Finding:", BAD) };
    let title = paint(&wording::finding_title(finding), BOLD);
    let mut lines = vec![format!("{label} {title}  {}", escape(&run.location(finding.place)))];
    for (label, text) in wording::finding_parts(run, finding) {
        lines.push(format!("  {}  {}", paint(&format!("{label:>LABEL_WIDTH$}"), DIM), escape(&text)));
    }
    lines
}

fn observations(coverage: &Coverage, detail: Detail) -> Section {
    let all = coverage.observations().collect_vec();
    let max_shown = detail.limit(MAX_OBSERVATIONS);
    let shown = all.iter().take(max_shown).flat_map(|observation| observation_lines(coverage.run, observation, detail));
    layout::section(
        "Calls that no test makes, for you to judge",
        shown.chain(layout::left_out_line(all.len(), max_shown)),
    )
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
fn untried(coverage: &Coverage, detail: Detail) -> Section {
    let untried = coverage.hunt_targets().filter_map(|target| Some((target.why_untried.as_ref()?, target)));
    let by_reason =
        untried.into_group_map().into_iter().sorted_by_key(|(reason, targets)| (Reverse(targets.len()), *reason));
    let mut lines = Vec::new();
    for (reason, targets) in by_reason {
        lines.push(escape(&format!("{:>3}  {reason}", targets.len())));
        let names = match detail {
            Detail::Short => vec![name_list(&targets.iter().map(|target| &target.name).collect_vec(), WIDTH - 7)],
            Detail::Full => targets
                .iter()
                .map(|target| format!("{}  {}", target.name, coverage.run.location(target.places[0])))
                .collect(),
        };
        lines.extend(names.iter().map(|line| paint(&format!("     {line}"), DIM)));
    }
    layout::section("Not tried", lines)
}
