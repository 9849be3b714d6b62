//! The section "What to test next": a numbered entry for each test to write.

use super::layout::{self, Section, WIDTH, escape, paint, truncate};
use crate::console::{BOLD, DIM, count};
use crate::criteria::Coverage;
use crate::report::detail::Detail;
use crate::report::nearest_tests::NearestTests;
use crate::report::suggestions::{self, Suggestion, Topic};
use crate::report::{headings, selection, wording};
use crate::run::{ContextKind, SiteKind};
use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

const MAX_ENTRIES: usize = 15;
/// This many entries are written in full, even where later ones then find no room.
const MIN_FULL_ENTRIES: usize = 3;
const INDENT: &str = "     ";
const TEXT_WIDTH: usize = WIDTH - INDENT.len();
/// The least room for the words of a one-line entry, however long its path is.
const MIN_SUMMARY_WIDTH: usize = 50;

/// The short report keeps to `max_lines`, but has at least one entry. The full one ignores the limit.
pub fn section(coverage: &Coverage, suggestions: &[Suggestion], detail: Detail, max_lines: usize) -> Section {
    if suggestions.is_empty() {
        return Vec::new();
    }
    let worthwhile = suggestions.iter().filter(|each| each.is_worth_a_test() || detail == Detail::Full).collect_vec();
    if worthwhile.is_empty() {
        return vec![paint("The only gaps are in code that says it cannot run; --all-gaps lists them.", DIM)];
    }
    let shows_deferred = suggestions::shows_deferred(suggestions, detail);
    let candidates = worthwhile.iter().copied().filter(|each| shows_deferred || !each.is_deferred);
    let candidates = candidates.take(detail.limit(MAX_ENTRIES)).collect_vec();

    let writer = EntryWriter { coverage, nearest_tests: NearestTests::of(coverage.run), detail };
    // The title and the closing hint take a line each.
    let shown = writer.entries_within(&candidates, detail.limit(max_lines.saturating_sub(2)));
    let left_out = worthwhile.len() - shown.len();

    let mut lines = vec![paint("What to test next", BOLD)];
    lines.extend(shown.into_iter().zip(1..).flat_map(|(entry, number)| numbered(entry, number)));
    if left_out > 0 {
        let more = count(left_out, "more suggestion");
        lines.push(paint(&format!("{INDENT}{more}: `cargo ctxcov report --open`, or `report --all-gaps`."), DIM));
    }
    lines
}

fn numbered(entry: Vec<String>, number: usize) -> impl Iterator<Item = String> {
    let margins = std::iter::once(format!("{number:>3}. ")).chain(std::iter::repeat(INDENT.to_owned()));
    margins.zip(entry).map(|(margin, line)| margin + &line)
}

struct EntryWriter<'a> {
    coverage: &'a Coverage<'a>,
    nearest_tests: NearestTests,
    detail: Detail,
}

impl EntryWriter<'_> {
    /// The first entries are in full. As many of the others take one line as it needs for all to fit.
    fn entries_within(&self, suggestions: &[&Suggestion], max_lines: usize) -> Vec<Vec<String>> {
        let mut entries = layout::fitting(suggestions.iter().map(|each| self.full_entry(each)), max_lines);
        let height = |full: &[Vec<String>]| full.iter().map(Vec::len).sum::<usize>() + suggestions.len() - full.len();
        while entries.len() > MIN_FULL_ENTRIES && height(&entries) > max_lines {
            entries.pop();
        }
        let one_liners = suggestions[entries.len()..].iter().map(|each| vec![self.one_line_entry(each)]);
        layout::fitting(entries.into_iter().chain(one_liners), max_lines)
    }

    fn one_line_entry(&self, suggestion: &Suggestion) -> String {
        let coverage = self.coverage;
        let location = coverage.run.location(suggestion.place(coverage));
        let width = TEXT_WIDTH.saturating_sub(location.width() + 2).max(MIN_SUMMARY_WIDTH);
        let summary = if suggestion.topic == Topic::Functions && !suggestion.entry.has_one_function(coverage) {
            let start = format!("Never ran in `{}`: ", suggestion.subject);
            let names = headings::function_names(coverage, &suggestion.entry.gaps);
            let list = layout::name_list(&names, width.saturating_sub(start.width()));
            start + &list
        } else {
            let heading = headings::of(coverage, suggestion);
            std::iter::once(heading.as_str()).chain(headings::code(coverage, suggestion)).join(": ")
        };
        format!("{}  {}", escape(&truncate(&summary, width)), paint(&location, DIM))
    }

    fn full_entry(&self, suggestion: &Suggestion) -> Vec<String> {
        let coverage = self.coverage;
        let width = self.detail.limit(TEXT_WIDTH);
        let heading = headings::of(coverage, suggestion);
        let mut lines = layout::wrap(&heading, width).iter().map(|line| paint(line, BOLD)).collect_vec();
        lines.extend(headings::code(coverage, suggestion).map(|code| escape(&truncate(&format!("    {code}"), width))));
        lines.extend(layout::wrap(&self.advice(suggestion), width).iter().map(|line| escape(line)));
        if self.detail == Detail::Full {
            lines.extend(self.other_gaps(suggestion));
        }
        let location = coverage.run.location(suggestion.place(coverage));
        let command = format!("cargo ctxcov explain {}", selection::quote(&self.explained(suggestion)));
        lines.push(format!("{}  {}", escape(&location), paint(&command, DIM)));
        lines
    }

    fn advice(&self, suggestion: &Suggestion) -> String {
        let reasons = Some(headings::reasons(self.coverage, suggestion)).filter(|text| !text.is_empty());
        let test = self.nearest_tests.to(self.coverage, suggestion).map(|test| &self.coverage.run.tests[test].name);
        reasons.into_iter().chain(test.map(|name| format!("Start from the test `{name}`."))).join(" ")
    }

    /// A line for each gap, unless the heading has named the only one.
    fn other_gaps(&self, suggestion: &Suggestion) -> Vec<String> {
        let run = self.coverage.run;
        let gaps = suggestion.entry.all_gaps().collect_vec();
        let lines = gaps.iter().map(|gap| {
            let site = &run[gap.site];
            let location = paint(&run.location(site.place), DIM);
            let line = format!("- {}  {location}", escape(&wording::gap(self.coverage, gap)));
            // The operands of one condition share a line, and only their code tells them apart.
            match site.kind {
                SiteKind::True | SiteKind::False => {
                    format!("{line}  {}", escape(wording::code_at(run, site.place)))
                }
                _ => line,
            }
        });
        if gaps.len() > 1 { lines.collect() } else { Vec::new() }
    }

    /// What to give `explain` so that it shows the suggestion's gaps: a name if that is easy to type, else a place.
    fn explained(&self, suggestion: &Suggestion) -> String {
        let run = self.coverage.run;
        let lead = suggestion.lead();
        let function = &run[self.coverage.function_of(lead)];
        let has_one_function = suggestion.entry.has_one_function(self.coverage);
        let (name, place) = match (suggestion.topic, lead.context) {
            (Topic::Pairings(ContextKind::Implementor), Some(context)) if !has_one_function => {
                (run[context].name.as_str(), suggestion.place(self.coverage))
            }
            (Topic::Transitions, _) => (suggestion.subject, function.place),
            _ if has_one_function => (function.name.as_str(), function.place),
            _ => (suggestion.subject, function.place),
        };
        let name = super::explain::without_generics(name);
        let is_path = name.split("::").all(|part| !part.is_empty() && part.chars().all(is_in_identifier));
        if is_path { name } else { run.location(place) }
    }
}

fn is_in_identifier(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}
