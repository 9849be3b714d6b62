//! What the page knows of one source file.

use super::highlight;
use crate::criteria::{Coverage, Criterion, Plain};
use crate::report::leads::Lead;
use crate::report::{patch, wording};
use crate::run::{ContextId, FileId, Mutant, SiteId, SiteKind};
use anyhow::Result;
use itertools::Itertools;
use serde_json::{Value, json};
use std::collections::{BTreeMap, HashMap};

pub struct Sources<'a> {
    coverage: &'a Coverage<'a>,
    /// For each site, the tests that ran it: in any context, and in each that ran it or should have.
    tests: Vec<BTreeMap<Option<ContextId>, Vec<u32>>>,
    gaps: HashMap<SiteId, Vec<ContextId>>,
    sites: HashMap<FileId, Vec<SiteId>>,
    mutants: HashMap<FileId, Vec<&'a Mutant>>,
}

/// Lists of tests, of which each is written once.
struct Sets<'a>(HashMap<&'a [u32], usize>);

impl<'a> Sets<'a> {
    fn number(&mut self, tests: &'a [u32]) -> usize {
        let next = self.0.len();
        *self.0.entry(tests).or_insert(next)
    }
}

impl<'a> Sources<'a> {
    pub fn new(coverage: &'a Coverage, leads: &[Lead]) -> Result<Self> {
        let run = coverage.run;
        let mut tests = vec![BTreeMap::<_, Vec<_>>::new(); run.sites.len()];
        for (index, test) in (0..).zip(&run.tests).filter(|(_, test)| run.counts(test)) {
            for (site, context) in test.pairs() {
                let list = tests[site.index()].entry(context).or_default();
                list.extend((list.last() != Some(&index)).then_some(index));
            }
        }
        let goals = coverage.goals.iter().filter(|goal| goal.criterion != Criterion::OnceFull);
        goals.clone().for_each(|goal| _ = tests[goal.site.index()].entry(goal.context).or_default());
        let gaps = leads.iter().flat_map(|lead| &lead.gaps).filter_map(|goal| Some((goal.site, goal.context?)));
        Ok(Self {
            coverage,
            tests,
            gaps: gaps.into_group_map(),
            sites: goals.map(|goal| goal.site).unique().into_group_map_by(|site| run[*site].place.file),
            mutants: coverage.mutants().into_group_map_by(|mutant| mutant.place.file),
        })
    }

    /// Those that have a goal or a mutant.
    pub fn files(&self) -> Vec<FileId> {
        self.sites.keys().chain(self.mutants.keys()).copied().sorted().dedup().collect()
    }

    pub fn of(&self, file: FileId) -> Result<Value> {
        let mut sets = Sets(HashMap::from([(&[][..], 0)]));
        let sites = self.sites.get(&file).into_iter().flatten().map(|site| self.site(*site, &mut sets)).collect_vec();
        let mutants =
            self.mutants.get(&file).into_iter().flatten().map(|each| self.mutant(each, &mut sets)).collect_vec();
        let sets = sets.0.into_iter().sorted_by_key(|(_, number)| *number).map(|(tests, _)| tests).collect_vec();
        Ok(
            json!({"lines": highlight::lines(&self.coverage.run[file].text), "sites": sites, "sets": sets, "mutants": mutants}),
        )
    }

    fn site<'s>(&'s self, id: SiteId, sets: &mut Sets<'s>) -> Value {
        let (coverage, site, tests) = (self.coverage, &self.coverage.run[id], &self.tests[id.index()]);
        let in_context = |context: ContextId| match tests.get(&Some(context)) {
            Some(tests) => Some((context.0, sets.number(tests))),
            None => (coverage.reach.has_seen(site.function, context) && coverage.applies(id, context))
                .then_some((context.0, 0)),
        };
        let contexts: BTreeMap<_, _> = coverage.contexts_of(site.function).into_iter().filter_map(in_context).collect();
        json!({
            "line": site.place.line,
            "column": site.place.column,
            "outcome": outcome(site.kind),
            "minor": Plain::of(site.kind) != Some(Plain::Branch),
            "miss": wording::miss(site.kind),
            "tests": tests.get(&None).map_or(0, |tests| sets.number(tests)),
            "contexts": contexts,
            "gaps": self.gaps.get(&id).map_or(&[][..], Vec::as_slice),
        })
    }

    fn mutant<'s>(&self, mutant: &'s Mutant, sets: &mut Sets<'s>) -> Value {
        let verdict = &mutant.verdict;
        json!({
            "id": mutant.id,
            "line": mutant.place.line,
            "status": wording::status(verdict.status),
            "undetected": verdict.status.is_undetected(),
            "change": mutant.describe(),
            "diff": patch::excerpt(self.coverage.run, mutant).map(|side| side.join("\n")),
            "reason": verdict.reason,
            "killed_by": sets.number(&verdict.killed_by),
            "reached_by": sets.number(&verdict.reached_by),
            "gaps": mutant.context_gaps,
        })
    }
}

fn outcome(kind: SiteKind) -> Option<&'static str> {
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
    })
}
