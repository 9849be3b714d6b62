//! Writes a baseline: one entry to a line, sorted and without line numbers, so that it reviews and merges well.

use super::contents;
use super::entry::{self, CRITERIA_MARK, Entry, EntryKind, FINDING_MARK, HEADING, RACY_MARK, SURVIVOR_MARK};
use crate::criteria::{Coverage, Criterion, Goal, Plain};
use crate::run::{ContextKind, Finding, Mutant, Run, SiteKind};
use itertools::Itertools;
use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

/// The text that replaces the baseline `old_text`.
///
/// A goal is marked as racy if the old text marks it so, or if this run and its `repeats` disagree about it.
/// Old entries of a kind that this run does not measure are kept.
pub fn write(coverage: &Coverage, repeats: &[Run], criteria: &[Criterion], old_text: &str) -> String {
    let run = coverage.run;
    let old_entries = readable_entries(old_text);

    let mut gap_lines = gap_lines_of_all_runs(coverage, repeats, criteria);
    let goal_ids = LazyCell::new(|| coverage.goals.iter().map(|goal| coverage.id(goal)).collect::<HashSet<_>>());
    for entry in old_entries
        .iter()
        .filter(|entry| entry.is_racy && entry.kind.is_measured_by(run) && goal_ids.contains(entry.id))
    {
        gap_lines.insert(entry.id.to_owned(), format!("{}\n", entry.line));
    }

    let mut lines = gap_lines.into_values().collect_vec();
    lines.extend(contents::survivors(coverage).into_iter().map(|mutant| survivor_line(run, mutant)));
    lines.extend(contents::findings(coverage).into_iter().map(|finding| finding_line(run, finding)));
    let unmeasured = old_entries.iter().filter(|entry| !entry.kind.is_measured_by(run));
    lines.extend(unmeasured.map(|entry| format!("{}\n", entry.line)));
    lines.sort();
    format!("{HEADING}\n{}{}", criteria_line(run, criteria, old_text), lines.concat())
}

/// The comment that lists the later criteria whose gaps the file holds. Empty if there are none.
fn criteria_line(run: &Run, criteria: &[Criterion], old_text: &str) -> String {
    if !EntryKind::Gap.is_measured_by(run) {
        return entry::criteria_lines(old_text).map(|line| format!("{line}\n")).collect();
    }
    let is_measured =
        |criterion: &Criterion| if *criterion == Criterion::Mcdc { run.mcdc } else { run.has_format_5_goals };
    let is_chosen = |criterion: &Criterion| criteria.is_empty() || criteria.contains(criterion);
    let names =
        Criterion::all().filter(|each| each.came_with_format_5() && is_measured(each) && is_chosen(each)).join(" ");
    if names.is_empty() { names } else { format!("{CRITERIA_MARK} {names}\n") }
}

/// The entries of a baseline. Damaged lines are skipped, because writing the file anew is how a user repairs it.
fn readable_entries(text: &str) -> Vec<Entry<'_>> {
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
    let is_entry = |line: &&str| entry::parse_all(line, "").is_ok_and(|entries| !entries.is_empty());
    lines.filter(is_entry).map(Entry::of).collect()
}

/// The line for each goal that is a gap in this run or in a repeat, by id. A line is marked as racy unless the goal is
/// a gap in every one of these runs.
fn gap_lines_of_all_runs(coverage: &Coverage, repeats: &[Run], criteria: &[Criterion]) -> HashMap<String, String> {
    let lines_of_repeat = |repeat| gap_lines(&Coverage::new(repeat, coverage.scope), criteria);
    let mut lines_by_run = repeats.iter().map(lines_of_repeat).collect_vec();
    lines_by_run.push(gap_lines(coverage, criteria));

    let mut merged = HashMap::new();
    for (id, line) in lines_by_run.iter().flatten() {
        let mark = if lines_by_run.iter().all(|lines| lines.contains_key(id)) { "" } else { RACY_MARK };
        merged.insert(id.clone(), format!("{mark}{line}"));
    }
    merged
}

/// By id, the line for each gap and undeclared transition of one run.
fn gap_lines(coverage: &Coverage, criteria: &[Criterion]) -> HashMap<String, String> {
    let with_id = |goal| {
        let id = coverage.id(goal);
        let line = format!("{}  {id}\n", on_one_line(&describe_gap(coverage.run, goal)));
        (id, line)
    };
    let transitions = contents::forbidden_transitions(coverage, criteria).into_iter().map(|(id, seen)| {
        let description = format!("{} [{}]  undeclared transition", seen.type_name(), seen.context.name);
        (id.clone(), format!("{}  {id}\n", on_one_line(&description)))
    });
    contents::gaps(coverage, criteria).into_iter().map(with_id).chain(transitions).collect()
}

/// Such as `src/lib.rs  Shape::describe [Square]  implementor.branch if_true`.
fn describe_gap(run: &Run, goal: &Goal) -> String {
    let site = &run[goal.site];
    let path = &run[site.place.file].path;
    let function = run.function_name(site.function, goal.context);
    let context = goal.context.map(|context| format!(" [{}]", run[context].name)).unwrap_or_default();
    let site_kind =
        if shows_site_kind(goal.criterion, site.kind) { format!(" {}", site.kind.name()) } else { String::new() };
    format!("{path}  {function}{context}  {}{site_kind}", goal.criterion)
}

/// The site's kind is left out where the criterion's name already says it, as in `state.function` at a function.
fn shows_site_kind(criterion: Criterion, kind: SiteKind) -> bool {
    match criterion {
        Criterion::Plain(plain) | Criterion::Context(_, plain) => matches!(plain, Plain::Branch | Plain::Condition),
        Criterion::Call | Criterion::OnceFull | Criterion::Mcdc | Criterion::Dependent | Criterion::Transition => false,
        Criterion::Expression => kind != SiteKind::Expression,
        Criterion::Flow(flow) => !matches!(
            (flow, kind),
            (ContextKind::Constructor, SiteKind::Constructor) | (ContextKind::Closure, SiteKind::Closure)
        ),
    }
}

fn survivor_line(run: &Run, mutant: &Mutant) -> String {
    let description = format!("{}  {}", run[mutant.place.file].path, mutant.describe());
    format!("{}{SURVIVOR_MARK}{}\n", on_one_line(&description), mutant.id)
}

fn finding_line(run: &Run, finding: &Finding) -> String {
    let context = finding.context.as_ref().map(|context| format!(" [{context}]")).unwrap_or_default();
    let description = format!("{}  {}{context}", run[finding.place.file].path, finding.function);
    format!("{}{FINDING_MARK}{}\n", on_one_line(&description), finding.id)
}

fn on_one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}
