//! The page's data for one source file. `Source` in `page/types.d.ts` describes it.

use super::highlight;
use crate::criteria::{Coverage, Plain};
use crate::report::suggestions::Suggestion;
use crate::report::{patch, wording};
use crate::run::{ContextId, ContextVerdict, FileId, Mutant, MutantStatus, Run, SiteId, SiteKind};
use itertools::Itertools;
use serde_json::{Value, json};
use std::collections::{BTreeMap, HashMap};

/// The indices of the tests that ran a site, by context. The key `None` stands for any context.
type TestsByContext = BTreeMap<Option<ContextId>, Vec<u32>>;

/// The sites and mutants of a run, arranged by file.
pub struct Sources<'a> {
    coverage: &'a Coverage<'a>,
    /// One for each site. A context in which the site is a gap has an empty list.
    tests_by_site: Vec<TestsByContext>,
    /// The contexts in which each site is a root gap.
    context_gaps: HashMap<SiteId, Vec<ContextId>>,
    sites: HashMap<FileId, Vec<SiteId>>,
    mutants: HashMap<FileId, Vec<&'a Mutant>>,
}

impl<'a> Sources<'a> {
    pub fn new(coverage: &'a Coverage, suggestions: &[Suggestion]) -> Self {
        let run = coverage.run;
        let goals = coverage.goals.iter().filter(|goal| goal.criterion.is_covered_by_one_hit());
        let mut tests_by_site = tests_by_site(run);
        for goal in goals.clone() {
            tests_by_site[goal.site.index()].entry(goal.context).or_default();
        }
        let root_gaps = suggestions.iter().flat_map(|suggestion| suggestion.entry.all_gaps());
        Self {
            coverage,
            tests_by_site,
            context_gaps: root_gaps.filter_map(|gap| Some((gap.site, gap.context?))).into_group_map(),
            sites: goals.map(|goal| goal.site).unique().into_group_map_by(|site| run[*site].place.file),
            mutants: coverage.mutants().into_group_map_by(|mutant| mutant.place.file),
        }
    }

    /// The files that have a goal or a mutant.
    pub fn files(&self) -> Vec<FileId> {
        self.sites.keys().chain(self.mutants.keys()).copied().sorted().dedup().collect()
    }

    pub fn data(&self, file: FileId) -> Value {
        let mut test_sets = TestSets::new();
        let sites = self.sites.get(&file).into_iter().flatten();
        let sites = sites.map(|site| self.site(*site, &mut test_sets)).collect_vec();
        let mutants = self.mutants.get(&file).into_iter().flatten();
        let mutants = mutants.map(|mutant| self.mutant(mutant, &mut test_sets)).collect_vec();
        json!({
            "lines": highlight::lines(&self.coverage.run[file].text),
            "sites": sites,
            "sets": test_sets.into_list(),
            "mutants": mutants,
        })
    }

    fn site<'s>(&'s self, id: SiteId, test_sets: &mut TestSets<'s>) -> Value {
        let coverage = self.coverage;
        let site = &coverage.run[id];
        let tests_by_context = &self.tests_by_site[id.index()];
        let mut set_by_context = BTreeMap::new();
        for context in coverage.contexts_of(site.function) {
            if let Some(tests) = tests_by_context.get(&Some(context)) {
                set_by_context.insert(context.0, test_sets.index_of(tests));
            } else if coverage.reach.has_seen(site.function, context) && self.can_run_in(id, context) {
                // The site is not a goal in this context. Its function ran in the context, but never reached the site.
                set_by_context.insert(context.0, TestSets::EMPTY);
            }
        }
        json!({
            "line": site.place.line,
            "column": site.place.column,
            "outcome": outcome_label(site.kind),
            "criterion": Plain::of(site.kind).map(Plain::name),
            "miss": wording::miss(site.kind),
            "tests": tests_by_context.get(&None).map_or(TestSets::EMPTY, |tests| test_sets.index_of(tests)),
            "contexts": set_by_context,
            "gaps": self.context_gaps.get(&id).map_or(&[][..], Vec::as_slice),
        })
    }

    fn can_run_in(&self, site: SiteId, context: ContextId) -> bool {
        let run = self.coverage.run;
        let possible_sites = run[run[site].function].pairing(context).and_then(|pairing| pairing.sites.as_ref());
        self.coverage.applies(site, context) && possible_sites.is_none_or(|sites| sites.contains(&site))
    }

    fn mutant<'s>(&self, mutant: &'s Mutant, test_sets: &mut TestSets<'s>) -> Value {
        let verdict = &mutant.verdict;
        let excerpt = patch::excerpt(self.coverage.run, mutant);
        let in_context = |each: &ContextVerdict| {
            let status = each.verdict.status;
            json!([format!("{} {}", wording::status(status), wording::in_one_context(each)), status.is_undetected()])
        };
        json!({
            "id": mutant.id,
            "line": mutant.place.line,
            "status": wording::status(verdict.status),
            "result": result(verdict.status),
            "change": mutant.describe(),
            "diff": [excerpt.before.join("\n"), excerpt.after.join("\n")],
            "reason": verdict.reason,
            "advice": wording::advice(self.coverage.run, mutant).join("; "),
            "contexts": mutant.by_context.iter().map(in_context).collect_vec(),
            "killed_by": test_sets.index_of(&verdict.killed_by),
            "reached_by": test_sets.index_of(&verdict.reached_by),
            "gaps": mutant.context_gaps,
        })
    }
}

/// How the source view marks a mutant.
fn result(status: MutantStatus) -> &'static str {
    match status {
        MutantStatus::Skipped => "untried",
        _ if status.is_detected() => "detected",
        _ if status.is_undetected() => "undetected",
        _ => "unscored",
    }
}

fn tests_by_site(run: &Run) -> Vec<TestsByContext> {
    let mut tests_by_site = vec![TestsByContext::new(); run.sites.len()];
    for (index, test) in (0..).zip(&run.tests).filter(|(_, test)| run.counts(test)) {
        for (site, context) in test.pairs() {
            let tests = tests_by_site[site.index()].entry(context).or_default();
            if tests.last() != Some(&index) {
                tests.push(index);
            }
        }
    }
    tests_by_site
}

/// Interns sets of tests. Many sites are run by the same tests, so each set is written once and named by its index.
struct TestSets<'a>(HashMap<&'a [u32], usize>);

impl<'a> TestSets<'a> {
    /// The index of the empty set.
    const EMPTY: usize = 0;

    fn new() -> Self {
        Self(HashMap::from([(&[][..], Self::EMPTY)]))
    }

    fn index_of(&mut self, tests: &'a [u32]) -> usize {
        let next_index = self.0.len();
        *self.0.entry(tests).or_insert(next_index)
    }

    fn into_list(self) -> Vec<&'a [u32]> {
        self.0.into_iter().sorted_by_key(|(_, index)| *index).map(|(tests, _)| tests).collect()
    }
}

/// The text of the mark beside a line. A function or statement colours its line, and has no mark.
fn outcome_label(kind: SiteKind) -> Option<&'static str> {
    Some(match kind {
        SiteKind::Function | SiteKind::Statement => return None,
        SiteKind::Arm => "arm",
        SiteKind::IfTrue | SiteKind::WhileTrue => "true",
        SiteKind::IfFalse | SiteKind::WhileFalse => "false",
        SiteKind::GuardTrue => "guard true",
        SiteKind::GuardFalse => "guard false",
        SiteKind::ForItem => "item",
        SiteKind::ForEnd => "end",
        SiteKind::LetMatched => "matched",
        SiteKind::LetElse => "else",
        SiteKind::TryOk => "goes on",
        SiteKind::TryReturn => "returns",
        SiteKind::True => "operand true",
        SiteKind::False => "operand false",
        SiteKind::Call | SiteKind::Application => "call",
        SiteKind::Expression | SiteKind::Constructor | SiteKind::Closure => "expression",
        SiteKind::Receiver => "value",
        SiteKind::Transition => "transition",
    })
}
