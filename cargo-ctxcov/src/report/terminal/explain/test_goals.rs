//! `explain TEST`: the goals that a test covers, and the gaps that there would be without it.

use crate::console::{BOLD, DIM};
use crate::criteria::{Coverage, Criterion, Decisions, Goal};
use crate::report::detail::Detail;
use crate::report::terminal::layout::{self, Section, escape, paint};
use crate::report::{root_gaps, wording};
use crate::run::Test;
use itertools::Itertools;
use std::collections::HashSet;

const MAX_GAPS: usize = 20;

pub fn section(coverage: &Coverage, test: &Test, detail: Detail) -> Section {
    let run = coverage.run;
    let ran: HashSet<_> = test.pairs().collect();
    let mut ran_alone = ran.clone();
    for pair in run.counted_tests().filter(|other| !std::ptr::eq(*other, test)).flat_map(Test::pairs) {
        ran_alone.remove(&pair);
    }
    let is_covered = |goal: &&Goal| goal.criterion.is_covered_by_one_hit() && ran.contains(&(goal.site, goal.context));
    let mut covered = coverage.goals.iter().filter(is_covered).collect_vec();
    let mut covered_alone =
        covered.iter().copied().filter(|goal| ran_alone.contains(&(goal.site, goal.context))).collect_vec();

    // A test covers a goal of MC/DC if it meets it by itself, or if the other tests do not.
    let own = Decisions::of(run, [test]);
    let of_others = Decisions::of(run, run.counted_tests().filter(|other| !std::ptr::eq(*other, test)));
    for goal in coverage.goals.iter().filter(|goal| goal.criterion == Criterion::Mcdc && goal.covered) {
        let is_needed = of_others.independence_pair(goal.site).is_none();
        covered.extend((is_needed || own.independence_pair(goal.site).is_some()).then_some(goal));
        covered_alone.extend(is_needed.then_some(goal));
    }

    let title = paint(&format!("The test `{}`", test.name), BOLD);
    let mut lines = vec![format!("{title}  {}", paint(&test.suite, DIM))];
    lines.extend(layout::indent(counts_by_criterion(&covered, &covered_alone)));

    lines.extend(covered_alone.is_empty().then(|| "It covers nothing alone.".to_owned()));
    covered_alone.retain(|goal| goal.criterion != Criterion::Mcdc);
    let gaps = root_gaps::among(coverage, &covered_alone);
    lines.extend((!gaps.is_empty()).then(|| "Without it:".to_owned()));
    let max_shown = detail.limit(MAX_GAPS);
    for gap in gaps.iter().take(max_shown) {
        let location = paint(&run.location(run[gap.site].place), DIM);
        lines.push(format!("  {location}  {}", escape(&wording::gap(coverage, gap))));
    }
    if gaps.len() > max_shown {
        lines.push(paint(&format!("  {} more; --all-gaps lists them.", gaps.len() - max_shown), DIM));
    }
    lines
}

fn counts_by_criterion(covered: &[&Goal], covered_alone: &[&Goal]) -> Vec<String> {
    let counts = covered.iter().counts_by(|goal| goal.criterion);
    let rows = counts.into_iter().sorted().map(|(criterion, number)| {
        let alone = covered_alone.iter().filter(|goal| goal.criterion == criterion).count();
        vec![criterion.to_string().into(), format!("covers {number}").into(), format!("{alone} alone").into()]
    });
    layout::table(&rows.collect_vec())
}
