//! Ranks gaps, undetected mutants and findings in one list, for the formats whose length is limited.

use super::detail::Detail;
use super::risk::Risks;
use super::suggestions::Topic;
use super::{root_gaps, suggestions, survivors, wording};
use crate::criteria::{Coverage, Criterion, Goal, Permission, SeenTransition, Subject};
use crate::files;
use crate::gates::Verdict;
use crate::run::{ContextKind, ContextVerdict, Finding, FindingKind, Mutant, MutantStatus, Place, Run};
use itertools::Itertools;
use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::HashSet;
use std::fmt;

/// One gap, undetected mutant or finding, in words.
#[derive(Clone)]
pub struct Alert {
    pub id: String,
    pub rule: Rule,
    /// Whether it counts against a gate that was missed.
    pub fails_gate: bool,
    /// Whether ordinary line coverage would miss the problem. True for a context gap and for a surviving mutant.
    pub is_hidden: bool,
    /// A line that names the problem.
    pub title: String,
    /// The title, or for a finding or a survivor all that it takes to act on it.
    pub message: String,
    /// Where to show the alert. A context gap has two places, its code and its context; this is the more useful one.
    pub place: Place,
    pub other_place: Option<Place>,
}

/// What an alert is an instance of.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Rule {
    Gap(Criterion),
    Mutation,
    ContextMutation,
    Finding(FindingKind),
}

impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Gap(criterion) => criterion.fmt(formatter),
            Self::Mutation => Subject::Mutation.fmt(formatter),
            Self::ContextMutation => Subject::ContextMutation.fmt(formatter),
            Self::Finding(FindingKind::Law) => formatter.write_str("hunt.law"),
            Self::Finding(FindingKind::Panic) => formatter.write_str("hunt.panic"),
        }
    }
}

/// What counts against a missed gate.
pub struct GateFailures<'a> {
    /// The root gaps, the riskiest first, and then the undetected mutants.
    pub alerts: Vec<Alert>,
    /// The gaps that the root gaps imply.
    pub implied_gaps: Vec<&'a Goal>,
}

pub fn of_verdict<'a>(coverage: &'a Coverage, verdict: &Verdict<'a>) -> GateFailures<'a> {
    let mut roots = root_gaps::among(coverage, &verdict.gaps);
    // Some criteria, such as `implementor.call`, never have a root gap. A missed gate must still list something.
    if roots.is_empty() {
        roots.clone_from(&verdict.gaps);
    }
    let risks = LazyCell::new(|| Risks::of(coverage));
    roots.sort_by_cached_key(|gap| Reverse(risks.weight(gap)));
    let root_set: HashSet<_> = roots.iter().copied().collect();
    let implied_gaps = verdict.gaps.iter().copied().filter(|gap| !root_set.contains(gap)).collect();
    let of_gaps = roots.into_iter().map(|gap| of_gap(coverage, gap));
    let of_mutants = verdict.survivors.iter().map(|mutant| of_mutant(coverage.run, mutant));
    let of_findings = verdict.findings.iter().map(|finding| of_finding(finding));
    let of_transitions = verdict.transitions.iter().map(|seen| of_forbidden_transition(coverage, seen));
    let alerts = of_transitions
        .chain(of_findings)
        .chain(of_gaps)
        .chain(of_mutants)
        .map(|alert| Alert { fails_gate: true, ..alert })
        .collect();
    GateFailures { alerts, implied_gaps }
}

/// The alerts that fail a gate, then the other suggested gaps, then the other undetected mutants.
/// A hunt has its other findings in place of both.
pub fn all<'a>(coverage: &'a Coverage, verdicts: &[Verdict<'a>]) -> Vec<Alert> {
    let failing = verdicts.iter().flat_map(|verdict| of_verdict(coverage, verdict).alerts);
    if coverage.run.hunt.is_some() {
        let of_findings = coverage.findings().filter(|finding| !finding.is_accepted).map(of_finding);
        return failing.chain(of_findings).unique_by(|alert| alert.id.clone()).collect();
    }
    let suggested_gaps =
        suggestions::all(coverage, Detail::Short).into_iter().flat_map(|suggestion| match suggestion.topic {
            // A method's callees would repeat it for each state, but a helper that never ran is news of its own.
            Topic::Functions => suggestion.entry.all_gaps().collect(),
            _ => suggestion.entry.gaps,
        });
    let of_gaps = suggested_gaps.map(|gap| of_gap(coverage, gap));
    let of_mutants = mutants_to_act_on(coverage).into_iter().map(|mutant| of_mutant(coverage.run, mutant));
    let forbidden = coverage.transitions().into_iter().filter(|seen| seen.permission == Permission::Forbidden);
    let of_transitions = forbidden.map(|seen| of_forbidden_transition(coverage, &seen));
    failing.chain(of_transitions).chain(of_gaps).chain(of_mutants).unique_by(|alert| alert.id.clone()).collect()
}

/// The survivors that lead, the other survivors, the mutants that survive in some context, and the uncovered ones.
/// The equivalent ones come last.
fn mutants_to_act_on<'a>(coverage: &Coverage<'a>) -> Vec<&'a Mutant> {
    let functions = survivors::by_function(coverage);
    let tests = functions.iter().flat_map(|function| &function.tests);
    let mut mutants = tests.clone().map(|test| test.lead).collect_vec();
    mutants.extend(tests.flat_map(|test| &test.subsumed));
    let has_survived = |each: &ContextVerdict| each.verdict.status == MutantStatus::Survived;
    mutants.extend(coverage.mutants().filter(|mutant| mutant.by_context.iter().any(has_survived)));
    mutants.extend(coverage.mutants().filter(|mutant| mutant.verdict.status == MutantStatus::Uncovered));
    mutants.extend(survivors::equivalent(coverage));
    mutants
}

pub fn of_gap(coverage: &Coverage, gap: &Goal) -> Alert {
    let run = coverage.run;
    let code = run[gap.site].place;
    let context = gap.context.and_then(|context| run[context].place);
    // With a diff, use the context's place if the code did not change, since a reviewer sees only changed lines.
    // Without a diff, show an implementor's gap at its `impl`, where the missing test belongs.
    let prefers_context = match &coverage.scope.changes {
        Some(changes) => !changes.touches(&run[code.file].path, code.line, code.end_line),
        None => {
            gap.criterion.context_kind() == Some(ContextKind::Implementor) || gap.criterion == Criterion::Transition
        }
    };
    let (place, other_place) = match context {
        Some(context) if prefers_context => (context, Some(code)),
        _ => (code, context),
    };
    Alert {
        id: coverage.id(gap),
        rule: Rule::Gap(gap.criterion),
        fails_gate: false,
        is_hidden: gap.context.is_some(),
        title: wording::gap(coverage, gap),
        message: wording::gap(coverage, gap),
        place,
        other_place,
    }
}

/// It is shown at the first method that made it.
fn of_forbidden_transition(coverage: &Coverage, seen: &SeenTransition) -> Alert {
    let run = coverage.run;
    let title = wording::forbidden_transition(run, seen);
    let method = seen.methods.first().expect("a transition has a method");
    Alert {
        id: format!("{:016x}", files::digest(&seen.context.path)),
        rule: Rule::Gap(Criterion::Transition),
        fails_gate: false,
        is_hidden: true,
        message: title.clone(),
        title,
        place: run[*method].place,
        other_place: None,
    }
}

fn of_finding(finding: &Finding) -> Alert {
    Alert {
        id: finding.id.clone(),
        rule: Rule::Finding(finding.kind),
        fails_gate: false,
        is_hidden: true,
        title: wording::finding_title(finding),
        message: format!("{} Id: {}.", wording::finding(finding), finding.id),
        place: finding.place,
        // The impl around the method is not worth a second look.
        other_place: finding.other_places.iter().copied().find(|other| !other.encloses(finding.place)),
    }
}

/// A detected mutant is an alert about the contexts in which it is not.
fn of_mutant(run: &Run, mutant: &Mutant) -> Alert {
    let status = mutant.verdict.status;
    let (rule, title) = if status.is_detected() {
        (Rule::ContextMutation, wording::undetected_in_contexts(mutant))
    } else {
        (Rule::Mutation, wording::undetected_mutant(mutant))
    };
    Alert {
        id: mutant.id.clone(),
        rule,
        fails_gate: false,
        is_hidden: status != MutantStatus::Uncovered && mutant.equivalence().is_none(),
        message: std::iter::once(title.clone()).chain(wording::advice(run, mutant)).join("; "),
        title,
        place: mutant.place,
        other_place: None,
    }
}
